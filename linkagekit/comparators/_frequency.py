"""How common a value is."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from linkagekit._stages.comparing import Measure
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints, Strings
from linkagekit.comparators._base import TableComparator
from linkagekit.records import Coded, Tables


@storable("comparators.Counts", learned="values counts floor")
@dataclass(frozen=True)
class Counts:
    """How often each value occurred. One that was rarer than ``floor``, or absent, has that."""

    values: Strings
    counts: Ints
    floor: int

    @classmethod
    def of(cls, values: Strings, counts: Ints, floor: int) -> "Counts":
        return cls(values[counts > floor], counts[counts > floor], floor)

    @cached_property
    def _lookup(self) -> tuple[pd.Index, Ints]:
        return pd.Index(self.values, dtype=object), np.append(self.counts, self.floor)

    def per_code(self, coded: Coded) -> Floats:
        """Return a count for each code, with NaN for missing."""
        known, counts = self._lookup
        return np.append(
            counts[known.get_indexer(pd.Index(coded.values[:-1], dtype=object))], np.nan
        )

    def forget(self, gone: Callable[[Strings], Bools]) -> None:
        """Drop the values that no record has any more."""
        kept = ~gone(self.values)
        vars(self).update(values=self.values[kept], counts=self.counts[kept])
        vars(self).pop("_lookup", None)


@storable("comparators.Frequency", settings="column name", learned="blanks_ fields_ sides_")
@dataclass
class Frequency(TableComparator):
    """``<column>_frequency_left`` and ``_right``: how common each value is in its own table.

    The counts are z-scored over that table's records. ``fit`` freezes them, and a value that it
    did not see counts as occurring once.
    """

    column: str
    _: KW_ONLY
    name: str | None = None

    def _columns(self, tables: Tables) -> Iterable[str]:
        return [self.column]

    def _learn(self, tables: Tables) -> None:
        coded = self._column(tables, self.column)
        self.sides_ = []
        for codes in (coded.left, coded.right):
            counts = coded.counts(codes)
            per_record = counts[codes[codes >= 0]] if counts.any() else np.ones(1)
            mean, deviation = float(per_record.mean()), float(per_record.std()) or 1.0
            self.sides_.append((Counts.of(coded.values, counts, 1), mean, deviation))

    def _bind(self, tables: Tables) -> Measure:
        coded, name = self._column(tables, self.column), self.name or f"{self.column}_frequency"
        left, right = ((c.per_code(coded) - mean) / sd for c, mean, sd in self.sides_)
        return lambda i, j: {
            f"{name}_left": left[coded.left[i]],
            f"{name}_right": right[coded.right[j]],
        }
