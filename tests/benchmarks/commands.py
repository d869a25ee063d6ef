"""Times the command line, where it can beside an analyst's script. Needs Linux."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from tests.benchmarks import inputs
from tests.benchmarks.real import available, real
from tests.references import ROOT
from xlclust.sample import write_sample

# The child reports its own peak: the figure that its parent can ask for includes the parent's memory.
RUN = (
    "import sys; from xlclust.cli import main; status = main(); print(open('/proc/self/status').read()); "
    "sys.exit(status)"
)


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: int

    def __str__(self):
        return f"{self.seconds:.1f} s ({self.processor:.1f} CPU s, {self.megabytes:,} MB)"


def python(*arguments, cwd=ROOT, **environment):
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, *map(str, arguments)]
    output = subprocess.check_output(command, text=True, cwd=cwd, env=os.environ | environment)
    seconds, processor = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(seconds, processor, int((output.partition("VmHWM:")[2] or "0").split()[0]) // 1024)


def xlclust(analysis, source, *options, times=1, **place):
    """From the command to the report. The middle run of several."""
    costs = []
    for _ in range(times):
        source.with_name(f"{source.stem}-clusters.xlsx").unlink(missing_ok=True)
        costs.append(python("-c", RUN, analysis, source, *options, **place))
    return sorted(costs)[times // 2]


def compare(title, mine, theirs):
    ratios = f"{theirs.seconds / mine.seconds:.1f} times as fast ({theirs.processor / mine.processor:.1f} in CPU)"
    print(f"{title}: {mine} against {theirs}, {ratios}", flush=True)


def against_the_script(folder):
    ranges = {name: real(name).reset_index() for name in available(["hospital", "M3 micro"])}
    for title, frame in ({"10,000 series": inputs.monthly(10_000)} | ranges).items():
        source = inputs.save(frame, folder / "sales.xlsx")
        script = python(Path(__file__).with_name("by_hand.py"), source, folder / "by_hand.xlsx")
        compare(title, xlclust("demand", source, times=3), script)


def update(folder):
    sales = inputs.monthly(10_000)
    last_month = inputs.save(sales.iloc[:, :-1], folder / "last_month.xlsx")
    xlclust("demand", last_month)
    source = inputs.save(sales, folder / "sales.xlsx")
    updated = xlclust("demand", source, "--previous", folder / "last_month-clusters.xlsx", times=3)
    compare("An update of 10,000 series, beside a fresh run", updated, xlclust("demand", source, times=3))


def tables(folder):
    jobs = (
        (150, 4),
        (1_000, 1_000),
        (2_000, 8, "--k", "2-100"),
        (20_000, 8),
        (20_000, 8, "--distance", "manhattan"),
        (20_000, 8, "--distance", "mahalanobis"),
        (10**6, 10),
    )
    for rows, columns, *options in jobs:
        source = inputs.save(pd.DataFrame(inputs.blobs(rows, columns).round(4)).add_prefix("v"), folder / "data.csv")
        print(f"{rows:,} by {columns:,}", *options, xlclust("table", source, *options), flush=True)
    source = inputs.save(inputs.survey(20_000, 25), folder / "data.csv")
    print("A survey in words, 20,000 by 25, with a twentieth unanswered", xlclust("table", source), flush=True)


def growth(folder):
    jobs = {
        "Monthly series": (inputs.monthly, 100_000),
        "Daily series": (inputs.daily, 5_000),
        "Periods of 200 daily series": (lambda periods: inputs.daily(200, periods), 5_000),
        "Order lines": (inputs.order_lines, 10**6),
    }
    for title, (make, size) in jobs.items():
        small, large = (xlclust("demand", inputs.save(make(n), folder / "data.csv")) for n in (size // 10, size))
        print(f"{title}, {size:,}: {large}; as times a tenth's, {(np.array(large) / small).round(1)}", flush=True)


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        with (sample := folder / "sample.xlsx").open("wb") as file:
            write_sample(file)
        python("-m", "compileall", "-q", "xlclust")  # as pip does
        cold, warm = (xlclust("demand", sample, NUMBA_CACHE_DIR=str(folder / "cache")) for _ in range(2))
        print(f"Compiling on the first run: {cold.seconds - warm.seconds:.1f} s", flush=True)
        python("-W", "ignore", "-m", "xlclust.analysis.warm_up")
        against_the_script(folder)
        update(folder)
        tables(folder)
        growth(folder)
