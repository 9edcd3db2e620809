"""The tables of one job, as the stages' fast methods take them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from linkagekit._columns.declared import check_fields, fields_for, kind_key
from linkagekit._columns.frames import require_columns
from linkagekit._pairs.blocks import Trial, joint_codes, try_blocks
from linkagekit._pairs.ids import check_pairs, make_pairs, row_positions
from linkagekit._support import Ints
from linkagekit._threads import in_threads
from linkagekit.errors import InputError
from linkagekit.fields import Kind, as_kind, infer_kind
from linkagekit.records._coded import Coded, ValueCounts
from linkagekit.records._prepared import PreparedTable

T = TypeVar("T")


class Tables:
    """Two prepared tables to link, or one to de-duplicate, with codes that compare across them.

    The :ref:`optional methods <optional-protocols>` of blockers and comparators take it. There a
    pair is two row positions, ``i`` and ``j``.

    Parameters
    ----------
    left, right
        Frames, or :class:`PreparedTable`; ``right=None`` for de-duplication.
    fields
        The kinds of the columns. Others are inferred when they are asked for.

    Attributes
    ----------
    dedupe : bool
        Whether there is one table.
    partitioned : bool
        Whether the rows are only a sample of tables that lie on Dask's workers. :attr:`sizes`,
        :meth:`value_counts` and :meth:`total` still speak of the whole.

    Examples
    --------
    >>> left = pd.DataFrame({"surname": ["O'Neil", "Díaz", None]})
    >>> coded = Tables(left, pd.DataFrame({"surname": ["DIAZ", "oneil"]})).column("surname")
    >>> coded.left.tolist(), coded.right.tolist(), coded.values.tolist()
    ([0, 1, -1], [1, 0], ['oneil', 'diaz', None])
    """

    partitioned = False

    def __init__(
        self, left: Any, right: Any = None, fields: Mapping[str, str | Kind] | None = None
    ):
        self.dedupe = right is None
        self.names = ("table", "table") if self.dedupe else ("left table", "right table")
        given = [left] if self.dedupe else [left, right]
        self.prepared = [*map(PreparedTable.of, given, self.names)]
        self.declared = None if fields is None else check_fields(fields)
        if not all(c in table._whole for table in self.prepared for c in self.declared or ()):
            self.declared = fields_for([self.left, self.right], fields)
        self._kinds = dict(self.declared or {})
        self._cache: dict[Hashable, Any] = {}

    @property
    def left(self) -> pd.DataFrame:
        """The left records as typed."""
        return self.prepared[0].frame

    @property
    def right(self) -> pd.DataFrame:
        """The right records as typed; within one table, the left ones."""
        return self.prepared[-1].frame

    @property
    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """The tables as the plain methods take them."""
        return self.left, None if self.dedupe else self.right

    @property
    def sizes(self) -> tuple[int, int | None]:
        """The number of records in each table."""
        return len(self.prepared[0]), None if self.dedupe else len(self.prepared[1])

    @property
    def fields(self) -> dict[str, str | Kind]:
        """The declared fields, or else every shared column with its inferred kind."""
        if self.declared is not None:
            return self.declared
        return {c: self.kind(c) for c in self.left.columns if c in self.right.columns}

    def require(self, *columns: str) -> None:
        """Refuse columns that either table lacks."""
        for table, name in zip(self.prepared, self.names, strict=False):
            require_columns(table._whole, columns, name)

    def kind(self, column: str) -> str | Kind:
        """Give a column's declared or inferred kind."""
        self.require(column)
        if column not in self._kinds:
            self._kinds[column] = infer_kind(*(table.frame[column] for table in self.prepared))
        return self._kinds[column]

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for these tables."""
        if key not in self._cache:
            self._cache[key] = make()
        value: T = self._cache[key]
        return value

    def column(self, column: str, kind: str | Kind | None = None) -> Coded:
        """Give a column's codes, as its own kind or as another."""
        self.require(column)
        chosen = kind or self.kind(column)
        return self.cached(("column", column, kind_key(chosen)), lambda: self._code(column, chosen))

    def _code(self, column: str, kind: str | Kind) -> Coded:
        left, values = self.prepared[0].column(column, kind)
        if self.prepared[-1] is self.prepared[0]:
            return Coded(left, left, values)
        right, more = self.prepared[1].column(column, kind)
        # The left values come first and are distinct, so they keep their codes.
        codes, distinct = pd.factorize(np.concatenate([values[:-1], more[:-1]]))
        recoded = np.append(codes[len(values) - 1 :], -1).astype(np.int32)
        return Coded(left, recoded[right], np.append(distinct, [None]))

    def key(self, key: Any, fields: Mapping[str, str | Kind]) -> Coded:
        """Code a blocking key: a column, a key derived from one, or a function of a table.

        :meta private:
        """
        if hasattr(key, "derive"):
            column = self.column(key.column, fields[key.column])
            return self.cached((repr(key), id(column)), lambda: column.derive(key.derive))
        if not callable(key):
            return self.column(key, fields[key])
        frames = []
        for table in self.prepared:
            values = key(table.frame.copy())
            if not isinstance(values, pd.Series) or not values.index.equals(table.frame.index):
                raise InputError(f"The key {key!r} must return a Series with its table's index.")
            frames.append(values.to_frame("key"))
        return Tables(*frames).column("key", "category")  # type: ignore[arg-type]

    def value_counts(self, column: str, kind: str | Kind) -> ValueCounts:
        """Count a column's normalised ``values`` in the ``left`` and the ``right`` table."""
        coded = self.column(column, kind)
        right = None if self.dedupe else coded.counts(coded.right)[:-1]
        return ValueCounts(coded.values[:-1], coded.counts(coded.left)[:-1], right)

    def placeholders(self, column: str, kind: str | Kind) -> list[str]:
        """List the values that fill a column in place of missing ones."""

        def find() -> list[str]:
            counts = self.value_counts(column, kind)
            found = as_kind(kind).placeholders(counts.values, counts.pooled * counts.weights)
            return sorted(set(found))

        return self.cached(("placeholders", column, kind_key(kind)), find)

    def total(self, count: Callable[["Tables"], Any]) -> Any:
        """Count something in all the rows. On Dask, ``count`` is summed over the partitions."""
        return count(self)

    def try_rules(
        self, rules: Sequence[Sequence[Any]], fields: Mapping[str, str | Kind], small: int
    ) -> list[Trial]:
        """Find the blocks of exact rules for a sample of left rows. Over ``small`` is crowded.

        :meta private:
        """
        coded = [[self.key(key, fields) for key in rule] for rule in rules]
        return [*in_threads(lambda own: try_blocks(*joint_codes(own), self.dedupe, small), coded)]

    def positions(self, pairs: object, name: str = "pairs") -> tuple[Ints, Ints]:
        """Turn pairs of ids into row positions."""
        checked = check_pairs(pairs, name)
        return (
            row_positions(self.prepared[0]._ids, checked, 0, self.names[0]),
            row_positions(self.prepared[-1]._ids, checked, 1, self.names[1]),
        )

    def pairs(self, i: Ints, j: Ints) -> pd.MultiIndex:
        """Turn row positions into pairs of ids."""
        return make_pairs(
            self.prepared[0]._ids, None if self.dedupe else self.prepared[1]._ids, i, j
        )

    def in_content_order(self) -> "Tables":
        """Sort each table as a linker does: see :meth:`PreparedTable.in_content_order`."""
        self.require(*self.fields)
        fields = self.fields
        # A kind that came as an object may have code that doesn't expect other threads.
        threads = None if all(isinstance(kind, str) for kind in fields.values()) else 1
        left, *right = in_threads(lambda own: own.in_content_order(fields), self.prepared, threads)
        return Tables(left, right[0] if right else None, fields)
