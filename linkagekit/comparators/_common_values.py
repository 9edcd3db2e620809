"""The levels of a field's commonest values, worked out once for every two of them."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from linkagekit._support import Floats, Ints

Compare = Callable[[Ints, Ints], Ints]
_COMMON = 700  # so that their grid stays in the cache
_LEAST_SHARE = 0.5  # of the rows; below it, too few pairs have two common values
_FILLING = Lock()


def with_common_values(compare: Compare, counts: Floats) -> Compare:
    """Speed up a function of different values, if a few of them fill most rows, as names do."""
    if len(counts) <= _COMMON:
        return compare
    common = np.argpartition(counts, -_COMMON)[-_COMMON:]
    if counts[common].sum() < _LEAST_SHARE * counts.sum():
        return compare
    return _Grid(compare, common, len(counts))


class _Grid:
    def __init__(self, compare: Compare, common: Ints, size: int):
        self._compare, self._common = compare, common
        self._column = np.zeros(size, np.int32)
        self._column[common] = np.arange(1, _COMMON + 1)
        self._row = self._column * (_COMMON + 1)
        self._levels: Ints | None = None
        self._asked = 0

    def _grid(self, pairs: int) -> Ints | None:
        """Fill it once so many pairs have been asked for that it will pay."""
        with _FILLING:
            self._asked += pairs
            if self._levels is None and self._asked > 2 * _COMMON**2:
                a, b = np.nonzero(~np.eye(_COMMON, dtype=bool))
                levels = np.full((_COMMON + 1, _COMMON + 1), -1, np.int8)
                levels[a + 1, b + 1] = self._compare(self._common[a], self._common[b])
                self._levels = levels.ravel()
            return self._levels

    def __call__(self, a: Ints, b: Ints) -> Ints:
        if (grid := self._grid(len(a))) is None:
            return self._compare(a, b)
        level = grid.take(self._row.take(a) + self._column.take(b))
        rest = np.flatnonzero(level < 0)
        level[rest] = self._compare(a.take(rest), b.take(rest))
        return level
