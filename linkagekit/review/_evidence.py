"""Which labels count, and how they fall on either side of each cut."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from linkagekit._pairs.answers import answer_values, refuse_pairs
from linkagekit._pairs.ids import check_pairs, is_dedupe
from linkagekit._pairs.sets import shared_keys
from linkagekit._support import Bools, Floats, Ints, warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.review._sample import Sample, repeated, score_column

_IMPLAUSIBLE = 1e-6  # a uniform sample is refused no more often than this


@dataclass(frozen=True)
class Evidence:
    """The pairs that a claim covers, and the sample of them that it rests on."""

    scores: pd.Series  # of the pairs above the floor
    rows: Ints  # the sample's places among them
    match: Bools  # an unsure or unlabelled pair is neither a match...
    non_match: Bools  # ...nor a non-match
    floor: float
    finite: bool  # False when the scores are themselves the sample, of pairs never shown
    total: int  # with the pairs at or below the floor
    tie_break: float = 1.0

    @property
    def unsure(self) -> Bools:
        return ~(self.match | self.non_match)


@dataclass(frozen=True)
class Cuts:
    """Counts of what lies below each cut.

    Cut k lies just under the k-th distinct score; the last cut lies above them all.
    """

    distinct: Floats
    pairs: Ints
    sampled: Ints
    matches: Ints
    non_matches: Ints

    @classmethod
    def of(cls, evidence: Evidence) -> "Cuts":
        distinct, group = np.unique(evidence.scores.to_numpy(), return_inverse=True)
        drawn = group[evidence.rows]
        parts = (group, drawn, drawn[evidence.match], drawn[evidence.non_match])
        counts = (np.bincount(part, minlength=len(distinct)) for part in parts)
        return cls(distinct, *(np.append(0, np.cumsum(count)) for count in counts))


def above(below: Any) -> Any:
    """Turn counts below each cut into counts above it."""
    return below[-1] - below


def gather(scores: object, labels: Any, design: Sample | None, *, uniform: bool) -> Evidence:
    """Pick out the labels that count. With ``uniform``, refuse those that are plainly no sample."""
    column = score_column(scores)
    if not len(column):
        raise InputError("There are no scored pairs to work from. Score and label some first.")
    if design is not None:
        return _designed(column, labels, design)
    _check_finished(labels, uniform)
    answers = _answers(labels)
    if not hasattr(labels, "reasons") and not (
        isinstance(scores, pd.Series) and isinstance(labels, pd.Series)
    ):
        if len(answers) != len(column):
            raise InputError(
                f"There are {len(answers):,} labels for {len(column):,} pairs. Give one label "
                "each, or two Series, which are matched by index."
            )
        answers.index = column.index
    places = find_places(column.index, answers.index, "labels")
    rows = np.flatnonzero(places >= 0)
    if not len(rows):
        raise InputError(
            f"The scored pairs have no label, such as {column.index[:1].tolist()[0]!r}. Index the "
            "labels as the scores are. Of decisions, only those with the reason 'sample' count."
        )
    finite = len(rows) < len(column)
    if finite and not column.index.is_unique:
        raise repeated(column.index, "scores")
    if finite and uniform:
        _check_uniform(column.to_numpy(), rows)
    found = answers.to_numpy()[places[rows]]
    return Evidence(column, rows, found == 1, found == 0, -math.inf, finite, len(column))


def _check_finished(labels: object, uniform: bool) -> None:
    if pending := getattr(labels, "_pending_in_sample", 0):
        message = (
            f"{pending:,} of the sampled pairs have no answer yet, and those answered so far are "
            "no uniform sample. Finish the review, or pass the sample as design=, which counts "
            "the rest as unsure."
        )
        if uniform:
            raise InputError(message)
        warn(DataWarning, message)


def _designed(column: pd.Series, labels: object, design: Sample) -> Evidence:
    if not isinstance(design, Sample):
        raise InputError(
            f"design must be what draw_sample() returns, not {type(design).__name__}."
            + (" Call its own estimate()." if hasattr(design, "review_set") else "")
        )
    covered = column[column.to_numpy() > design.floor]
    rows = find_places(design.pairs, covered.index, "scores")
    if (
        len(covered) != design.population
        or (rows < 0).any()
        or not np.allclose(covered.iloc[rows], design.scores, rtol=1e-6, atol=0)
    ):
        raise InputError(
            f"These are not the scores that the sample was drawn from: it has {len(design):,} of "
            f"{design.population:,} pairs above {design.floor:g}. Pass all of those scores, "
            "unchanged. After refitting a model, draw a new sample."
        )
    answers = _answers(labels)
    if not isinstance(labels, pd.Series) and not hasattr(labels, "reasons"):
        if len(answers) != len(design):
            raise InputError(
                f"There are {len(answers):,} labels for {len(design):,} sampled pairs. Give one "
                "each, in the order of design.pairs, or a Series on the pairs."
            )
        answers.index = design.pairs
    places = find_places(design.pairs, answers.index, "labels")
    if (places < 0).all():
        raise InputError(
            f"No sampled pair has a label, such as {design.pairs[:1].tolist()[0]!r}. Label "
            "design.pairs. Of decisions, only those with the reason 'sample' count."
        )
    found = np.where(places >= 0, answers.to_numpy()[places], np.nan)
    return Evidence(
        covered, rows, found == 1, found == 0, design.floor, True, len(column), design.tie_break
    )


def _answers(labels: Any) -> pd.Series:
    """Read labels as 1, 0 or, for unsure, NaN. Of decisions, keep those on a sample."""
    refuse_pairs(labels)
    if hasattr(labels, "reasons") and hasattr(labels, "labels"):
        sampled = labels.reasons.index[labels.reasons.isin(["sample"])]
        if not len(sampled):
            raise InputError(
                "None of these decisions has the reason 'sample', and only a random sample "
                "counts. Review draw_sample()'s pairs, with ReviewSet(pairs={'sample': ...})."
            )
        labels = labels.labels[labels.labels.index.isin(sampled)]
    if not isinstance(labels, pd.Series) and np.ndim(labels) != 1:
        raise InputError(
            f"labels must be a Series or a list with one label a pair, not {type(labels).__name__}."
        )
    column = pd.Series(labels)
    return pd.Series(answer_values(column, "labels"), column.index)


def find_places(wanted: pd.Index, known: pd.Index, name: str) -> Ints:
    """Find each wanted pair among the known ones, or -1; within one table, in either order."""
    if wanted.equals(known):
        return np.arange(len(wanted))
    if wanted.nlevels != known.nlevels and len(known):
        raise InputError(
            f"The index of the {name} is of another kind, so the pairs can't be matched up. "
            "Give them the same index, or pass labels.to_numpy() to match by position."
        )
    ours, theirs = wanted, known
    if wanted.nlevels == known.nlevels == 2:
        pairs = check_pairs(wanted), check_pairs(known)
        keys, other_keys, _ = shared_keys(*pairs, any(map(is_dedupe, pairs)))
        ours, theirs = pd.Index(keys), pd.Index(other_keys)
    if not theirs.is_unique:
        raise repeated(known[theirs.duplicated(keep=False)][[0, 0]], name)
    places: Ints = theirs.get_indexer(ours)
    return places


def _check_uniform(scores: Floats, rows: Ints) -> None:
    # Ties and drawing without replacement only make this test more lenient.
    ranked = np.sort(scores)
    ends = (np.searchsorted(ranked, np.sort(scores[rows]), side) for side in ("left", "right"))
    below, up_to = (count / len(scores) for count in ends)
    steps = np.arange(len(rows) + 1) / len(rows)
    gap = max((below - steps[:-1]).max(), (steps[1:] - up_to).max())
    if stats.kstwo.sf(gap, len(rows)) < _IMPLAUSIBLE:
        raise InputError(
            "The labelled pairs' scores are too unlike the others' to be a uniform sample of them. "
            "If draw_sample() chose them, pass its result as design=. Labels from a review band "
            "or from active learning can't support a guarantee or an estimate."
        )
