"""What built-in blockers and comparators share: they fit on coded tables, and keep the kinds."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeVar

from linkagekit._parts import clone_part
from linkagekit.records._tables import Coded, Tables

T = TypeVar("T")


class Stage:
    """A part that can work on :class:`Tables`, so that one job codes each column once."""

    fields_: dict[str, str]
    _seed: int | None = None  # a workflow's, for the parts that this one holds

    def fit(self, left: Any, right: Any = None, *, fields: Mapping[str, str] | None = None) -> Self:
        """Learn from the whole tables; ``right=None`` for de-duplication.

        Without this call, the part learns afresh from the tables of each use.
        """
        self._fit(Tables(left, right, fields))
        return self

    def _fit(self, tables: Tables) -> None:
        self.fields_ = {column: tables.kind(column) for column in self._columns(tables)}
        self._learn(tables)

    def _columns(self, tables: Tables) -> Iterable[str]:
        return ()

    def _learn(self, tables: Tables) -> None:
        """Set whatever else the part learns."""

    def _column(self, tables: Tables, column: str) -> Coded:
        return tables.column(column, self.fields_[column])

    def _fitted(self, tables: Tables) -> Self:
        if hasattr(self, "fields_"):
            return self
        fitted = copy.copy(self)
        fitted._fit(tables)
        return fitted


def is_built_in(part: object, base: type, method: str) -> bool:
    """Tell whether a part does as ``base`` does. A subclass's own method must not be bypassed."""
    return isinstance(part, base) and getattr(type(part), method) is getattr(base, method)


def fit_stage(part: T, tables: Tables, seed: int | None = None) -> T:
    """Return a fitted clone of any blocker or comparator."""
    clone: Any = clone_part(part, seed)
    if is_built_in(clone, Stage, "fit"):
        clone._fit(tables)
    elif hasattr(clone, "fit"):
        clone.fit(*tables.frames, fields=tables.declared and dict(tables.declared))
    fitted: T = clone
    return fitted
