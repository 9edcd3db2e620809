"""From match weights to probabilities: the prior for these tables, competition, and labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from linkagekit._columns.sources import source_codes
from linkagekit._pairs.answers import answered_rows, known_labels
from linkagekit._pairs.evidence import (
    BITS,
    DECISION,
    HIGHEST_FLOOR,
    LABELS,
    ROOM_FOR_LABELS,
    Evidence,
    HeldEvidence,
)
from linkagekit._pairs.ids import check_pairs, make_pairs, pair_keys
from linkagekit._pairs.overlap import Overlap
from linkagekit._storage import storable
from linkagekit._support import Floats, Ints, check_share
from linkagekit.errors import InputError
from linkagekit.resolvers._base import pair_rows
from linkagekit.resolvers._correction import Correction


class _FrameEvidence(HeldEvidence):
    def __init__(
        self,
        frame: pd.DataFrame,
        left: pd.Index,
        right: pd.Index | None,
        decisions: Any,
        sources: pd.Series | None,
    ):
        if not isinstance(frame, pd.DataFrame) or frame.isna().any(axis=None):
            raise InputError("weights must be a frame of bits with no NaN, as match_weights gives.")
        pairs = check_pairs(frame.index, "the index of weights")
        self._keys = pair_keys(*pair_rows(pairs, left, right))
        self._total, by_key = frame.to_numpy(float).sum(axis=1) / BITS, frame.set_axis(self._keys)

        def weights(i: Ints, j: Ints) -> pd.DataFrame:
            found = by_key.reindex(pair_keys(i, j), fill_value=0.0)
            return found.set_axis(make_pairs(left, right, i, j))

        sizes = len(left), None if right is None else len(right)
        super().__init__(sizes, weights, answered_rows(decisions, "decisions", left, right))
        if sources is not None:
            if right is not None:
                raise InputError("sources= is for one table. Leave it out, or pass right=None.")
            self.sources = source_codes(sources, left)

    def above(self, floor: float) -> tuple[Ints, Floats]:
        return self._keys[self._total >= floor], self._total[self._total >= floor]


@storable("resolvers.Posterior", settings="compete min_score", learned="correction_ matched_share_")
@dataclass(kw_only=True)
class Posterior:
    r"""Turn the match weights of all the candidates into probabilities.

    A pair's odds are :math:`\pi \cdot 2^w \cdot \mu_\text{left} \cdot \mu_\text{right}`. Its match
    weight is :math:`w`. The prior :math:`\pi = M / ((L - M)(R - M))` suits tables of :math:`L` and
    :math:`R` records with :math:`M` matches, and :math:`M` is estimated from the pairs. Each
    record's message :math:`\mu` lowers the odds by the claims of its other candidates, as far as
    the tables' own duplicates allow. :doc:`/methods` gives the updates and their sources.

    Unlike the other stages, it needs all the pairs at once.

    Parameters
    ----------
    compete
        Whether pairs compete for their records.
    min_score
        Pairs that score less are not returned. Those far below it are no rivals either.

    Examples
    --------
    >>> pairs = pd.MultiIndex.from_tuples([(0, 99), *((k, k) for k in range(50))])
    >>> weights = pd.DataFrame({"name": 10.0}, pairs)
    >>> scores = Posterior().predict(weights, pd.RangeIndex(100), pd.RangeIndex(100))
    >>> scores.head(3).round(1).to_dict()
    {(0, 0): 0.5, (0, 99): 0.5, (1, 1): 0.9}
    """

    compete: bool = True
    min_score: float = 0.01

    # Without annotations, so that they are no arguments.
    matched_share_ = 0.5
    correction_ = None

    def fit(self, classifier: Any) -> Self:
        """Start from a fitted classifier's ``matched_share_``, and forget any correction."""
        self.matched_share_ = float(getattr(classifier, "matched_share_", 0.5))
        self.correction_ = None
        return self

    def correct(self, explained: pd.DataFrame, labels: Any) -> Self:
        """Learn a correction from the labelled pairs among those that :meth:`explain` gave.

        It replaces any earlier one.
        """
        known = known_labels(explained.index, labels)
        rows = ~np.isnan(known)
        self.correction_ = Correction.fit(explained[rows], known[rows] == 1)
        return self

    def shift(self, explained: pd.DataFrame) -> Floats:
        """Give the correction's change to each of some explained pairs, in bits."""
        correction: Correction | None = self.correction_
        return np.zeros(len(explained)) if correction is None else correction.shift(explained)

    def predict(
        self,
        weights: pd.DataFrame,
        left: pd.Index,
        right: pd.Index | None = None,
        *,
        decisions: Any = None,
        sources: pd.Series | None = None,
    ) -> pd.Series:
        """Give the probability of each pair that reaches ``min_score``, or is decided.

        Parameters
        ----------
        weights
            The match weights of the candidates, in bits: a row for each pair.
        left, right
            All the ids of each table; ``right=None`` for de-duplication.
        decisions
            Pairs that a person has settled. They score 1 or 0, and a match takes its records.
        sources
            Within one table, each id's source. Every two sources then have a prior and a
            competition of their own, as has each source with itself.
        """
        evidence = _FrameEvidence(weights, left, right, decisions, sources)
        self.predict_prepared(evidence)
        scores = expit(evidence.final)
        rows = np.flatnonzero((scores >= self.min_score) | (evidence.settled != 0))
        rows = rows[np.argsort(pair_keys(evidence.i[rows], evidence.j[rows]))]
        pairs = make_pairs(left, right, evidence.i[rows], evidence.j[rows])
        return pd.Series(scores[rows], pairs, name="score")

    def explain(
        self,
        weights: pd.DataFrame,
        left: pd.Index,
        right: pd.Index | None = None,
        *,
        decisions: Any = None,
        sources: pd.Series | None = None,
    ) -> pd.DataFrame:
        """Add columns to the weights, so that each pair's row sums to its log2 odds.

        They are ``(prior)`` and ``(rivals)``; and ``(labels)`` and ``(decision)`` where they apply.
        Pairs far below ``min_score`` are left out. The arguments are those of :meth:`predict`.
        """
        evidence = _FrameEvidence(weights, left, right, decisions, sources)
        self._settle(evidence)
        table = evidence.explained(np.argsort(pair_keys(evidence.i, evidence.j)))
        if self.correction_ is not None:
            table[LABELS] = self.shift(table)
        if evidence.settled.any():
            infinite = np.where(evidence.settled == 0, 0, evidence.final)
            table[DECISION] = infinite[np.argsort(pair_keys(evidence.i, evidence.j))]
        return table

    def predict_prepared(self, evidence: Evidence) -> None:
        """Do the same on a linker's pairs, which are weighed in chunks and may lie on Dask."""
        self._settle(evidence)
        if self.correction_ is not None:
            evidence.shift(self.shift)

    def _floor(self, prior: float) -> float:
        """The least log ratio from which a pair could reach ``min_score``."""
        room = 0 if self.correction_ is None else ROOM_FOR_LABELS
        return float(logit(min(self.min_score, HIGHEST_FLOOR)) - np.log(prior) - room)

    def _settle(self, evidence: Evidence) -> None:
        """Take the pairs above a floor, and again if the prior shows that it was too high."""
        check_share(self.min_score, "min_score")
        overlap = Overlap.guess(*evidence.sizes, self.matched_share_)
        bound = 2 * max(overlap.plain_prior, overlap.competing[0] if self.compete else 0)
        while True:
            evidence.keep(self._floor(bound))
            prior = evidence.settle(self.compete)
            if prior <= bound or not self.min_score:
                return
            bound = 2 * prior
