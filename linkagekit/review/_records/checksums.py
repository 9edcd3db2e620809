"""Telling whether two tables are those of an earlier step, and in the same order.

Ids can't tell: tables that are numbered from 0 have the same ones.
"""

import hashlib
from contextlib import suppress

import pandas as pd

from linkagekit._support import warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.records import Tables
from linkagekit.review._shown import texts

_ROWS = 1000  # enough to tell tables apart, however long they are

Checksums = dict[str, str]


def checksums(table: pd.DataFrame, ids: pd.Index) -> Checksums:
    """Digest each column that varies among these records; none if the table lacks a record."""
    rows = table.index.get_indexer(ids[:: len(ids) // _ROWS + 1])
    if (rows < 0).any():
        return {}
    columns = {}
    for header, column in table.iloc[rows].items():
        with suppress(InputError):  # nested values have no text, and no review needs them
            columns[str(header)] = texts(column)
    return {
        name: hashlib.sha256("\n".join(values).encode()).hexdigest()
        for name, values in columns.items()
        if len(set(values)) > 1
    }


def _count_kept(known: Checksums, found: Checksums) -> int:
    """Count the known columns that were found, under any header."""
    return len(set(known.values()) & set(found.values()))


def check_tables(
    tables: Tables, ids: list[pd.Index], known: list[Checksums], step: str, if_swapped: str
) -> None:
    """Refuse swapped tables, and warn of other ones. Columns may be dropped, renamed or derived."""
    frames = [table.frame for table in tables.prepared]
    found, swapped = (list(map(checksums, order, ids)) for order in (frames, frames[::-1]))
    if sum(map(_count_kept, known, swapped)) > sum(map(_count_kept, known, found)):
        raise InputError(f"The left and right tables were {step} the other way round. {if_swapped}")
    for before, now, name in zip(known, found, tables.names, strict=False):
        if before.keys() & now.keys() and not _count_kept(before, now):
            warn(
                DataWarning,
                f"No column of the {name} has the values that were {step} under these ids. If it "
                "is another table, or was sorted and numbered again, the estimates will be wrong. "
                f"Give it as it was {step}.",
            )


def check_linked(result: object, tables: Tables) -> None:
    """Compare the tables with a result's own ``tables``. Bare links have none."""
    given = getattr(result, "tables", None)
    linked = [t for t in given if isinstance(t, pd.DataFrame)] if isinstance(given, tuple) else []
    if len(linked) != len(tables.prepared):
        return
    ids = [table.index for table in linked]
    if_swapped = "Swap them here; or, to draw from the other table, link again with it on the left."
    check_tables(tables, ids, list(map(checksums, linked, ids)), "linked", if_swapped)
    for own, table, name in zip(ids, tables.prepared, tables.names, strict=False):
        if len(odd := own.symmetric_difference(table.frame.index, sort=False)):
            raise InputError(
                f"The record {odd[:1].tolist()[0]!r} is in only one of the {name} and the one that "
                "was linked. Give the whole tables, in the order in which they were linked."
            )
