"""One table, whose columns are normalised and coded once."""

import copy
import threading
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from linkagekit._columns.declared import Fields, kind_key
from linkagekit._columns.frames import as_records, require_columns
from linkagekit._strings.distinct import number_texts
from linkagekit._support import Ints, Strings
from linkagekit._values.order import content_order
from linkagekit.fields import Kind, as_kind

# More are copied only when they are asked for, as the built-in stages need just their codes.
_COPIED_ROWS = 250_000
_TAKING = threading.Lock()


class PreparedTable:
    """A table that remembers its normalised columns, so that no later call does that work again.

    Pass it in place of a frame to a linker, or to any built-in blocker or comparator. It is worth
    making for a table that is used more than once, such as a register that batches are linked to.

    Parameters
    ----------
    table
        The records. They are copied, so later changes to them don't count.

    Attributes
    ----------
    rows : ndarray or None
        After :meth:`in_content_order`, the position that each row had before.

    Examples
    --------
    >>> register = PreparedTable(pd.DataFrame({"surname": ["O'Neil", None, "ONEIL"]}))
    >>> codes, values = register.column("surname", "surname")
    >>> codes.tolist(), values.tolist()
    ([0, -1, 0], ['oneil', None])
    """

    rows: Ints | None = None

    def __init__(self, table: Any):
        self._hold(as_records(table).copy())

    @classmethod
    def of(cls, table: Any, name: str = "table") -> "PreparedTable":
        """Return a table that is prepared already, or wrap a frame without copying it.

        :meta private:
        """
        if isinstance(table, PreparedTable):
            return table
        return cls.__new__(cls)._hold(as_records(table, name))

    def _hold(self, frame: pd.DataFrame, taken: Ints | None = None) -> "PreparedTable":
        self._whole, self._taken = frame, taken
        self._ids = frame.index if taken is None else frame.index.take(taken)
        self._columns: dict[tuple[Hashable, Hashable], tuple[Ints, Strings]] = {}
        self._views: dict[Hashable, PreparedTable] = {}
        return self

    @property
    def frame(self) -> pd.DataFrame:
        """The records as typed. Don't change it."""
        self._copy_rows()
        return self._whole

    def _copy_rows(self) -> None:
        with _TAKING:
            if self._taken is not None:
                rows = self._whole.take(self._taken)
                rows.index = self._ids
                self._whole, self._taken = rows, None

    def __len__(self) -> int:
        return len(self._ids)

    def __repr__(self) -> str:
        return f"<PreparedTable: {len(self):,} records>"

    def column(self, column: str, kind: str | Kind) -> tuple[Ints, Strings]:
        """Give a code for each row, or -1 if missing, and the distinct values followed by None."""
        if (key := (column, kind_key(kind))) not in self._columns:
            require_columns(self.frame, [column])
            self._columns[key] = self._read(column, kind)
        return self._columns[key]

    def _style(self, kind: str | Kind) -> str | None:
        """Give the style in which values of a kind are written, if it is known beforehand."""
        return None

    def _read(self, column: str, kind: str | Kind) -> tuple[Ints, Strings]:
        codes, values = as_kind(kind, column=column).read(self.frame[column], self._style(kind))
        merged, distinct = number_texts(values)
        return merged.take(codes), distinct

    def _view(
        self, frame: pd.DataFrame, names: Mapping[str, str], rows: Ints | None = None
    ) -> "PreparedTable":
        """Copy the table with other headers or another order, keeping what is coded so far."""
        # A new one would check the ids again, and hash them.
        view = copy.copy(self)._hold(frame, rows)
        view.rows = rows
        for (column, kind), (codes, values) in self._columns.items():
            renamed = names.get(column, column)  # type: ignore[call-overload]
            view._columns[renamed, kind] = codes if rows is None else codes.take(rows), values
        return view

    def take(self, rows: Ints) -> "PreparedTable":
        """Keep some rows, by position.

        :meta private:
        """
        view = self._view(self.frame.copy(deep=False), {}, rows)
        if len(rows) <= _COPIED_ROWS:  # before pandas 3, a shallow copy shows later edits of cells
            view._copy_rows()
        return view

    def renamed(self, names: Mapping[str, str]) -> "PreparedTable":
        """Give some columns other headers.

        :meta private:
        """
        if (key := ("renamed", *names.items())) not in self._views:
            self._views[key] = self._view(self.frame.rename(columns=names), names)
        return self._views[key]

    def in_content_order(self, fields: Fields) -> "PreparedTable":
        """Sort the rows by a hash of their fields, and then of their ids.

        Nothing can then depend on the order that they came in, and any run is a fair sample.
        """
        columns = sorted(fields, key=str)
        if (key := ("ordered", *((c, kind_key(fields[c])) for c in columns))) not in self._views:
            order = content_order((self.column(c, fields[c]) for c in columns), self._ids)
            self._views[key] = self.take(order)
        return self._views[key]
