"""The columns that reviewers see, as text."""

import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.frames import require_columns
from linkagekit._support import Ints, warn
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import DataWarning, InputError
from linkagekit.records import Tables
from linkagekit.review._sheets.writing import printable

MAX_PAIRS = 100_000

Side = str | list[str] | None


def _listed(side: object) -> list[Any]:
    return list(side) if isinstance(side, list) else [] if side is None else [side]


def _sides(entry: Any, tables: Tables) -> tuple[list[Any], list[Any]]:
    if isinstance(entry, tuple) and len(entry) == 2 and any(map(_listed, entry)):
        return _listed(entry[0]), _listed(entry[1])
    if isinstance(entry, list):
        if not entry:
            raise InputError("columns holds an empty list. Name a column in it, or leave it out.")
        return _listed(entry), _listed(entry)
    left, right = (entry if entry in frame else None for frame in (tables.left, tables.right))
    if left is None and right is None:
        tables.require(entry)
    if left is None or right is None:
        warn(
            DataWarning,
            f"Column {entry!r} is in one table only, so reviewers see the other side blank. If the "
            "other table has it under another name, list (left name, right name); if not, list "
            f"{(left, right)}.",
        )
    return _listed(left), _listed(right)


def check_columns(columns: object, tables: Tables) -> dict[str, tuple[list[Any], list[Any]]]:
    """Map each heading to its columns in either table; none for a side that is left blank."""
    entries = (
        list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else []
    )
    if not entries:
        raise InputError(
            f"columns must list the columns that reviewers may see; got {columns!r}. "
            f"Choose from {list(tables.left.columns)[:30]}, leaving out any that holds the truth."
        )
    shown: dict[str, tuple[list[Any], list[Any]]] = {}
    for entry in entries:
        sides = _sides(entry, tables)
        # A column that is listed against several others is shown once, against them all.
        kept = shown.setdefault(" + ".join(map(str, sides[0] or sides[1])), ([], []))
        frames = tables.left, tables.right
        for frame, names, own, table in zip(frames, sides, kept, tables.names, strict=True):
            require_columns(frame, names, table)
            own += [name for name in names if name not in own]
    return shown


def check_reviewer(reviewer: object) -> str:
    if not isinstance(reviewer, str):
        raise InputError(f"reviewer must be one name, as text; got {reviewer!r}.")
    return printable(reviewer.strip())


def texts(values: pd.Series) -> list[str]:
    codes, distinct = distinct_texts(values)
    shown = [printable(unicodedata.normalize("NFC", text)) for text in distinct]
    return list(np.array([*shown, ""], dtype=object)[codes])


def joined(table: pd.DataFrame, names: list[Any], rows: Ints) -> list[str]:
    """Show some columns of these rows as one value each."""
    columns = [texts(table[name].iloc[rows]) for name in names] or [[""] * len(rows)]
    if len(columns) == 1:
        return columns[0]
    return [" ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]
