"""Screening decisions, as people write them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._strings.text import fold
from linkagekit._support import Bools, Ints
from linkagekit._values.texts import as_text
from linkagekit.errors import InputError

_INCLUDE = "include included in i yes y relevant true 1 1.0 1,0"
_EXCLUDE = "exclude excluded ex out e no n irrelevant notrelevant false 0 0.0 0,0"
_UNDECIDED = "unsure notsure u maybe ? - na n/a #n/a nan null"
_MEANINGS: dict[str, bool | None] = {
    **dict.fromkeys(_INCLUDE.split(), True),
    **dict.fromkeys(_EXCLUDE.split(), False),
    **dict.fromkeys(["", *_UNDECIDED.split()]),
}


def decision(value: object, where: str) -> bool | None:
    """Read True for include, False for exclude, and None for no decision yet."""
    text = as_text(value)
    word = fold(text).lstrip("'").rstrip(".").replace(" ", "").replace("_", "")
    if word not in _MEANINGS:
        raise InputError(
            f"The decision {where} is {text[:40]!r}. Write include or exclude (or yes or no, or 1 "
            "or 0), or leave it empty."
        )
    return _MEANINGS[word]


def rows_of(ids: Any, papers: pd.Index) -> Ints:
    wanted = pd.Index(ids)
    rows = papers.get_indexer(wanted)
    if (rows < 0).any():
        raise InputError(
            f"No paper has the id {wanted[rows < 0].tolist()[0]!r}. Ids are the index of the table "
            f"of papers, such as {papers[:1].tolist()[0]!r}."
        )
    return rows


def decided_rows(labels: Any, papers: pd.Index) -> tuple[Ints, Bools]:
    """Return the rows of the papers that have a decision, each once, and which are relevant."""
    if not isinstance(labels, pd.Series | Mapping):
        raise InputError(
            f"labels must be a Series or dict on the papers' ids, not {type(labels).__name__}. "
            "Write pd.Series(decisions, index=ids)."
        )
    items = list(labels.items())
    decided: dict[int, bool] = {}
    for row, (id, value) in zip(rows_of([id for id, _ in items], papers), items, strict=True):
        meaning = decision(value, f"on paper {id!r}")
        if meaning is not None and decided.setdefault(int(row), meaning) != meaning:
            raise InputError(f"Paper {id!r} is both included and excluded. Keep one decision.")
    return np.array(list(decided), dtype=np.intp), np.array(list(decided.values()), dtype=bool)
