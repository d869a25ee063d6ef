import contextlib
import csv
import datetime as dt

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.intake.reading import histories, panel, table, transposed
from tests.intake.test_layouts import SAME_DATA
from tests.workbooks import save_rows
from xlclust import InputError

seeded = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

PERIODS = [
    ("MS", "%Y-%m"),
    ("MS", "%b-%y"),
    ("ME", "%d/%m/%Y"),
    ("MS", None),
    ("W-MON", "%G-W%V"),
    ("W-SUN", None),
    ("D", "%Y-%m-%d"),
    ("QS", None),
]
NUMBERS = [float, "{:.0f}".format, "{:,.2f}".format, lambda value: f"{value:.1f}".replace(".", ",")]
KEYS = ["000123", "22E1", "=1+1", "Crème", "a,b", 'say "x"', "NA", "6-10", "Total Care", "P 7", "x;y", "東京"]


@seeded
@given(st.data())
def test_a_random_panel_in_a_random_layout_reads_back_unchanged(tmp_path, data):
    def draw(*options):
        return data.draw(st.sampled_from(options))

    keys = data.draw(st.lists(st.sampled_from(KEYS), min_size=2, max_size=8, unique=True))
    (frequency, pattern), number = draw(*PERIODS), draw(*NUMBERS)
    dates = pd.date_range(
        data.draw(st.dates(dt.date(2005, 1, 1), dt.date(2012, 1, 1))), periods=draw(14, 25, 40), freq=frequency
    )
    random = np.random.default_rng(data.draw(st.integers(0, 99)))
    values = random.integers(1, 3000, (len(keys), len(dates))) * (random.random((len(keys), len(dates))) > 0.2)
    values[0], values[:, -1] = random.integers(1, 900, len(dates)), values.max(axis=1) + 1
    periods = [date.strftime(pattern) if pattern else date.to_pydatetime() for date in dates]
    lines = [[key, *map(number, row)] for key, row in zip(keys, values, strict=True)]
    if draw(False, True):
        lines.append(["Total", *map(number, values.sum(axis=0))])
    order = slice(None, None, draw(1, -1))
    rows = [[draw("SKU", "item", None), *periods[order]], *([key, *row[order]] for key, *row in lines)]
    layout = draw("wide", "columns", "long")
    if layout == "columns":
        rows = transposed([[draw("Date", None), *rows[0][1:]], *rows[1:]])
    if layout == "long":
        body = [[key, period, cell] for key, *row in rows[1:] for period, cell in zip(rows[0][1:], row, strict=True)]
        columns = data.draw(st.permutations(range(3)))
        rows = [
            [row[at] for at in columns]
            for row in [
                draw(["SKU", "Date", "Qty"], ["ARTIKEL", "MONAT", "MENGE"]),
                *random.permutation(np.array(body, dtype=object)).tolist(),
            ]
        ]
    margin = [None] * draw(0, 2)
    rows = [
        *draw([], [["Sales"], []], [["Sales"]]),
        *([*margin, *row] for row in rows),
        *draw([], [[], ["Source: ERP"]]),
    ]
    delimiter = draw(None, ",", ";", "\t")
    path = tmp_path / "data.any"
    if delimiter is None:
        save_rows(path, [[" =1+1" if cell == "=1+1" else cell for cell in row] for row in rows])
    else:
        with path.open("w", newline="", encoding=draw("utf-8", "utf-8-sig", "utf-16")) as file:
            csv.writer(file, delimiter=delimiter, lineterminator=draw("\n", "\r\n")).writerows(rows)
    assert histories(panel(path)) == dict(zip(keys, values.tolist(), strict=True))


WORDS = [
    "SKU",
    "Qty",
    "Date",
    "Year",
    "Month",
    "Week",
    "Total",
    "Jan",
    "Dec",
    "2024-01",
    "2024-02",
    "Q1",
    "W53",
    "FY24",
    "1,234",
    "-",
    "#N/A",
    "01/02/2024",
    "Forecast",
    "Invoice",
]
CELLS = st.one_of(
    st.none(),
    st.sampled_from(WORDS),
    st.sampled_from([0, 1, 2, 3, 12, 2023, 2024, 202401, 45000, -5, 1e300]),
    st.floats(),
    st.text(max_size=4),
    st.dates(),
    st.booleans(),
)
OPTIONS = st.sampled_from(
    [
        {},
        {},
        {"bucket": "quarter"},
        {"layout": "columns"},
        {"layout": "long"},
        {"keys": "A"},
        {"period": "B"},
        {"closed_days": "weekends"},
    ]
)


def read_both_ways(rows, options):
    with contextlib.suppress(InputError):
        found = panel(rows, **options)
        assert found.values.shape == (len(found.series.names), len(found.period_names))
        assert (found.values >= 0).all()
    with contextlib.suppress(InputError):
        numbers = table(rows)
        incomplete = np.flatnonzero(~np.isfinite(numbers.values).all(axis=1))
        assert set(incomplete) <= {*numbers.skipped, *numbers.estimated}


@seeded
@given(st.lists(st.lists(CELLS, max_size=6), max_size=8), OPTIONS)
def test_an_arbitrary_grid_gives_a_result_or_our_own_error(rows, options):
    read_both_ways(rows, options)


@seeded
@given(
    st.sampled_from(list(SAME_DATA)),
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), CELLS), max_size=8),
    st.integers(2, 200),
    st.integers(2, 50),
    OPTIONS,
)
def test_a_damaged_table_gives_a_result_or_our_own_error(name, damage, height, width, options):
    rows = [list(row[:width]) or [None] for row in SAME_DATA[name][:height]]
    for row, column, cell in damage:
        line = rows[row % len(rows)]
        line[column % len(line)] = cell
    read_both_ways(rows, options)
