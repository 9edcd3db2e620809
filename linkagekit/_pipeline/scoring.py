"""Comparing and weighing pairs a chunk at a time, keeping only those that can matter."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from linkagekit._pairs.evidence import BITS, HIGHEST_FLOOR
from linkagekit._parts import offers
from linkagekit._pipeline.model import Model, Settings
from linkagekit._stages.classifying import has_ceiling, match_probabilities, match_weights
from linkagekit._stages.comparing import Features, Measure, columns_read, measure_of
from linkagekit._stages.levels import CHANCE, GROUPS, LEVEL, WORDS, statistics_of
from linkagekit._support import Floats, Ints, check_share
from linkagekit.comparators import Comparator
from linkagekit.records import Tables


class Comparison:
    """A fitted comparator, bound to some tables."""

    def __init__(self, comparator: Comparator, tables: Tables):
        self.comparator, self.tables = comparator, tables
        self.features = measure_of(comparator, tables)

    @cached_property
    def levelled(self) -> bool:
        """Whether every feature belongs to a field's comparison levels."""
        fields, none = statistics_of(self.comparator), np.zeros(0, np.int64)
        needed = {f"{column}{suffix}" for column in fields for suffix in (LEVEL, CHANCE)}
        optional = {f"{column}{suffix}" for column in fields for suffix in GROUPS} | {*WORDS}
        return bool(fields) and set(self.features(none, none)) - optional == needed

    @property
    def thread_safe(self) -> bool:
        """Only levels from prepared columns are known to be."""
        return self.levelled and columns_read(self.comparator) is not None

    def sources(self, column: str | None) -> pd.Series | None:
        return None if column is None else self.tables.left[column]

    def frame(self, i: Ints, j: Ints, features: Features | None = None) -> pd.DataFrame:
        found = self.features(i, j) if features is None else features
        return pd.DataFrame(found, self.tables.pairs(i, j), copy=False)

    def weights(self, classifier: Any, i: Ints, j: Ints) -> pd.DataFrame:
        return match_weights(classifier, self.frame(i, j)).set_axis(self.tables.pairs(i, j))


def _reaching(
    measure: Measure, classifier: Any, i: Ints, j: Ints, bits: float
) -> tuple[Ints, Ints, Features]:
    """Give the pairs whose weight might reach so many bits, with their features."""
    by_levels = offers(classifier, "level_ceiling", "weight_ceiling")
    if by_levels and hasattr(measure, "reaching") and (ceiling := classifier.level_ceiling()):
        i, j, features = measure.reaching(i, j, ceiling[0], bits - ceiling[1])
        return i, j, features
    features = measure(i, j)
    rows = np.flatnonzero(classifier.weight_ceiling(features) >= bits)
    return i[rows], j[rows], {name: own[rows] for name, own in features.items()}


def score_pairs(
    comparison: Comparison, model: Model, i: Ints, j: Ints, floor: float
) -> tuple[Ints, Ints, Floats]:
    """Give the log likelihood ratios, or a plain classifier's log odds, that reach the floor."""
    if len(i) and model.posterior is not None and has_ceiling(model.classifier):
        i, j, features = _reaching(comparison.features, model.classifier, i, j, floor * BITS)
    else:
        features = comparison.features(i, j) if len(i) else {}
    if not len(i):
        return i, j, np.zeros(0)
    frame = comparison.frame(i, j, features)
    if model.posterior is None:
        scores = logit(match_probabilities(model.classifier, frame))
    else:
        scores = match_weights(model.classifier, frame).to_numpy(float).sum(axis=1) / BITS
    kept = scores >= floor
    return i[kept], j[kept], scores[kept]


def weigh(settings: Settings, model: Model, evidence: Any) -> Any:
    """Turn the evidence into final log odds."""
    min_score = check_share(settings.min_score, "min_score")
    if model.posterior is None:
        evidence.keep(float(logit(min(min_score, HIGHEST_FLOOR))))
    elif offers(model.posterior, "predict_prepared", "predict"):
        model.posterior.predict_prepared(evidence)
    else:
        evidence.predict_with(model.posterior)
    return evidence
