"""Runs every benchmark, or those named."""

import sys
from importlib import import_module

for name in sys.argv[1:] or (
    "choosing_k",
    "real_tables",
    "automatic",
    "unseen_periods",
    "forecasts",
    "calendars",
    "attention",
    "commands",
    "speed",
):
    import_module(f"tests.benchmarks.{name}").main()
