"""A file's sheets are one data set."""

import numpy as np
import pytest

from tests.intake.reading import EXPECTED, KEYS, MONTHS, VALUES, histories, long, wide
from tests.intake.test_layouts import NAMES, TABLE
from xlclust import InputError
from xlclust.intake.grids.grid import Grid
from xlclust.intake.histories.panel import read_panel
from xlclust.intake.table import read_table
from xlclust.options.settings import Settings


def read(sheets, reader=read_panel):
    return reader([Grid.of(rows, sheet=name) for name, rows in sheets.items()], Settings())


def months(start, stop, shape=wide, headings=MONTHS, values=VALUES):
    return shape(headings[start:stop], values[:, start:stop])


@pytest.mark.parametrize(
    "sheets",
    [
        {"2021": months(0, 12), "2022": months(12, 24)},
        {"New": months(12, 24, long), "Old": months(0, 12, long)},
        {"Sales 2021": months(0, 12, headings=NAMES), "Sales 2022": months(12, 24, headings=NAMES)},
        {"Old": months(0, 15), "New": months(12, 24)},
        {"Premium": wide()[:4], "Budget": [wide()[0], *wide()[4:]]},
        {"2021": months(0, 12, long), "2022": [["SKU", "Period", "Quantity"], *months(12, 24, long)[1:]]},
        {"2021": months(0, 23), "2022": months(23, 24)},
        {"2021": months(0, 23, long), "Dec 2022": long([MONTHS[-1].replace(day=31)], VALUES[:, 23:])},
        {f"{month:%b-%y}": months(at, at + 1, long) for at, month in enumerate(MONTHS)},
        {"2021": months(0, 12), "2022": [["Item No.", *MONTHS[12:]], *months(12, 24)[1:]]},
        {f"FY{21 + at}-{22 + at}": wide(NAMES[3:12] + NAMES[:3], VALUES[:, 12 * at :][:, :12]) for at in (0, 1)},
        {"Food": wide()[:4], "Hand care": [wide()[0], *wide()[4:]]},
    ],
)
def test_parts_of_one_history_are_put_together(sheets):
    found = read(sheets)
    assert (histories(found), found.total_read) == (EXPECTED, VALUES.sum())


def test_the_sheets_name_tells_apart_series_that_would_collide():
    parts = {
        f"{region} {2021 + at}": months(12 * at, 12 * at + 12, values=VALUES + more)
        for region, more in (("North", 0), ("South", 1))
        for at in (0, 1)
    }
    found = histories(read(parts))
    assert list(found) == [f"{region} / {key}" for region in ("North", "South") for key in KEYS]
    assert found["South / A-1"] == (VALUES[0] + 1).tolist()


@pytest.mark.parametrize(
    ("name", "rows", "why"),
    [
        ("Sheet2", wide(), "a copy"),
        ("Top three", wide()[:4], "a copy"),
        ("Sales (2)", wide(values=VALUES + 1), "a copy or another measure"),
        ("Stock", wide(values=VALUES + 1), "a copy or another measure"),
        ("Anything else", wide(values=VALUES + 1), "a copy or another measure"),
        ("Budget", wide(values=VALUES + 1), "a budget or forecast"),
        ("Presupuesto", wide(values=VALUES + 1), "a budget or forecast"),
        ("Stock Jan 2023", long(["2023-01-01"], VALUES[:, :1]), "another kind of table"),
        ("Jan 2023", long(["2023-01-01"], VALUES[:, :1]), "another kind of table"),
        ("Prices", TABLE, "another kind of table"),
    ],
)
@pytest.mark.parametrize("comes_first", [False, True])
def test_other_sheets_are_named_and_not_added(name, rows, why, comes_first):
    found = read({name: rows, "Sales": wide()} if comes_first else {"Sales": wide(), name: rows})
    assert histories(found) == EXPECTED
    assert f'Not read, as {why}: sheet "{name}"' in found.notes[0]


@pytest.mark.parametrize("name", ["Stock 2023", "Sheet2"])
def test_a_sheet_of_one_date_is_added_only_if_it_is_named_as_a_time(name):
    assert histories(read({"Sales": long(), name: long(["2023-01-01"], VALUES[:, :1])})) == EXPECTED


def test_a_dated_caption_is_not_taken_for_the_data_of_a_sheet_named_as_a_time():
    caption = [["Run on", "01/02/2024"], *([f"Plant {at}", at] for at in range(9)), []]
    assert histories(read({"2021": [*caption, *wide()]})) == EXPECTED


def test_one_sheet_of_one_date_is_refused_whatever_its_name():
    with pytest.raises(InputError, match="only one date"):
        read({"Jan 2021": months(0, 1, long)})


def test_stores_numbered_like_the_items_are_another_table():
    by_item = [wide()[0], *([at, *row] for at, row in enumerate(VALUES, 11))]
    by_store = [["Store", *MONTHS], *([at, *row + 1] for at, row in enumerate(VALUES[:4], 11))]
    assert read({"A": by_item, "B": by_store}).total_read == VALUES.sum()


@pytest.mark.parametrize(("name", "rows"), [("Pivot", 8), ("Plants", 4)])
def test_a_first_sheet_named_as_an_overview_gives_way_to_a_longer_one(name, rows):
    other = [["Name", "a", "b"], *([f"r{at}", at * at % 7, at * 1.5] for at in range(8))]
    assert len(read({name: TABLE, "Export": other}, read_table).values) == rows


@pytest.mark.parametrize("names", [("Stores 19-22", "Stores 20-24"), ("FY2223", "FY2324")])
def test_other_numbers_in_a_sheets_name_are_not_its_year(names):
    found = read({name: months(12 * at, 12 * at + 12, headings=NAMES) for at, name in enumerate(names)})
    assert (found.period_names[0], found.series.names[0]) == ("Jan (year 1)", f"{names[0]} / A-1")


def test_a_sheet_that_sums_the_others_is_left_out():
    found = read({"Company": wide(values=2 * VALUES + 9), "North": wide(), "South": wide(values=VALUES + 9)})
    assert found.total_read == (2 * VALUES + 9).sum()


def test_tables_are_stacked_with_their_sheet_and_row():
    south = [TABLE[0], *([name, x + 1, y] for name, x, y in TABLE[1:]), ["e", "ask", None]]
    found = read({"North": TABLE, "South": south, "Again": TABLE}, read_table)
    assert found.values[found.usable].tolist() == [row[1:] for row in TABLE[1:] + south[1:-1]]
    assert (found.names[4], found.columns["Sheet"][4], found.row_numbers[4]) == ("South / a", "South", 2)


def test_other_rows_with_the_same_scores_are_no_copy():
    south = [TABLE[0], *([name * 2, x, y] for name, x, y in TABLE[1:])]
    assert len(read({"North": TABLE, "South": south}, read_table).values) == 8


def test_flat_weeks_give_months_in_step_with_their_days():
    mondays = np.arange("2021-01-04", "2023-01-02", 7, dtype="datetime64[D]")
    found = read_panel([Grid.of(wide(mondays, np.full((6, 104), 70.0)))], Settings(bucket="month"))
    assert (found.period_names[0], found.period_names[-1]) == ("2021-02", "2022-12")
    assert found.values[0, :4].tolist() == pytest.approx([280, 310, 300, 310])


PRICES = np.array([3.49, 12.9, 7.25, 0.99, 21.5, 5.75])[:, None]
DELIVERED = (VALUES * np.random.default_rng(0).uniform(0.85, 1, VALUES.shape)).round()
ELSEWHERE = VALUES[:, ::-1]


@pytest.mark.parametrize("shape", [wide, long])
@pytest.mark.parametrize("money", [VALUES * PRICES, VALUES * (100 * PRICES).round(), DELIVERED * PRICES])
@pytest.mark.parametrize("comes_first", [False, True])
def test_money_is_not_added_to_units_whatever_the_sheets_are_called(shape, money, comes_first):
    sheets = {"Aa": shape(), "Bb": shape(values=money)}
    found = read(dict(reversed(sheets.items())) if comes_first else sheets)
    assert histories(found) == EXPECTED
    assert 'Not read, as another measure: sheet "Bb"' in found.notes[0]


@pytest.mark.parametrize(
    ("names", "second"),
    [
        (("Aa", "Bb"), DELIVERED),
        (("Aa", "Bb"), ELSEWHERE + 0.25),
        (("Orders", "Deliveries"), ELSEWHERE),
        (("Заказы", "Отгрузки"), ELSEWHERE),
        (("Sheet1", "Sheet2"), ELSEWHERE),
    ],
)
def test_sheets_that_may_measure_different_things_are_asked_about_and_either_answer_holds(names, second):
    grids = [Grid.of(wide(), sheet=names[0]), Grid.of(wide(values=second), sheet=names[1])]
    with pytest.raises(InputError, match=f'"{names[0]}" and "{names[1]}".*--sheet.*--keep'):
        read_panel(grids, Settings())
    assert histories(read_panel(grids, Settings(sheet=names[0]))) == EXPECTED
    assert read_panel(grids, Settings(keep=names)).total_read == (VALUES + second).sum()


def test_towns_that_share_only_their_seasons_are_joined():
    random = np.random.default_rng(0)
    seasons = 500 + 250 * np.sin(np.arange(24) * np.pi / 6 + np.arange(6)[:, None]) + 900 * (np.arange(24) % 12 == 11)
    towns = {town: (seasons * random.normal(1, 0.05, seasons.shape)).round() for town in ("Leeds", "York", "Hull")}
    assert read({town: wide(values=sold) for town, sold in towns.items()}).total_read == sum(towns.values()).sum()


@pytest.mark.parametrize("comes_first", [False, True])
@pytest.mark.parametrize("heading", ["SKU", "Family"])
def test_a_summary_is_not_added_to_its_own_data(comes_first, heading):
    summary = [[heading, *MONTHS], ["Food", *VALUES[:2].sum(axis=0)], ["Drink", *VALUES[2:].sum(axis=0)]]
    years = {"2021": months(0, 12), "2022": months(12, 24)}
    found = read({"Aa": summary} | years if comes_first else years | {"Aa": summary})
    assert histories(found) == EXPECTED
    assert 'Not read, as the sum of the others: sheet "Aa"' in found.notes[1]


@pytest.mark.parametrize("shape", [wide, long])
def test_a_sheet_that_ends_a_little_earlier_ends_the_history_of_all(shape):
    found = read({"North": shape(), "South": months(0, 21, shape, values=ELSEWHERE)})
    assert found.values.tolist() == [*VALUES[:, :21].tolist(), *ELSEWHERE[:, :21].tolist()]
    assert 'sheet "South" ends in 2022-09, though the data goes on to 2022-12' in found.on_the_last_period


def test_a_sheet_that_ends_much_earlier_is_asked_about():
    grids = [Grid.of(wide(), sheet="North"), Grid.of(months(0, 12, values=ELSEWHERE), sheet="South")]
    with pytest.raises(InputError, match=r'Sheet "South" ends in 2021-12.*--incomplete-periods'):
        read_panel(grids, Settings())
    assert not read_panel(grids, Settings(incomplete_periods="keep")).values[6:, 12:].any()


def test_items_that_the_next_years_sheet_lacks_have_ended():
    found = read({"2021": months(0, 12), "2022": months(12, 24)[:4]})
    assert (len(found.period_names), found.values[3:, 12:].sum()) == (24, 0)


def test_a_fault_on_a_later_sheet_of_the_same_table_stops_the_run():
    later = months(12, 24, long)
    later[5][1] = MONTHS[0].replace(year=2204)
    with pytest.raises(InputError, match='B6 of sheet "2022"'):
        read({"2021": months(0, 12, long), "2022": later})


def test_a_sheet_for_each_month_needs_no_date_but_its_name():
    sheets = {
        f"{month:%b %Y}": [
            ["Item", "Opening", "Sold"],
            *([key, 9000, sold] for key, sold in zip(KEYS, VALUES[:, at], strict=True)),
        ]
        for at, month in enumerate(MONTHS)
    }
    found = read(dict(sorted(sheets.items())))
    assert (histories(found), found.period_names[0]) == (EXPECTED, "2021-01")


def test_plain_numbers_up_to_twelve_on_a_sheet_for_each_year_are_months():
    numbers = [f"T{month % 12 + 1}" for month in range(24)]
    found = read({"Năm 2022": months(12, 24, headings=numbers), "Năm 2021": months(0, 12, headings=numbers)})
    assert (histories(found), found.period_names[0]) == (EXPECTED, "2021-01")
