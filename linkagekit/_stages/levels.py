"""The features that describe comparison levels, as comparators write and classifiers read them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linkagekit._support import Floats, Ints

LEVEL, CHANCE, GROUPS = "_level", "_chance", ("_group_left", "_group_right")
WORDS = tuple(
    f"(words)_{name}"
    for name in (
        "cosine",
        "shared",
        "rarest_shared",
        "left",
        "right",
        "rarest_left",
        "rarest_right",
    )
)


def statistics_of(comparator: object) -> Mapping[str, Any]:
    """Give the ``FieldStatistics`` of each column that a fitted comparator puts in levels."""
    found = getattr(comparator, "statistics_", None)
    if not isinstance(found, Mapping):  # scikit-learn's imputers use the name too
        return {}
    return {column: own for column, own in found.items() if hasattr(own, "scale")}


def level_codes(feature: Floats, levels: int) -> Ints:
    """Turn a ``_level`` feature into integers, with -1 for missing."""
    codes: Ints = np.fmin(np.fmax(feature, -1), levels - 1).astype(np.int8)
    return codes


def likelihood_ratios(level: Ints, m: Floats, u: Floats) -> Floats:
    """Divide each pair's m-probability by its u-probability. Missing gives 1."""
    ratios: Floats = m.astype(np.float32).take(level)
    ratios /= u.astype(np.float32, copy=False)
    ratios[level < 0] = 1
    return ratios
