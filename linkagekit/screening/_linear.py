"""Logistic regression: on the study's counts, and on the default's three views of the text."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from linkagekit._storage import storable
from linkagekit._support import Floats, Ints
from linkagekit.screening._features import Features, class_weights, join, scale_columns
from linkagekit.screening._selection import documents_by_class

LESSER_VIEW = 0.5


@storable("screening.UnitRange", learned="low factors")
@dataclass(frozen=True, eq=False, repr=False)
class UnitRange:
    """Bring each feature's training values into the range 0 to 1."""

    low: Floats
    factors: Floats

    @classmethod
    def fit(cls, features: Features) -> Self:
        low = features.side.min(axis=0)
        span = join(features.counts, features.side - low).max(axis=0).toarray().ravel()
        return cls(low, 1 / np.where(span > 0, span, np.inf))

    def apply(self, features: Features) -> Any:
        return scale_columns(join(features.counts, features.side - self.low), self.factors)


@storable("screening.Views", learned="idf contrast mean scale")
@dataclass(frozen=True, eq=False, repr=False)
class Views:
    """TF-IDF of the text, of the title, and of the text weighted by naive Bayes log ratios."""

    idf: Floats
    contrast: Floats
    mean: Floats
    scale: Floats

    @classmethod
    def fit(cls, features: Features, y: Ints) -> Self:
        documents = documents_by_class(features.counts, y)
        idf = smooth_idf(documents.sum(axis=0), len(y))
        side = features.side
        scale = np.where(np.ptp(side, axis=0) > 0, side.std(axis=0), np.inf)
        return cls(idf, contrast(documents[:, ~features.in_title]), side.mean(axis=0), scale)

    def apply(self, features: Features) -> Any:
        weighted = features.counts.copy()
        weighted.data = (1 + np.log(weighted.data)) * self.idf[weighted.indices]
        text = weighted[:, ~features.in_title]
        return join(
            with_length(text, 1),
            with_length(weighted[:, features.in_title], LESSER_VIEW),
            with_length(scale_columns(text, self.contrast), LESSER_VIEW),
            (features.side - self.mean) / self.scale,
        )


def smooth_idf(documents: Ints, papers: int) -> Floats:
    return np.asarray(np.log((1 + papers) / (1 + documents)) + 1)


def contrast(documents: Ints) -> Floats:
    """Return each term's absolute naive Bayes log ratio, given a row of counts for each class."""
    logs = np.log((documents + 1) / (documents + 1).sum(axis=1, keepdims=True))
    return np.asarray(np.abs(logs[1] - logs[0]))


def with_length(rows: Any, length: float) -> Any:
    norms = np.sqrt(rows.power(2) @ np.ones(rows.shape[1]))
    scaled = rows.copy()
    scaled.data *= np.repeat(length / np.where(norms > 0, norms, 1), np.diff(rows.indptr))
    return scaled


@storable("screening.Logistic", learned="scaling weights intercept")
@dataclass(frozen=True, eq=False, repr=False)
class Logistic:
    scaling: UnitRange | Views
    weights: Floats
    intercept: float

    @classmethod
    def fit(cls, features: Features, y: Ints, *, C: float, blend: bool, cost: float) -> Self:
        scaling = Views.fit(features, y) if blend else UnitRange.fit(features)
        sizes = np.bincount(y)
        weights = class_weights(y, cost * sizes[0] / sizes[1] if blend else cost)
        model = LogisticRegression(
            C=C, class_weight=dict(enumerate(weights)), solver="liblinear", random_state=0
        ).fit(scaling.apply(features), y)
        return cls(scaling, model.coef_[0].copy(), model.intercept_.item())

    def log_odds(self, features: Features) -> Floats:
        return np.asarray(self.scaling.apply(features) @ self.weights + self.intercept)
