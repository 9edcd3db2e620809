"""When reading may stop: the hypergeometric test, corrected for being asked again and again."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.stats import hypergeom

from linkagekit._support import Bools, Floats, Ints, check_share
from linkagekit.errors import InputError


def check_targets(recall: object, confidence: object) -> tuple[float, float]:
    targets = check_share(recall, "recall"), check_share(confidence, "confidence")
    if not targets[0]:
        raise InputError("recall must be above 0, such as 0.95.")
    if not 0.5 <= targets[1] < 1:
        raise InputError(
            f"confidence must be at least 0.5 and below 1, such as 0.95; got {confidence!r}."
        )
    return targets


def exactly(recall: float) -> Fraction:
    """Return the decimal that was typed. In floats, 33 / 0.55 falls short of 60."""
    return Fraction(recall).limit_denominator(10**6)


def at_most(hits: Any, population: Any, marked: Any, draws: Any) -> Floats:
    """Return the hypergeometric distribution function, as the misses' faster survival function."""
    return np.asarray(hypergeom.sf(draws - hits - 1, population, population - marked, draws))


@dataclass(frozen=True, kw_only=True)
class Stopping:
    """Whether reading may stop, from :meth:`ActiveScreener.stopping`. It is true if it may.

    Attributes
    ----------
    recall, confidence : float
        The targets.
    papers, read, found : int
        How many papers there are, how many have a decision, and how many of those are relevant.
    chosen : int
        The decisions that are no evidence: on papers not asked for, or after one that is waiting.
    waiting : int
        The papers that were asked for and have no decision, or whose decision was withdrawn.
    p_value : float
        That of Callaghan and Müller-Hansen (2020), for the hypothesis that recall is below target.
    threshold : float
        What ``p_value`` must fall below: ``1 - confidence``, corrected for repeated testing.
    """

    recall: float
    confidence: float
    papers: int
    read: int
    found: int
    chosen: int
    waiting: int
    p_value: float
    threshold: float

    @property
    def stop(self) -> bool:
        """Whether the target is met at this confidence."""
        return self.p_value < self.threshold

    def __bool__(self) -> bool:
        return self.stop

    def __str__(self) -> str:
        progress = f"{self.read:,} of {self.papers:,} papers are read, and {self.found:,} included."
        test = f"p = {self.p_value:.2g}, against a threshold of {self.threshold:.2g}"
        if self.read == self.papers:
            return f"{progress} None is left."
        if not self.stop:
            waiting = f" Decide the {self.waiting:,} that are waiting." if self.waiting else ""
            chosen = f" {self.chosen:,} read out of turn are no evidence." if self.chosen else ""
            return f"{progress} Keep reading: {test}.{chosen}{waiting}"
        claim = f"recall is at least {self.recall:g} at {100 * self.confidence:g}% confidence"
        if not self.p_value:
            return f"{progress} You may stop: {claim}, even if every unread paper is relevant."
        return (
            f"{progress} You may stop: {claim} ({test}), if the ranking has been no worse than "
            "random order."
        )


def stopping_rule(
    relevant: Bools, drawn: Bools, papers: int, recall: float, confidence: float, waiting: int = 0
) -> Stopping:
    """Test the decisions so far, in order. ``drawn`` marks those that the reader did not choose."""
    read, found = len(relevant), int(relevant.sum())
    # The fewest relevant papers that must be unread for recall to be below the target.
    missed = math.floor(found / exactly(recall)) + 1 - found
    return Stopping(
        recall=recall,
        confidence=confidence,
        papers=papers,
        read=read,
        found=found,
        chosen=int((~drawn).sum()),
        waiting=waiting,
        p_value=0.0 if missed > papers - read else _p_value(relevant, drawn, papers, missed),
        threshold=(1 - confidence) / _looks(missed),
    )


def _looks(missed: int) -> float:
    """Estimate, erring high, how many tests all the stretches after every paper are worth.

    The worst case is reading in random order. There the uncorrected test errs as if it were 1.5,
    3.5, 8 and 24 tests when 1, 5, 20 and 100 papers may be missed, whatever the corpus or level.
    examples/benchmarks/stopping.py checks the result.
    """
    return float(1 + missed**0.75)


def _from_each(marks: Bools) -> Ints:
    return marks[::-1].cumsum()[::-1]


def _p_value(relevant: Bools, drawn: Bools, papers: int, missed: int) -> float:
    """Return the least chance, over the final stretches of reading, of finding so few."""
    # A stretch is least likely if it takes in all the irrelevant papers before it.
    starts = np.flatnonzero(np.append(True, (relevant | ~drawn)[:-1])[: len(drawn)] & drawn)
    draws, hits = _from_each(drawn)[starts], _from_each(drawn & relevant)[starts]
    # Papers that the reader chose later can only dilute the urn: the irrelevant ones stay in it.
    urn = papers - starts - _from_each(~drawn & relevant)[starts]
    return float(at_most(hits, urn, hits + missed, draws).min(initial=1))
