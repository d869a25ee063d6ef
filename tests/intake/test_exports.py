"""Files as ERP systems, pivot tables and pandas write them."""

import numpy as np
import pandas as pd
import pytest

from tests.intake.reading import EXPECTED, KEYS, MONTHS, VALUES, histories, long, panel, table, transposed, wide
from tests.intake.test_layouts import BODY, NAMES, TABLE, sum_of, with_columns
from xlclust import InputError

LINES = long()[1:]


def key_figures(*names):
    rows = ([key, name, *np.array(values) * (1 + at)] for key, *values in BODY for at, name in enumerate(names))
    return [["SKU", "Key figure", *MONTHS], *rows]


def by_item(rows_of):
    return [row for at, key in enumerate(KEYS) for row in rows_of(key, LINES[24 * at :][:24], VALUES[at].sum())]


def years_above_months():
    rows = [["Row Labels", *KEYS]]
    for year in (0, 1):
        values = VALUES[:, 12 * year :][:, :12]
        rows += [[2021 + year, *values.sum(axis=1)], *([NAMES[at], *values[:, at]] for at in range(12))]
    return rows


SAME_DATA = {
    "key figures": key_figures("Actuals Qty", "Forecast Qty", "Stock"),
    "scenarios": [
        ["SKU", "Month", "Scenario", "Value"],
        *([key, month, name, value] for key, month, value in LINES for name in ("Actual", "Budget")),
    ],
    "segments that sound like measures": with_columns(wide(), 1, "Segment", ["Value", "Volume"] * 3),
    "a rating of Average": with_columns(wide(), 1, "Speed", ["Fast", "Average", "Slow"] * 2),
    "a pack size": with_columns([["SKU", "Month", "Sales"], *LINES], 2, "Units per case", np.repeat(range(6, 12), 24)),
    "a sales organisation": with_columns([["SKU", "Month", "Sales"], *LINES], 0, "Sales Org", [1000] * 144),
    "a stock ledger": long(values=-VALUES),
    "subtotals with no label": [long()[0], *by_item(lambda key, lines, total: [*lines, [key, None, total]])],
    "a total under another name": [*long(), *(["Company", *pair] for pair in zip(MONTHS, sum_of(), strict=True))],
    "items above their months": [
        ["Row Labels", "Sum of Qty"],
        *by_item(lambda key, lines, total: [[key, total], *(line[1:] for line in lines)]),
        ["Grand Total", VALUES.sum()],
    ],
    "years above their months": years_above_months(),
    "working days and growth": [wide()[0], ["Working days", *[21] * 24], *BODY, ["Growth %", *[0.1] * 24]],
    "an index name under the headings": [["month", *MONTHS], ["sku"], *BODY],
    "row and month numbers": with_columns(
        with_columns(transposed(wide()), 1, "Month no", [*range(1, 13)] * 2), 0, None, range(24)
    ),
    "a row of week numbers": [wide()[0], ["Week", *range(1, 25)], *BODY],
    "last year's quantity": with_columns([["SKU", "Month", "Sales"], *LINES], 3, "Qty LY", range(144)),
    "forecasts marked F": wide([*(f"{month:%b-%y} A" for month in MONTHS), "Jan-23 F"], VALUES[:, [*range(24), 0]]),
    "value before units, under the periods": [
        [None, *(cell for month in MONTHS for cell in (month, None))],
        ["SKU", *["Value", "Units"] * 24],
        *([key, *np.outer(values, [2.5, 1]).ravel()] for key, *values in BODY),
    ],
    "months counted back": wide([f"M-{back}" for back in range(24, 0, -1)]),
    "weeks from pandas": long(list(map(str, pd.period_range("2022-01-03", periods=24, freq="W")))),
    "weeks with their dates": wide(
        [f"W{day:%V (%d.%m.%Y)}" for day in pd.date_range("2022-01-03", periods=24, freq="7D")]
    ),
    "quarters named by month": wide([f"{day:%b-%y}" for day in pd.date_range("2015-03-01", periods=24, freq="3MS")]),
    **{
        spelling: long([month.strftime(spelling) for month in MONTHS])
        for spelling in ("%Y-%m (%b)", "%Y-%m-%d 00:00:00+01")
    },
    "pages with titles": [wide()[0], *BODY[:3], [], ["Sales list", None, "Page 2"], [], wide()[0], *BODY[3:]],
    "pages of a long list": [*long()[:70], [], long()[0], *long()[70:]],
    "a second section under its own name": [*wide(), ["South", *MONTHS], *wide(values=VALUES + 1)[1:]],
    "forecasts under the same headings": [*long(), [], ["Forecast"], *long(["2023-01-01"], VALUES[:, :1])],
    "a label that is also its heading": with_columns(wide(), 0, "Store", ["Store", "Web"] * 3),
    "provisional periods": transposed(wide([f"{month:%b %Y}" + " [p]" * (month > MONTHS[-3]) for month in MONTHS])),
    "a numbered list of months": with_columns(transposed(wide()), 0, "Nº", range(1, 25)),
    "years and months with no headings": [
        [None, None, *KEYS],
        *([month.year if month.month == 1 else None, NAMES[at], *VALUES[:, at]] for at, month in enumerate(MONTHS)),
    ],
    "split years under any heading": [
        ["SKU", "Campaign", *NAMES[6:12], *NAMES[:6]],
        *([key, f"{2021 + at}/{22 + at}", *values[12 * at :][:12]] for key, *values in BODY for at in (0, 1)),
    ],
    "months in Japanese": long([f"{month.year}年{month.month}月" for month in MONTHS]),
}


@pytest.mark.parametrize("name", SAME_DATA)
def test_the_same_data_from_another_system(name):
    found = panel(SAME_DATA[name])
    assert histories(found) == EXPECTED
    assert (found.total_read, found.series.faults) == (VALUES.sum(), {})


def test_two_key_figures_of_demand_are_refused_until_the_setting_decides():
    rows = key_figures("Shipments", "Demand", "Forecast")
    with pytest.raises(InputError, match=r'"Shipments" or "Demand".*--quantity'):
        panel(rows)
    assert histories(panel(rows, quantity="shipments")) == EXPECTED


def test_the_headings_of_sections_tell_repeated_keys_apart():
    found = panel([wide()[0], ["North"], *BODY[:2], ["South"], *BODY[:2]])
    assert found.series.names == [f"{section} / {key}" for section in ("North", "South") for key in KEYS[:2]]


@pytest.mark.parametrize("heading", ["Cost Center", "Stock Location", "Sales Office", "Channel Name"])
def test_the_last_word_of_a_heading_makes_it_a_key(heading):
    assert len(panel(with_columns([*wide(), *BODY], 1, heading, [100] * 6 + [200] * 6)).values) == 12


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Item", lambda line: 10 * (line % 11 + 1)),
        ("Customer Part No", lambda line: f"c{line % 30}"),
        ("Item Total", lambda line: line),
        ("Customer", lambda line: "Total Energies" if line % 50 == 0 else "Acme"),
    ],
)
def test_order_lines_are_added_up_by_our_own_item(heading, cell):
    lines = [
        [f"o{line}", cell(line), KEYS[line % 6], "x" if line % 100 else None, day, 1]
        for line, day in enumerate(pd.date_range("2021-01-01", "2022-12-31"))
    ]
    found = panel([["Order", heading, "Material", "Route", "Date", "Qty"], *lines])
    assert (found.series.names, found.total_read) == (KEYS, 730)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (wide([f"{day:%d-%b}" for day in pd.date_range("2022-01-03", periods=24, freq="7D")]), "without a year"),
        ([["Week", *(f"P{n}" for n in range(1, 7))], *([n + 1, *VALUES[:, n]] for n in range(24))], "--layout"),
        ([*long(values=-VALUES), ["A-1", MONTHS[0], VALUES.sum()]], "stock ledger"),
    ],
)
def test_what_cannot_be_told_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        panel(rows)


@pytest.mark.parametrize(
    "rows",
    [
        with_columns(TABLE, 1, "Rating", ["Prime", "Average", "Junk", "Average"]),
        with_columns([row[1:] for row in TABLE], 0, "Rating", ["Prime", "Average", "Junk", "Average"]),
        with_columns(TABLE, 0, "Kundennummer", [1007, 1003, 2210, 1999]),
        with_columns(TABLE, 3, "target", [0, 1, 1, 0]),
        [["Name", "Lines of code", "y"], *([name, x, y] for name, x, y in TABLE[1:])],
    ],
)
def test_labels_of_a_table_are_neither_variables_nor_totals(rows):
    found = table(rows)
    assert found.values[found.usable].tolist() == [row[1:] for row in TABLE[1:]]


def test_evenly_spaced_numbers_are_headings():
    assert table([["Sample", 400, 410, 420], ["a", 1, 5, 2], ["b", 3, 1, 4]]).variables == ["400", "410", "420"]


def test_signs_overrules_the_guess_about_a_ledger():
    half_negative = np.where(np.arange(len(VALUES))[:, None] < 3, -VALUES, 0)
    half_negative[3, :13] = half_negative[4] = 1
    assert panel(wide(values=-VALUES), signs="keep").total_read == -VALUES.sum()
    assert panel(wide(values=half_negative)).total_read < 0
    assert histories(panel(wide(values=half_negative), signs="reverse"))["A-1"] == EXPECTED["A-1"]


def test_a_title_that_commas_cut_into_many_cells_is_not_the_heading():
    title = ["Sales report", "North", "by month", "units", "final"]
    found = panel([title, *long()])
    assert (histories(found), found.reading.keys, found.reading.quantity) == (EXPECTED, ("SKU",), "Qty")
    assert table([title, ["Name", "x", "y"], ["a", 1, 2], ["b", 3, 5], ["c", 4, 4]]).variables == ["x", "y"]


def test_a_table_of_measurements_with_a_year_is_not_added_up_into_one_series():
    random = np.random.default_rng(0)
    cars = [[2001 + row % 12, *random.uniform(1000, 2000, 1).round(1)] for row in range(60)]
    with pytest.raises(InputError, match="use the Table analysis"):
        panel([["year", "mass"], *cars])


def test_the_vendor_of_a_product_is_not_the_product():
    rows = [["Product title", "Month", "Qty"], *LINES]
    assert histories(panel(with_columns(rows, 1, "Product vendor", np.repeat(["x", "y"], 72)))) == EXPECTED


def test_what_was_produced_is_not_what_was_sold():
    assert histories(panel(with_columns(long(), 2, "Production qty", VALUES.ravel()[::-1]))) == EXPECTED


def test_the_date_of_an_invoice_holds_for_its_further_lines():
    rows = [["Date", "Invoice", "SKU", "Qty"]]
    for number, day in enumerate(pd.date_range("2021-01-01", "2021-02-28").repeat(2)):
        rows += [[day, f"i{number}", "a", 1], [None, None, "b", 2]]
    assert histories(panel(rows)) == {"a": [2] * 59, "b": [4] * 59}
