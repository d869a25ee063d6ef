"""Each cluster's rule, in words and in the user's units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from xlclust.basics.arrays import Bools, Floats, Ints
from xlclust.kmeans.rules import Condition, described_by, find_rule
from xlclust.language.phrases import listed
from xlclust.runtime.sampling import sample_rows

# Limits on the time taken. A rule is found on so many, and then scored on all.
MOST_MEMBERS_SEARCHED = 2_000
MOST_OTHERS_SEARCHED = 10_000
MOST_TERMS_SEARCHED = 16

FAIR_PRECISION = 0.75  # set by judgement


@dataclass(frozen=True)
class Term:
    """Something that a rule may speak of."""

    label: str
    values: Floats  # of the clustered items
    is_share: bool = False
    handicap: float = 0  # for being hard to read, in units of a rule's score
    words: Mapping[int, str] = field(default_factory=dict)  # for each of its values, where those stand for words

    def spelt(self, value: float) -> str:
        return f"{100 * value:,.10g}%" if self.is_share else f"{value:,.12g}"


@dataclass(frozen=True)
class Rule:
    text: str | None  # None for a cluster without members
    covers: float  # the share of the members that it describes
    precision: float  # the share of those it describes that are members

    @property
    def with_any_warning(self) -> str | None:
        """For where it is shown without its figures."""
        if self.precision < FAIR_PRECISION:
            return f"{self.text} (but only {self.precision:.0%} of such rows are members)"
        return self.text


def rules_for(terms: Sequence[Term], labels: Ints, k: int, seed: int) -> list[Rule]:
    x = np.column_stack([term.values for term in terms])
    return [_rule_for(terms, x, labels == cluster, seed) for cluster in range(k)]


def _rule_for(terms: Sequence[Term], x: Floats, members: Bools, seed: int) -> Rule:
    if not members.any():
        return Rule(text=None, covers=np.nan, precision=np.nan)
    own = np.flatnonzero(members)
    others = np.flatnonzero(~members)
    own = own[sample_rows(len(own), MOST_MEMBERS_SEARCHED, seed)]
    others = others[sample_rows(len(others), MOST_OTHERS_SEARCHED, seed)]
    rows = np.concatenate([own, others])
    columns = _most_telling(x[rows], members[rows])

    handicaps = np.array([terms[column].handicap for column in columns])
    conditions = find_rule(x[np.ix_(rows, columns)], members[rows], handicaps)
    described = described_by([replace(each, variable=int(columns[each.variable])) for each in conditions], x)
    in_order = sorted(conditions, key=lambda condition: condition.variable)
    phrases = [_in_words(condition, terms[columns[condition.variable]]) for condition in in_order]
    hits = (described & members).sum()
    return Rule(
        text=listed(phrases) or "No simple rule sets it apart",
        covers=float(hits / members.sum()),
        precision=float(hits / max(described.sum(), 1)),
    )


def _most_telling(x: Floats, members: Bools) -> Ints:
    """The columns in which the members' mean lies farthest from that of all, in standard deviations."""
    if x.shape[1] <= MOST_TERMS_SEARCHED:
        return np.arange(x.shape[1])
    x = np.nan_to_num(x)
    offsets = np.abs(x[members].mean(axis=0) - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)
    return np.sort(np.argsort(-offsets, kind="stable")[:MOST_TERMS_SEARCHED])


def _in_words(condition: Condition, term: Term) -> str:
    words = [word for value, word in term.words.items() if condition.low <= value < condition.high]
    if len(words) > 2:
        return f"{term.label} is from {words[0]} to {words[-1]}"
    if words:
        return f"{term.label} is {' or '.join(words)}"
    if np.isinf(condition.low):
        return f"{term.label} under {term.spelt(condition.high)}"
    if np.isinf(condition.high):
        return f"{term.label} at least {term.spelt(condition.low)}"
    return f"{term.label} from {term.spelt(condition.low)} to under {term.spelt(condition.high)}"
