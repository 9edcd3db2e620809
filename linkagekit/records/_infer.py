"""Guess each column's kind from its header and values, and find the columns of no use."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._strings._names import nickname_table
from linkagekit._strings._text import words
from linkagekit.records._dates import date_order, is_valid, normalise_date
from linkagekit.records._frames import as_frame
from linkagekit.records._kinds import kind_from_header
from linkagekit.records._normalise import distinct_texts, parse_number

_SAMPLE = 2000
_ROW_HEADER = re.compile(r"(unique |rec |record |row )?(id|index|row|rowid|uid)|unnamed \d+|")
_SERIAL = re.compile(r"(\D*)(\d{1,15})", re.ASCII)


def _sample(column: pd.Series) -> tuple[list[str], int]:
    """Return some of a column's distinct values, whatever its row order, and their number."""
    distinct = np.array([text for text in distinct_texts(column)[1] if text], dtype=object)
    order = np.argsort(pd.util.hash_array(distinct, categorize=False))
    return list(distinct[order[:_SAMPLE]]), len(distinct)


def _date_kind(samples: list[list[str]], named: bool) -> str | None:
    orders = [date_order(sample) for sample in samples]
    dates = [
        normalise_date(text, order).replace("yy", "20")
        for sample, order in zip(samples, orders, strict=True)
        for text in sample
    ]
    whole = sum(len(d) == 8 and is_valid(d) and "1000" < d < "2200" for d in dates)
    if whole < (0.2 if named else 0.8) * len(dates):
        return None
    # The order is kept in the kind so that a later batch, too small to tell, is read alike.
    known = set(orders) - {None}
    return f"date_{known.pop()}" if known in ({"dmy"}, {"mdy"}) else "date"


def infer_kind(columns: Sequence[pd.Series]) -> str:
    """Guess the kind of a field from its column in each table."""
    hinted = kind_from_header(columns[0].name)
    if hinted in ("given_name", "middle_name", "surname", "suffix", "sex"):
        return hinted
    samples, counts = zip(*map(_sample, columns), strict=True)
    texts = [text for sample in samples for text in sample]
    if not texts:
        return hinted or "category"
    if hinted != "code" and (kind := _date_kind(list(samples), hinted == "date")):
        return kind

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in texts) / len(texts)

    if hinted in ("code", "category"):
        return hinted
    if share(lambda text: not math.isnan(parse_number(text))) >= 0.8:
        if hinted == "age":
            return hinted
        padded = share(lambda text: re.match(r"0\d\d|\d{5,}(\.0)?$", text))
        return "code" if padded > 0.05 else "number" if max(counts) > 2 else "category"
    if hinted == "text":
        return hinted
    folded = {words(text) for text in texts}
    if {"m", "f"} <= folded <= {"m", "f", "u", "x"} or {"male", "female"} <= folded:
        return "sex"
    few = max(counts) <= min(60, max(map(len, columns)) / 10)
    if share(lambda text: len(words(text).split()) >= 3) > (0.5 if few else 0.25):
        return "text"
    if few or share(lambda text: len(text) <= 3 and text.isalpha()) > 0.9:
        return "category"
    if share(lambda text: re.search(r"\d", text)) > 0.5:
        return "code"
    return "given_name" if share(lambda t: words(t) in nickname_table()) > 0.35 else "name"


def infer_kinds(left: pd.DataFrame, right: pd.DataFrame | None = None) -> dict[str, str]:
    """Guess a kind for every column that the tables share."""
    tables = [left] if right is None else [left, right]
    shared = [column for column in left.columns if column in tables[-1].columns]
    return {column: infer_kind([table[column] for table in tables]) for column in shared}


def _numbers_rows(column: pd.Series) -> bool:
    if len(column) < 2 or not column.iloc[:_SAMPLE].is_unique or not column.is_unique:
        return False
    if _ROW_HEADER.fullmatch(words(str(column.name))):
        return True
    texts = distinct_texts(column)[1]
    if len(texts) < 20 or not all(map(_SERIAL.fullmatch, texts[:_SAMPLE])):
        return False
    serials = [found for found in map(_SERIAL.fullmatch, texts) if found]
    numbers = [int(found[2]) for found in serials]
    dense = max(numbers) - min(numbers) < 1.02 * len(numbers)
    return dense and len({found[1] for found in serials}) == 1


def _why_useless(columns: Sequence[pd.Series]) -> str | None:
    distinct: list[set[str]] = []
    for column in columns:
        seen: set[str] = set()
        for text in filter(None, distinct_texts(column)[1]):
            seen.add(text.casefold())
            if len(seen) > 1:
                break
        distinct.append(seen)
    if not all(distinct):
        return "empty"
    if len(set.union(*distinct)) == 1 and sum(map(len, columns)) > 2:
        return "constant"
    return "row numbers" if all(map(_numbers_rows, columns)) else None


def survey(
    left: pd.DataFrame, right: pd.DataFrame | None = None
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the fields that carry evidence, and why each other column was set aside."""
    tables = [left] if right is None else [left, right]
    fields, set_aside = {}, {}
    for column in dict.fromkeys([*left.columns, *tables[-1].columns]):
        columns = [table[column] for table in tables if column in table.columns]
        if reason := ("in one table only" if len(columns) < len(tables) else _why_useless(columns)):
            set_aside[column] = reason
        else:
            fields[column] = infer_kind(columns)
    return fields, set_aside


def infer_fields(left: Any, right: Any = None) -> dict[str, str]:
    """Guess which columns are worth comparing, and the kind of each.

    Row numbers, constant and empty columns, and those in one table only are left out. Edit the
    result and pass it as ``fields=`` to overrule a guess.

    Examples
    --------
    >>> people = pd.DataFrame({"Surname": ["Li", "Diaz"], "born": ["1980-01-31", "1975-06-02"]})
    >>> infer_fields(people)
    {'Surname': 'surname', 'born': 'date'}
    """
    other = None if right is None else as_frame(right, "right table")
    return survey(as_frame(left, "left table"), other)[0]
