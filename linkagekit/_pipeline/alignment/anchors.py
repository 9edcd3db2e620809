"""Pairs of rows that surely match, found with no alignment, and the columns that agree in them.

Two columns can hold the same values and be two fields, as the towns of birth and of residence do.
Only matching rows tell them apart. This is duplicate-based schema matching.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from linkagekit._pipeline.alignment.profiles import Profile
from linkagekit._support import Floats, Ints

_MOST_PAIRS, _MOST_ANCHORS, _FEWEST = 200_000, 2000, 12
_MARGIN = 4  # nats beyond what the best of a whole table reaches by chance


def _by_row(column: Profile, known: dict[str, int]) -> sparse.csr_array:
    """Mark each row's tokens."""
    listed = [sorted({known[token] for token in own if token in known}) for own in column.tokens]
    starts = np.cumsum([0, *map(len, listed), 0])
    places = np.array([place for own in listed for place in own], np.int64)
    shape = len(listed) + 1, len(known)
    return sparse.csr_array((np.ones(len(places)), places, starts), shape)[column.coded[0]]


def _sums(matrix: sparse.csr_array) -> Floats:
    return np.asarray(matrix.sum(axis=1), float).ravel()


def _best(rows: Ints, scores: Floats) -> Ints:
    order = np.lexsort((-scores, rows))
    return order[np.unique(rows[order], return_index=True)[1]]


class Anchors:
    """The mutual best pairs of rows, each taken as one bag of tokens."""

    def __init__(self, left: Sequence[Profile], right: Sequence[Profile]):
        ours, theirs = ({t for c in side for t in c.frequencies} for side in (left, right))
        # Short tokens would let codes that agree by chance choose the pairs that then confirm them.
        shared = sorted(ours & theirs)
        telling = np.array([len(token) > 2 for token in shared], bool)
        known = {token: place for place, token in enumerate(sorted(ours | theirs, key=str))}
        self._rows = {column: _by_row(column, known) for column in (*left, *right)}
        bags = [sum(self._rows[c] for c in side).sign() for side in (left, right)]  # type: ignore[union-attr]
        counts = [np.asarray(bag.sum(axis=0)).ravel() for bag in bags]
        sizes = [bag.shape[0] for bag in bags]
        self._bits = -np.log(np.maximum(counts[0] / sizes[0], counts[1] / sizes[1]).clip(1e-9, 0.9))
        used = np.array([known[token] for token in shared], np.int64)[telling]
        self._weights = np.zeros(len(known))
        self._weights[used] = self._bits[used]
        self._needed = np.log(max(sizes)) + _MARGIN

        pairs = (counts[0] * counts[1])[used]
        sizes_seen, times = np.unique(pairs, return_counts=True)
        rare = used[
            pairs <= sizes_seen[np.cumsum(sizes_seen * times) <= _MOST_PAIRS].max(initial=1)
        ]
        i, j = (bags[0][:, rare] @ bags[1][:, rare].T).nonzero()
        scores = bags[0][i].multiply(bags[1][j]) @ self._weights
        best = np.intersect1d(_best(i, scores), _best(j, scores))
        best = best[np.argsort(-scores[best], kind="stable")[:_MOST_ANCHORS]]
        best = best[scores[best] > self._needed]
        self._i, self._j, self._scores = i[best], j[best], scores[best]
        self._rows = {c: own[self._i if c in left else self._j] for c, own in self._rows.items()}

    def agreement(self, a: Profile, b: Profile) -> float | None:
        """Say how far two columns agree beyond chance, from 0 to 1; None if too few rows tell."""
        ours, theirs = self._rows[a], self._rows[b]
        # A pair may vouch for two columns only if it would be sure without them.
        sure = self._scores - ours.multiply(theirs) @ self._weights > self._needed
        rows = np.flatnonzero(sure & (_sums(ours) > 0) & (_sums(theirs) > 0))
        if len(rows) < _FEWEST:
            return None
        others = np.random.default_rng(0).permutation(rows)
        sizes = ours @ self._bits, theirs @ self._bits

        def cosines(j: Ints) -> Floats:
            shared = ours[rows].multiply(theirs[j]) @ self._bits
            return np.asarray(shared / np.sqrt(sizes[0][rows] * sizes[1][j]))

        found, chance = cosines(rows), cosines(others)
        gain = found.mean() - chance.mean()
        if gain < 3 * np.sqrt((found.var() + chance.var()) / len(rows)):
            # Few rows that mostly agree prove nothing either way.
            return None if found.mean() > 0.9 else self._nearness(a, b, rows, others)
        return max(float(gain / max(1 - chance.mean(), 1e-9)), self._nearness(a, b, rows, others))

    def _nearness(self, a: Profile, b: Profile, rows: Ints, others: Ints) -> float:
        """Credit dates and amounts that differ far less than those of strangers do."""
        if a.shape != b.shape or a.magnitudes is None or b.magnitudes is None:
            return 0.0
        ours = a.magnitudes[self._i[rows]]
        found, chance = (np.abs(ours - b.magnitudes[self._j[j]]) for j in (rows, others))
        known = np.isfinite(found + chance)
        if known.sum() < _FEWEST or not (typical := np.median(chance[known])):
            return 0.0
        return float(max(0.6 - 1.5 * np.quantile(found[known], 0.6) / typical, 0))
