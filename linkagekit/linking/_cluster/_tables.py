"""Two tables spread over a cluster, and pieces of them as the ordinary stages take them.

A stored partition has ``row``, a hash of the record's id, then ``id``, then the table's columns,
named by position. As ``row`` needs no coordination and no order, lost work can always be redone.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._support import Ints, Strings, import_extra
from linkagekit.errors import InputError
from linkagekit.linking._cluster._tasks import Cluster, Frame, each, partitions_for, shuffle
from linkagekit.linking._job import rename_right
from linkagekit.records._files import parsing
from linkagekit.records._frames import as_frame, check_ids, require_columns
from linkagekit.records._kinds import DATE_KINDS, NUMBER_KINDS
from linkagekit.records._normalise import column_date_order, distinct_texts, normalised_values
from linkagekit.records._numbers import decimal_mark
from linkagekit.records._tables import Tables

ROWS = 25_000
NAMES = ("left table", "right table")
_TEXT = "string[pyarrow]"
_WITNESSES = 100_000


def _open(table: Any, name: str) -> Frame:
    dask, frames = import_extra("dask", "dask"), import_extra("dask.dataframe", "dask")
    if isinstance(table, frames.DataFrame):
        as_frame(table._meta, name)
        return table
    with dask.config.set({"dataframe.convert-string": False}):
        if not isinstance(table, str | os.PathLike):
            return frames.from_pandas(as_frame(table, name), chunksize=4 * ROWS, sort=False)
        path = Path(table).expanduser().resolve()
        if not path.exists():
            raise InputError(f"Can't read the {name}: there is no {path}. Check the path.")
        with parsing(str(path), "Parquet"):
            return frames.read_parquet(path, blocksize="16MiB")


def _stored(part: pd.DataFrame, columns: Sequence[str], id: str | None, name: str) -> pd.DataFrame:
    ids = part.index if id is None else pd.Index(part[id])
    check_ids(ids, name)
    ids = ids.astype(np.int64 if pd.api.types.is_integer_dtype(ids) else _TEXT)
    stored = {"row": pd.util.hash_array(ids.to_numpy(), categorize=False), "id": ids.array}
    for place, column in enumerate(columns):
        if part[column].dtype.kind != "O" or part[column].dtype == _TEXT:
            stored[str(place)] = part[column].array
        else:  # objects of mixed types, and categories that differ by partition, don't travel
            codes, texts = distinct_texts(part[column])
            stored[str(place)] = pd.array([*texts, None], _TEXT)[codes]
    return pd.DataFrame(stored)


def _checked(part: pd.DataFrame, name: str) -> pd.DataFrame:
    check_ids(pd.Index(part["id"]), name)
    if not part["row"].is_unique:
        alike = part["id"][part["row"].duplicated(keep=False)].tolist()
        raise InputError(f"The ids {alike} of the {name} have one hash, by chance. Change one.")
    return part.sort_values("row", ignore_index=True)


def _witnesses(columns: Iterable[pd.Series]) -> pd.Series:
    """Keep the distinct values, or a fixed choice of them if they are too many."""
    values = pd.concat(columns).dropna().drop_duplicates()
    order = np.argsort(pd.util.hash_pandas_object(values, index=False).to_numpy())
    return values.iloc[order[:_WITNESSES]]


@dataclass(frozen=True)
class Layout:
    """How to read stored rows. ``written`` is what each whole column says of its own format."""

    columns: list[str]
    written: dict[tuple[int, str, str], str] = field(default_factory=dict)

    def records(self, stored: pd.DataFrame) -> pd.DataFrame:
        frame = stored[[str(place) for place in range(len(self.columns))]]
        return frame.set_axis(self.columns, axis=1).set_axis(pd.Index(stored["id"].array))


class Piece(Tables):
    """Some stored rows of each table."""

    def __init__(
        self,
        layout: Layout,
        left: pd.DataFrame,
        right: pd.DataFrame,
        fields: Mapping[str, str] | None = None,
    ):
        # Arrow keeps what earlier tasks freed, and Dask counts that against the worker's limit.
        import_extra("pyarrow", "dask").default_memory_pool().release_unused()
        super().__init__(layout.records(left), layout.records(right), fields)
        self.rows, self._written = (left["row"].to_numpy(), right["row"].to_numpy()), layout.written

    @classmethod
    def of_one(cls, layout: Layout, stored: pd.DataFrame, side: int) -> "Piece":
        return cls(layout, *((stored[:0], stored) if side else (stored, stored[:0])))

    def _normalised(self, side: int, column: str, kind: str) -> tuple[Ints, Strings]:
        values, written = (self.left, self.right)[side][column], self._written
        return normalised_values(
            values, kind, quiet=True, written=written.get((side, column, kind))
        )


class Spread:
    """Both tables, held by the workers in partitions of about `ROWS` rows.

    ``columns`` are those to keep; None keeps all that the tables share.
    """

    def __init__(
        self,
        cluster: Cluster,
        tables: tuple[Any, Any],
        id: str | None,
        renamed: Mapping[str, str] | None,
        columns: Iterable[str] | None,
    ):
        left, right = map(_open, tables, NAMES)
        if renamed:
            require_columns(left, renamed, NAMES[0])
            right = rename_right(right, renamed)
        either = [c for c in dict.fromkeys([*left.columns, *right.columns]) if c != id]
        shared = [c for c in either if c in left.columns and c in right.columns]
        self.unshared = [c for c in either if c not in shared]
        kept = shared if columns is None else list(dict.fromkeys(columns))
        self.cluster, self.layout = cluster, Layout(kept)
        stored = []
        for frame, name in zip((left, right), NAMES, strict=True):
            own = None if id is None or id == frame.index.name else id
            needed = kept if own is None or own in kept else [*kept, own]
            require_columns(frame, needed, name)
            store = partial(_stored, columns=kept, id=own, name=name)
            frame = each(store, store(frame._meta), frame[needed].clear_divisions())
            stored.append(cluster.hold(frame, f"Reading the {name}"))
        left_size, right_size = (sum(cluster.collect(frame, len)) for frame in stored)
        self.sizes = left_size, right_size
        self.partitions = partitions_for(max(self.sizes), ROWS)
        self.frames = [
            cluster.hold(
                each(_checked, frame._meta, shuffle(frame, "row", self.partitions), name),
                f"Spreading the {name}",
            )
            for frame, name in zip(stored, NAMES, strict=True)
        ]

    def read_formats(self, kinds: Iterable[tuple[str, str]]) -> None:
        """Settle the order of dates and the decimal mark, which one partition may not show."""
        for column, kind in dict.fromkeys(kinds):
            for side, frame in enumerate(self.frames):
                key, place = (side, column, kind), str(self.layout.columns.index(column))
                if kind not in (*DATE_KINDS, *NUMBER_KINDS) or key in self.layout.written:
                    continue
                values = self.cluster.collect(
                    frame, lambda part, place=place: _witnesses([part[place]]), _witnesses
                ).rename(column)
                normalised_values(values, kind)  # for its warnings, which workers would not show
                texts = distinct_texts(values)[1]
                if kind in DATE_KINDS:
                    self.layout.written[key] = column_date_order(texts, kind, column) or ""
                else:
                    numeric = pd.api.types.is_numeric_dtype(values)
                    self.layout.written[key] = "." if numeric else decimal_mark(texts)[0]

    def last_row(self, side: int, count: float) -> np.uint64:
        """Find the ``row`` up to which about ``count`` records lie. They are a fair sample."""
        return np.uint64(min(int(count / max(self.sizes[side], 1) * 2**64), 2**64 - 1))

    def sample(self, side: int, count: float) -> pd.DataFrame:
        last = self.last_row(side, count)
        parts = self.cluster.collect(self.frames[side], lambda part: part[part["row"] <= last])
        return pd.concat(parts).sort_values("row", ignore_index=True)

    def with_records(self, pairs: Frame, partitions: int) -> tuple[Frame, Frame]:
        """Join pairs ``i``, ``j`` to their right records, and line them up with their left ones.

        The left records are not repeated for each pair: `piece_of` finishes the join.
        """
        partitions = max(partitions, self.partitions)
        left, right = (
            frame if partitions == self.partitions else shuffle(frame, "row", partitions)
            for frame in self.frames
        )
        meta = _beside(pairs._meta, right._meta)
        joined = each(_beside, meta, shuffle(pairs, "j", partitions), right)
        return shuffle(joined, "i", partitions), left


def _beside(pairs: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    return pairs.merge(right.rename(columns={"row": "j"}), on="j")


def piece_of(
    layout: Layout, fields: Mapping[str, str], pairs: pd.DataFrame, left: pd.DataFrame
) -> tuple[Piece, Ints, Ints]:
    """Turn partitions from `Spread.with_records` into tables, and the pairs' rows in them."""
    j, right = pd.factorize(pairs["j"], sort=True)
    first = np.empty(len(right), np.int64)
    first[j] = np.arange(len(j))
    i = pd.Index(left["row"]).get_indexer(pairs["i"])
    return Piece(layout, left, pairs.take(first).rename(columns={"j": "row"}), fields), i, j
