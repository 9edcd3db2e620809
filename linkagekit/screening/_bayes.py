"""The four forms of naive Bayes, kept as plain arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from linkagekit._storage import storable
from linkagekit._support import Floats, Ints
from linkagekit.screening._features import Features, class_weights
from linkagekit.screening._levels import Bins, Densities
from linkagekit.screening._selection import documents_by_class


def _prior(y: Ints, cost: float) -> float:
    return float(np.log(cost * y.sum() / (len(y) - y.sum())))


@storable("screening.TermBayes", learned="binary weights intercept side")
@dataclass(frozen=True, eq=False, repr=False)
class TermBayes:
    """Multinomial or binary naive Bayes, with add-one smoothing.

    Side columns are discretised: read as a count, a year would outweigh the whole text.
    """

    binary: bool
    weights: Floats
    intercept: float
    side: Bins | None

    @classmethod
    def fit(cls, features: Features, y: Ints, *, binary: bool, cost: float) -> Self:
        intercept, weights = _prior(y, cost), class_weights(y, cost)[:, None]
        if binary:
            documents = weights * documents_by_class(features.counts, y)
            share = (documents + 1) / (weights * np.bincount(y)[:, None] + 2)
            absent = np.log1p(-share)
            logs = np.log(share) - absent
            intercept += float((absent[1] - absent[0]).sum())
        else:
            totals = weights * (features.counts.T @ np.eye(2)[y]).T + 1
            logs = np.log(totals / totals.sum(axis=1, keepdims=True))
        side = Bins.fit(sparse.csr_matrix(features.side), y, cost) if features.side.size else None
        return cls(binary, logs[1] - logs[0], intercept, side)

    def log_odds(self, features: Features) -> Floats:
        counts = features.counts.sign() if self.binary else features.counts
        side = 0.0 if self.side is None else self.side.total(sparse.csr_matrix(features.side))
        return np.asarray(counts @ self.weights + self.intercept + side)


@storable("screening.ValueBayes", learned="values intercept")
@dataclass(frozen=True, eq=False, repr=False)
class ValueBayes:
    """Kernel-density or discretised naive Bayes, on counts and side columns alike."""

    values: Bins | Densities
    intercept: float

    @classmethod
    def fit(cls, features: Features, y: Ints, *, kernel: bool, cost: float) -> Self:
        X = features.joined()
        # Each class has a density of its own, which a weight on the whole class leaves alone.
        return cls(Densities.fit(X, y) if kernel else Bins.fit(X, y, cost), _prior(y, cost))

    def log_odds(self, features: Features) -> Floats:
        return self.values.total(features.joined()) + self.intercept
