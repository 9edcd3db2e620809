"""Compiled code follows a tree's indices blindly, so a stored tree is checked before use."""

from typing import Any

import numpy as np
from sklearn.svm import SVC, NuSVC
from sklearn.tree import _tree

from linkagekit._support import Ints

Tree = _tree.Tree


def check_tree(left: Ints, right: Ints, feature: Ints, n_features: int) -> None:
    """Require that every path ends at a leaf (``left`` is -1) and reads only real features."""
    if any(array.dtype.kind not in "iu" or array.ndim != 1 for array in (left, right, feature)):
        raise ValueError("a tree's indices are not whole numbers")
    splits = np.flatnonzero(left != -1)
    children, used = np.stack([left[splits], right[splits]]), feature[splits]
    if len(left) == 0 or ((children <= splits) | (children >= len(left))).any():
        raise ValueError("a tree's branches lead nowhere")
    if ((used < 0) | (used >= n_features)).any():
        raise ValueError("a tree reads a feature that does not exist")


def build_tree(arguments: tuple[Any, ...], state: dict[str, Any]) -> Any:
    """Make one of scikit-learn's trees from its stored state, once that is known to be sound."""
    (n_features, n_classes, n_outputs), nodes = arguments, state["nodes"]
    check_tree(nodes["left_child"], nodes["right_child"], nodes["feature"], n_features)
    if (
        n_classes.shape != (n_outputs,)
        or n_classes.min() < 1
        or state["node_count"] != len(nodes)
        or state["values"].shape != (len(nodes), n_outputs, n_classes.max())
    ):
        raise ValueError("a tree's arrays differ in length")
    tree = Tree(*arguments)
    tree.__setstate__(state)
    return tree


def check_estimator(estimator: Any) -> None:
    """Require that an estimator's trees or support vectors fit the features that it accepts."""
    state = vars(estimator)
    width = state.get("n_features_in_", 0)
    members = state.get("estimators_", [])
    for member in [estimator, *(members.flat if isinstance(members, np.ndarray) else members)]:
        if hasattr(member, "tree_") and member.tree_.n_features > width:
            raise ValueError("a tree reads a feature that does not exist")
    if isinstance(members, np.ndarray) and members.shape[1] != state["n_trees_per_iteration_"]:
        raise ValueError("a boosting model has the wrong number of trees")
    for stage in state.get("_predictors", []):
        for predictor in stage:
            _check_predictor(predictor, width)
    if isinstance(estimator, SVC | NuSVC) and "support_" in state:
        _check_support(estimator, width)


def _check_predictor(predictor: Any, width: int) -> None:
    nodes = predictor.nodes
    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64))
    check_tree(left, nodes["right"], nodes["feature_idx"], width)
    if (
        nodes["bitset_idx"][nodes["is_categorical"] != 0] >= len(predictor.raw_left_cat_bitsets)
    ).any():
        raise ValueError("a tree reads categories that do not exist")


def _check_support(machine: Any, width: int) -> None:
    counts, total = machine._n_support, len(machine.support_)
    pairs = len(counts) * (len(counts) - 1) // 2
    if machine.kernel == "precomputed" or callable(machine.kernel):
        placed = 0 <= machine.support_.min() <= machine.support_.max() < machine.shape_fit_[0]
    else:
        placed = machine.support_vectors_.shape == (total, width)
    if (
        not placed
        or counts.min() < 0
        or counts.sum() != total
        or machine._dual_coef_.shape != (len(counts) - 1, total)
        or machine._intercept_.shape != (pairs,)
        or {len(machine._probA), len(machine._probB)} not in ({0}, {pairs})
    ):
        raise ValueError("a support vector machine's arrays differ in length")
