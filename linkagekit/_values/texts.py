"""Cells as text, the same whatever dtype held them."""

import datetime
import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkagekit._support import Ints
from linkagekit._values.several import LISTS, SEPARATOR, holds_lists
from linkagekit.errors import InputError

_MANY_ROWS = 100_000


def as_text(value: object) -> str:
    """Write a cell as text, the same whatever dtype held it. Missing becomes empty."""
    if isinstance(value, str):
        return value.strip()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, datetime.date):
        return f"{value.year:04}-{value.month:02}-{value.day:02}"
    if isinstance(value, np.datetime64):
        return "" if np.isnat(value) else str(value.astype("datetime64[D]"))
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    return str(value)


def as_texts(values: NDArray[Any]) -> list[str]:
    """Apply `as_text` to an array, in bulk where its values are of one type."""
    if values.dtype.kind == "M":
        days = np.datetime_as_string(values, unit="D")
        return list(np.where(np.isnat(values), "", days).tolist())
    if values.dtype.kind in "iu":
        return list(map(str, values.tolist()))
    if values.dtype.kind == "m":
        values = pd.Index(values).to_numpy(object)
    if values.dtype.kind == "f" and values.itemsize < 8:  # as 64 bits, 1.1 is 1.100000023
        return list(map(as_text, values))
    try:
        return list(map(str.strip, values.tolist()))
    except TypeError:
        return list(map(as_text, values.tolist()))


def _factorize(column: pd.Series) -> tuple[Ints, Any]:
    if column.dtype != object or len(column) < _MANY_ROWS:
        codes, distinct = pd.factorize(column.to_numpy() if column.dtype == object else column)
        return codes, distinct
    # Readers share one object among equal cells, and addresses hash far faster than text.
    cells = np.ascontiguousarray(column.to_numpy())
    same, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
    rows = np.empty(len(addresses), np.intp)
    rows[same] = np.arange(len(same))
    codes, values = pd.factorize(cells[rows])
    return codes[same], values


def _joined(cell: Any) -> Any:
    if not isinstance(cell, LISTS):
        return cell
    texts = [as_text(_joined(one)) for one in (cell.flat if isinstance(cell, np.ndarray) else cell)]
    ordered = sorted(texts) if isinstance(cell, set | frozenset) else texts
    return SEPARATOR.join(filter(None, ordered)) or None


def join_lists(column: pd.Series) -> pd.Series:
    """Write each list in a column as its members, joined by the separator."""
    if not holds_lists(column):
        return column
    return pd.Series([*map(_joined, column.tolist())], column.index, object, column.name)


def distinct_texts(column: pd.Series, *, lists: bool = True) -> tuple[Ints, list[str]]:
    """Split a column into its distinct values as text, and a code per row (-1 for null).

    Lists are joined, or with ``lists=False`` refused.
    """
    try:
        codes, distinct = _factorize(column)
    except (TypeError, NotImplementedError) as error:
        if lists and holds_lists(column):
            return distinct_texts(join_lists(column), lists=False)
        raise InputError(
            f"Column {column.name!r} holds lists or other nested values. For lists, wrap its kind "
            "as in fields.Several('phone'). Or join them into text, or leave the column out."
        ) from error
    return codes, as_texts(np.asarray(distinct))


def entity_codes(*columns: pd.Series) -> list[Ints]:
    """Number the entities 0, 1, ... across columns of any dtype. Each blank is its own entity."""
    values = np.concatenate([column.to_numpy(dtype=object) for column in columns])
    rows, texts = distinct_texts(pd.Series(values, dtype=object, name=columns[0].name))
    codes, known = pd.factorize(np.array([text or None for text in texts] + [None], dtype=object))
    codes = codes[rows]
    blank = codes < 0
    codes[blank] = len(known) + np.arange(blank.sum())
    return np.split(codes, np.cumsum([len(column) for column in columns[:-1]], dtype=int))
