"""What reviewers decided, and how well they agree."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import pair_index, pair_keys
from linkagekit._support import Ints
from linkagekit.review._band import Band
from linkagekit.review._merge import merge_clusters, merge_links
from linkagekit.review._sheets.writing import LABELS

_MATCH, _NON_MATCH, _UNSURE = range(3)


def _verdicts(pairs: Ints, answers: Ints, count: int) -> tuple[Ints, Ints]:
    """Give each pair one answer (-1 for none), and list the pairs whose answers conflict."""
    given = np.zeros((count, len(LABELS)), dtype=bool)
    given[pairs, answers] = True
    conflict = given[:, _MATCH] & given[:, _NON_MATCH]
    verdicts = np.select([conflict, given.any(axis=1)], [_UNSURE, given.argmax(axis=1)], -1)
    return verdicts, np.flatnonzero(conflict)


def _agreement(ours: Ints, theirs: Ints) -> tuple[float, float]:
    """Return the share of equal answers, and Cohen's kappa."""
    seen = float(np.mean(ours == theirs))
    counts = [np.bincount(answers, minlength=len(LABELS)) for answers in (ours, theirs)]
    chance = float(counts[0] @ counts[1]) / len(ours) ** 2
    return seen, (seen - chance) / (1 - chance) if chance < 1 else np.nan


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Decisions:
    """Reviewers' answers, as :func:`read_decisions` returns them.

    Attributes
    ----------
    answers : DataFrame
        On pairs, a row for each answer: ``decision``, ``reviewer``, ``reason``, ``note``, and the
        ``file`` and ``row`` that it came from.
    notes : DataFrame
        The same for each note, with an empty ``decision`` where the pair was left unanswered.
    pending : MultiIndex
        The pairs that were sent out and that nobody has answered.
    unknown : DataFrame
        The answers that were left out, with their ``file``, ``row`` and ``problem``.
    """

    answers: pd.DataFrame
    pending: pd.MultiIndex
    unknown: pd.DataFrame
    notes: pd.DataFrame = field(default_factory=pd.DataFrame)
    _pending_in_sample: int = 0
    _rounds: Ints | None = None  # for each answer: 0, or more if it was asked to settle a conflict

    @cached_property
    def _coded(self) -> tuple[Ints, Ints, Ints]:
        """A code for each answer's pair and decision, and each pair's first answer."""
        pairs = pd.factorize(pair_keys(*pair_index(self.answers).codes))[0]
        answers = pd.Index(LABELS).get_indexer(pd.Index(self.answers["decision"]))
        return pairs, answers, np.unique(pairs, return_index=True)[1]

    @property
    def _round(self) -> Ints:
        return np.zeros(len(self.answers), np.int64) if self._rounds is None else self._rounds

    @cached_property
    def _settled(self) -> tuple[Ints, Ints]:
        """The verdicts and conflicts, each pair's from its last round with a definite answer."""
        pairs, answers, first = self._coded
        last, definite = np.zeros(len(first), np.int64), answers != _UNSURE
        np.maximum.at(last, pairs[definite], self._round[definite])
        counted = self._round >= last[pairs]
        return _verdicts(pairs[counted], answers[counted], len(first))

    @property
    def labels(self) -> pd.Series:
        """``"match"``, ``"non-match"`` or ``"unsure"`` for each answered pair.

        A pair called both a match and a non-match is ``"unsure"``. One reviewer's ``"unsure"``
        gives way to another's answer. A definite answer from :meth:`ReviewSet.conflicts` overrules
        the earlier ones.
        """
        labels = np.array(LABELS, dtype=object)[self._settled[0]]
        return pd.Series(labels, index=self.answers.index[self._coded[2]], name="label")

    @property
    def reasons(self) -> pd.Series:
        """Why each pair of :attr:`labels` was chosen."""
        return self.answers["reason"].iloc[self._coded[2]]

    @property
    def conflicts(self) -> pd.DataFrame:
        """The rows of :attr:`answers` for the pairs called both a match and a non-match, until
        a third reviewer settles them.
        """
        pairs = self._coded[0]
        rows = np.flatnonzero(np.isin(pairs, self._settled[1]))
        return self.answers.iloc[rows[np.argsort(pairs[rows], kind="stable")]]

    @property
    def agreement(self) -> pd.DataFrame:
        """For every two reviewers, the ``pairs`` both answered, their ``agreement`` and ``kappa``.

        Cohen's kappa is over all three answers, and is NaN if both always gave the same one.
        Answers that settle conflicts are left out, as they were not given independently.
        """
        pairs, answers, first = self._coded
        independent = self.answers["reviewer"].where(self._round == 0)
        verdicts = {
            reviewer: _verdicts(pairs[rows], answers[rows], len(first))[0]
            for reviewer, rows in sorted(
                independent.groupby(independent.to_numpy()).indices.items()
            )
        }
        rows = []
        for (one, ours), (other, theirs) in combinations(verdicts.items(), 2):
            if (both := (ours >= 0) & (theirs >= 0)).any():
                rows.append((one, other, int(both.sum()), *_agreement(ours[both], theirs[both])))
        columns = ["reviewer", "other", "pairs", "agreement", "kappa"]
        return pd.DataFrame(rows, columns=columns).set_index(columns[:2])

    def links(
        self, scores: pd.Series, *, band: Band | None = None, one_to_one: bool = False
    ) -> pd.Series:
        """Merge the decisions with the automatic links. Unsure pairs are left to their scores.

        Parameters
        ----------
        scores
            Scores on pairs, or links that are already resolved.
        band
            Its matches are the automatic links; by default, probabilities of 0.5 or more are.
        one_to_one
            Whether a reviewer's match displaces the automatic links of its two records. Links
            that still share a record are kept, with a warning.

        Returns
        -------
        Series
            On the final links: 1 for a reviewer's match, and otherwise the score.
        """
        return merge_links(scores, self.labels, band, one_to_one)

    def clusters(self, scores: pd.Series, ids: pd.Index, *, band: Band | None = None) -> pd.Series:
        """Cluster one table, joining reviewers' matches and keeping their non-matches apart.

        Parameters
        ----------
        scores
            Scores on pairs within the table.
        ids
            The table's index, so that records with no pair get a cluster too.
        band
            Two clusters join if this accepts most of the pairs between them; by default, if those
            pairs' mean probability reaches 0.4, as in ``dedupe``.

        Returns
        -------
        Series
            A cluster label for each id.
        """
        return merge_clusters(scores, self.labels, ids, band)

    def __repr__(self) -> str:
        labels = self.labels
        counts = ", ".join(f"{(labels == label).sum():,} {label}" for label in LABELS)
        return (
            f"<Decisions: {counts} ({self.conflicts.index.nunique():,} in conflict); "
            f"{len(self.pending):,} pending, {len(self.unknown):,} unknown>"
        )
