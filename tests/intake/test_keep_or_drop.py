"""Each name that is left out where it is a measure or a total, and stays where it is a product, channel or region."""

import numpy as np
import pytest

from tests.intake.reading import EXPECTED, KEYS, MONTHS, VALUES, histories, long, panel, table, transposed, wide
from tests.intake.test_layouts import BODY, sum_of, with_columns
from xlclust import InputError

OWN = (VALUES[0][::-1] + 7).tolist()
MEASURES = ["Stock", "Discount", "Value", "Margin", "Weight", "Price", "Inventory", "Cost"]
NOT_DEMAND = {
    "Working days": [21, 20, 23] * 8,
    "Growth": [0.1, -0.2] * 12,
    "Change": [300, -200] * 12,
    "Cumulative": np.cumsum(sum_of()).tolist(),
    "Week": list(range(1, 25)),
    "Grand Total": sum_of(),
    "All products": sum_of(),
    "Nation": sum_of(),
}


def two_lines_each(heading, first, second):
    lines = ([key, name, *np.array(values) + at] for key, *values in BODY for at, name in enumerate([first, second]))
    return [["SKU", heading, *MONTHS], *lines]


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_is_dropped_under_key_figure(name):
    assert histories(panel(two_lines_each("Key figure", "Sales", name))) == EXPECTED


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize(("heading", "other"), [("Channel", "Sales"), ("Segment", "Online sales")])
def test_a_channel_named_like_a_measure_is_kept(name, heading, other):
    assert panel(two_lines_each(heading, other, name)).series.names[:2] == [f"A-1 / {other}", f"A-1 / {name}"]


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_beside_each_products_column_is_dropped(name):
    rows = [["Month", *(f"{key} {what}" for key in "abcdef" for what in ("qty", name))]]
    rows += [[month, *np.outer(VALUES[:, at], [1, 3]).ravel()] for at, month in enumerate(MONTHS)]
    assert panel(rows).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize("name", [*(f"Garden {name.lower()}" for name in MEASURES), "Time", "Period", "Milk 2%"])
def test_a_product_named_like_a_measure_or_a_period_keeps_its_column(name):
    rows = transposed([*wide(), [name, *OWN], ["Phone cases", *np.add(OWN, 1)]])
    assert histories(panel(rows))[name] == OWN


@pytest.mark.parametrize("name", NOT_DEMAND)
def test_a_row_that_is_not_demand_is_dropped_unless_keep_names_it(name):
    rows = [*wide(), [name, *NOT_DEMAND[name]]]
    assert histories(found := panel(rows)) == EXPECTED
    assert f'("{name}"): row 8' in found.notes[0]
    assert panel(rows, keep=name).series.names == [*KEYS, name]


@pytest.mark.parametrize("name", ["Growth", "Change", "Variance", "Days", "Weekend", "All products", "Nation", "Max"])
def test_a_product_named_like_such_a_row_is_kept(name):
    assert histories(panel([*wide(), [name, *OWN]])) == EXPECTED | {name: OWN}


def by_store(sold):
    lines = ([key, f"z{store}", month, 5] for key in KEYS for at, month in enumerate(MONTHS) for store in sold(at))
    return panel([["SKU", "Zone", "Month", "Qty"], *lines]).series.names


def test_a_label_whose_values_take_turns_is_no_key_but_one_whose_values_sell_independently_is():
    random = np.random.default_rng(0)
    assert by_store(lambda at: random.choice(4, 1 + (at % 5 == 0), replace=False)) == KEYS
    assert len(by_store(lambda at: np.flatnonzero(random.random(4) < 0.4))) == 24


@pytest.mark.parametrize(("out", "came"), [("Goods issue", "Goods receipt"), ("Salida", "Entrada"), ("OUT", "IN")])
def test_receipts_beside_issues_are_dropped(out, came):
    assert histories(found := panel(two_lines_each("Movement", out, came))) == EXPECTED
    assert f'Left out as receipts ("{came}")' in found.notes[0]


@pytest.mark.parametrize(
    "labels",
    [
        ("Type", "Take out", "Dine in"),
        ("Direction", "Outbound", "Inbound"),
        ("Type", "Stock out", "In stock"),
        ("Item type", "Sale", "Purchase"),
        ("Promotion", "Out", "In"),
    ],
)
def test_labels_that_only_sound_like_movements_are_kept(labels):
    assert panel(two_lines_each(*labels)).total_read == 2 * VALUES.sum() + VALUES.size


def test_a_segment_called_budget_is_kept_beside_one_that_is_no_measure():
    names = ["Retail sales", "Budget", "Premium"]
    lines = ([key, name, *np.add(values, at)] for key, *values in BODY for at, name in enumerate(names))
    assert len(panel([["SKU", "Segment", *MONTHS], *lines]).values) == 18


def test_a_ramp_to_december_is_demand():
    ramp = np.tile(100.0 + 35 * np.arange(12), (6, 2))
    assert panel(wide(values=ramp)).values.tolist() == ramp.tolist()


def test_a_full_grid_with_invoice_numbers_keeps_its_stores():
    lines = [[f"i{store}{at}", store, *line] for store in "NS" for at, line in enumerate(long()[1:])]
    assert len(panel([["Invoice", "Store", "SKU", "Month", "Qty"], *lines]).series.names) == 12


def test_unnamed_running_totals_are_refused_until_the_setting_decides():
    to_date = np.cumsum(VALUES.reshape(6, 2, 12), axis=2).reshape(6, 24)
    with pytest.raises(InputError, match="--running-totals"):
        panel(wide(values=to_date))
    assert histories(panel(wide(values=to_date), running_totals="yes")) == EXPECTED
    assert panel(wide(values=to_date), running_totals="no").values.tolist() == to_date.tolist()


def test_steady_growth_is_a_running_total_only_if_it_is_headed_so():
    rows = long(values=np.cumsum(VALUES, axis=1))
    assert panel(rows).values.tolist() == np.cumsum(VALUES, axis=1).tolist()
    assert histories(panel([["SKU", "Period", "Cumulative qty"], *rows[1:]])) == EXPECTED


@pytest.mark.parametrize(
    ("mark", "at", "is_fault"),
    [
        *((mark, at, at == 5) for mark in ("NA", "k.A.", "n.d.") for at in (0, 5, 23)),
        *((mark, at, at > 0) for mark in ("#N/A", "#NV") for at in (0, 23)),
        ("#REF!", 0, True),
    ],
)
def test_a_mark_for_no_value_is_empty_only_outside_a_history(mark, at, is_fault):
    rows = wide()
    rows[1][1 + at] = mark
    assert bool(panel(rows).series.faults) == is_fault


@pytest.mark.parametrize(
    ("heading", "values", "is_variable"),
    [
        ("Year", [2007, 2009, 2007, 2008], False),
        ("Years", [3, 12, 7, 3], True),
        ("month", [5, 9, 2, 5], False),
        ("Months", [5, 9, 2, 5], True),
        ("Mes", [5, 9, 2, 5], False),
        ("KW", [5, 49, 2, 5], False),
        ("kW", [5, 49, 2, 5], True),
        ("CUSTNO", [7009, 3803, 4733, 3803], False),
        ("Casino", [7009, 3803, 4733, 3803], True),
        ("C.P.", [28013, 46001, 41001, 28013], False),
        ("cp", [1, 3, 2, 3], True),
        ("dist_cod", [74536, 64841, 64388, 64388], False),
        ("FIPS", ["35.589", "11.106", "39.615", "11.106"], False),
        ("COD", [7453, 6484, 6438, 6438], True),
        ("ACCOUNTNUMBER", [74536, 64841, 64388, 64388], False),
        ("Atomic number", [8, 26, 79, 8], True),
    ],
)
def test_which_whole_numbers_of_a_table_are_variables(heading, values, is_variable):
    rows = with_columns([["x"], [1.5], [2.5], [7.0], [3.0]], 0, heading, values)
    assert (heading in table(rows).variables) == is_variable
