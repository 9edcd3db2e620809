"""Gradient-boosted trees."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from linkagekit._learning.settings import check_positive
from linkagekit._learning.trees import Trees
from linkagekit._storage import storable
from linkagekit._support import Floats, Ints, check_count
from linkagekit._threads import worker_count
from linkagekit.classifiers._supervised.base import Supervised


@storable(
    "classifiers.GradientBoosting",
    settings="n_estimators learning_rate max_leaf_nodes min_samples_leaf n_jobs random_state",
    learned="classes_ feature_names_in_ intercept_ n_features_in_ trees_",
)
class GradientBoosting(Supervised):
    """Histogram gradient boosting, with defaults for hundreds to thousands of labelled pairs.

    Each split considers a random part of the features and learns which way to send missing
    values. No pairs are held out.

    Parameters
    ----------
    n_estimators : int, default 300
        The number of trees.
    learning_rate : float, default 0.05
        The weight of each tree.
    max_leaf_nodes : int, default 12
        The most leaves in a tree.
    min_samples_leaf : int, optional
        The fewest pairs in a leaf. By default, a fiftieth of the pairs, from 1 to 10.
    n_jobs : int, default 1
        Threads for fitting; -1 is every core.
    random_state : int, optional
        The seed.

    Attributes
    ----------
    classes_ : ndarray
        The two labels.

    Examples
    --------
    >>> features, labels = [[0.1], [0.3], [0.8], [0.9]] * 5, [False, False, True, True] * 5
    >>> GradientBoosting(random_state=0).fit(features, labels).predict([[0], [1]])
    array([False,  True])
    """

    def __init__(
        self,
        *,
        n_estimators: int = 300,
        learning_rate: float = 0.05,
        max_leaf_nodes: int = 12,
        min_samples_leaf: int | None = None,
        n_jobs: int | None = 1,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, X: Floats, y: Ints, seed: int) -> None:
        leaf = self.min_samples_leaf
        if leaf is None:
            leaf = min(max(len(y) // 50, 1), 10)
        model = HistGradientBoostingClassifier(
            max_iter=check_count(self.n_estimators, "n_estimators"),
            learning_rate=check_positive(self.learning_rate, "learning_rate"),
            max_leaf_nodes=check_count(self.max_leaf_nodes, "max_leaf_nodes", 2),
            min_samples_leaf=check_count(leaf, "min_samples_leaf"),
            l2_regularization=1.0,
            max_features=0.3,
            early_stopping=False,
            random_state=seed,
        )
        # Trees are walked in single precision, so they must be grown in it.
        X = X.astype(np.float32)
        X[:, np.isnan(X).all(axis=0)] = 0  # a feature with no values can't be binned
        with threadpool_limits(worker_count(self.n_jobs), user_api="openmp"):
            model.fit(X, y)
            self.trees_ = Trees.from_boosting(model)
            self.intercept_ = (model.decision_function(X[:1]) - self.trees_.total(X[:1])).item()

    def _probability(self, X: Floats) -> Floats:
        return np.asarray(expit(self.intercept_ + self.trees_.total(X)))
