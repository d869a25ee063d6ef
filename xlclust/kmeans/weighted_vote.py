"""The weighted vote that settles the number of clusters of a table."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from xlclust.kmeans.vote import Vote

BEST_MIXTURE = "Mixture, best BIC"
FIRST_MIXTURE = "Mixture, first peak"
# The methods that together found the true k most often in simulations: tests/benchmarks/choosing_k.py.
POINTS = {
    FIRST_MIXTURE: 3.0,
    BEST_MIXTURE: 1.5,
    "Dunn": 1.0,
    "Calinski-Harabasz": 1.0,
    "Hartigan": 1.0,
    "Krzanowski-Lai": 1.0,
    "Silhouette": 1.0,
}
NEAR_IN_POINTS = 1 / 3  # of the winner's
STRONG_EVIDENCE = 6  # in BIC, after Kass and Raftery: a smaller lead can hang on one row


@dataclass(frozen=True)
class Panel:
    vote: Vote
    mixtures: Mapping[int, float]  # the BIC by k, in order

    @property
    def choices(self) -> dict[str, int | None]:
        bic = self.mixtures
        first = next(k for k in bic if bic[k] >= bic.get(k + 1, bic[k]))
        best = next(k for k in bic if bic[k] >= max(bic.values()) - STRONG_EVIDENCE)
        choices = self.vote.choices | {FIRST_MIXTURE: first, BEST_MIXTURE: best}
        return {name: choices[name] for name in POINTS}

    @property
    def points(self) -> Counter[int]:
        return sum((Counter({k: POINTS[name]}) for name, k in self.choices.items() if k), Counter())

    def ranked(self, possible: Sequence[int]) -> list[int]:
        """Only numbers that an index voted for. Their votes break a tie in points."""
        points = self.points
        supported = [k for k, _ in self.vote.tally if k in possible]
        return sorted(supported, key=lambda k: -points[k]) or [possible[0]]

    def choice(self, possible: Sequence[int], is_sound: Callable[[int], bool]) -> int:
        """The first in rank, unless it is unsound and one near it, in points or in number, is not.

        Many clusters are seldom all stable, so a number that also won the plain vote stands.
        """
        points = self.points
        first, *others = self.ranked(possible)
        near = [k for k in others if points[k] >= NEAR_IN_POINTS * points[first] or abs(k - first) == 1]
        if not near or first == self.vote.tally[0][0]:
            return first
        return next(filter(is_sound, [first, *near]), first)
