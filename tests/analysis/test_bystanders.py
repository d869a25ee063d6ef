"""Items that are in no cluster change nothing that is said of the others, wherever their keys and rows fall."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import xlclust
from tests.meaning.demand_cases import run
from tests.meaning.reports import ARRESTS
from tests.workbooks import by_series, ordinary_demand, shuffled

OF_CLUSTERS = ["Rules", "Clusters", "All clusters", "Scaled centers", "Representatives", "Feature Importance"]
OF_THE_CHOICE = ["K-means summary", "Optimal clusters", "Cluster details"]
SPORADIC = [4, 0, 0] * 12


def test_an_ended_series_is_passed_over_as_representative_when_intermittent_ones_come_before_it():
    """Of the four low series, "middle" is nearest the centre and "next" is second."""
    levels = {"low": 90, "middle": 100, "next": 103, "top": 108, "x": 9000, "y": 9100, "z": 9200}
    series = {name: np.tile([level - 1, level + 1], 18) for name, level in levels.items()}
    series |= {"a": SPORADIC, "b": SPORADIC}

    def representative():
        return run(series, features="Mean", k=2).tables["Representatives"]["Time Series"][0]

    assert representative() == "middle"
    series["middle"][-6:] = 0
    assert representative() == "next"


@cache
def demand_without_and_with(features):
    frame = ordinary_demand().astype(float)
    frame.loc["steady-1", frame.columns[:5]] = 0
    frame.loc["growing-2", frame.columns[-7:]] = 0
    others = {"a": SPORADIC, "b": [0] * 36, "h": [40] * 36, "seasonal-3b": [0] * 31 + [5, 6, 5, 7, 6], "z": SPORADIC}
    more = pd.concat([frame, pd.DataFrame(others, frame.columns).T]).rename_axis("SKU")
    return [
        run(shuffled(each.assign(Brand=each.index.str[:2] + " brand")), keys="SKU", features=features, k=range(2, 5))
        for each in (frame, more)
    ]


@pytest.mark.parametrize("features", [None, "Trend,Seasonality,Variance"])
class TestSeriesThatCannotBeMeasured:
    @pytest.mark.parametrize("table", OF_CLUSTERS + OF_THE_CHOICE)
    def test_change_no_table_of_the_clusters(self, features, table):
        without, with_them = demand_without_and_with(features)
        pd.testing.assert_frame_equal(with_them.tables[table], without.tables[table])

    def test_change_no_other_series_row(self, features):
        """But for ABC, which ranks each against all."""
        without, with_them = (by_series(each).drop(columns="ABC") for each in demand_without_and_with(features))
        pd.testing.assert_frame_equal(with_them.loc[without.index], without, check_dtype=False)

    def test_change_no_profile_of_the_history(self, features):
        without, with_them = (each.tables["Profiles"].set_index("Column") for each in demand_without_and_with(features))
        rows = ["Noise", "Seasonal swing", "Last year's change", *without.filter(like="Brand", axis=0).index]
        assert len(rows) == 6
        pd.testing.assert_frame_equal(with_them.loc[rows], without.loc[rows])


@cache
def table_without_and_with():
    gaps = ARRESTS.iloc[[3, 20, 41]].assign(name=["Atlantis", "Lemuria", "Mu"], Murder=np.nan)
    more = pd.concat([gaps[:2], ARRESTS[:25], gaps[2:], ARRESTS[25:]], ignore_index=True)
    return [xlclust.cluster_table(each, k=7, missing="skip") for each in (ARRESTS, more)]


@pytest.mark.parametrize("table", ["Rules", "Clusters", "Scaled centers", "Profiles", "Overview", *OF_THE_CHOICE])
def test_skipped_rows_change_no_table_of_the_clusters(table):
    without, with_them = table_without_and_with()
    pd.testing.assert_frame_equal(with_them.tables[table].iloc[: len(without.tables[table])], without.tables[table])
