"""Which column of one table is which of the other: one best assignment, by headers and values."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from linkagekit._pipeline.alignment.anchors import Anchors
from linkagekit._pipeline.alignment.meanings import is_serial, plain_header
from linkagekit._pipeline.alignment.profiles import Profile, overlap

_AGREE, _HEADER = 0.3, 0.3
_WORDS = ("words", "full_name")
_MANY = 20


class Pair(NamedTuple):
    """A field's column in each table, and what showed that they belong together."""

    sides: tuple[Profile, ...]
    how: str


def _header_says(a: Profile, b: Profile, serial: bool) -> str:
    """``serial`` says whether headers such as V3 count."""
    if not serial and is_serial(a.header):
        return ""
    if plain_header(a.header) == plain_header(b.header) != "" and not (a.made or b.made):
        return "same header" if a.header == b.header else "header"
    return "header" if a.meaning and a.meaning == b.meaning else ""


def _misplaced(pairs: Sequence[Pair], free: Sequence[Sequence[Profile]]) -> list[Pair]:
    """Find equal headers over words of which one side is far more like another column."""
    sides = [[*(pair.sides[k] for pair in pairs), *free[k]] for k in (0, 1)]
    left, right = ([c for c in own if len(c.texts) >= _MANY and c.shape in _WORDS] for own in sides)
    if len(left) + len(right) < 3:
        return []
    found = []
    for pair in pairs:
        a, b = pair.sides
        rivals = [(a, c) for c in right if a in left] + [(c, b) for c in left if b in right]
        needed = max(_AGREE, 2 * overlap(a, b)) if rivals else 1
        if needed < 1 and any(overlap(*rival) > needed for rival in rivals):
            found.append(pair)
    return found


def _by_values_alone(a: Profile, b: Profile, shared: float) -> bool:
    """Tell whether overlap is proof enough, where no matching rows can be found."""
    if a.shape != b.shape and {a.shape, b.shape} != set(_WORDS):
        return False
    if a.shape == "sex":
        return shared > 0.8
    if a.shape == "digits":  # their last four overlap anyway
        whole = [{token for token in c.frequencies if len(token) > 4} for c in (a, b)]
        return len(whole[0] & whole[1]) > _AGREE * min(map(len, whole))
    # Numbers and dates fill their range, and flags share their few words, so both overlap anyway.
    telling = a.share(lambda text: len(text) > 3) > 0.5 and min(len(a.texts), len(b.texts)) > 2
    return a.shape not in ("number", "date") and telling and shared > _AGREE


def _unlike(a: Profile, b: Profile) -> bool:
    """Tell whether one column holds words, and the other numbers or dates."""
    kinds = {"words" if c.shape in (*_WORDS, "sex") else c.shape for c in (a, b)}
    return "words" in kinds and bool(kinds & {"number", "date", "digits"}) and not overlap(a, b)


def _score(a: Profile, b: Profile, anchors: Anchors, serial: bool) -> tuple[float, str]:
    header = _header_says(a, b, serial)
    shared = overlap(a, b)
    agreement = anchors.agreement(a, b) if shared or a.shape == b.shape else None
    if header:
        if header != "same header" and "sex" not in (a.shape, b.shape) and _unlike(a, b):
            return 0, ""
        return _HEADER + (shared if agreement is None else agreement), header
    if agreement is not None:
        prose = all(c.share(lambda text: text.count(" ") >= 4) > 0.5 for c in (a, b))
        needed = 2 * _AGREE if a.meaning and b.meaning else _AGREE / 3 if prose else _AGREE
        return (agreement if agreement > needed else 0), "values"
    names = {a.meaning, b.meaning} <= {"given_name", "surname", "full_name"}
    conflict = a.meaning and b.meaning and not names
    return (shared if not conflict and _by_values_alone(a, b, shared) else 0), "values"


def _assigned(
    rows: list[Profile], columns: list[Profile], anchors: Callable[[], Anchors], *, serial: bool
) -> list[Pair]:
    found = [
        [
            (_HEADER * bool(how := _header_says(a, b, serial)), how)
            if a.useless or b.useless
            else _score(a, b, anchors(), serial)
            for b in columns
        ]
        for a in rows
    ]
    scores = np.array([[score for score, _ in row] for row in found])
    # Squares, so that one sure pair is never given up for two poor ones.
    chosen = zip(*linear_sum_assignment(np.round(scores**2 * 1e6), maximize=True), strict=True)
    return [Pair((rows[i], columns[j]), found[i][j][1]) for i, j in chosen if scores[i, j]]


def pair_up(
    left: Sequence[Profile], right: Sequence[Profile], settled: Sequence[Pair]
) -> list[Pair]:
    """Pair the columns. Those that are ``settled`` help to find matching rows."""
    theirs = {column.header: column for column in right if not column.made}
    same = [
        Pair((a, theirs[a.header]), "same header")
        for a in left
        if a.header in theirs and not a.made
    ]

    def free() -> list[list[Profile]]:
        taken = {column for pair in same for column in pair.sides}
        return [[column for column in own if column not in taken] for own in (left, right)]

    everything = [
        [*own, *(pair.sides[k] for pair in settled)] for k, own in enumerate((left, right))
    ]
    anchors = cache(lambda: Anchors(*([c for c in own if not c.useless] for own in everything)))

    def unproven(a: Profile, b: Profile) -> bool:
        if not is_serial(a.header):
            return _unlike(a, b)
        return bool(a.useless or b.useless) or (anchors().agreement(a, b) or 0) < 2 * _AGREE

    doubted = _misplaced(same, free())
    same = [pair for pair in same if pair not in doubted and not unproven(*pair.sides)]
    rows, columns = free()
    if not rows or not columns:
        return same
    pairs = _assigned(rows, columns, anchors, serial=True)
    # Once values move a column from its place, equal places say nothing of the others.
    moved = (pair.sides for pair in pairs if pair.how == "values")
    if any(is_serial(a.header) and a.header in theirs for a, _ in moved):
        pairs = _assigned(rows, columns, anchors, serial=False)
    return same + pairs
