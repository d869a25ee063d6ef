"""The month's news: Attention, and what the Summary says first."""

import numpy as np
import pandas as pd
import pytest

import xlclust
from tests.benchmarks import attention
from tests.meaning.demand_cases import RISE, T, frame_of, run, wave
from tests.meaning.reports import demand_report
from tests.workbooks import by_series

QUICK = {"features": "Trend", "k": 2, "starts": 2}


def ordinary():
    random = np.random.default_rng(0)
    shapes = [np.ones(48), 1 + wave(), 1 + RISE]
    return frame_of(
        {f"item {at}": (100 + 10 * at) * shapes[at % 3] * random.lognormal(0, 0.05, 48) for at in range(60)}
    )


def with_events():
    frame = ordinary()
    frame.iloc[30, -3:] = 0
    frame.iloc[31, -1] *= 3
    frame.iloc[3, -1] *= 0.2
    frame.iloc[57, -6:] *= 0.4
    frame.iloc[6, -3:] *= 2
    frame.iloc[59, -6:] *= np.linspace(0.9, 0.55, 6)
    return frame


def test_an_untouched_range_has_no_news_even_at_its_seasonal_peak():
    result = run(ordinary(), **QUICK)
    assert result.tables["Attention"].empty
    assert result.sentences[0].endswith("No item needs attention.")
    assert not [each for each in result.sentences if "whole range" in each or "partial" in each]


def test_each_event_is_named_with_what_was_expected_and_the_most_at_stake_comes_first():
    frame, table = with_events(), run(with_events(), **QUICK).tables["Attention"].set_index("Time Series")
    reasons = {
        "item 57": ("Level down, last 6 months", 6),
        "item 59": ("Turned down, last 6 months", 6),
        "item 30": ("Stopped, last 3 months", 3),
        "item 31": ("Spiked, last month", 1),
        "item 6": ("Level up, last 3 months", 3),
        "item 3": ("Dropped, last month", 1),
    }
    assert list(table.Reason.items()) == [(item, reason) for item, (reason, _) in reasons.items()]
    for item, (_, months) in reasons.items():
        assert table.Actual[item] == pytest.approx(frame.loc[item][-months:].sum())
        assert table.Expected[item] == pytest.approx(ordinary().loc[item][-months:].sum(), rel=0.12)
    np.testing.assert_allclose(table["At stake"], (table.Actual - table.Expected).abs())


def test_with_prices_the_stake_is_a_value():
    table = run(with_events().assign(Price=[1] * 3 + [1000] + [1] * 56), price="Price", **QUICK).tables["Attention"]
    assert (table["Time Series"][0], table["At stake"][0]) == (
        "item 3",
        pytest.approx(1000 * (table.Expected[0] - table.Actual[0])),
    )


def test_a_small_gap_in_a_dear_item_comes_before_a_large_one_in_a_cheap_item():
    frame = ordinary().assign(Price=2)
    frame.loc["item 3", ["2022-12", "Price"]] = 30, 50  # it sells 130 a month
    frame.loc["item 57", "2022-12"] = 170  # and this one 670
    table = run(frame, price="Price", **QUICK).tables["Attention"]
    assert list(table["Time Series"]) == ["item 3", "item 57"]
    assert list(table["At stake"]) == pytest.approx([100 * 50, 500 * 2], rel=0.1)


@pytest.mark.parametrize(("factor", "words"), [(0.75, r"2\d% below"), (1.3, r"(29|3\d)% above")])
def test_a_move_of_the_whole_range_is_one_sentence(factor, words):
    frame = ordinary()
    frame.iloc[:, -3:] *= factor
    result = run(frame, **QUICK)
    assert (
        pd.Series(result.sentences).str.fullmatch(f"Across the whole range, demand was {words} .* last 3 months.").sum()
        == 1
    )
    assert len(result.tables["Attention"]) <= 1


@pytest.mark.parametrize(("choice", "fate"), [("drop", "and was left out"), ("keep", "but was kept")])
def test_a_partial_last_period_is_one_sentence_whether_or_not_it_is_kept(choice, fate):
    frame = ordinary()
    frame.iloc[:, -1] *= 0.3
    result = run(frame, incomplete_periods=choice, **QUICK)
    assert result.sentences[1].startswith(
        f"The last period, 2022-12, looks partial {fate}: demand in it is only about 3"
    )
    assert len(result.tables["Attention"]) <= 1


@pytest.mark.parametrize(("as_of", "partial"), [("2022-10-31", []), ("2022-10-20", ["The last period, 2022-10,"])])
def test_a_period_after_as_of_is_not_called_partial(as_of, partial):
    sentences = run(ordinary(), as_of=as_of, **QUICK).sentences
    assert [each.partition(" looks partial")[0] for each in sentences if "looks partial" in each] == partial


def test_spikes_that_are_an_items_custom_are_no_news():
    frame = ordinary()
    frame.iloc[0] *= np.where(T % 5 == 2, 4, 1)
    assert run(frame, **QUICK).tables["Attention"].empty


def promoted_brands():
    """Three brands in twelve stores, each on offer everywhere in the same months. The first is in the last month."""
    random = np.random.default_rng(0)
    offers = np.where(random.random((3, 48)) < 0.25, random.uniform(3, 8, (3, 48)), 1)
    offers[:, -1] = 5, 1, 1
    return frame_of({f"item {at}": (100 + 10 * at) * offers[at % 3] * random.lognormal(0, 0.1, 48) for at in range(36)})


def test_a_promoted_item_is_judged_by_those_that_share_its_promotions():
    frame = promoted_brands()
    assert run(frame, **QUICK).tables["Attention"].empty
    frame.iloc[[30, 31], -1] *= np.array([0.2, 3])  # both within what they have often sold
    table = run(frame, **QUICK).tables["Attention"]
    assert table[["Time Series", "Reason"]].to_numpy().tolist() == [
        ["item 30", "Dropped, last month"],
        ["item 31", "Spiked, last month"],
    ]
    assert list(table.Expected) == pytest.approx([5 * 400, 410], rel=0.15)


@pytest.mark.parametrize("factor", [0, 0.1])
def test_a_promoted_brand_that_collapses_everywhere_is_still_news(factor):
    frame = promoted_brands()
    frame.iloc[1::3, -3:] *= factor
    listed = run(frame, **QUICK).tables["Attention"]["Time Series"]
    assert len(listed) == 10
    assert set(listed) <= set(frame.index[1::3])


def test_the_summary_gives_last_years_change_and_next_years_outlook():
    frame, result = ordinary(), run(ordinary(), **QUICK)
    plan, overview = result.tables["Plan"], result.tables["Overview"].set_index("Cluster")
    before, last = frame.iloc[:, -24:-12].sum(axis=1), frame.iloc[:, -12:].sum(axis=1)
    totals = (
        pd.DataFrame({"before": before, "last": last, "next": plan["Next Year"].to_numpy()})
        .groupby(plan.Cluster.to_numpy())
        .sum()
    )
    np.testing.assert_allclose(overview["Last year's change"], totals["last"] / totals.before - 1)
    np.testing.assert_allclose(overview["Next year's outlook"], totals.next / totals["last"] - 1)
    change, outlook = last.sum() / before.sum() - 1, totals.next.sum() / last.sum() - 1
    assert result.sentences[0].startswith(
        f"Demand in the year to 2022-12 was {last.sum():,.0f}, {change:.0%} up on the year before. Next year's "
        f"forecast is {outlook:.0%} up on that."
    )
    counts = pd.crosstab(plan.ABC, plan.XYZ).reindex(columns=list("XYZ"), fill_value=0)
    np.testing.assert_array_equal(result.tables["ABC by XYZ"][list("XYZ")], counts)


@pytest.mark.parametrize(("stopped", "said"), [(1, " 1 item needs attention."), (3, " 3 items need attention.")])
def test_the_summary_counts_the_items_for_attention(stopped, said):
    frame = promoted_brands()
    frame.iloc[-stopped:, -3:] = 0
    assert run(frame, **QUICK).sentences[0].endswith(said)


def test_demand_that_stays_as_it_was_is_called_level():
    frame = frame_of({f"item {at}": (100 + at) * (1 + wave()) for at in range(12)})
    assert "level with the year before. Next year's forecast is level with that." in run(frame).sentences[0]


def test_the_summary_draws_volume_and_forecast_lists_five_items_and_links_to_every_sheet():
    report = demand_report(with_events(), **QUICK)
    plan, (_, chart) = report.tables["Plan"], report.charts("Summary")
    stacked = np.nansum([series.y for series in chart.series], axis=0)
    np.testing.assert_allclose(stacked, [*report.data.iloc[:, -36:].sum(), *plan.iloc[:, -12:].sum()])
    assert list(report.table("Summary", "Reason").Item) == list(report.tables["Attention"]["Time Series"][:5])
    links = [cell.hyperlink for row in report.book["Summary"].iter_rows() for cell in row if cell.hyperlink]
    assert [(link.location, link.target) for link in links] == [
        (f"'{name}'!A1", None) for name in report.book.sheetnames[1:]
    ]
    colours = [sheet.sheet_properties.tabColor.rgb for sheet in report.book]
    technical = report.book.sheetnames.index("Feature Importance")
    assert len(set(colours[:technical])) == len(set(colours[technical:])) == 1 < len(set(colours))


def test_an_attribute_is_said_to_explain_only_what_it_does():
    frame = ordinary().assign(Range=["Core", "Core", "New"] * 20, Buyer=["A", "B"] * 30)
    said = [each for each in run(frame, **QUICK).sentences if "explains" in each]
    assert (
        said[0]
        == 'Your column "Range" explains the clusters: 60 of 60 series are in the usual cluster for their Range.'
    )
    assert not [each for each in run(frame.drop(columns="Range"), **QUICK).sentences if "explains" in each]


@pytest.mark.parametrize("where", ["Region=north; Type=A, B", {"Region": "North", "Type": ["A", "B"]}])
def test_where_runs_within_the_labels_given(where):
    frame = ordinary().assign(Region=["North", "South"] * 30, Type=["A", "B", "C"] * 20)
    part = frame.query("Region == 'North' and Type != 'C'")
    result = run(frame, where=where, **QUICK)
    pd.testing.assert_frame_equal(by_series(result), by_series(run(part, **QUICK)))
    assert result.notes[0].startswith('Left out as not matching "Where" (--where): rows 3, 4, 5, 7,')
    rows = xlclust.cluster_table(frame.iloc[:, -5:], where=where, k=2).tables["Rows and Clusters"]
    assert list(rows.SKU) == list(part.index)


def test_where_picks_order_lines_by_a_label_that_varies_within_an_item():
    lines = ordinary().stack().rename("Qty").rename_axis(["SKU", "Month"]).reset_index()
    lines = pd.concat([lines.assign(Country="France"), lines.assign(Country="Spain", Qty=1)])
    assert run(lines, keys="SKU", where="Country=Spain", **QUICK).facts["Total quantity read"] == 60 * 48


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("Region=West", '"Region" holds "North" and "South"'),
        ("Regoin=North", 'Did you mean "Region"'),
        ("North", "such as Region=North"),
    ],
)
def test_a_where_that_matches_nothing_says_what_there_is(where, message):
    with pytest.raises(xlclust.InputError, match=message):
        run(ordinary().assign(Region=["North", "South"] * 30), where=where)


def test_changes_gives_volumes_causes_classes_and_a_from_to_table():
    frame = ordinary()
    earlier = demand_report(frame, **QUICK)
    frame.iloc[0] *= 1 + RISE
    frame.iloc[58, -12:] = 0
    tables = earlier.updated(frame).tables
    changes = tables["Changes"].set_index(["Time Series", "Change"])
    assert list(changes.loc["item 0", "Moved"][["Volume", "Cause"]]) == [
        pytest.approx(frame.iloc[0, -12:].sum()),
        "Chiefly its higher Trend.",
    ]
    assert list(changes.Cause["item 58"].items()) == [("ABC", "From A to C."), ("Lifecycle", "From Active to Ended.")]
    assert tables["From and to"].to_numpy().tolist() == [[1, 39, 1], [2, 0, 20]]


def test_a_little_of_the_benchmark():
    found = pd.DataFrame([attention.trial("M3 micro", seed) for seed in range(2)]).mean()
    assert found["Listed if untouched"] <= 0.1
    assert found[list(attention.EVENTS)].mean() > 0.85
