"""Speed as a ratio to a peer in the same run, and time and memory at the largest sizes. Needs Linux."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from statsmodels.tsa.seasonal import STL

import xlclust
from tests.benchmarks import inputs
from tests.references import SHARED
from xlclust.analysis.warm_up import warm_up
from xlclust.demand.histories import Histories
from xlclust.demand.measuring import measure
from xlclust.kmeans.fitting import Search, best_fits
from xlclust.kmeans.gap import gap_statistic
from xlclust.kmeans.indices import index_values
from xlclust.kmeans.kernels import ALGORITHMS
from xlclust.kmeans.sampling import sample_rows
from xlclust.kmeans.vote import hold_vote

# The child reports its own peak: the figure that its parent can ask for includes the parent's memory.
RUN = (
    "import sys; from xlclust.cli import main; status = main(); print(open('/proc/self/status').read()); "
    "sys.exit(status)"
)


def timed(work, clock=time.perf_counter):
    start = clock()
    result = work()
    return clock() - start, result


def command(*arguments, **environment):
    return timed(
        lambda: subprocess.run(
            [sys.executable, *map(str, arguments)],
            check=True,
            capture_output=True,
            text=True,
            env=os.environ | environment,
        )
    )


def ours(analysis, source, *options, **environment):
    """Seconds and peak megabytes, from the command to the report."""
    seconds, done = command("-c", RUN, analysis, source, *options, **environment)
    return seconds, int(done.stdout.split("VmHWM:")[1].split()[0]) // 1024


def compare(title, mine, theirs):
    print(f"{title}: {mine:.2f} s against {theirs:.2f} s, {theirs / mine:.1f} times as fast", flush=True)


def whole_job(folder):
    hospital = pd.read_csv(SHARED / "data/hospital_monthly_wide.csv").drop(columns="Product")
    for title, frame in (("10,000 series", inputs.monthly(10_000)), ("Hospital", hospital)):
        source = inputs.save(frame, folder / "sales.xlsx")
        script = command(SHARED / "baseline/by_hand.py", source, folder / "by_hand.xlsx")[0]
        compare(f"{title}, workbook to report", np.median([ours("demand", source)[0] for _ in range(3)]), script)


def first_run(folder):
    source = inputs.save(inputs.monthly(50), folder / "few.xlsx")
    cold, warm = (ours("demand", source, NUMBA_CACHE_DIR=str(folder / "cache"))[0] for _ in range(2))
    print(f"Compiling on the first run: {cold - warm:.1f} s", flush=True)


def features():
    values = inputs.demand(10_000, 60).astype(float)
    mine = min(
        timed(lambda: measure(Histories.trimmed(values), np.ones(len(values), dtype=bool), 12))[0] for _ in range(3)
    )
    compare("The 16 features, against STL alone", mine, timed(lambda: [STL(row, period=12).fit() for row in values])[0])


def fits():
    x = inputs.blobs(50_000, 8)

    def sweep(estimator, **options):
        return timed(
            lambda: np.array([estimator(k, n_init=25, random_state=0, **options).fit(x).inertia_ for k in range(2, 11)])
        )

    theirs, their_wcss = sweep(KMeans)
    for algorithm in ("lloyd", "hartigan-wong"):
        mine, wcss = sweep(xlclust.KMeans, algorithm=algorithm)
        compare(f"{algorithm}, WCSS at worst {(wcss / their_wcss - 1).max():+.3%}", mine, theirs)


def vote():
    x = inputs.blobs(3_000, 8)
    partitions, sample = best_fits(x, 11, Search()), sample_rows(len(x), 2_000, 0)

    def work():
        gap = gap_statistic(x[sample], {k: fit.wcss * len(sample) / len(x) for k, fit in partitions.items()}, 50, 0)
        return hold_vote(index_values(x, {k: fit.labels for k, fit in partitions.items()}, sample), gap, range(2, 11))

    print(f"The 17 indices and the vote, gap included: {timed(work, time.process_time)[0]:.2f} CPU s", flush=True)


def scale(folder):
    jobs = (
        ("demand", inputs.monthly, 100_000),
        ("demand", inputs.daily, 5_000),
        ("demand", inputs.order_lines, 10**6),
        ("table", inputs.table, 10**6),
    )
    for analysis, make, size in jobs:
        small, large = (
            np.array(ours(analysis, inputs.save(make(count), folder / "data.csv"))) for count in (size // 10, size)
        )
        times, memory = large / small
        print(
            f"{make.__name__} {size:,}: {large[0]:.0f} s, {large[1]:.0f} MB; {times:.1f} and {memory:.1f} times a "
            "tenth's",
            flush=True,
        )


def hard_tables(folder):
    for rows, columns, *options in ((1_000, 1_000), (2_000, 8, "--k", "2-100"), (20_000, 8, "--distance", "manhattan")):
        source = inputs.save(pd.DataFrame(inputs.blobs(rows, columns).round(4)).add_prefix("v"), folder / "data.csv")
        print(
            f"{rows:,} by {columns:,}", *options, "{:.0f} s, {} MB".format(*ours("table", source, *options)), flush=True
        )


def main():
    warm_up(ALGORITHMS)
    with TemporaryDirectory() as folder:
        if SHARED.exists():
            whole_job(Path(folder))
        else:
            print("Skipped the whole job: its script and the hospital data are not in the repository.")
        first_run(Path(folder))
        features()
        fits()
        vote()
        scale(Path(folder))
        hard_tables(Path(folder))
