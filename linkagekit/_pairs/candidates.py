"""Candidate pairs as row positions, made on demand for any run of left rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from linkagekit._pairs.ids import expand_ranges, pair_keys, sorted_unique, unpack_keys
from linkagekit._support import Ints

CHUNK = 250_000


class Candidates(Protocol):
    """Pairs ``(i, j)``, each once, with ``i < j`` within one table."""

    def sizes(self) -> Ints:
        """The most pairs that each left row can have."""
        ...

    def rows(self, start: int, stop: int) -> tuple[Ints, Ints]:
        """The pairs of these left rows, ordered by ``i``."""
        ...


class Ranges:
    """Each left row meets a run of the right rows, taken in some order."""

    def __init__(self, order: Ints, starts: Ints, counts: Ints, later_only: bool = False):
        self.order, self.starts, self.counts = (a.astype(np.int32) for a in (order, starts, counts))
        self.later_only = later_only

    def sizes(self) -> Ints:
        return self.counts

    def rows(self, start: int, stop: int) -> tuple[Ints, Ints]:
        i, places = expand_ranges(self.starts[start:stop], self.counts[start:stop])
        i, j = np.add(i, start, out=i), self.order.take(places).astype(np.int64)
        return (i[i < j], j[i < j]) if self.later_only else (i, j)


class Listed:
    """Pairs that already exist, in any order and with any repeats."""

    def __init__(self, i: Ints, j: Ints, left_rows: int, dedupe: bool):
        if dedupe:
            i, j = np.minimum(i, j)[i != j], np.maximum(i, j)[i != j]
        self.keys = sorted_unique(pair_keys(i, j))
        self.bounds = np.searchsorted(self.keys, np.arange(left_rows + 1, dtype=np.int64) << 32)

    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def rows(self, start: int, stop: int) -> tuple[Ints, Ints]:
        return unpack_keys(self.keys[self.bounds[start] : self.bounds[stop]])


class Merged:
    """The union of several sources."""

    def __init__(self, sources: Sequence[Candidates]):
        self.sources = sources

    def sizes(self) -> Ints:
        total = self.sources[0].sizes().astype(np.int64)
        for source in self.sources[1:]:
            total += source.sizes()
        return total

    def rows(self, start: int, stop: int) -> tuple[Ints, Ints]:
        keys = [pair_keys(*source.rows(start, stop)) for source in self.sources]
        return unpack_keys(sorted_unique(np.concatenate(keys)))


def equal_keys(left: Ints, right: Ints, dedupe: bool) -> Ranges:
    """The pairs whose keys are equal. Keys are small codes, and -1 meets nothing."""
    order = np.sort(pair_keys(right + 1, np.arange(len(right)))) & 0xFFFFFFFF
    sizes = np.bincount(right + 1, minlength=int(left.max(initial=0)) + 2)
    own = left + np.intp(1)
    ends = np.cumsum(sizes).take(own)
    if dedupe:
        starts = np.empty_like(order)
        starts[order] = np.arange(1, len(order) + 1)
    else:
        starts = ends - sizes.take(own)
    return Ranges(order, starts, np.where(left < 0, 0, ends - starts))


def spans(candidates: Candidates, size: int = CHUNK) -> list[tuple[int, int]]:
    """Cut the left rows into runs of about ``size`` pairs. There is always at least one."""
    total = np.cumsum(candidates.sizes(), dtype=np.int64)
    cuts = np.searchsorted(total, np.arange(size, total[-1] if len(total) else 0, size)) + 1
    return list(pairwise([0, *np.unique(cuts[cuts < len(total)]).tolist(), len(total)]))


def in_chunks(candidates: Candidates, size: int = CHUNK) -> Iterator[tuple[Ints, Ints]]:
    return (candidates.rows(*span) for span in spans(candidates, size))


def all_at_once(candidates: Candidates) -> tuple[Ints, Ints]:
    i, j = zip(*in_chunks(candidates), strict=True)
    return np.concatenate(i), np.concatenate(j)
