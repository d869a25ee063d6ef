"""The rules of a model and of a rebuild, each at its limit, on numbers small enough to check by hand."""

from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from xlsxwriter import Workbook

import xlclust
from tests.workbooks import ordinary_demand
from xlclust.analysis.modelling import WhyAfresh, find_clusters
from xlclust.intake.grids.files import read_file
from xlclust.intake.layouts.reading import Reading
from xlclust.kmeans.scaling import Scaling
from xlclust.kmeans.winsorizing import Bounds
from xlclust.model.changes import Changes
from xlclust.model.geometry import Scales
from xlclust.model.memory import unchanged_clusters
from xlclust.model.model import Basis, Model
from xlclust.model.runs import FRESH, Fresh, Rebuild
from xlclust.model.storage import read_model
from xlclust.options.settings import Settings
from xlclust.report.page import Page
from xlclust.report.recognising import is_of_a_report
from xlclust.report.sheets.stored import lay_out_model
from xlclust.report.theme import formats_of

SAVED = Model(
    analysis="demand",
    settings=Settings(seed=7),
    variables=("Trend", "Mean"),
    bounds=Bounds(low=np.array([-1.0, -np.inf]), high=np.array([2.0, 9.0])),
    scaling=Scaling(offset=np.array([0.5, 3.0]), divisor=np.array([4.0, 5.0]), shifts=np.array([0.0, 6.0])),
    centers=np.array([[0.25, -1.0], [1.5, 0.75]]),
    spread=2.0,
    names=["Core range", "Growing"],
    treatments=["", "Review monthly."],
    names_as_built=["Steady", "Growing"],
    basis=Basis(unit="month", cycle=12, typical_length=30),
    scales=Scales.HABITS,
    assignments={"b": 2, "c": "Intermittent", "a": 1},
    reading=Reading(layout="long", keys=("SKU",), period=("Month",), quantity="Units"),
    item_classes={
        "ABC": {"a": "A", "b": "B", "c": "C"},
        "XYZ": {"a": "Y", "b": "X", "c": None},
        "Lifecycle": {"a": "New", "b": "Ended", "c": "Dormant"},
    },
)


def test_every_field_of_a_model_survives_its_sheet(tmp_path):
    with Workbook(tmp_path / "model.xlsx") as workbook:
        lay_out_model(Page(workbook, formats_of(workbook), "Model"), SAVED)
    read = read_model(next(read_file(tmp_path / "model.xlsx", "Model")))
    assert read.settings == SAVED.settings
    np.testing.assert_equal(asdict(replace(read, settings=None)), asdict(replace(SAVED, settings=None)))


def test_an_update_clips_to_the_saved_bounds_before_it_looks_for_the_nearest_centre():
    """A Trend of 400 counts as 2. Unclipped, it would outweigh the Mean and take its row to the second centre."""
    scaling = Scaling(offset=np.array([0.5, 3.0]), divisor=np.array([4.0, 5.0]), shifts=np.zeros(2))
    model = replace(SAVED, scaling=scaling, settings=Settings(scale="standardize"))
    clustering = model.predict(np.array([[400.0, -2], [-30, 100], [1.5, 8]]), np.arange(3))
    np.testing.assert_allclose(clustering.x, [[1.5 / 4, -1], [-1.5 / 4, 6 / 5], [1 / 4, 1]])
    assert list(clustering.fit.labels) == [0, 1, 1]


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_at_an_update_an_item_moves_only_if_another_centre_is_nearer_by_three_tenths_of_the_way(distance):
    """Between centres at 0 and 10, that is from 6.5 one way and 3.5 the other. A newcomer goes to the nearest."""
    model = replace(
        SAVED,
        settings=Settings(distance=distance),
        bounds=Bounds(low=np.full(2, -np.inf), high=np.full(2, np.inf)),
        scaling=Scaling(offset=np.zeros(2), divisor=np.ones(2), shifts=np.zeros(2)),
        centers=np.array([[0.0, 0], [10, 0]]),
    )
    values = np.column_stack([[6.4, 6.6, 3.6, 3.4, 5.1, 4.9], np.zeros(6)])
    rows = np.array([5, 3, 0, 4, 1, 2])
    clustering = model.predict(values, rows, before=np.array([0, 0, 1, 1, -1, -1]))
    assert list(clustering.fit.labels) == list(np.array([0, 1, 1, 0, 1, 0])[rows])


def two_clusters(labels, tiny=False):
    fit = SimpleNamespace(labels=np.array(labels), k=2, has_tiny_cluster=tiny)
    clustering = SimpleNamespace(rows=np.arange(len(labels)), fit=fit)
    return SimpleNamespace(geometry=SAVED, clustering=clustering)


def modelled(monkeypatch, run, fresh, continued=None, better=False, can_continue=True):
    """Eight items, of which the first four were in cluster 1. The fits are given, and are numbered already."""
    monkeypatch.setattr("xlclust.analysis.modelling.numbered_as_before", lambda fit, _: (fit.geometry, fit.clustering))
    modeller = SimpleNamespace(
        fit=lambda: fresh,
        names=lambda clustering: ["Ours 1", "Ours 2"],
        positions_in=lambda earlier: np.repeat([0, 1], 4),
        can_continue=lambda earlier, before: can_continue,
        fit_on_from=lambda earlier, before: continued,
        is_clearly_better=lambda *clusterings: better,
    )
    return find_clusters(modeller, run, SAVED.settings)


SAME = [0, 0, 0, 0, 1, 1, 1, 1]
FIRST_HALVED = [0, 0, 1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("run", "labels", "better", "names", "treatments"),
    [
        (FRESH, SAME, False, ["Ours 1", "Ours 2"], ["", ""]),
        (Fresh(SAVED), SAME, False, ["Ours 1", "Ours 2"], ["", ""]),
        (Rebuild(SAVED), FIRST_HALVED, True, ["Ours 1", "Ours 2"], ["", ""]),
        (Rebuild(SAVED), SAME, True, ["Core range", "Ours 2"], ["", "Review monthly."]),
        (Rebuild(SAVED), FIRST_HALVED, False, ["Core range", "Ours 2"], ["", "Review monthly."]),
    ],
)
def test_a_users_wording_passes_only_to_the_same_cluster(monkeypatch, run, labels, better, names, treatments):
    wording = modelled(monkeypatch, run, two_clusters(labels), two_clusters(labels), better).wording
    assert list(wording.names) == names
    assert list(wording.treatments) == treatments
    assert list(wording.names_as_built) == ["Ours 1", "Ours 2"]


@pytest.mark.parametrize(
    ("fresh_is_tiny", "continued_is_tiny", "why"),
    [(False, False, None), (True, True, None), (True, False, None), (False, True, WhyAfresh.CLUSTER_EMPTIED)],
)
def test_a_tiny_cluster_counts_only_if_a_fresh_fit_has_none(monkeypatch, fresh_is_tiny, continued_is_tiny, why):
    fresh = two_clusters(SAME, fresh_is_tiny)
    continued = two_clusters(SAME, continued_is_tiny)
    found = modelled(monkeypatch, Rebuild(SAVED), fresh, continued)
    assert found.why_afresh is why
    assert found.clustering is (fresh if why else continued).clustering


def test_a_cluster_is_unchanged_from_three_quarters_in_common_and_newcomers_do_not_count():
    before = np.array([0, 0, 0, 0, 1, 1, -1, -1])
    assert unchanged_clusters(np.array([0, 0, 0, 1, 1, 1, 0, 2]), 3, before) == [0]  # 3 of 4, 2 of 3, and none


@pytest.mark.parametrize(
    ("wcss", "moved", "fresh_wcss", "rows", "settings", "reason"),
    [
        (120, 10, 100, 40, {}, ""),
        (121, 0, 100, 40, {}, "members lie much farther from their centres than when it was built"),
        (100, 12, 100, 40, {}, "30% changed cluster at once"),
        (65, 0, 50, 40, {}, ""),
        (66, 0, 50, 40, {}, "a fresh fit gives much tighter clusters"),
        (66, 0, 50, 39, {}, ""),
        (66, 0, 50, 40, {"merge": 1.0}, ""),
        (66, 0, 50, 40, {"split": 1.0}, ""),
        (66, 0, 50, 40, {"dissolve": 1.0}, ""),
    ],
)
def test_when_a_model_no_longer_fits(wcss, moved, fresh_wcss, rows, settings, reason):
    before = {str(key): 1 for key in range(40)}
    now = before | {str(key): 2 for key in range(moved)} | {f"new {key}": 1 for key in range(20)}
    study = SimpleNamespace(fits={2: SimpleNamespace(wcss=fresh_wcss)})
    clustering = SimpleNamespace(x=np.zeros(rows), fit=SimpleNamespace(k=2, wcss=wcss), study=study, isolated=[])
    assert Changes(before, now).reason_to_rebuild(replace(SAVED, settings=Settings(**settings)), clustering) == reason


def test_a_reports_sheets_are_known_by_their_mark_or_else_by_title_and_hint(tmp_path):
    path = xlclust.cluster_demand(ordinary_demand(each=3), k=2).save(tmp_path / "report.xlsx")
    for grid in read_file(path, None):
        grid.cells[1:] = None
        assert is_of_a_report(grid), grid.sheet

    book = openpyxl.load_workbook(path)  # which drops whatever lies under a merged cell
    theirs = book.create_sheet("Theirs")
    theirs.append(["Plan"])
    theirs.append(["A long remark of the user's own. " * 5])
    book.save(path)
    assert [grid.sheet for grid in read_file(path, None) if not is_of_a_report(grid)] == ["Theirs"]
