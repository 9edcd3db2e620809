"""The cuts at which a sample shows a target to be met."""

import bisect
import math

import numpy as np

from linkagekit._support import Bools, Ints
from linkagekit.review._bounds import binomial_p, every_cut_p, known_size_p, unknown_size_p
from linkagekit.review._evidence import Cuts, Evidence, above
from linkagekit.review._sequence import plan


def tally(cuts: Cuts, name: str) -> tuple[Ints, Ints]:
    """Count a target's right and wrong answers at each cut. An unsure one is wrong, or left out."""
    if name == "ppv":
        return above(cuts.matches), above(cuts.sampled - cuts.matches)
    missed = cuts.sampled - cuts.non_matches
    return cuts.non_matches if name == "npv" else above(cuts.matches), missed


def met(cuts: Cuts, name: str, target: float) -> Bools:
    """Mark the cuts that meet the target on the labelled pairs."""
    right, wrong = tally(cuts, name)
    # Dividing keeps 7 of 100 at exactly 0.07, which 0.07 * 100 would not.
    return np.where(right + wrong > 0, right / np.maximum(right + wrong, 1) >= target, True)


def certified(evidence: Evidence, cuts: Cuts, name: str, target: float, risk: float) -> Bools:
    """Mark cuts, so that the chance of marking any that misses the target is at most ``risk``."""
    if evidence.finite and cuts.sampled[-1] == cuts.pairs[-1]:
        return met(cuts, name, target)  # every pair was drawn, so nothing is left to chance
    if name == "recall":
        return _recall(evidence, cuts, target, risk)
    # The matches grow from the top down, and the non-matches from the bottom up.
    order = slice(None, None, -1 if name == "ppv" else 1)
    right, wrong = (count[order] for count in tally(cuts, name))
    draws = len(evidence.rows)
    if evidence.finite:
        sizes, expected = (above(cuts.pairs) if name == "ppv" else cuts.pairs)[order], None
        if cuts.distinct[0] >= 0 and cuts.distinct[-1] <= 1:
            doubt = 1 - cuts.distinct if name == "ppv" else cuts.distinct
            expected = np.append(0, np.cumsum((doubt * np.diff(cuts.pairs))[order]))
        steps = plan(sizes, expected, draws, target, risk)
        counts = right[steps.cuts], wrong[steps.cuts], sizes[steps.cuts]
        p = known_size_p(*counts, target, evidence.tie_break)
        passed = np.zeros(len(sizes), dtype=bool)
        passed[steps.cuts] = steps.passed(p, risk)
    else:
        passed = every_cut_p(right, wrong, draws, target, risk) <= risk
    passed[0] = True  # an empty side meets its target
    return passed[order]


def _recall(evidence: Evidence, cuts: Cuts, target: float, risk: float) -> Bools:
    kept, lost = tally(cuts, "recall")
    least, most = int(cuts.matches[-1]), int(cuts.pairs[-1] - cuts.non_matches[-1])

    def fails(cut: int) -> bool:
        if evidence.finite:
            counts = int(kept[cut]), int(lost[cut]), least, most
            return unknown_size_p(*counts, target, evidence.tie_break) > risk
        return bool(binomial_p(kept[cut], lost[cut], target) > risk)

    # Recall only falls as the cut rises, and its p-value only grows, so no order is needed.
    places = range(len(kept))
    return np.arange(len(kept)) < bisect.bisect_left(places, True, lo=1, key=fails)


def labels_needed(cuts: Cuts, name: str, target: float, risk: float) -> int | None:
    """Estimate the least sample in which some cut would pass, at the rates seen in this one."""
    right, wrong = np.unique(np.stack(tally(cuts, name)), axis=1)
    hopeful = right > target * (right + wrong)
    if not hopeful.any():
        return None
    right, wrong, draws = right[hopeful], wrong[hopeful], int(cuts.sampled[-1])

    def passes(size: int) -> bool:
        return bool(binomial_p(right * size / draws, wrong * size / draws, target).min() <= risk)

    return bisect.bisect_left(range(10**9), True, lo=1, key=passes)


def flawless_needed(target: float, risk: float) -> float:
    """Count the right answers that a binomial test needs when none is wrong."""
    if target in (0, 1):
        return math.inf if target else 1
    return math.ceil(math.log(risk) / math.log(target))
