"""Nearest neighbours on a cluster: each partition's records search the whole other table.

That is one search if its vectors fit in a worker, and otherwise a visit to each large piece of it.
A record meets as many rows in all as it does in one process, and finds the same neighbours.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from linkagekit._strings.neighbours import Shortlist, nearest
from linkagekit._strings.ngrams import rows_with
from linkagekit._support import Ints, check_count
from linkagekit.linking._dask.partitions import Layout, Partition
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import PAIRED, Frame, from_parts, partitions_for, parts_of, task
from linkagekit.records import Tables

_PARTITIONS_IN_A_PIECE = 3


class _Vectors(NamedTuple):
    rows: Ints
    vectors: sparse.csr_array

    def __sizeof__(self) -> int:  # so that Dask knows to spill it
        return int(self.rows.nbytes + self.vectors.data.nbytes + self.vectors.indices.nbytes)


def _vectors(stored: pd.DataFrame, layout: Layout, vectorise: Callable[[Tables], Any]) -> _Vectors:
    return _Vectors(stored["row"].to_numpy(), vectorise(Partition(layout, stored)))


def _joined(*parts: _Vectors) -> _Vectors:
    rows, vectors = zip(*parts, strict=True)
    return _Vectors(np.concatenate(rows), sparse.vstack(vectors, format="csr"))


def _paired(i: Ints, j: Ints, side: int, within: bool) -> pd.DataFrame:
    if within:
        i, j = np.minimum(i, j)[i != j], np.maximum(i, j)[i != j]
    return pd.DataFrame({"i": j, "j": i} if side else {"i": i, "j": j})


def _searched(own: _Vectors, theirs: _Vectors, k: int, effort: int) -> tuple[Ints, Ints]:
    none = np.zeros(0, np.int64)
    found = nearest(own.vectors, theirs.vectors, k, effort)
    i, j = map(np.concatenate, zip((none, none), *found, strict=True))
    return own.rows[i], theirs.rows[j]


def _postings(own: _Vectors, others: Ints | int) -> Ints:
    return rows_with(own.vectors) + others


def _started(own: _Vectors, postings: Ints, k: int, effort: int) -> Shortlist:
    return Shortlist.start(own.vectors, postings, k, effort)


def _index(theirs: _Vectors) -> sparse.csr_array:
    return theirs.vectors.T.tocsr()


def _visited(
    found: Shortlist, own: _Vectors, theirs: _Vectors, index: sparse.csr_array, effort: int
) -> Shortlist:
    return found.visit(own.vectors, theirs.vectors, index, theirs.rows, effort)


def _finished(found: Shortlist, own: _Vectors, k: int) -> tuple[Ints, Ints]:
    places, j = found.neighbours(k)
    return own.rows[places], j


def _search(queries: list[Any], targets: list[Any], k: int, effort: int) -> Iterator[Any]:
    """Yield, for each partition of the queries, their rows beside their neighbours'."""
    count = partitions_for(len(targets), _PARTITIONS_IN_A_PIECE)
    pieces = [task(_joined)(*targets[start::count]) for start in range(count)]
    if count == 1:
        yield from (task(_searched, 2)(own, pieces[0], k, effort) for own in queries)
        return
    indexes, postings = [*map(task(_index), pieces)], 0
    for theirs in pieces:
        postings = task(_postings)(theirs, postings)
    for own in queries:
        shortlist = task(_started)(own, postings, k, effort)
        for theirs, index in zip(pieces, indexes, strict=True):
            shortlist = task(_visited)(shortlist, own, theirs, index, effort)
        yield task(_finished, 2)(shortlist, own, k)


def nearest_pairs(tables: PartitionedTables, blocker: Any, sample: Tables) -> Frame:
    """Give the pairs of a blocker that has ``k``, ``effort`` and a ``vectoriser``; some twice."""
    cluster, within = tables.cluster, tables.layout.dedupe
    k, effort = check_count(blocker.k, "k") + within, check_count(blocker.effort, "effort")
    shared = cluster.share(tables.layout), cluster.share(blocker.vectoriser(sample))
    sides = [[task(_vectors)(part, *shared) for part in parts_of(own)] for own in tables.frames]
    found = [
        task(_paired)(i, j, side, within)
        for side, queries in enumerate(sides)
        for i, j in _search(queries, sides[-1 - side], k, effort)
    ]
    return from_parts(found, PAIRED)
