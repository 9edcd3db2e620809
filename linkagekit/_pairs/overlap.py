"""How many records have a match, and how many have several: the prior of a label-free model.

With M expected matches between tables of L and R records, a random pair's odds are M / (LR - M).
Where pairs compete, what counts is the odds of two records that have no other match::

    prior = M / ((L - M) (R - M))

This is the ratio by which the prior of a bipartite matching, uniform given its size, grows with one
more link (Sadinle, 2017). M is the sum of the pairs' probabilities, which depend on the prior, so
the two are improved in turn. The tolerance of `competition` is the odds of a further partner, as
counted in the same way, over this prior.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from linkagekit._pairs.competition import Contest, ContestWithin, in_slices, to_log_odds, to_odds
from linkagekit._support import Floats, Ints

SETTLING_ROUNDS = 15
_FEWEST_UNMATCHED = 0.02
_FEWEST_EXTRA = 0.1
# Namesakes also look like extra partners, and tolerating them would make more.
_TRUSTED_EXTRA = 0.1

Terms: TypeAlias = tuple[float, tuple[float, float]]
"""The prior, and each side's tolerance of a second partner."""
Counts: TypeAlias = tuple[float, tuple[float, float]]
"""The expected matches, and each side's extra partners."""


@dataclass(frozen=True)
class Overlap:
    """The expected matches between two tables, or within one (``right`` is None).

    ``extra`` counts the partners beyond a record's first, for the left records and the right,
    and ``trust`` is the share of those that are taken to be real.
    """

    left: float
    right: float | None
    matches: float
    extra: tuple[float, float] = (0.0, 0.0)
    trust: float = _TRUSTED_EXTRA

    @classmethod
    def guess(cls, left: float, right: float | None, share: float = 0.5) -> "Overlap":
        """Suppose that a share of the smaller table's records has a match."""
        smaller = max(min(left, left if right is None else right), 1)
        return cls(left, right, smaller * share, (smaller / 1000, smaller / 1000))

    @property
    def smaller(self) -> float:
        return max(min(self.left, self.left if self.right is None else self.right), 1)

    @property
    def pairs(self) -> float:
        total = self.left * (self.left - 1) / 2 if self.right is None else self.left * self.right
        return max(total, 1)

    @property
    def plain_prior(self) -> float:
        """The odds that a random pair is a match."""
        return self.matches / max(self.pairs - self.matches, 0.5)

    @property
    def highest_prior(self) -> float:
        """The most that the prior can be for tables of these sizes."""
        return min(1 / (_FEWEST_UNMATCHED**2 * max(self.left, self.right or 0, 1)), 1)

    def _free(self, size: float, matched: float) -> float:
        return max(size - matched, _FEWEST_UNMATCHED * size, 0.5)

    @property
    def competing(self) -> tuple[float, tuple[float, float]]:
        """The odds for two records with no other match, and each side's tolerance of a second."""
        if self.right is None:
            matched = max(2 * self.matches - self.extra[0], 1)
            free = self._free(self.left, matched)
            prior = matched / free**2
            tolerance = max(self.extra[0], _FEWEST_EXTRA) / (free * matched) / prior
            if tolerance >= 1 or self.extra[0] > matched:  # large clusters are usual here
                return self.plain_prior, (1.0, 1.0)
            return prior, (tolerance, tolerance)
        first = max(self.matches - sum(self.extra), 0.1 * self.matches)
        taken = [max(self.matches - extra, first) for extra in self.extra]
        free_left, free_right = self._free(self.left, taken[0]), self._free(self.right, taken[1])
        prior = first / (free_left * free_right)
        left, right = (
            min(max(self.trust * extra, _FEWEST_EXTRA) / (matched * free) / prior, 1.0)
            for extra, matched, free in zip(self.extra, taken, (free_right, free_left), strict=True)
        )
        return prior, (left, right)

    def updated(self, matches: float, extra: tuple[float, float]) -> "Overlap":
        """Take new expected counts. Half a record either way keeps a tiny batch's prior sane."""
        smoothed = (matches + 0.5) * self.smaller / (self.smaller + 1)
        return replace(self, matches=smoothed, extra=extra)


class Rounds:
    """An overlap that sets the terms of each round, and is then revised by its outcome.

    ``elsewhere`` has the counts of any pairs that are settled already, and take no part.
    """

    def __init__(self, overlap: Overlap, compete: bool, elsewhere: Counts | None = None):
        self.overlap, self.compete, self._informed = overlap, compete, elsewhere is not None
        self._elsewhere = elsewhere or (0.0, (0.0, 0.0))

    @property
    def terms(self) -> Terms:
        """The prior and the tolerances. One table starts with no competition at all."""
        if self.compete and (self._informed or self.overlap.right is not None):
            return self.overlap.competing
        return self.overlap.plain_prior, (1.0, 1.0)

    def _revise(self, counts: Counts) -> None:
        (matches, extra), (more, others) = counts, self._elsewhere
        total = extra[0] + others[0], extra[1] + others[1]
        self.overlap, self._informed = self.overlap.updated(matches + more, total), True

    def repeat(self, play: Callable[[Terms], Counts]) -> float:
        """Play every round, wherever the pairs are. Return the prior of the last."""
        for _ in range(SETTLING_ROUNDS):
            terms = self.terms
            self._revise(play(terms))
        return terms[0]


class Estimate(Rounds):
    """The odds of the candidates, and the overlap that they imply, improved in turn."""

    def __init__(
        self, overlap: Overlap, i: Ints, j: Ints, compete: bool, elsewhere: Counts | None = None
    ):
        super().__init__(overlap, compete, elsewhere)
        rivalled = slice(None if compete else 0)
        kind = ContestWithin if overlap.right is None else Contest
        self._contest = kind(i[rivalled], j[rivalled])

    def odds(self, ratios: Floats, rounds: int, out: Floats | None = None) -> Floats:
        prior, tolerances = self.terms
        odds: Floats = np.multiply(ratios, prior, out=out)
        return self._contest.run(odds, rounds, tolerances, odds) if min(tolerances) < 1 else odds

    def update(self, probabilities: Floats) -> None:
        self._revise(self.counts(probabilities))

    def counts(self, probabilities: Floats) -> Counts:
        return float(probabilities.sum()), self._contest.extra_partners(probabilities)

    def settle(self, log_ratios: Floats) -> tuple[Floats, float]:
        """Return the log odds and the prior, under the overlap that suits these very tables."""
        ratios, odds = to_odds(log_ratios), np.empty(len(log_ratios))
        matches = np.empty(len(odds))

        def expect(rows: slice) -> None:
            np.divide(odds[rows], 1 + odds[rows], out=matches[rows])

        def play(_: Terms) -> Counts:
            self.odds(ratios, 1, out=odds)
            in_slices(expect, len(odds))
            return self.counts(matches)

        prior = self.repeat(play)
        return to_log_odds(odds, out=odds), prior


def by_sources(
    sources: Ints, i: Ints, j: Ints
) -> Iterator[tuple[tuple[int, int], Ints, tuple[Ints, Ints]]]:
    """Yield each two sources, the places of their pairs, and those pairs' rows in that order."""
    turned = sources[i] > sources[j]
    i, j = np.where(turned, j, i), np.where(turned, i, j)
    groups = pd.DataFrame({"a": sources[i], "b": sources[j]}).groupby(["a", "b"]).indices
    for rows in map(np.asarray, groups.values()):
        yield (int(sources[i[rows[0]]]), int(sources[j[rows[0]]])), rows, (i[rows], j[rows])


class SourcedEstimate:
    """One table of several sources: an `Estimate` between each two, and one within each.

    So a record may have a partner in every other source, and each source shows for itself how
    often it repeats an entity. ``sources`` numbers each row's from 0.
    """

    def __init__(self, sources: Ints, i: Ints, j: Ints, compete: bool):
        sizes, self._size, self._parts = np.bincount(sources).tolist(), len(sources), []
        for (a, b), rows, ends in by_sources(sources, i, j):
            overlap = Overlap.guess(sizes[a], None if a == b else sizes[b])
            self._parts.append((rows, Estimate(overlap, *ends, compete)))

    @property
    def overlap(self) -> Overlap:
        return Overlap(self._size, None, sum(own.overlap.matches for _, own in self._parts) or 0.5)

    def odds(self, ratios: Floats, rounds: int) -> Floats:
        odds = np.empty(len(ratios))
        for rows, own in self._parts:
            odds[rows] = own.odds(ratios[rows], rounds)
        return odds

    def update(self, probabilities: Floats) -> None:
        for rows, own in self._parts:
            own.update(probabilities[rows])

    def settle(self, log_ratios: Floats) -> tuple[Floats, float]:
        """Return the log odds, and the highest of the priors."""
        log_odds, priors = np.empty(len(log_ratios)), [self.overlap.plain_prior]
        for rows, own in self._parts:
            log_odds[rows], prior = own.settle(log_ratios[rows])
            priors.append(prior)
        return log_odds, max(priors)


def estimate_for(
    overlap: Overlap, i: Ints, j: Ints, compete: bool, sources: Ints | None = None
) -> Estimate | SourcedEstimate:
    if sources is None or overlap.right is not None:
        return Estimate(overlap, i, j, compete)
    return SourcedEstimate(sources, i, j, compete)
