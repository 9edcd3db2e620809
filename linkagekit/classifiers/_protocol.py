"""What a workflow asks of a classifier."""

from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from linkagekit._parts import check_part
from linkagekit._support import Floats
from linkagekit.classifiers._recordlinkage import RecordlinkageLabelFree, RecordlinkageModel
from linkagekit.errors import InputError
from linkagekit.records._foreign import from_recordlinkage


@runtime_checkable
class Classifier(Protocol):
    """Anything with scikit-learn's ``fit`` and ``predict_proba``; no base class is needed.

    Missing features are NaN, so put an imputer before an estimator that refuses them.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> isinstance(LogisticRegression(), Classifier)
    True
    """

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Any:
        """Learn from features and labels, forgetting any earlier fit."""

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """Return, for each row on its own, the probabilities of non-match and of match."""


def as_classifier(classifier: Any) -> Any:
    """Accept a classifier, or one of recordlinkage's."""
    if from_recordlinkage(classifier, "ECMClassifier", "KMeansClassifier"):
        return RecordlinkageLabelFree(classifier)
    if from_recordlinkage(classifier, "BaseClassifier"):
        return RecordlinkageModel(classifier)
    for method in ("fit", "predict_proba"):
        check_part(classifier, method, "classifier")
    return classifier


def match_probabilities(model: Any, features: pd.DataFrame) -> Floats:
    """Ask any fitted classifier for the probability of a match, and check its answer."""
    if not len(features):
        return np.zeros(0)
    answer = np.asarray(model.predict_proba(features), dtype=float)
    in_range = ((answer >= 0) & (answer <= 1 + 1e-6)).all()
    if answer.shape not in ((len(features), 2), (len(features),)) or not in_range:
        raise InputError(
            f"{model!r} must return, for each of {len(features):,} pairs, the probabilities of "
            f"non-match and match, with no NaN. It gave an array of shape {answer.shape}."
        )
    probabilities: Floats = np.minimum(answer if answer.ndim == 1 else answer[:, 1], 1)
    return probabilities
