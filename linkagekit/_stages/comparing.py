"""Getting the features of any comparator."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._pairs.candidates import CHUNK
from linkagekit._parts import offers
from linkagekit._support import Floats, Ints, progress_bar
from linkagekit._threads import in_threads
from linkagekit._values.as_of import Day
from linkagekit.errors import InputError
from linkagekit.records import Tables

Features: TypeAlias = dict[str, Floats]
Measure: TypeAlias = Callable[[Ints, Ints], Features]
"""A comparator bound to its tables: from row positions to features."""


def measure_of(comparator: Any, tables: Tables) -> Measure:
    """Bind any fitted comparator to prepared tables."""
    if offers(comparator, "compare_prepared", "compare"):
        bound: Measure = comparator.compare_prepared(tables)
        return bound

    def measure(i: Ints, j: Ints) -> Features:
        pairs = tables.pairs(i, j)
        return read_features(
            comparator.compare(tables.left, tables.right, pairs), pairs, comparator
        )

    return measure


def columns_read(comparator: Any) -> list[tuple[str, KindLike]] | None:
    """List the prepared columns that a fitted comparator reads; None if it may read anything."""
    return (
        comparator.columns_read()
        if offers(comparator, "columns_read", "compare_prepared", "compare")
        else None
    )


def whole_tables(comparator: Any) -> str:
    """Say when a comparator needs every record at once: "never", "to fit" or "always"."""
    said = getattr(comparator, "whole_tables", None)
    if said == "always" or (said and offers(comparator, "fit_prepared", "fit")):
        return str(said)
    return "to fit" if hasattr(comparator, "fit") else "never"


def feature_frame(
    measure: Measure,
    i: Ints,
    j: Ints,
    index: pd.Index | None,
    progress: bool = False,
    size: int = CHUNK,
    threads: int = 1,
) -> pd.DataFrame:
    """Run a measure in chunks, so that its working arrays stay small."""
    first = measure(i[:size], j[:size])
    values = np.empty((len(first), len(i)))

    def fill(start: int) -> int:
        rows = slice(start, start + size)
        features = measure(i[rows], j[rows]) if start else first
        for column, name in zip(values, first, strict=True):
            column[rows] = features[name]
        return len(i[rows])

    with progress_bar(len(i), "Comparing", progress, "pair") as bar:
        for count in in_threads(fill, range(0, len(i), size), threads):
            bar.update(count)
    return pd.DataFrame(values.T, index=index, columns=list(first), copy=False)


def read_features(frame: object, pairs: pd.Index, source: object) -> Features:
    if not isinstance(frame, pd.DataFrame) or not frame.index.equals(pairs):
        raise InputError(
            f"{source!r} must return a DataFrame with a row for each pair, in their order. "
            "Build it with index=pairs."
        )
    try:
        columns = [(str(n), c.to_numpy(float, na_value=np.nan)) for n, c in frame.items()]
    except (TypeError, ValueError) as error:
        raise InputError(f"{source!r} must return numbers, with NaN for missing: {error}") from None
    return join_features([{name: column} for name, column in columns])


def join_features(parts: Sequence[Mapping[str, Floats]]) -> Features:
    joined: Features = {}
    for part in parts:
        if twice := [name for name in part if name in joined]:
            raise InputError(
                f"Two features are named {twice[0]!r}. Drop one, or give it another name=."
            )
        joined.update(part)
    return joined


def with_as_of(comparator: Any, as_of: Day) -> Any:
    """Give a workflow's day to a comparator that counts ages and has no day of its own."""
    return comparator.with_as_of(as_of) if hasattr(type(comparator), "with_as_of") else comparator
