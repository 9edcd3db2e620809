"""Accuracy over all records, from the counts of a sample of them."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagekit._intervals import binomial_interval
from linkagekit._pairs.ids import is_dedupe
from linkagekit._support import Bools, Floats, Ints
from linkagekit.review._records.design import Design


class Counts(NamedTuple):
    """Each sampled record's right links, wrong links, and matches that were not linked."""

    hits: Ints
    false: Ints
    missed: Ints


def _shares(counts: Counts, clusters: bool) -> dict[str, tuple[Floats | Ints, Floats | Ints]]:
    """Give each measure as a ratio of two sums over records."""
    hits, false, missed = counts
    ones = np.ones(len(hits))
    shares: dict[str, tuple[Floats | Ints, Floats | Ints]] = {
        "precision": (hits, hits + false),
        "recall": (hits, hits + missed),
        "cluster_accuracy": (ones * (false + missed == 0), ones),
    }
    if clusters:
        shares["bcubed_precision"] = (hits + 1) / (hits + false + 1), ones
        shares["bcubed_recall"] = (hits + 1) / (hits + missed + 1), ones
    return shares


def group_size(pairs: Floats | Ints) -> float:
    """Say how many pairs a random pair's record has, given the number that each record has."""
    sizes = pairs.astype(float)
    return float(sizes @ sizes / sizes.sum()) if sizes.any() else 1.0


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


def tabulate(design: Design, due: Bools, answers: Floats, confidence: float) -> pd.DataFrame:
    """Estimate from the answers, and bound by the worst and the best that the rest could be."""
    linked, known = design.linked, ~np.isnan(answers)

    def counts(match: Bools, among: Bools) -> Counts:
        kinds = linked & match, linked & ~match, ~linked & match
        return Counts(*(design.count(among & kind) for kind in kinds))

    # A record of which nothing is known is no success; one with no candidate at all is.
    heard = (design.count(due & known) > 0) | (design.count(due) == 0)
    answered = Counts(*(count[heard] for count in counts(answers == 1, due & known)))
    worst, best = (counts(np.where(known, answers == 1, rest), due) for rest in (~linked, linked))
    seen, lows, highs = (_shares(own, is_dedupe(design.pairs)) for own in (answered, worst, best))
    rows = {}
    for name, (right, total) in seen.items():
        # Large clusters may hold many of the pairs, and yet no record of the sample.
        least = design.linked_group if name in ("precision", "recall") else 1.0
        rows[name] = [
            right.sum() / total.sum() if total.any() else math.nan,
            _interval(*lows[name], least, confidence)[0],
            _interval(*highs[name], least, confidence)[1],
            np.count_nonzero(total),
        ]
    return pd.DataFrame.from_dict(rows, "index", columns=["estimate", "low", "high", "records"])
