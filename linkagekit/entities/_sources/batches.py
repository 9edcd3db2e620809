"""Checking what callers pass: a source's name, its ids and its cells."""

import numbers
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._columns.frames import as_frame, check_ids, require_columns
from linkagekit._values.headers import header_words
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import InputError
from linkagekit.records import PreparedTable

_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


class Batch(NamedTuple):
    """Cells as text or None, on row numbers. ``numeric`` names the columns that were floats."""

    ids: pd.Index
    cells: pd.DataFrame
    numeric: frozenset[str]


def check_name(source: object, known: Iterable[str] = ()) -> str:
    if (
        not isinstance(source, str)
        or not source.strip()
        or ":" in source
        or not source.isprintable()
    ):
        raise InputError(
            f"A source's name must be text with no colon, such as 'hospital'; got {source!r:.60}."
        )
    for name in known:
        if name != source and name.strip().casefold() == source.strip().casefold():
            raise InputError(f"There is a source {name!r}. Write {source!r} so, or name it apart.")
    return source


def _check_texts(texts: Sequence[str], what: str) -> None:
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"{what} has bytes that are no text. Read its file again, with the right encoding=."
        ) from None


def _as_text(column: pd.Series, name: str) -> Any:
    if column.dtype.kind == "M" and (column.dropna() != column.dropna().dt.normalize()).any():
        column = column.dt.strftime("%Y-%m-%d %H:%M:%S")  # elsewhere only the day counts
    codes, texts = distinct_texts(column)
    _check_texts(texts, f"Column {column.name!r} of the {name}")
    return np.array([*(text or None for text in texts), None], object)[codes]


def read_batch(table: Any, name: str, id: str | None = None, usual_id: str | None = None) -> Batch:
    """The ids are the column ``id``; or ``usual_id`` if the table has it; or else the index."""
    frame = as_frame(table.frame if isinstance(table, PreparedTable) else table, name)
    if id is None and frame.index.name is None and usual_id in frame.columns:
        id = usual_id
    if id is not None and (id in frame.columns or id != frame.index.name):
        require_columns(frame, [id], name)
        frame = frame.set_index(id)
    check_ids(frame.index, name)
    if isinstance(frame.columns, pd.MultiIndex):
        raise InputError(f"The columns of the {name} have several levels. Give each one name.")
    headers = pd.Index([*map(str, frame.columns)], dtype=object)
    if not len(headers) or not headers.is_unique:
        raise InputError(f"The {name} needs columns, each with its own name; got {[*headers]}.")
    columns = [column for _, column in frame.items()]
    cells = np.stack([_as_text(column, name) for column in columns], axis=1)
    numeric = (str(column.name) for column in columns if column.dtype.kind == "f")
    return Batch(frame.index, pd.DataFrame(cells, None, headers, object), frozenset(numeric))


def with_headers(batch: Batch, headers: Sequence[str]) -> Batch:
    """Spell a batch's headers as its source did, where only case and punctuation differ."""
    absent = [header for header in headers if header not in batch.cells.columns]
    known, names = {header_words(header): header for header in absent}, {}
    for header in batch.cells.columns:
        if header not in headers and header_words(header) in known:
            names[header] = known.pop(header_words(header))
    if not names:
        return batch
    numeric = frozenset(names.get(header, header) for header in batch.numeric)
    return Batch(batch.ids, batch.cells.rename(columns=names), numeric)


def _is_number(id: Any) -> bool:
    return isinstance(id, numbers.Number) and not isinstance(id, bool)


def _id_text(id: Any) -> str:
    if isinstance(id, str):
        return id
    if pd.isna(id) is True:
        return ""
    return str(int(id)) if _is_number(id) and id % 1 == 0 else str(id)


def has_whole_ids(ids: pd.Index) -> bool:
    """Tell whether ids are whole numbers, of whichever type."""
    listed = [ids.min(), ids.max()] if ids.dtype.kind in "iu" and len(ids) else ids.tolist()
    return all(_is_number(id) and _WHOLE.fullmatch(_id_text(id)) for id in listed)


def stored_ids(ids: Iterable[Any], whole: bool, name: str, *, unique: bool = True) -> list[Any]:
    """Write ids as their source has them, so that 7, 7.0 and "7" are one record."""
    listed = list(ids)
    if any(isinstance(id, bytes | bytearray | memoryview) for id in listed):
        raise InputError(f"The ids of the {name} are bytes. Make them text, as with bytes.hex.")
    texts = [*map(_id_text, listed)]
    _check_texts(texts, f"An id of the {name}")
    if not all(map(str.strip, texts)) or "\0" in "".join(texts):
        raise InputError(f"A record of the {name} has no id, or a zero byte in it. Correct it.")
    if whole and (odd := next((text for text in texts if not _WHOLE.fullmatch(text)), None)):
        raise InputError(
            f"The ids of the {name} are whole numbers, and {odd!r} is not. Check that the frame's "
            "index holds the ids."
        )
    found: list[Any] = [*map(int, texts)] if whole else texts
    if unique:
        check_ids(pd.Index(found, dtype=object), name)
    return found
