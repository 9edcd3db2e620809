"""The benchmark's support vector machine."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from linkagekit._learning.settings import candidates, check_positive
from linkagekit._learning.tuning import TUNINGS, platt, stratified_folds, ten_fold_choice
from linkagekit._storage import storable
from linkagekit._support import Floats, Ints, check_choice
from linkagekit._threads import thread_limit
from linkagekit.classifiers._supervised.base import Supervised
from linkagekit.classifiers._supervised.scaling import Standardiser

_TRIAL_PAIRS = 2_500  # their kernel takes 50 MB
_BLOCK_CELLS = 250_000


@storable(
    "classifiers.SVM",
    settings="C gamma tuning random_state",
    learned="C_ classes_ dual_coef_ feature_names_in_ gamma_ intercept_ n_features_in_ "
    "scaling_ sigmoid_ support_vectors_",
)
class SVM(Supervised):
    """A support vector machine with an RBF kernel, tuned over ``C`` and ``gamma``.

    The defaults are those of Ilangovan (2019). Features are standardised, and a missing value
    becomes the training mean. Probabilities come from Platt's sigmoid, fitted to out-of-fold
    margins. Time grows with about the square of the number of pairs; memory does not.

    Parameters
    ----------
    C : float or sequence of float, default (0.1, 0.5, 1, 10)
        The penalty on errors, or the values to choose from.
    gamma : float or sequence of float, default (0.03, 0.5, 0.9)
        The kernel's coefficient, or the values to choose from.
    tuning : {"fast", "cv"}, default "fast"
        Both choose by accuracy. ``"fast"`` uses 4 folds of at most 2,500 pairs, and one kernel
        for every ``C``. ``"cv"`` is the study's 10-fold cross-validation of all the pairs.
    random_state : int, optional
        The seed.

    Attributes
    ----------
    classes_ : ndarray
        The two labels.
    C_, gamma_ : float
        The chosen values.

    Examples
    --------
    >>> features, labels = [[0.1], [0.3], [0.8], [0.9]] * 5, [False, False, True, True] * 5
    >>> SVM(random_state=0).fit(features, labels).predict([[0], [1]])
    array([False,  True])
    """

    def __init__(
        self,
        *,
        C: float | Sequence[float] = (0.1, 0.5, 1, 10),
        gamma: float | Sequence[float] = (0.03, 0.5, 0.9),
        tuning: str = "fast",
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.tuning = tuning
        self.random_state = random_state

    def _fit(self, X: Floats, y: Ints, seed: int) -> None:
        check_choice(self.tuning, "tuning", TUNINGS)
        costs = [check_positive(value, "C") for value in candidates(self.C, "C")]
        gammas = [check_positive(value, "gamma") for value in candidates(self.gamma, "gamma")]
        self.scaling_ = Standardiser().fit(X)
        Z = self.scaling_.transform(X)
        with thread_limit(1):
            if len(costs) == len(gammas) == 1:
                self.C_, self.gamma_ = costs[0], gammas[0]
            elif self.tuning == "cv":
                pipeline = make_pipeline(Standardiser(), SVC(random_state=seed))
                best = ten_fold_choice(
                    pipeline, {"svc__C": costs, "svc__gamma": gammas}, X, y, seed
                )
                self.C_, self.gamma_ = best["svc__C"], best["svc__gamma"]
            else:
                self.C_, self.gamma_ = _fast_choice(costs, gammas, Z, y, seed)

            machine = SVC(C=self.C_, gamma=self.gamma_, random_state=seed)
            margins = np.empty(len(y))
            for train, test in stratified_folds(y, 5, seed):
                margins[test] = machine.fit(Z[train], y[train]).decision_function(Z[test])
            self.sigmoid_ = platt(margins, y)
            machine.fit(Z, y)
        self.support_vectors_ = machine.support_vectors_
        self.dual_coef_ = np.array(machine.dual_coef_[0])
        self.intercept_ = float(machine.intercept_[0])

    def _probability(self, X: Floats) -> Floats:
        Z = self.scaling_.transform(X)
        margins = np.empty(len(Z))
        step = max(_BLOCK_CELLS // len(self.dual_coef_), 1)
        # No matrix product: its rounding would depend on the other rows.
        for start in range(0, len(Z), step):
            distances = cdist(Z[start : start + step], self.support_vectors_, "sqeuclidean")
            kernel = np.exp(-self.gamma_ * distances)
            margins[start : start + step] = (kernel * self.dual_coef_).sum(axis=1)
        slope, offset = self.sigmoid_
        return np.asarray(expit(slope * (margins + self.intercept_) + offset))


def _fast_choice(
    costs: list[float], gammas: list[float], Z: Floats, y: Ints, seed: int
) -> tuple[float, float]:
    rows = _trial_rows(y, seed)
    distances, y = cdist(Z[rows], Z[rows], "sqeuclidean"), y[rows]
    errors = np.zeros((len(costs), len(gammas)))
    folds = stratified_folds(y, 4, seed)
    for column, gamma in enumerate(gammas):
        kernel = np.exp(-gamma * distances)
        for train, test in folds:
            seen, unseen = kernel[np.ix_(train, train)], kernel[np.ix_(test, train)]
            for row, cost in enumerate(costs):
                machine = SVC(C=cost, kernel="precomputed", random_state=seed).fit(seen, y[train])
                errors[row, column] += (machine.predict(unseen) != y[test]).sum()
    row, column = divmod(int(errors.argmin()), len(gammas))
    return costs[row], gammas[column]


def _trial_rows(y: Ints, seed: int) -> Ints:
    """Sample each class in proportion, but keep enough of a rare one to tell settings apart."""
    rng = np.random.default_rng(seed)
    classes = (rng.permutation(np.flatnonzero(y == label)) for label in (0, 1))
    return np.concatenate(
        [rows[: max(len(rows) * _TRIAL_PAIRS // len(y), 100)] for rows in classes]
    )
