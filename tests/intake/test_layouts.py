import numpy as np
import pytest

from tests.intake.reading import EXPECTED, KEYS, MONTHS, VALUES, histories, long, panel, table, transposed, wide
from xlclust import InputError

NAMES = [month.strftime("%b") for month in MONTHS]
BODY = wide()[1:]
FAMILIES = ["Food"] * 3 + ["Drink"] * 3


def sum_of(rows=slice(None)):
    return VALUES[rows].sum(axis=0).tolist()


def with_columns(rows, position, heading, values):
    return [[*row[:position], cell, *row[position:]] for row, cell in zip(rows, [heading, *values], strict=True)]


def with_quarter_totals():
    headings = [
        cell
        for start in range(0, 24, 3)
        for cell in (*MONTHS[start : start + 3], f"Q{start // 3 % 4 + 1} {MONTHS[start].year}")
    ]
    blocks = VALUES.reshape(6, 8, 3)
    return wide(headings, np.concatenate([blocks, blocks.sum(axis=2, keepdims=True)], axis=2).reshape(6, -1))


def long_pivot():
    rows = [["SKU", "Month", "Sum of Qty"]]
    for key, *values in BODY:
        rows += [
            [key if month == MONTHS[0] else None, month, value] for month, value in zip(MONTHS, values, strict=True)
        ]
        rows.append([f"{key} Total", None, sum(values)])
    return [*rows, ["Grand Total", None, VALUES.sum()]]


SAME_DATA = {
    "titles and notes": [
        ["Sales report"],
        ["Run on:", MONTHS[-1]],
        [],
        *wide(),
        [],
        ["Source: ERP"],
        ["* provisional"],
    ],
    "titles and notes, long": [["Sales"], ["From", MONTHS[0]], ["To", MONTHS[-1]], *long(), ["(144 rows affected)"]],
    "not at A1": [[], [], *([None, None, *row] for row in wide())],
    "empty rows between": [row for line in long() for row in (line, [])],
    "a rule under the headings": [wide()[0], ["---"] * 25, *BODY],
    "a no-break space in one key": [*long()[:-25], ["B\xa07", *long()[-25][1:]], *long()[-24:]],
    "spacer columns": with_columns(with_columns(wide(), 13, None, [None] * 6), 1, None, [None] * 6),
    "key with no heading": [[None, *MONTHS], *BODY],
    "long with no headings": long()[1:],
    "newest first": wide(MONTHS[::-1], VALUES[:, ::-1]),
    "key on the right": [[*row[1:], row[0]] for row in wide()],
    "row numbers": with_columns(wide(), 0, None, range(6)),
    "long with row numbers": with_columns(long(), 0, None, range(144)),
    "headings repeated": [*long()[:50], long()[0], *long()[50:]],
    "years merged over months": [[None, 2021, *[None] * 11, 2022], ["SKU", *NAMES], *BODY],
    "years over month numbers": [
        ["SKU", *(month.year for month in MONTHS)],
        [None, *(month.month for month in MONTHS)],
        *BODY,
    ],
    "fiscal years over months": [[None, "FY21", *[None] * 11, "FY22"], ["SKU", *NAMES[6:], *NAMES[:6]], *BODY],
    "years, quarters and months": [
        [None, 2021, *[None] * 11, 2022],
        [None, *(f"Qtr{at // 3 % 4 + 1}" if at % 3 == 0 else None for at in range(24))],
        ["SKU", *NAMES],
        *BODY,
    ],
    "a row per year": [
        ["SKU", "Year", *NAMES[:12]],
        *([key, 2021 + year, *values[12 * year :][:12]] for key, *values in BODY for year in (0, 1)),
    ],
    "words in the headings": wide([f"Sales {month:%b-%y}" for month in MONTHS]),
    "units under the periods": [wide()[0], [None, *["pcs"] * 24], *BODY],
    "units and value per period": [
        ["SKU", *(cell for month in MONTHS for cell in (month, None))],
        [None, *["Units", "Value"] * 24],
        *([key, *(cell for value in values for cell in (value, value * 2.5))] for key, *values in BODY),
    ],
    "forecasts to the right": [
        [None, "Actual", *[None] * 23, "Forecast"],
        ["SKU", *MONTHS, "2023-01-01"],
        *([*row, 77] for row in BODY),
    ],
    "quarter totals": with_quarter_totals(),
    "total row": [*wide(), ["TOTAL", *sum_of()], ["Average", *(np.array(sum_of()) / 6)]],
    "total row on top": [wide()[0], ["All products", *sum_of()], *BODY],
    "total row with no label": [*wide(), [None, *sum_of()]],
    "subtotals": [
        wide()[0],
        *BODY[:3],
        ["Food Total", *sum_of(slice(3))],
        *BODY[3:],
        ["Summe Drink", *sum_of(slice(3, 6))],
    ],
    "compact pivot": [
        ["Row Labels", *MONTHS],
        ["Food", *sum_of(slice(3))],
        *BODY[:3],
        ["Drink", *sum_of(slice(3, 6))],
        *BODY[3:],
        ["Grand Total", *sum_of()],
    ],
    "outline pivot": [
        ["Family", "SKU", *MONTHS],
        ["Food", None, *sum_of(slice(3))],
        *([None, *row] for row in BODY[:3]),
        ["Drink", None, *sum_of(slice(3, 6))],
        *([None, *row] for row in BODY[3:]),
    ],
    "long pivot": long_pivot(),
    "long with a total per period": [
        *long(),
        *(["Total", month, total] for month, total in zip(MONTHS, sum_of(), strict=True)),
    ],
    "columns with totals": transposed(
        [*with_quarter_totals(), ["Total", *np.array([row[1:] for row in with_quarter_totals()[1:]]).sum(axis=0)]]
    ),
    "columns under year and month": [
        ["Year", "Month", *KEYS],
        *(
            [month.year if month.month == 1 else None, f"{month:%B}", *values]
            for month, values in zip(MONTHS, VALUES.T, strict=True)
        ),
    ],
    "attributes": with_columns(
        with_columns(with_columns(wide(), 0, "Family", FAMILIES), 2, "Launch date", MONTHS[:6]),
        2,
        "On hand",
        range(50, 56),
    ),
    "long with value and flags": with_columns(
        with_columns(long(), 3, "Revenue", VALUES.ravel() * 1.5), 1, "Promo", [0, 0, 1] * 48
    ),
    "long with a description": with_columns(long(), 0, "Description", np.repeat(list("uvwxyz"), 24)),
    "returns on their own lines": [
        ["SKU", "Month", "Type", "Qty"],
        *(
            row
            for key, month, value in long()[1:]
            for row in ([key, month, "Sale", value + 5], [key, month, "Credit", -5])
        ),
    ],
    "repeated keys": [*wide(values=VALUES - 1), *wide(values=VALUES * 0 + 1)[1:]],
    "a second block under": [*wide(), [], ["Revenue"], *wide(values=VALUES * 3)],
    "a second, other block under": [*long(), [], ["Region", "Manager", "Target"], ["North", "x", 5]],
    "a second block beside": [
        [*left, None, *right] for left, right in zip(wide(), wide(values=VALUES * 3), strict=True)
    ],
    "a remark beside": [[*row, None, "check this" if at == 2 else None] for at, row in enumerate(long())],
    "parameters above": [*([f"Parameter {letter}", "x"] for letter in "abcdefgh"), [], *wide()],
}


@pytest.mark.parametrize("name", SAME_DATA)
def test_the_same_data_in_another_shape(name):
    found = panel(SAME_DATA[name])
    assert histories(found) == EXPECTED
    assert (found.total_read, found.series.faults) == (VALUES.sum(), {})


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("a second block under", "Only the table at A1:Y7 was read"),
        ("a second block beside", "more from column AA"),
        ("subtotals", "rows 5 and 9"),
        ("repeated keys", "6 rows repeated"),
        ("titles and notes", "Source: ERP"),
        ("forecasts to the right", '"Forecast" were left out'),
    ],
)
def test_what_was_left_out_is_said(name, note):
    assert note in " ".join(panel(SAME_DATA[name]).notes)


def test_attributes_and_summaries_are_carried_through():
    assert list(panel(SAME_DATA["attributes"]).series.columns) == ["Family", "SKU", "On hand", "Launch date"]
    assert list(panel(SAME_DATA["quarter totals"]).series.columns["Q1 2021"]) == list(VALUES[:, :3].sum(axis=1))


def test_blank_repeated_keys_are_filled_in_where_they_are_needed():
    rows = [
        ["Region", "SKU", *MONTHS],
        *(
            [region, key, *values]
            for region, key, values in zip(["N", None, None, "S", None, None], "abcabc", VALUES, strict=True)
        ),
    ]
    assert panel(rows).series.names == ["N / a", "N / b", "N / c", "S / a", "S / b", "S / c"]


def test_keys_that_differ_in_case_stay_apart_and_are_flagged():
    found = panel([*wide(), ["a-1", *VALUES[0] + 1]])
    assert [row for row, notes in sorted(found.series.notes.items()) if "letter case" in notes[0]] == [0, 6]


def test_a_row_that_happens_to_be_a_sum_or_has_no_key_is_kept():
    for count in range(4, 12):
        assert len(panel([wide()[0], *([f"x{n}", *VALUES[0] * n] for n in range(1, count + 1))]).series.names) == count
    assert panel([*wide(), [None, *VALUES[0] + 1], ["empty"]]).series.names[6:] == ["Row 8", "empty"]


def test_two_quantities_are_refused_until_the_setting_decides():
    rows = with_columns(long(), 3, "Shipped", VALUES.ravel() + 1)
    with pytest.raises(InputError, match=r'"Qty" or "Shipped".*--quantity'):
        panel(rows)
    assert histories(panel(rows, quantity="qty")) == EXPECTED


TABLE = [["Name", "x", "y"], ["a", 1.5, 20], ["b", 2.5, 10], ["c", 7.0, 30], ["d", 3.0, 35]]


@pytest.mark.parametrize(
    "rows",
    [
        [["Survey"], [], *TABLE, [], ["Source: us"]],
        TABLE[1:],
        [row[1:] for row in TABLE[1:]],
        [["Name", 2023, 2024], *TABLE[1:]],
        [TABLE[0], [None, "cm", "kg"], *TABLE[1:]],
        [*TABLE, ["Total", 14, 95], ["Average", 3.5, 23.75]],
        [*TABLE, ["e", "#DIV/0!", 1], ["f", None, 2], ["g", "ask", 3]],
        with_columns(TABLE, 0, "Customer ID", [1007, 1003, 2210, 1999]),
        [TABLE[0], *([name, str(x).replace(".", ","), f"€ {y}"] for name, x, y in TABLE[1:])],
    ],
)
def test_the_same_table_in_another_shape(rows):
    found = table(rows, missing="skip")
    assert found.values[found.usable].tolist() == [row[1:] for row in TABLE[1:]]


@pytest.mark.parametrize("label", ["Total (6 items)", "Grand total (1,200)"])
def test_a_total_that_counts_its_lines_is_left_out_though_some_were_filtered_away(label):
    assert histories(panel([*wide(), [label, *(VALUES.sum(axis=0) + 500).tolist()]])) == EXPECTED


def test_a_pack_size_does_not_make_a_product_a_total():
    assert "Total (75 ml)" in histories(panel([*wide(), ["Total (75 ml)", *VALUES[0].tolist()]]))
