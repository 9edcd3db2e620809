"""The narrowest band that meets a PPV and an NPV target."""

import numpy as np

from linkagekit._support import Bools, Floats, Ints, check_share
from linkagekit.errors import InputError
from linkagekit.metrics._labels import scores_and_labels
from linkagekit.review._band import Band


def fit_thresholds(scores: object, labels: object, *, ppv: float, npv: float) -> Band:
    """Find the thresholds that leave the fewest pairs to review and meet both targets.

    Every cut between distinct scores is tried, and an empty side meets its target. Of equally
    small bands, the one with the fewest errors wins, then the lowest. The targets hold on these
    pairs; on others they may be missed.

    Parameters
    ----------
    scores : Series or array
        Higher for likelier matches, on any scale.
    labels : Series or array
        True for a match. Two Series are matched by index, anything else by position.
    ppv, npv
        The least share of the automatic matches, and of the automatic non-matches, to be right.

    Returns
    -------
    Band
        Its ends are the highest score rejected and the lowest accepted, or infinite.

    Examples
    --------
    >>> scores = [0.1, 0.2, 0.4, 0.6, 0.9]
    >>> band = fit_thresholds(scores, [0, 0, 1, 0, 1], ppv=0.99, npv=0.99)
    >>> band.lower, band.upper, band.review_share
    (0.2, 0.9, 0.4)
    >>> band.decide(scores).tolist()
    ['non-match', 'non-match', 'review', 'review', 'match']
    """
    ppv, npv = check_share(ppv, "ppv"), check_share(npv, "npv")
    values, matches = scores_and_labels(scores, labels)
    if not len(values):
        raise InputError("There are no scored pairs to fit thresholds to. Label some pairs first.")
    return narrowest_band(values, matches, ppv, npv)


def narrowest_band(scores: Floats, matches: Bools, ppv: float, npv: float) -> Band:
    # Cut k lies just under the k-th distinct score; the last cut lies above them all.
    distinct, group = np.unique(scores, return_inverse=True)
    below = np.append(0, np.cumsum(np.bincount(group)))
    missed = np.append(0, np.cumsum(np.bincount(group[matches], minlength=len(distinct))))
    above = below[-1] - below
    wrong = above - (missed[-1] - missed)

    lows = np.flatnonzero(_meets(missed, below, npv))
    highs = np.flatnonzero(_meets(wrong, above, ppv))
    highs = highs[np.searchsorted(highs, lows)]  # for each lower cut, the nearest upper one
    reviewed = below[highs] - below[lows]
    best = np.lexsort((missed[lows] + wrong[highs], reviewed))[0]
    ends = np.concatenate([[-np.inf], distinct, [np.inf]])
    return Band(
        float(ends[lows[best]]),
        float(ends[highs[best] + 1]),
        review_share=float(reviewed[best] / len(scores)),
    )


def _meets(errors: Ints, total: Ints, target: float) -> Bools:
    # Dividing keeps 7 of 100 at exactly 0.07, which 0.07 * 100 would not.
    met: Bools = (total == 0) | ((total - errors) / np.maximum(total, 1) >= target)
    return met
