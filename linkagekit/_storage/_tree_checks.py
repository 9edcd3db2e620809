"""Compiled code follows a tree's indices blindly, so a stored tree is checked before use."""

import numpy as np

from linkagekit._support import Ints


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
