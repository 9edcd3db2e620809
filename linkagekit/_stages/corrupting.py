"""Checking a profile of any corruptors, and what they return."""

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from linkagekit._parts import check_part
from linkagekit._support import Ints, suggest
from linkagekit.errors import InputError


def checked_entries(profile: Any, name: str) -> list[tuple[Any, float]]:
    """Check a list of corruptors and weights, and return the entries that have any weight."""
    form = f"{name} must list (corruptor, weight) pairs, as in [(Nickname(), 1)]"
    if not isinstance(profile, Iterable) or isinstance(profile, str | Mapping):
        raise InputError(f"{form}; got {profile!r}.")
    entries = list(profile)
    for entry in entries:
        if not isinstance(entry, tuple | list) or len(entry) != 2:
            raise InputError(f"{form}; it holds {entry!r}.")
        part, weight = entry
        check_part(
            part, "corrupt_table" if hasattr(part, "corrupt_table") else "corrupt", "corruptor"
        )
        if not isinstance(weight, numbers.Real) or not 0 <= float(weight) < math.inf:
            raise InputError(f"The weight of {part!r} must be a number, 0 or more; got {weight!r}.")
    return [(part, float(weight)) for part, weight in entries if weight]


def checked_profile(profile: Any) -> list[tuple[Any, float]]:
    if not (entries := checked_entries(profile, "profile")):
        raise InputError("The profile has no corruptor with a weight above 0. Add one.")
    return entries


def checked_rows(part: object, result: object, table: pd.DataFrame) -> pd.DataFrame:
    """Refuse what a corruptor returned, unless it is a frame with the table's columns."""
    if not isinstance(result, pd.DataFrame):
        raise InputError(f"{part!r} must return a DataFrame, not {type(result).__name__}.")
    for column in result.columns:
        if column not in table.columns:
            hint = suggest(column, table.columns)
            raise InputError(f"{part!r} returned the new column {column!r}. {hint}")
    if len(result.columns) != len(table.columns) or not result.columns.is_unique:
        raise InputError(f"{part!r} must return each column once, those it leaves alone too.")
    return result


def source_rows(part: object, offer: pd.DataFrame, table: pd.DataFrame) -> Ints:
    rows: Ints = table.index.get_indexer(offer.index.get_level_values(-1))
    if (rows < 0).any():
        raise InputError(f"{part!r} must index each row by the id of the record it came from.")
    return rows
