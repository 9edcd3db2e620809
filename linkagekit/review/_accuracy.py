"""Precision and recall, estimated from a labelled sample."""

import math
import numbers
from collections.abc import Callable

import numpy as np
import pandas as pd

from linkagekit._intervals import check_confidence
from linkagekit._pairs.sets import as_pairs, infer_dedupe, pairs_in
from linkagekit._support import Bools, warn
from linkagekit.errors import DataWarning, InputError, UndefinedMeasureWarning
from linkagekit.review._bounds import binomial_p, unknown_size_p
from linkagekit.review._evidence import Evidence, gather
from linkagekit.review._sample import Sample


def estimate_accuracy(
    scores: object,
    labels: object,
    *,
    links: float | pd.Series | pd.MultiIndex,
    design: Sample | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Estimate the precision of some links, and their recall among the scored pairs.

    The recall is a share of the matches that score above the design's floor. Matches at or below
    it, or lost in blocking, can't be drawn, so recall over all true pairs may lie well below even
    this interval. :class:`RecordSample` estimates that.

    Parameters
    ----------
    scores, labels, design
        As for :func:`fit_thresholds`. Unsure pairs widen the intervals, and are left out of the
        estimates.
    links : float, Series or MultiIndex
        The linked pairs, or the least score that is linked. Links that were chosen with these
        labels will look better than they are.
    confidence
        The level of each exact two-sided interval.

    Returns
    -------
    DataFrame
        The rows ``precision`` and ``recall``; the columns ``estimate``, ``low``, ``high`` and
        the number of ``labels`` behind the estimate.

    Examples
    --------
    >>> scores = np.arange(100) / 100
    >>> estimate_accuracy(scores, scores >= 0.6, links=0.5).round(2)
               estimate   low  high  labels
    precision       0.8  0.66   0.9      50
    recall          1.0  0.91   1.0      40
    """
    risk = (1 - check_confidence(confidence)) / 2
    evidence = gather(scores, labels, design, uniform=True)
    linked = _linked(evidence, links)
    inside, match, non_match = linked[evidence.rows], evidence.match, evidence.non_match
    hits, false, missed, unsure_in, unsure_out = (
        int(pairs.sum())
        for pairs in (
            *(inside & match, inside & non_match, ~inside & match),
            *(inside & evidence.unsure, ~inside & evidence.unsure),
        )
    )
    accepted, possible = int(linked.sum()), len(linked) - int(non_match.sum())

    def bound(right: int, wrong: int, least: int, most: int) -> float:
        if not evidence.finite:
            return _largest(lambda target: bool(binomial_p(right, wrong, target) <= risk))
        return _largest(lambda target: unknown_size_p(right, wrong, least, most, target) <= risk)

    def row(right: int, wrong: int, worse: int, better: int, least: int, most: int) -> list[float]:
        estimate = right / (right + wrong) if right + wrong else math.nan
        low = bound(right, wrong + worse, least, most)
        return [estimate, low, 1 - bound(wrong, right + better, least, most), right + wrong]

    rows = {
        "precision": row(hits, false, unsure_in, unsure_in, accepted, accepted),
        "recall": row(hits, missed, unsure_out, unsure_in, hits + missed, possible),
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["estimate", "low", "high", "labels"])
    if len(blank := table.index[table["labels"] == 0]):
        warn(
            UndefinedMeasureWarning,
            f"No labelled pair bears on the {' or '.join(blank)}, so it is NaN. Label more pairs.",
        )
    return table


def _linked(evidence: Evidence, links: object) -> Bools:
    if isinstance(links, numbers.Real) and not isinstance(links, bool) and not math.isnan(links):
        return np.asarray(evidence.scores >= links)
    if not isinstance(links, pd.Series | pd.MultiIndex):
        raise InputError(f"links must be pairs, or a threshold such as 0.5; got {links!r:.60}.")
    pairs, covered = as_pairs(links, "links"), as_pairs(evidence.scores.index, "the scores' index")
    linked = pairs_in(covered, pairs, infer_dedupe(covered, pairs, None))
    if evidence.finite and (unseen := len(pairs) - linked.sum()) > 0:
        warn(
            DataWarning,
            f"{unseen:,} links have no score above the floor, so the estimates leave them out.",
        )
    return linked


def _largest(shown: Callable[[float], bool]) -> float:
    """Find, by halving, the largest target that the sample shows to be met."""
    low, high = 0.0, 1.0
    if shown(high):
        return high
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if shown(middle) else (low, middle)
    return low
