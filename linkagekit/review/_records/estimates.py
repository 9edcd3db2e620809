"""Accuracy over all records, from the counts of a sample of them."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagekit._intervals import binomial_interval
from linkagekit._support import Bools, Floats, Ints
from linkagekit.review._records.design import Design, group_size
from linkagekit.review._records.lists import Lists


class Counts(NamedTuple):
    """Each sampled record's right links, wrong links, and matches that were not linked."""

    hits: Ints
    false: Ints
    missed: Ints


def _shares(
    counts: Counts, whole: Bools, clusters: bool
) -> dict[str, tuple[Floats | Ints, Floats | Ints]]:
    """Give each measure as a ratio of two sums. Those of records take only the ``whole`` ones."""
    hits, false, missed = counts
    shares: dict[str, tuple[Floats | Ints, Floats | Ints]] = {
        "precision": (hits, hits + false),
        "recall": (hits, hits + missed),
    }
    hits, false, missed = (own[whole] for own in counts)
    ones = np.ones(len(hits))
    shares["cluster_accuracy"] = ones * (false + missed == 0), ones
    if clusters:
        shares["bcubed_precision"] = (hits + 1) / (hits + false + 1), ones
        shares["bcubed_recall"] = (hits + 1) / (hits + missed + 1), ones
    return shares


def _interval(
    right: Floats | Ints, total: Floats | Ints, least_group: float, confidence: float
) -> tuple[float, float]:
    """Give the Clopper-Pearson interval on an effective number of trials.

    That is the number of pairs over the design effect. The effect is taken as at least the size of
    a record's group of pairs, as if those all stood or fell together: a few errors, or none, can't
    show that they don't.
    """
    if not (pairs := float(total.sum())):
        return 0.0, 1.0
    share, effect = float(right.sum()) / pairs, max(group_size(total), least_group)
    if 0 < share < 1:
        spread = float(((right - share * total) ** 2).sum())
        effect = max(effect, spread / (pairs * share * (1 - share)))
    low, high = binomial_interval(share * pairs / effect, pairs / effect, confidence)
    return float(low), float(high)


def tabulate(design: Design, lists: Lists, reached: int, confidence: float) -> pd.DataFrame:
    """Estimate from the first records' answers, and bound by what their open pairs could be."""
    linked, known, match = lists.linked, ~np.isnan(lists.answers), lists.answers == 1

    def count(chosen: Bools) -> Ints:
        return design.count(lists.owners[chosen])[:reached]

    def counts(match: Bools, non_match: Bools) -> Counts:
        return Counts(count(linked & match), count(linked & non_match), count(~linked & match))

    worst, best = (counts(m, ~m) for m in (match | ~known & ~linked, match | ~known & linked))
    # Where the search overlooked matches that came to light otherwise, allow for as many again.
    worst = worst._replace(missed=worst.missed + count(match & lists.overlooked))
    # Later rounds follow only a missed match, so to wait for them would leave out the failures.
    settled = count(lists.first_round & ~known) == 0
    seen = _shares(counts(match, known & ~match), settled, design.within)
    lows, highs = (_shares(own, np.ones(reached, bool), design.within) for own in (worst, best))
    rows = {}
    for name, (right, total) in seen.items():
        # Large clusters may hold many of the pairs, and yet no record of the sample.
        least = design.linked_group if name in ("precision", "recall") else 1.0
        estimate = right.sum() / total.sum() if total.any() else math.nan
        low = _interval(*lows[name], least, confidence)[0]
        high = _interval(*highs[name], least, confidence)[1]
        # The ends rest on more records than the estimate, and so might not enclose it.
        rows[name] = [estimate, min(low, estimate), max(high, estimate), np.count_nonzero(total)]
    return pd.DataFrame.from_dict(rows, "index", columns=["estimate", "low", "high", "records"])
