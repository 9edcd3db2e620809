"""The benchmark's random forest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from linkagekit._learning.settings import candidates
from linkagekit._learning.trees import Trees
from linkagekit._learning.tuning import TUNINGS, ten_fold_choice
from linkagekit._storage import storable
from linkagekit._support import Floats, Ints, check_choice, check_count
from linkagekit._threads import worker_count
from linkagekit.classifiers._supervised.base import Supervised

_TRIAL_TREES = 25


@storable(
    "classifiers.RandomForest",
    settings="n_estimators max_features tuning n_jobs random_state",
    learned="classes_ feature_importances_ feature_names_in_ max_features_ n_features_in_ trees_",
)
class RandomForest(Supervised):
    """A random forest that tunes the number of features tried at each split.

    The defaults are those of Ilangovan (2019). Missing values are not imputed: each split
    learns which way to send them.

    Parameters
    ----------
    n_estimators : int, default 350
        The number of trees.
    max_features : int or sequence of int, default (3, 5, 7, 9, 11, 13, 15)
        The features tried at each split, or the values to choose from. A value above the
        number of features means all of them.
    tuning : {"fast", "cv"}, default "fast"
        ``"fast"`` grows 25 trees for each value, and completes the forest with the least
        out-of-bag squared error. ``"cv"`` is the study's 10-fold cross-validation of whole
        forests by accuracy, which grows 50 times as many trees.
    n_jobs : int, default 1
        Threads for fitting; -1 is every core. The result does not depend on it.
    random_state : int, optional
        The seed.

    Attributes
    ----------
    classes_ : ndarray
        The two labels.
    max_features_ : int
        The chosen value.
    feature_importances_ : ndarray
        Each feature's share of the decrease in impurity.

    Examples
    --------
    >>> features, labels = [[0.1], [0.3], [0.8], [0.9]] * 5, [False, False, True, True] * 5
    >>> RandomForest(n_estimators=20, random_state=0).fit(features, labels).predict([[0], [1]])
    array([False,  True])
    """

    def __init__(
        self,
        *,
        n_estimators: int = 350,
        max_features: int | Sequence[int] = (3, 5, 7, 9, 11, 13, 15),
        tuning: str = "fast",
        n_jobs: int | None = 1,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.tuning = tuning
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, X: Floats, y: Ints, seed: int) -> None:
        check_choice(self.tuning, "tuning", TUNINGS)
        size, jobs = check_count(self.n_estimators, "n_estimators"), worker_count(self.n_jobs)
        asked = candidates(self.max_features, "max_features")
        options = sorted({min(check_count(value, "max_features"), X.shape[1]) for value in asked})
        X = X.astype(np.float32)

        def grow(trees: int, option: int) -> Any:
            return RandomForestClassifier(
                trees, max_features=option, n_jobs=jobs, random_state=seed
            )

        if len(options) == 1:
            forest = grow(size, options[0]).fit(X, y)
        elif self.tuning == "cv":
            best = ten_fold_choice(grow(size, options[0]), {"max_features": options}, X, y, seed)
            forest = grow(size, best["max_features"]).fit(X, y)
        else:
            # One seed gives every trial the same bootstrap samples, so their errors are paired.
            trials = (grow(min(size, _TRIAL_TREES), option).fit(X, y) for option in options)
            forest = min(trials, key=lambda trial: out_of_bag_error(trial, X, y))
            if size > _TRIAL_TREES:
                forest.set_params(n_estimators=size, warm_start=True).fit(X, y)
        self.max_features_ = int(forest.max_features)
        self.feature_importances_ = forest.feature_importances_
        self.trees_ = Trees.from_forest(forest)

    def _probability(self, X: Floats) -> Floats:
        return self.trees_.total(X) / len(self.trees_.sizes)


def out_of_bag_error(forest: Any, X: Floats, y: Ints) -> float:
    """Estimate, from a small forest, the squared error that a large one would have.

    The mean of a few votes is noisy, most of all when few features are tried at each split.
    More trees would remove that variance, so it is subtracted.
    """
    count, total, squares = np.zeros((3, len(y)))
    for tree, bag in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        unseen = np.bincount(bag, minlength=len(y)) == 0
        votes = tree.predict_proba(X, check_input=False)[:, 1] * unseen
        count, total, squares = count + unseen, total + votes, squares + votes**2
    voted = count > 1
    count, total, squares, y = count[voted], total[voted], squares[voted], y[voted]
    mean = total / count
    errors = (mean - y) ** 2 - (squares / count - mean**2) / (count - 1)
    return float(errors.sum() / max(len(errors), 1))
