"""The links and clusters most likely to be wrong, each with its records and the reasons."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pipeline.model import Model
from linkagekit._pipeline.scoring import Comparison
from linkagekit._stages.classifying import match_weights
from linkagekit._stages.levels import statistics_of
from linkagekit._support import Bools, Floats, Ints

SHOWN = 20
_MOST_RECORDS, _MOST_RIVALS = 8, 2
_SURE, _RIVAL = 0.99, 0.1
_CONFLICT = -1.0  # in bits


class Scored(NamedTuple):
    """Pairs of rows, whose log odds are infinite where a person has decided."""

    i: Ints
    j: Ints
    log_odds: Floats


class Line(NamedTuple):
    """A record on show: its table, 0 or 1, its row, and its score with the others."""

    role: str
    side: int
    row: int
    score: float


@dataclass(frozen=True)
class Suspect:
    title: str
    reasons: list[str]
    lines: list[Line]
    conflicts: list[str]


def _conflicts(model: Model, comparison: Comparison, i: Ints, j: Ints) -> list[str]:
    """List the fields that count against any of some pairs; without weights, those that differ."""
    if model.posterior is not None:
        least = match_weights(model.classifier, comparison.frame(i, j)).min()
        return [c for c in model.fields if least.get(str(c), 0) <= _CONFLICT]
    found, known = [], statistics_of(model.comparator)
    for column in model.fields:
        coded = comparison.tables.column(column)
        coded = coded.without(known[column].placeholders if column in known else [])
        a, b = coded.left[i], coded.right[j]
        if ((a != b) & (a >= 0) & (b >= 0)).any():
            found.append(column)
    return found


def _conflict_reasons(conflicts: list[str]) -> list[str]:
    return [f"The records conflict in {', '.join(map(str, conflicts))}."] if conflicts else []


def _best(scores: Floats, among: Bools) -> Ints:
    found = np.flatnonzero(among & (scores >= _RIVAL))
    return found[np.argsort(-scores[found], kind="stable")]


def suspect_links(
    model: Model, comparison: Comparison, scored: Scored, linked: Bools
) -> list[Suspect]:
    """Take the undecided links with the lowest odds, if anything speaks against them."""
    (i, j, log_odds), scores, found = scored, expit(scored.log_odds), []
    rows = np.flatnonzero(linked & np.isfinite(log_odds))
    for k in rows[np.lexsort((j[rows], i[rows], log_odds[rows]))][:SHOWN]:
        conflicts = _conflicts(model, comparison, i[[k]], j[[k]])
        reasons = [f"It scores only {scores[k]:.2f}."] if scores[k] < _SURE else []
        reasons += _conflict_reasons(conflicts)
        lines = [Line("left", 0, i[k], np.nan), Line("right", 1, j[k], scores[k])]
        for rival in _best(scores, (i == i[k]) ^ (j == j[k]))[:_MOST_RIVALS]:
            side = int(i[rival] == i[k])
            name, shared = ("left", "right")[side], ("right", "left")[side]
            lines.append(Line(f"rival, {name}", side, (i, j)[side][rival], scores[rival]))
            how = "is also linked to" if linked[rival] else "has a close rival in"
            reasons.append(f"The {shared} record {how} another, at {scores[rival]:.2f}.")
        if reasons:
            found.append(Suspect(f"A link at {scores[k]:.2f}", reasons, lines, conflicts))
    return found


def suspect_clusters(
    model: Model, comparison: Comparison, scored: Scored, label: Ints
) -> list[Suspect]:
    """Take the clusters whose least attached record has the lowest mean score with the rest."""
    (i, j, log_odds), scores, found = scored, expit(scored.log_odds), []
    sizes, inside = np.bincount(label), label[i] == label[j]
    total = np.bincount(np.append(i, j), np.tile(scores * inside, 2), len(label))
    attached = total / np.maximum(sizes[label] - 1, 1)
    several = np.flatnonzero(sizes[label] > 1)
    for cluster in pd.unique(label[several[np.argsort(attached[several], kind="stable")]])[:SHOWN]:
        size, own = sizes[cluster], inside & (label[i] == cluster)
        if np.isposinf(log_odds[own]).sum() == (pairs := size * (size - 1) // 2):
            continue
        rows = np.flatnonzero(label == cluster)
        rows = rows[np.argsort(attached[rows], kind="stable")]
        if size > _MOST_RECORDS:  # the least attached, and the core to hold them against
            rows = np.append(rows[: _MOST_RECORDS - 2], rows[-2:])
        a, b = np.sort(rows)[np.stack(np.triu_indices(len(rows), 1))]
        conflicts, weakest = _conflicts(model, comparison, a, b), scores[own].min(initial=1)
        reasons = [f"Its lowest score is {weakest:.2f}."] if weakest < _SURE else []
        if missing := pairs - own.sum():
            verb = "has" if missing == 1 else "have"
            reasons.append(
                f"Of its {pairs:,} pairs, {missing:,} {verb} no score, or a very low one."
            )
        reasons += _conflict_reasons(conflicts)
        lines = [Line("member", 0, row, attached[row]) for row in rows[::-1]]
        rivals = _best(scores, (label[i] == cluster) ^ (label[j] == cluster))
        outside = np.where(label[i[rivals]] == cluster, j[rivals], i[rivals])
        for k in np.sort(np.unique(outside, return_index=True)[1])[:_MOST_RIVALS]:
            lines.append(Line("rival", 0, outside[k], scores[rivals[k]]))
        if len(rivals):
            reasons.append(f"A record outside it scores {scores[rivals[0]]:.2f} with a member.")
        if reasons:
            part = f", of which {len(rows)} are shown" if len(rows) < size else ""
            found.append(Suspect(f"A cluster of {size:,} records{part}", reasons, lines, conflicts))
    return found
