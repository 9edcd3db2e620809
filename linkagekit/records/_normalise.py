"""The one rule by which blockers and comparators read a value."""

import datetime
import math
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd

from linkagekit._strings._text import fold, words
from linkagekit._support import Ints, Strings, warn
from linkagekit.errors import InputError
from linkagekit.records._dates import date_order, is_valid, normalise_date
from linkagekit.records._kinds import DATE_KINDS, NUMBER_KINDS, check_kind

_WHOLE = re.compile(r"-?\d+(?=[.,]0$)|-?\d+(?=\.0+$)")
_NUMBER = re.compile(r"[-+]?(\d{1,30}([.,]\d*)?|\.\d+)(e[-+]?\d\d?)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*([.,]\d+)?", re.ASCII)
_SEXES = dict.fromkeys(("male", "man", "boy"), "m") | dict.fromkeys(
    ("female", "woman", "girl"), "f"
)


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


def distinct_texts(column: pd.Series) -> tuple[Ints, list[str]]:
    """Split a column into its distinct values as text, and a code per row (-1 for null)."""
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        raise InputError(
            f"Column {column.name!r} holds lists or other nested values. "
            "Join them into text, or leave the column out."
        ) from error
    return codes, [as_text(value) for value in distinct.tolist()]


def parse_number(text: str) -> float:
    """Read a number with a decimal point or comma; NaN if the text is not one."""
    text = _plain_number(fold(text))
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def _plain_number(text: str) -> str:
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[1] != "." or grouped[2] or grouped[3]):
        text = text.replace(grouped[1], "")
    return text.replace(",", ".")


def _number(text: str) -> str:
    plain = _plain_number(fold(text))
    if not _NUMBER.fullmatch(plain):
        return words(text)
    digits = format(Decimal(plain), "f")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _whole(text: str) -> str:
    found = _WHOLE.match(text) if text.endswith("0") else None
    return found[0] if found else text


def _sex(text: str) -> str:
    text = words(_whole(text))
    return "" if text in ("u", "unknown") else _SEXES.get(text, text)


def _rule(kind: str) -> Callable[[str], str]:
    if kind in NUMBER_KINDS:
        return _number
    if kind == "sex":
        return _sex
    if kind == "category":  # punctuation can be the whole difference: A+ and A-
        return lambda text: fold(_whole(text))
    if kind == "code":
        return lambda text: words(_whole(text)).replace(" ", "")
    return lambda text: words(_whole(text))


def column_date_order(texts: list[str], kind: str, column: object) -> str | None:
    """Decide between day-first and month-first; the kind settles what the values can't."""
    order = date_order(texts)
    if order in ("dmy", "mdy"):
        return order
    if order == "unknown" and kind == "date":
        raise InputError(
            f"Can't tell whether the dates in column {column!r} put the day or the month first. "
            f"Say which in fields=, with {column!r}: 'date_dmy' or {column!r}: 'date_mdy'."
        )
    return kind.partition("_")[2] or None


def normalised_values(column: pd.Series, kind: str, *, quiet: bool = False) -> tuple[Ints, Strings]:
    """Return a code per row and the normalised value per code. The last value, None, is -1's."""
    codes, texts = distinct_texts(column)
    rule = _rule(kind)
    if kind in DATE_KINDS:
        rule = partial(normalise_date, order=column_date_order(texts, kind, column.name))
    values = np.array([rule(text) or None for text in texts] + [None], dtype=object)
    if kind in DATE_KINDS and not quiet:
        invalid = np.array([value is not None and not is_valid(value) for value in values])
        if count := int(invalid[codes].sum()):
            warn(
                f"{count:,} of the dates in column {column.name!r} are not valid, such as "
                f"{texts[int(invalid.argmax())]!r}. They are compared as text."
            )
    return codes, values


def normalise(values: pd.Series, kind: str) -> pd.Series:
    """Show a column as blockers and comparators see it.

    Parameters
    ----------
    values
        A column of any dtype.
    kind
        Its kind of field, such as ``"surname"`` or ``"date"``.

    Returns
    -------
    Series
        Text, with None where the value is missing.

    Examples
    --------
    >>> normalise(pd.Series([" O'BRIEN ", "José", " "]), "surname").tolist()
    ['obrien', 'jose', None]
    >>> normalise(pd.Series(["31/01/1980", "31 Jan 1980", "1837----"]), "date").tolist()
    ['19800131', '19800131', '1837']
    """
    column = values if isinstance(values, pd.Series) else pd.Series(values, dtype=object)
    codes, distinct = normalised_values(column, check_kind(kind, column.name))
    return pd.Series(distinct[codes], index=column.index, name=column.name, dtype=object)
