"""The study's SVM and forest as plain arrays, and users' own classifiers."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from sklearn.utils.validation import has_fit_parameter

from linkagekit._learning.trees import Trees
from linkagekit._learning.tuning import platt, stratified_folds
from linkagekit._parts import clone_part
from linkagekit._storage import blaming_release, storable
from linkagekit._support import Floats, Ints
from linkagekit.errors import InputError
from linkagekit.screening._features import Features, class_weights
from linkagekit.screening._linear import UnitRange

KERNELS = ("polynomial", "rbf")
_MAX_SVM_PAPERS = 10_000
_CELLS = 2**24
_TREES = 100


def _blocks(X: Any, width: int) -> list[Any]:
    """Split rows so that a dense block of that width stays small."""
    step = max(_CELLS // width, 1)
    return [X[start : start + step] for start in range(0, X.shape[0], step)]


def _kernel(a: Any, b: Any, kernel: str, parameter: float) -> Floats:
    products = (a @ b.T).toarray()
    if kernel == "polynomial":
        # A side value below its training range could make a product negative.
        return np.asarray(np.maximum(products, 0) ** parameter)
    first, second = (rows.power(2) @ np.ones(rows.shape[1]) for rows in (a, b))
    return np.asarray(np.exp(-parameter * (first[:, None] + second - 2 * products)))


@storable("screening.Machine", learned="scaling kernel parameter vectors weights intercept")
@dataclass(frozen=True, eq=False, repr=False)
class Machine:
    """An SVM. scikit-learn's own polynomial kernel takes only whole exponents."""

    scaling: UnitRange
    kernel: str
    parameter: float
    vectors: Any
    weights: Floats
    intercept: float

    @classmethod
    def fit(
        cls,
        features: Features,
        y: Ints,
        *,
        C: float,
        kernel: str,
        parameter: float,
        seed: int,
        cost: float,
    ) -> Self:
        if len(y) > _MAX_SVM_PAPERS:
            raise InputError(
                f"The SVM learns from at most {_MAX_SVM_PAPERS:,} papers; got {len(y):,}. Take a "
                "sample, or choose another classifier."
            )
        scaling = UnitRange.fit(features)
        X = scaling.apply(features)
        gram = np.vstack([_kernel(rows, X, kernel, parameter) for rows in _blocks(X, len(y))])
        by_class, margins = dict(enumerate(class_weights(y, cost))), np.empty(len(y))
        machine = SVC(C=C, kernel="precomputed", class_weight=by_class, random_state=seed)
        for train, test in stratified_folds(y, 5, seed):
            machine.fit(gram[np.ix_(train, train)], y[train])
            margins[test] = machine.decision_function(gram[np.ix_(test, train)])
        slope, offset = platt(margins, y)
        offset += np.log(cost)  # the sigmoid saw unweighted papers, which would undo the cost
        machine.fit(gram, y)
        weights, intercept = slope * machine.dual_coef_[0], slope * machine.intercept_.item()
        return cls(scaling, kernel, parameter, X[machine.support_], weights, intercept + offset)

    def log_odds(self, features: Features) -> Floats:
        blocks = _blocks(self.scaling.apply(features), len(self.weights))
        kernels = (_kernel(rows, self.vectors, self.kernel, self.parameter) for rows in blocks)
        margins = np.concatenate([(kernel * self.weights).sum(axis=1) for kernel in kernels])
        return np.asarray(margins + self.intercept)


@storable("screening.Forest", learned="used trees")
@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """A random forest, with its trees renumbered to the features that they use."""

    used: Ints
    trees: Trees

    @classmethod
    def fit(cls, features: Features, y: Ints, *, seed: int, cost: float) -> Self:
        # Even equal weights change how scikit-learn draws each tree's sample.
        weights = None if cost == 1 else class_weights(y, cost)[y]
        forest = RandomForestClassifier(_TREES, random_state=seed)
        forest.fit(features.joined(), y, sample_weight=weights)
        trees = Trees.from_forest(forest)
        used, feature = np.unique(np.maximum(trees.feature, 0), return_inverse=True)
        return cls(used, replace(trees, n_features=len(used), feature=feature.astype(np.int32)))

    def log_odds(self, features: Features) -> Floats:
        blocks = _blocks(features.joined()[:, self.used].astype(np.float32), len(self.used))
        votes = np.concatenate([self.trees.total(rows.toarray()) for rows in blocks])
        # Half a vote for each side keeps a unanimous forest's odds finite.
        return np.asarray(logit((votes + 0.5) / (len(self.trees.sizes) + 1)))


@storable("screening.Custom", learned="classifier")
@dataclass(frozen=True, eq=False, repr=False)
class Custom:
    """A user's classifier, given the counts and then the side columns as one sparse matrix."""

    classifier: Any

    @classmethod
    def fit(cls, features: Features, y: Ints, *, classifier: Any, seed: int, cost: float) -> Self:
        copy = clone_part(classifier, seed)
        weights = {} if cost == 1 else {"sample_weight": class_weights(y, cost)[y]}
        if weights and not has_fit_parameter(copy, "sample_weight"):
            raise InputError(
                f"reweight=True needs a classifier whose fit takes sample_weight, and that of "
                f"{type(copy).__name__} does not. Choose another, or leave reweight out."
            )
        try:
            copy.fit(features.joined(), y, **weights)
        except TypeError as error:
            if "sparse" not in str(error).lower():
                raise
            raise InputError(
                f"{type(copy).__name__} does not take sparse counts. Choose another classifier, or "
                "pass make_pipeline(TruncatedSVD(100), yours)."
            ) from error
        return cls(copy)

    def log_odds(self, features: Features) -> Floats:
        with blaming_release(self.classifier):
            chances = np.asarray(self.classifier.predict_proba(features.joined()), dtype=float)
        logs = np.log(np.maximum(chances, np.finfo(float).tiny))
        return np.asarray(logs[:, 1] - logs[:, 0])
