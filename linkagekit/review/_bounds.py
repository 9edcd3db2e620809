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


def known_size_p(right: Any, wrong: Any, size: Any, target: float, tie: float = 1) -> Floats:
    """Test a set of known size, from draws without replacement."""
    return _tail(right, wrong, size, fewest_to_miss(size, target), tie)


def unknown_size_p(
    right: int, wrong: int, least: int, most: int, target: float, tie: float = 1
) -> float:
    """Test a set whose size lies in a range, by the size that is hardest to rule out."""
    least = max(least, 1)
    if most < least:
        return 1.0
    # Within a block, pairing the largest size with the fewest errors can only raise the p-value.
    edges = np.unique(np.geomspace(least, most + 1, _BLOCKS).round().astype(np.int64))
    errors = fewest_to_miss(edges[:-1], target)
    return float(_tail(right, wrong, edges[1:] - 1, errors, tie).max())


def _tail(right: Any, wrong: Any, size: Any, errors: Any, tie: float) -> Floats:
    """Return the chance of fewer errors than were seen, plus ``tie`` times that of as many.

    Counts are coarse, so a plain test leaves some of its risk unused. A uniformly random ``tie``
    uses it all, and 1 gives the plain test.
    """
    urn = np.maximum(size, 1), np.minimum(errors, size)
    drawn, flawless = np.minimum(right + wrong, size), np.minimum(right, size)
    tail = stats.hypergeom.cdf(wrong, *urn, drawn)
    if tie < 1:
        tail = tail - (1 - tie) * np.exp(stats.hypergeom.logpmf(wrong, *urn, drawn))
        # Luck must not pass a sample that would be too small even with no error in it.
        tail = np.maximum(tail, np.exp(stats.hypergeom.logpmf(0, *urn, flawless)))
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
