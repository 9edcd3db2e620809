"""Weighed pairs, as the posterior works on them wherever they are held."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd

from linkagekit._pairs.candidates import CHUNK
from linkagekit._pairs.ids import pair_keys, unpack_keys
from linkagekit._pairs.overlap import Overlap, estimate_for
from linkagekit._pairs.sets import keys_in
from linkagekit._support import Bools, Floats, Ints

BITS = 1 / np.log(2)
CERTAIN = 250.0
_REFUTING = 4
PRIOR, RIVALS, LABELS, DECISION = "(prior)", "(rivals)", "(labels)", "(decision)"
HIGHEST_FLOOR = 0.01  # a pair below it is no rival worth keeping
ROOM_FOR_LABELS = 3  # how far a correction is expected to raise any log odds

Shift: TypeAlias = Callable[[pd.DataFrame], Floats]
"""From explained pairs to a change in their odds, in bits."""


class Answers(NamedTuple):
    """The rows of some pairs that a person has answered, and whether each is a match."""

    i: Ints
    j: Ints
    matches: Bools

    @property
    def verdicts(self) -> Ints:
        """1 for a match and -1 for a non-match, as in `Odds.settled`."""
        return 2 * self.matches.astype(np.int8) - 1


NO_ANSWERS = Answers(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool))


class Odds(NamedTuple):
    """Scored pairs of rows. ``settled`` is 1 or -1 where a person has decided, and else 0."""

    i: Ints
    j: Ints
    log_odds: Floats
    settled: Ints
    prior: float | None
    candidates: int


class Evidence(Protocol):
    """The candidates of a job, whose log odds these methods set."""

    @property
    def sizes(self) -> tuple[int, int | None]: ...

    def keep(self, floor: float) -> None:
        """Keep the pairs whose log likelihood ratio reaches a floor, and take it as log odds."""

    def settle(self, compete: bool) -> float:
        """Apply the prior that suits the pairs, and their competition. Return the prior odds."""

    def shift(self, change: Shift) -> None:
        """Change the log odds of the settled pairs."""


def explained(weights: pd.DataFrame, prior: float, log_odds: Floats) -> pd.DataFrame:
    """Add the columns with which some pairs' match weights sum to their log2 odds."""
    start = np.log(prior) * BITS
    rest = log_odds * BITS - start - weights.to_numpy(float).sum(axis=1)
    return weights.assign(**{PRIOR: start, RIVALS: rest})


class HeldEvidence:
    """Evidence in memory. ``settled`` is 1 or -1 where a person has decided, and else 0.

    ``weights`` gives the match weights of any pairs of rows.
    """

    i: Ints
    j: Ints
    log_odds: Floats
    settled: Ints
    prior: float | None = None
    sources: Ints | None = None

    def __init__(
        self,
        sizes: tuple[int, int | None],
        weights: Callable[[Ints, Ints], pd.DataFrame],
        decisions: Answers,
    ):
        self.sizes, self.weights, self.decisions = sizes, weights, decisions

    def above(self, floor: float) -> tuple[Ints, Floats]:
        """Give the packed rows and the log ratios of the pairs that reach a floor."""
        raise NotImplementedError

    def keep(self, floor: float) -> None:
        self.hold(*self.above(floor))

    def hold(self, keys: Ints, log_odds: Floats) -> None:
        """Take these pairs and the decided ones, which are all but certain."""
        self.settled = np.zeros(len(keys), np.int8)
        if len(verdicts := self.decisions.verdicts):
            decided = pair_keys(self.decisions.i, self.decisions.j)
            is_open = ~keys_in(keys, decided)
            self.settled = np.append(self.settled[is_open], verdicts)
            keys = np.append(keys[is_open], decided)
            log_odds = np.append(log_odds[is_open], CERTAIN * verdicts)
        self.i, self.j = unpack_keys(keys)
        self.log_odds = log_odds.astype(float, copy=False)

    def settle(self, compete: bool) -> float:
        estimate = estimate_for(Overlap.guess(*self.sizes), self.i, self.j, compete, self.sources)
        self.log_odds, self.prior = estimate.settle(self.log_odds)
        return self.prior

    def explained(self, rows: Ints) -> pd.DataFrame:
        weights = self.weights(self.i[rows], self.j[rows])
        return explained(weights, self.prior or 1.0, self.log_odds[rows])

    def of_pairs(self, i: Ints, j: Ints) -> tuple[Floats, pd.DataFrame]:
        """Give some pairs' log odds, or minus infinity if they were not kept; explain the rest."""
        found = pd.Index(pair_keys(self.i, self.j)).get_indexer(pd.Index(pair_keys(i, j)))
        return np.append(self.log_odds, -np.inf)[found], self.explained(found[found >= 0])

    def shifted(self, change: Shift) -> Floats:
        log_odds, rows = self.log_odds.copy(), np.flatnonzero(self.settled == 0)
        for chunk in (rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK)):
            log_odds[chunk] += change(self.explained(chunk)) / BITS
        return log_odds

    def shift(self, change: Shift) -> None:
        self.log_odds = self.shifted(change)

    @property
    def final(self) -> Floats:
        """The log odds, which are infinite for a decided pair."""
        return np.where(self.settled == 0, self.log_odds, np.copysign(np.inf, self.settled))


def refuted(probabilities: Floats, matches: Bools) -> bool:
    """Tell whether labels show that a model is wrong throughout, and not just near its threshold.

    Half of the matches, or of the non-matches, must be pairs that it all but ruled out.
    """
    missed, made_up = matches & (probabilities < 0.05), ~matches & (probabilities > 0.95)
    both = 0 < matches.sum() < len(matches)
    shares = ((missed, matches), (made_up, ~matches))
    return both and any(wrong.sum() >= max(_REFUTING, of.sum() / 2) for wrong, of in shares)
