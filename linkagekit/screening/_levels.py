"""Naive Bayes for numeric features of any shape: kernel densities, and discretised values."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from linkagekit._pairs.ids import expand_ranges
from linkagekit._storage import storable
from linkagekit._support import Floats, Ints
from linkagekit.screening._features import class_weights
from linkagekit.screening._selection import documents_by_class, total_entropy

_CELLS = 2**22


def _keys(feature: Ints, value: Any) -> NDArray[np.complex128]:
    # Complex numbers sort by real part and then imaginary, so one search covers every feature.
    return np.asarray(feature + 1j * value)


def _tally(X: Any, y: Ints) -> tuple[Ints, Floats, Floats]:
    """List each feature's distinct values in order, with a row of their counts for each class."""
    width, label = X.shape[1], np.repeat(y, np.diff(X.indptr))
    stored = X.data != 0
    keys = np.append(_keys(X.indices[stored], X.data[stored]), np.arange(width))
    distinct, level = np.unique(keys, return_inverse=True)
    zeros = np.bincount(y)[:, None] - documents_by_class(X, y)
    counts = np.array([np.bincount(level, np.append(label[stored] == c, zeros[c])) for c in (0, 1)])
    seen = counts.any(axis=0)
    return distinct.real[seen].astype(np.intp), distinct.imag[seen], counts[:, seen].astype(float)


class _PerValue:
    def _evidence(self, feature: Ints, value: Floats) -> Floats:
        raise NotImplementedError

    def total(self, X: Any) -> Floats:
        """Add up each row's log likelihood ratios, visiting only its non-zero values."""
        absent = self._evidence(np.arange(X.shape[1]), np.zeros(X.shape[1]))
        keys, place = np.unique(_keys(X.indices, X.data), return_inverse=True)
        change = self._evidence(keys.real.astype(np.intp), keys.imag)[place] - absent[X.indices]
        changes = sparse.csr_matrix((change, X.indices, X.indptr), shape=X.shape)
        return np.asarray(absent.sum() + changes @ np.ones(X.shape[1]))


@storable("screening.Densities", learned="feature value counts bandwidth sizes")
@dataclass(frozen=True, eq=False, repr=False)
class Densities(_PerValue):
    """A Gaussian kernel on each training value, with Scott's bandwidth for both classes."""

    feature: Ints
    value: Floats
    counts: Floats
    bandwidth: Floats
    sizes: Ints

    @classmethod
    def fit(cls, X: Any, y: Ints) -> Self:
        feature, value, counts = _tally(X, y)
        share = counts.sum(axis=0) / len(y)
        centred = value - np.bincount(feature, share * value)[feature]
        spread = np.sqrt(np.bincount(feature, share * centred**2))
        # A constant feature gets an infinite bandwidth, so that its value never matters.
        varies = np.bincount(feature) > 1
        bandwidth = np.where(varies, spread * len(y) ** -0.2, np.inf)
        return cls(feature, value, counts, bandwidth, np.bincount(y))

    def _evidence(self, feature: Ints, value: Floats) -> Floats:
        first = np.searchsorted(self.feature, feature)
        length = np.searchsorted(self.feature, feature, side="right") - first
        near = np.zeros((2, len(feature)))
        block = np.cumsum(length) // _CELLS
        for rows in np.split(np.arange(len(feature)), np.flatnonzero(np.diff(block)) + 1):
            owner, level = expand_ranges(first[rows], length[rows])
            gap = (value[rows][owner] - self.value[level]) / self.bandwidth[self.feature[level]]
            kernel = np.exp(-0.5 * gap**2)
            for c in (0, 1):
                near[c, rows] = np.bincount(owner, kernel * self.counts[c, level], len(rows))
        # Two papers' worth of smoothing, shared as the classes are, leaves a far value neutral.
        logs = np.log(near / self.sizes[:, None] + 2 / self.sizes.sum())
        return np.asarray(logs[1] - logs[0])


@storable("screening.Bins", learned="feature above evidence")
@dataclass(frozen=True, eq=False, repr=False)
class Bins(_PerValue):
    """Each feature cut into intervals by Fayyad and Irani's minimum description length rule."""

    feature: Ints
    above: Floats
    evidence: Floats

    @classmethod
    def fit(cls, X: Any, y: Ints, cost: float = 1.0) -> Self:
        feature, value, counts = _tally(X, y)
        weights = class_weights(y, cost)[:, None]
        before = np.column_stack([np.zeros(2), counts.cumsum(axis=1)])
        edges = np.searchsorted(feature, np.arange(X.shape[1] + 1))
        start: Ints = edges[:-1]
        end: Ints = edges[1:]
        while (wide := end - start > 1).any():
            start, cut, end = _accepted_cuts(before, weights, start[wide], end[wide])
            edges, start, end = np.union1d(edges, cut), np.append(start, cut), np.append(cut, end)
        first = edges[:-1]
        owner = feature[first]
        lowest = np.diff(owner, prepend=-1) > 0
        above = np.where(lowest, -np.finfo(float).max, (value[first - 1] + value[first]) / 2)
        sizes = weights * np.bincount(y)[:, None] + np.bincount(owner)[owner]
        logs = np.log((weights * np.diff(before[:, edges]) + 1) / sizes)
        return cls(owner, above, logs[1] - logs[0])

    def _evidence(self, feature: Ints, value: Floats) -> Floats:
        place = np.searchsorted(_keys(self.feature, self.above), _keys(feature, value))
        return self.evidence[place - 1]


def _accepted_cuts(
    before: Floats, weights: Floats, start: Ints, end: Ints
) -> tuple[Ints, Ints, Ints]:
    """Find each run of values' best cut, and keep those that pay for their description."""

    def sides(start: Ints, cut: Ints, end: Ints) -> tuple[Floats, Floats]:
        left, right = before[:, cut] - before[:, start], before[:, end] - before[:, cut]
        return weights * left, weights * right

    def cost(classes: Floats) -> Floats:
        return np.asarray((classes > 0).sum(axis=0) * total_entropy(classes) / classes.sum(axis=0))

    run, cut = expand_ranges(start + 1, end - start - 1)
    bits = sum(map(total_entropy, sides(start[run], cut, end[run])), np.zeros(len(cut)))
    best = np.lexsort((bits, run))[np.searchsorted(run, np.arange(len(start)))]
    left, right = sides(start, cut[best], end)
    whole = left + right
    price = np.log2(np.maximum(whole.sum(axis=0) - 1, 1)) + np.log2(
        3.0 ** (whole > 0).sum(axis=0) - 2
    )
    price += cost(left) + cost(right) - cost(whole)
    paid = whole.all(axis=0) & (total_entropy(whole) - bits[best] > price)
    return start[paid], cut[best][paid], end[paid]
