"""Runs every benchmark, or those named: speed, choosing_k, automatic, forecasts, attention."""

import sys
from importlib import import_module

for name in sys.argv[1:] or ("speed", "choosing_k", "automatic", "forecasts", "attention"):
    import_module(f"tests.benchmarks.{name}").main()
