"""Screening decisions, as people write them."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from linkagekit._strings.text import fold
from linkagekit._support import Ints
from linkagekit._values.texts import as_text
from linkagekit.errors import InputError

INCLUDE, EXCLUDE, UNSURE, BLANK = "include", "exclude", "unsure", ""
# Of several answers on one paper the first of these holds, as a wrong exclusion hides a paper.
PRECEDENCE = (INCLUDE, EXCLUDE, UNSURE, BLANK)
_SPELLINGS = {
    INCLUDE: "include included in i yes y relevant true 1 1.0 1,0",
    EXCLUDE: "exclude excluded ex out e no n irrelevant notrelevant false 0 0.0 0,0",
    UNSURE: "unsure notsure u maybe ?",
    BLANK: " - na n/a #n/a nan null",
}
_MEANINGS = {word: answer for answer, words in _SPELLINGS.items() for word in words.split(" ")}


def meaning(value: object) -> str | None:
    """Give one of the four answers, or None if the value is none of them."""
    word = fold(as_text(value)).lstrip("'").rstrip(".").replace(" ", "").replace("_", "")
    return _MEANINGS.get(word)


def decision(value: object, where: str) -> str:
    if (answer := meaning(value)) is None:
        raise InputError(
            f"The decision {where} is {as_text(value)[:40]!r}. Write include or exclude (or yes "
            "or no, or 1 or 0) or unsure, or leave it empty."
        )
    return answer


def prevailing(answers: Iterable[str]) -> str:
    return min(answers, key=PRECEDENCE.index, default=BLANK)


def rows_of(ids: Any, papers: pd.Index) -> Ints:
    wanted = pd.Index(ids)
    rows = papers.get_indexer(wanted)
    if (rows < 0).any():
        raise InputError(
            f"No paper has the id {wanted[rows < 0].tolist()[0]!r}. Ids are the index of the table "
            f"of papers, such as {papers[:1].tolist()[0]!r}."
        )
    return rows


def answers_by_row(labels: Any, papers: pd.Index) -> dict[int, str]:
    """Give the answer on each paper that ``labels`` names."""
    if not isinstance(labels, pd.Series | Mapping):
        raise InputError(
            f"labels must be a Series or dict on the papers' ids, not {type(labels).__name__}. "
            "Write pd.Series(decisions, index=ids)."
        )
    items = list(labels.items())
    answers: dict[int, str] = {}
    for row, (id, value) in zip(rows_of([id for id, _ in items], papers), items, strict=True):
        given = {decision(value, f"on paper {id!r}"), answers.get(int(row), BLANK)}
        if given == {INCLUDE, EXCLUDE}:
            raise InputError(f"Paper {id!r} is both included and excluded. Keep one decision.")
        answers[int(row)] = prevailing(given)
    return answers
