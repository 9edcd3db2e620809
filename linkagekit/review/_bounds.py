"""Exact tests that the share of errors in a set is at most ``1 - target``.

Each returns a p-value: if the set misses its target, the draw gives one of at most ``a`` with a
probability of at most ``a``. More errors, or fewer right answers, never lower it.
"""

from typing import Any

import numpy as np
from scipy import special, stats

from linkagekit._support import Floats, Ints

_BLOCKS = 200


def fewest_to_miss(size: Any, target: float) -> Any:
    """Count the errors at which a set of this size first misses the target."""
    right = np.ceil(size * target)
    # The product can land a hair either side of a whole number; dividing settles it.
    right -= (right - 1) / np.maximum(size, 1) >= target
    right += right / np.maximum(size, 1) < target
    return (size - right + 1).astype(np.int64)


def binomial_p(right: Any, wrong: Any, target: float) -> Floats:
    """Test a set of any size, from independent draws."""
    tail = special.betainc(np.maximum(right, 1e-9), wrong + 1, target)
    return np.where(right > 0, tail, 1.0)


def known_size_p(right: Any, wrong: Any, size: Any, target: float) -> Floats:
    """Test a set of known size, from draws without replacement."""
    return _tail(right, wrong, size, fewest_to_miss(size, target))


def unknown_size_p(right: int, wrong: int, least: int, most: int, target: float) -> float:
    """Test a set whose size lies in a range, by the size that is hardest to rule out."""
    least = max(least, 1)
    if most < least:
        return 1.0
    # Within a block, pairing the largest size with the fewest errors can only raise the p-value.
    edges = np.unique(np.geomspace(least, most + 1, _BLOCKS).round().astype(np.int64))
    errors = fewest_to_miss(edges[:-1], target)
    return float(_tail(right, wrong, edges[1:] - 1, errors).max())


def _tail(right: Any, wrong: Any, size: Any, errors: Any) -> Floats:
    drawn = np.minimum(right + wrong, size)
    tail = stats.hypergeom.cdf(wrong, np.maximum(size, 1), np.minimum(errors, size), drawn)
    return np.where(errors > size, 0.0, np.where(drawn > 0, tail, 1.0))


def every_cut_p(right: Ints, wrong: Ints, draws: int, target: float, risk: float) -> Floats:
    """Test nested sets, from independent draws, so that all the p-values hold at once.

    Where the target is missed, the likelihood ratio of any lower error rate to ``1 - target``
    lies under one martingale, and so does a mean of such ratios. Ville's inequality bounds it.
    """
    if target in (0, 1):
        return np.full(len(right), float(target))
    rates = (1 - target) * np.array([0, 0.25, 0.5, 0.7, 0.85, 0.93])
    # A rate that this many draws could hardly tell from the target would only dilute the mean.
    growth = special.rel_entr(rates, 1 - target) + special.rel_entr(1 - rates, target)
    rates = rates[(rates == 0) | (draws * growth > -np.log(risk))][:, None]
    ratios = special.xlogy(wrong, rates / (1 - target)) + right * np.log((1 - rates) / target)
    mean = special.logsumexp(ratios, axis=0) - np.log(len(rates))
    p: Floats = np.exp(-np.maximum(mean, 0))
    return p
