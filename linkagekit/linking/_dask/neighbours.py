"""Nearest neighbours on a cluster: each partition's records visit every partition of the others.

A record visits as many rows in all as it does in one process, and finds the same neighbours. Only
the number of tasks grows with the square of the partitions.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from linkagekit._strings.neighbours import Shortlist
from linkagekit._strings.ngrams import rows_with
from linkagekit._support import Ints, check_count, import_extra
from linkagekit.linking._dask.partitions import Layout, Partition
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import PAIRED, Frame
from linkagekit.records import Tables


class _Vectors(NamedTuple):
    rows: Ints
    vectors: sparse.csr_array
    transposed: sparse.csr_array

    def __sizeof__(self) -> int:  # so that Dask knows to spill it
        return int(4 * self.vectors.data.nbytes + self.transposed.indptr.nbytes)


def _vectors(stored: pd.DataFrame, layout: Layout, vectorise: Callable[[Tables], Any]) -> _Vectors:
    vectors = vectorise(Partition(layout, stored))
    return _Vectors(stored["row"].to_numpy(), vectors, vectors.T.tocsr())


def _postings(own: _Vectors, others: Ints | int) -> Ints:
    return rows_with(own.vectors) + others


def _started(own: _Vectors, postings: Ints, k: int, effort: int) -> Shortlist:
    return Shortlist.start(own.vectors, postings, k, effort)


def _visited(found: Shortlist, own: _Vectors, theirs: _Vectors, effort: int) -> Shortlist:
    return found.visit(own.vectors, theirs.vectors, theirs.transposed, theirs.rows, effort)


def _paired(found: Shortlist, own: _Vectors, k: int, side: int, within: bool) -> pd.DataFrame:
    places, j = found.neighbours(k)
    i = own.rows[places]
    if within:
        i, j = np.minimum(i, j)[i != j], np.maximum(i, j)[i != j]
    return pd.DataFrame({"i": j, "j": i} if side else {"i": i, "j": j})


def nearest_pairs(tables: PartitionedTables, blocker: Any, sample: Tables) -> Frame:
    """Hold the pairs of a blocker that has ``k``, ``effort`` and a ``vectoriser``."""
    task, cluster, within = (
        import_extra("dask", "dask").delayed,
        tables.cluster,
        tables.layout.dedupe,
    )
    k, effort = check_count(blocker.k, "k") + within, check_count(blocker.effort, "effort")
    shared = cluster.share(tables.layout), cluster.share(blocker.vectoriser(sample))
    sides = [[task(_vectors)(part, *shared) for part in own.to_delayed()] for own in tables.frames]
    found = []
    for side, queries in enumerate(sides):
        targets, postings = sides[-1 - side], 0
        for theirs in targets:
            postings = task(_postings)(theirs, postings)
        for own in queries:
            shortlist = task(_started)(own, postings, k, effort)
            for theirs in targets:
                shortlist = task(_visited)(shortlist, own, theirs, effort)
            found.append(task(_paired)(shortlist, own, k, side, within))
    frame = import_extra("dask.dataframe", "dask").from_delayed(found, PAIRED, verify_meta=False)
    return cluster.hold(frame, "Finding neighbours")
