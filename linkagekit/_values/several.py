"""Cells that hold several values: as a list, or as text joined by a separator."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from linkagekit._support import Ints, Strings

# The unit separator. Python takes it for white space, so split on it before any other cleaning.
SEPARATOR = "\x1f"
LISTS = (list, tuple, set, frozenset, np.ndarray)
_ROWS = 20_000
# A telephone number has 7 digits or more, and at most 15 (ITU-T E.164).
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15
_TWO_CONTACTS = re.compile(rf"(?:\D*+\d){{{2 * _FEWEST_DIGITS}}}|[^@]*+@[^@]*+@")
_ONLY_BETWEEN = [re.compile(r"[;|\n&]|\b(?:or|and)\b", re.IGNORECASE), re.compile(",")]
_ALSO_WITHIN = [re.compile("/"), re.compile(r" (?=[+(]\d)"), re.compile(" ")]


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def split_contacts(text: str) -> list[str]:
    """Part the telephone numbers or e-mail addresses that were typed into one cell.

    Examples
    --------
    >>> split_contacts("030/1234567; 040/7654321, ext 2")
    ['030/1234567', '040/7654321, ext 2']
    """
    if len(text) < 2 * _FEWEST_DIGITS or not _TWO_CONTACTS.match(text):
        return [text]
    emails = "@" in text
    for mark in _ONLY_BETWEEN + _ALSO_WITHIN:
        parts = [p.strip() for p in mark.split(text) if ("@" in p if emails else _digits(p))]
        whole = emails or min(map(_digits, parts)) >= _FEWEST_DIGITS
        # As in +49 33203/1234567.
        one = not emails and mark in _ALSO_WITHIN and text.startswith(("+", "00"))
        if len(parts) > 1 and whole and not (one and _digits(text) <= _MOST_DIGITS):
            return [member for part in parts for member in split_contacts(part)]
    return [text]


def part_contacts(text: str) -> str:
    """Put the separator between them."""
    if len(text) < 2 * _FEWEST_DIGITS:
        return text
    return SEPARATOR.join(one for part in text.split(SEPARATOR) for one in split_contacts(part))


def _some_cells(column: pd.Series) -> pd.Series:
    """Take rows from all over a column; none if it can hold neither text nor lists."""
    return (
        column.iloc[:: len(column) // _ROWS + 1] if column.dtype.kind in "OU" else column.iloc[:0]
    )


def _texts(cells: pd.Series) -> list[str]:
    return [cell for cell in cells.tolist() if isinstance(cell, str)]


def holds_contacts(column: pd.Series) -> bool:
    """Tell whether any of some rows looks like several telephone numbers or e-mail addresses."""
    long = [text for text in _texts(_some_cells(column)) if len(text) >= 2 * _FEWEST_DIGITS]
    return any(split_contacts(text)[1:] for text in long)


def holds_lists(column: pd.Series) -> bool:
    if not pd.api.types.is_object_dtype(column):
        return column.dtype.type is list  # Arrow's lists
    mixed = pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer")
    return mixed and any(issubclass(held, LISTS) for held in set(map(type, column.tolist())))


def holds_several(column: pd.Series) -> bool:
    """Tell whether any of some rows, spread over the column, holds a list or the separator."""
    some = _some_cells(column)
    return SEPARATOR in "".join(_texts(some)) or holds_lists(some)


def split_members(texts: Iterable[str]) -> tuple[Ints, Ints, Strings]:
    """Give each text's number of members, all their codes in a row, and the distinct members."""
    listed = list(texts)
    sizes = np.fromiter((text.count(SEPARATOR) + 1 for text in listed), np.intp, len(listed))
    members = SEPARATOR.join(listed).split(SEPARATOR) if listed else []
    codes, distinct = pd.factorize(np.array(members, dtype=object))
    return sizes, codes, distinct
