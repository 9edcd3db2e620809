"""Stored rows, and partitions of tables as the ordinary stages take them.

A stored partition has ``row``, a hash of the record's id, then ``id``, then the table's columns,
named by position. As ``row`` needs no coordination and no order, lost work can always be redone.
Once the kinds are known, the columns are normalised, so that no later stage does that again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np
import pandas as pd

from linkagekit._columns.declared import Fields, KindLike
from linkagekit._columns.frames import check_ids
from linkagekit._support import Ints, Strings
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import InputError
from linkagekit.fields import Kind, as_kind
from linkagekit.linking._dask.coding import decoded, encoded, shared_codes
from linkagekit.records import Coded, Tables

TEXT: Final = "string[pyarrow]"


def check_unique(ids: pd.Index, name: str) -> None:
    if not ids.is_unique:
        raise InputError(
            f"The id {ids[ids.duplicated()].tolist()[0]!r} occurs more than once in the {name}. "
            "Record ids must be unique across all partitions and files: name a column that is, "
            "with id=."
        )


def _portable(column: pd.Series, dtype: Any) -> Any:
    """Objects of mixed types, and categories that differ by partition, travel only as text.

    ``dtype`` is the whole column's. Booleans are objects in just the files that have a null.
    """
    if dtype.kind == "b":
        return pd.array(column, "boolean")  # type: ignore[call-overload]
    if dtype.kind != "O" and column.dtype.kind != "O":
        return column.array
    try:
        if pd.api.types.infer_dtype(column) == "string":
            return pd.array(column, TEXT)  # type: ignore[call-overload]
        codes, texts = distinct_texts(column)
        return pd.array([*texts, None], TEXT)[codes]
    except UnicodeEncodeError as error:
        raise InputError(
            f"Column {column.name!r} holds {error.object!r}, which is not valid Unicode. Read its "
            "file again with the right encoding."
        ) from None


def rows_of(ids: pd.Index) -> Ints:
    return pd.util.hash_array(ids.to_numpy(), categorize=False)


def store(part: pd.DataFrame, dtypes: Mapping[str, Any], id: str | None, name: str) -> pd.DataFrame:
    ids = part.index if id is None else pd.Index(part[id])
    if isinstance(ids, pd.MultiIndex) or ids.hasnans:
        check_ids(ids, name)
    ids = ids.astype({"i": np.int64, "u": np.uint64}.get(ids.dtype.kind, TEXT))
    stored = {"row": rows_of(ids), "id": ids.array}
    columns = (_portable(part[column], dtype) for column, dtype in dtypes.items())
    return pd.DataFrame(stored | {str(k): column for k, column in enumerate(columns)})


def _restored(column: pd.Series, dtype: Any) -> Any:
    """Give a column the dtype that it came in, on which a user's own comparator may rely."""
    if column.dtype == "boolean" and not column.hasnans:
        return column.astype(dtype)
    if column.dtype != TEXT:
        return column
    if isinstance(dtype, pd.StringDtype | pd.ArrowDtype):
        return column.astype(dtype) if pd.api.types.is_string_dtype(dtype) else column
    values = column.to_numpy(object, na_value=None)  # type: ignore[call-overload]
    return pd.Series(values, column.index, dtype=object)


class SourceName(Kind):
    def normalise_all(self, texts: list[str], style: str | None) -> list[str]:
        return [text.casefold() for text in texts]


@dataclass(frozen=True)
class Layout:
    """How to read stored rows. ``styles`` has what each whole column shows of its format."""

    columns: list[str]
    dtypes: list[list[Any]]
    styles: dict[tuple[int, str], str | None] = field(default_factory=dict)
    source: str | None = None

    @property
    def dedupe(self) -> bool:
        return len(self.dtypes) == 1

    def name(self, column: str, kind: KindLike | None = None) -> str:
        """Name a column as it was typed, or as it is normalised for a kind."""
        return f"{self.columns.index(column)}" + ("" if kind is None else f" {as_kind(kind).name}")

    def records(self, stored: pd.DataFrame, side: int) -> pd.DataFrame:
        if "0" not in stored:  # only normalised values are left, and `Partition` reads those
            frame = pd.DataFrame(False, pd.RangeIndex(len(stored)), self.columns)
            if self.source is not None and (name := self.name(self.source, SourceName())) in stored:
                frame[self.source] = decoded(stored[[name]])[name].array
            return frame
        dtypes = enumerate(self.dtypes[-1 if side else 0])
        frame = pd.DataFrame({k: _restored(stored[str(k)], dtype) for k, dtype in dtypes})
        return frame.set_axis(self.columns, axis=1).set_axis(pd.Index(stored["id"].array))

    def values(
        self, typed: pd.Series, side: int, column: str, kind: KindLike
    ) -> tuple[Ints, Strings]:
        return as_kind(kind).read(typed, self.styles.get((side, self.name(column, kind))))


def normalised(
    stored: pd.DataFrame, side: int, layout: Layout, kinds: list[tuple[str, KindLike]], typed: bool
) -> pd.DataFrame:
    """Add the normalised columns, and keep those as ``typed`` only if they will be read."""
    added = {}
    for column, kind in kinds:
        codes, values = layout.values(stored[layout.name(column)], side, column, kind)
        added[layout.name(column, kind)] = encoded(codes, values)
    return (stored if typed else stored[["row", "id"]]).assign(**added)


class Partition(Tables):
    """Some stored rows of each table, or of the only one. ``asked`` lists the columns coded."""

    def __init__(
        self,
        layout: Layout,
        left: pd.DataFrame,
        right: pd.DataFrame | None = None,
        fields: Fields | None = None,
    ):
        self._layout, self._stored = layout, [left] if right is None else [left, right]
        self.asked: list[tuple[str, KindLike]] = []
        frames = [layout.records(stored, side) for side, stored in enumerate(self._stored)]
        super().__init__(frames[0], None if right is None else frames[1], fields)
        self.rows = left["row"].to_numpy(), self._stored[-1]["row"].to_numpy()

    def _typed(self, column: str, kind: KindLike) -> Coded:
        if "0" not in self._stored[0]:
            raise InputError(
                f"A part reads {column!r} as {as_kind(kind)!r}, which the cluster has not "
                "prepared. List it in the part's columns_read(), or fit in one process."
            )
        (left, values), *others = (
            self._layout.values(
                table.frame[column], 0 if self._layout.dedupe else side, column, kind
            )
            for side, table in enumerate(self.prepared)
        )
        if not others:
            return Coded.from_values(left, left, values)
        right, more = others[0]
        right = np.where(right < 0, -1, right + len(values))
        return Coded.from_values(left, right, np.concatenate([values, more]))

    def _code(self, column: str, kind: KindLike) -> Coded:
        self.asked.append((column, kind))
        name = self._layout.name(column, kind)
        if name not in self._stored[0]:
            return self._typed(column, kind)
        codes, distinct = shared_codes([stored[name] for stored in self._stored])
        left, right = np.split(codes, [len(self._stored[0])])
        values = np.append(distinct.to_numpy(object), [None])
        return Coded(left, left if self.dedupe else right, values)


def partition_of(
    layout: Layout,
    fields: Fields,
    pairs: pd.DataFrame,
    left: pd.DataFrame,
    right: pd.DataFrame,
    *,
    within: bool,
) -> tuple[Partition, Ints, Ints]:
    """Turn what `with_records` gives into tables, and the pairs' rows.

    ``within`` makes one table of both.
    """
    right = right[left.columns]
    if within:
        others = right[~right["row"].isin(left["row"])]
        both = pd.concat([decoded(left), decoded(others)], ignore_index=True)
        partition = Partition(layout, both, None, fields)
    else:
        partition = Partition(layout, left, right, fields)
    i, j = (
        pd.Index(rows).get_indexer(pd.Index(pairs[end]))
        for rows, end in zip(partition.rows, "ij", strict=True)
    )
    return partition, i, j
