"""What stages are fitted on: a sample of the rows, which answers for the whole tables."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from linkagekit._columns.declared import Fields, KindLike
from linkagekit._pairs.blocks import Trial
from linkagekit.linking._dask.frequencies import count_values
from linkagekit.linking._dask.partitions import Layout, Partition
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.trials import HashedKeys
from linkagekit.records import Tables, ValueCounts


def _counted(stored: pd.DataFrame, layout: Layout, count: Callable[[Tables], Any]) -> Any:
    return count(Partition(layout, stored))


class Sample(Partition):
    """Until :meth:`widen`, it speaks only of its own rows."""

    def __init__(self, tables: PartitionedTables, rows: list[pd.DataFrame], fields: Fields):
        super().__init__(tables.layout, rows[0], rows[1] if rows[1:] else None, fields)
        self._whole, self._wide = tables, False
        self.partitioned = [*map(len, rows)] != tables.lengths
        self.to_count: list[tuple[str, KindLike]] = []
        self._counts: dict[str, ValueCounts] = {}
        self._hashed: HashedKeys | None = None

    def widen(self) -> None:
        """Ask the workers from now on. They must have prepared the columns ``asked`` so far."""
        self._wide = True
        self._cache.clear()

    def head(self, rows: int) -> "Sample":
        """Take the first rows, which speak only of themselves."""
        return Sample(self._whole, [own[:rows] for own in self._stored], self.fields)

    def with_fields(self, fields: Fields) -> "Sample":
        narrower = Sample(self._whole, self._stored, fields)
        narrower.to_count, narrower._counts = self.to_count, self._counts
        narrower.widen()
        return narrower

    def release(self) -> None:
        self._hashed = None

    @property
    def sizes(self) -> tuple[int, int | None]:
        return self._whole.sizes if self._wide else super().sizes

    def value_counts(self, column: str, kind: KindLike) -> ValueCounts:
        name = self._layout.name
        if not self._wide:
            self.to_count.append((column, kind))
            return super().value_counts(column, kind)
        if name(column, kind) not in self._counts:  # one shuffle serves all that will be asked
            wanted = {name(*one): one for one in [*self.to_count, (column, kind)]}
            wanted = {own: one for own, one in wanted.items() if own not in self._counts}
            found = count_values(self._whole, [*wanted.values()])
            self._counts.update(zip(wanted, found, strict=True))
        return self._counts[name(column, kind)]

    def total(self, count: Callable[[Tables], Any]) -> Any:
        if not (self._wide and self.partitioned):
            return count(self)
        own = partial(_counted, layout=self._layout, count=count)
        return sum(self._whole.cluster.collect(frame, own, sum) for frame in self._whole.frames)

    def try_rules(self, rules: Sequence[Sequence[Any]], fields: Fields, small: int) -> list[Trial]:
        if not self._wide:
            return super().try_rules(rules, fields, small)
        keys = list(dict.fromkeys(key for rule in rules for key in rule))
        if self._hashed is None or not set(keys) <= set(self._hashed.keys):
            self._hashed = HashedKeys(self._whole, keys, fields)
        return self._hashed.try_rules(rules, small)
