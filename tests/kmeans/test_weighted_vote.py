"""The weighted vote, on choices made up to show each rule."""

from types import SimpleNamespace

import numpy as np
import pytest

from xlclust.kmeans.vote import Vote
from xlclust.kmeans.weighted_vote import Panel
from xlclust.model.building import _by_the_panel

ALL = range(2, 11)


def panel(peak, dunn, three, silhouette, **others):
    choices = dict.fromkeys(["Calinski-Harabasz", "Hartigan", "Krzanowski-Lai"], three)
    choices |= {"Dunn": dunn, "Silhouette": silhouette, **others}
    return Panel(Vote({}, choices), {k: -10 * abs(k - peak) for k in range(2, 11)})


def always(k):
    return True


def test_the_mixtures_outweigh_four_indices_but_not_five():
    assert panel(5, dunn=3, three=3, silhouette=2, Tau=5).choice(ALL, always) == 5
    assert panel(5, dunn=3, three=3, silhouette=3, Tau=5).choice(ALL, always) == 3


def test_a_number_that_no_index_supports_is_never_chosen():
    assert panel(5, dunn=9, three=3, silhouette=2).choice(ALL, always) == 3


def test_a_number_past_the_most_is_never_chosen():
    assert panel(9, dunn=9, three=9, silhouette=2).choice(range(2, 6), always) == 2


@pytest.mark.parametrize(("sound", "chosen"), [({8, 3}, 8), ({3, 7}, 3), ({7}, 7), ({2}, 8), (set(), 8)])
def test_an_unsound_winner_yields_only_to_a_sound_number_that_is_near(sound, chosen):
    assert panel(8, dunn=8, three=3, silhouette=2, Tau=7).choice(ALL, sound.__contains__) == chosen


def test_an_unsound_winner_stands_if_it_also_won_the_plain_vote():
    voted = panel(8, dunn=8, three=3, silhouette=8, Tau=8, Gamma=8)
    assert voted.choice(ALL, {3}.__contains__) == 8


@pytest.mark.parametrize(("later_peak", "best"), [(11.5, 5), (10.5, 3)])
def test_a_later_peak_is_best_only_on_strong_evidence(later_peak, best):
    choices = Panel(panel(2, 2, 2, 2).vote, {2: 0, 3: 5, 4: 1, 5: later_peak, 6: 2}).choices
    assert (choices["Mixture, first peak"], choices["Mixture, best BIC"]) == (3, best)


@pytest.mark.parametrize(
    ("voted", "rows", "sound", "k", "ending"),
    [
        (panel(5, 5, 3, 5), 100, always, 5, "6.5 of 9.5 points; next came 3, with 3."),
        (panel(5, 5, 5, 5, Tau=9), 100, always, 5, "9.5 of 9.5 points."),
        (panel(5, 9, 3, 2), 100, always, 3, "3 of 9.5 points. It preferred 5 clusters, but no index voted for that."),
        (panel(9, 9, 9, 2), 10, always, 2, "preferred 9 clusters, but that would leave rows in clusters of their own."),
        (
            panel(5, 5, 3, 5),
            100,
            {3}.__contains__,
            3,
            "5 clusters, but those do not hold up when the data is resampled.",
        ),
    ],
)
def test_the_reason_names_the_rule_that_decided(voted, rows, sound, k, ending):
    fits = {k: SimpleNamespace(k=k, sizes=np.bincount(np.arange(rows) % k)) for k in ALL}
    chosen, reason = _by_the_panel(SimpleNamespace(panel=voted, ks=ALL, is_sound=sound, fits=fits))
    assert (chosen.k, reason[-len(ending) :]) == (k, ending)
