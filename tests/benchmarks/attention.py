"""Whether Attention finds events that are planted in large items of real ranges, and spares the other items."""

import numpy as np
import pandas as pd

import xlclust
from tests.benchmarks.real import FURTHER, MAIN, available, real

# The factor, and for how many of the last periods.
EVENTS = {
    "A stop": [(0, 1), (0, 3)],
    "Three times": [(3, 1)],
    "A fifth": [(0.2, 1)],
    "A level down 60%": [(0.4, 3), (0.4, 6)],
}


def listed(frame):
    return list(xlclust.cluster_demand(frame, features="Trend", k=2, starts=1).tables["Attention"]["Time Series"])


def trial(name, seed):
    """One event of each kind, among the twenty largest items that sold in each of the last 12 periods."""
    random, frame = np.random.default_rng(seed), real(name).iloc[:, : -seed or None].astype(float)
    untouched = len(listed(frame)) / len(frame)
    recent = frame.iloc[:, -12:]
    items = random.choice(recent[(recent > 0).all(axis=1)].sum(axis=1).nlargest(20).index, len(EVENTS), replace=False)
    for item, forms in zip(items, EVENTS.values(), strict=True):
        factor, periods = forms[seed % len(forms)]
        frame.loc[item, frame.columns[-periods:]] *= factor
    first_ten = listed(frame)[:10]
    return {"Listed if untouched": untouched} | {
        event: item in first_ten for event, item in zip(EVENTS, items, strict=True)
    }


def main():
    found = {
        name: pd.DataFrame([trial(name, seed) for seed in range(10)]).mean() for name in available([*MAIN, *FURTHER])
    }
    table = pd.DataFrame(found).T
    print("Among the first ten rows", table.round(3).to_string(), sep="\n")
    print(f"Over all events: {table[list(EVENTS)].mean(axis=None):.1%}\n")
