"""Approximate nearest neighbours among sparse vectors, reached through their rarest terms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from linkagekit._strings.ngrams import cosines
from linkagekit._support import Floats, Ints
from linkagekit._threads import in_threads

_ROWS_VISITED = 2_000_000
_SHORTLIST = 3


def _rank_in_row(rows: Ints, scores: Floats) -> tuple[Ints, Ints]:
    """Order entries by row, best score first, and say where each row begins in that order."""
    # The bits of a non-negative float32 sort as the number does.
    descending = np.int32(2**31 - 1) - scores.astype(np.float32).view(np.int32)
    order = np.argsort(rows.astype(np.int64) << 32 | descending, kind="stable")
    counts = np.bincount(rows)
    return order, np.repeat(np.cumsum(counts) - counts, counts)


def _best(i: Ints, j: Ints, scores: Floats, k: int) -> tuple[Ints, Ints]:
    order, starts = _rank_in_row(i, scores)
    kept = order[np.arange(len(order)) - starts < k]
    return i[kept], j[kept]


def _rarest(queries: sparse.csr_array, postings: Ints, effort: int) -> sparse.csr_array:
    """Keep each query's rarest terms, as many as lead to ``effort`` rows in all."""
    rows = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    cost = postings[queries.indices]
    order, starts = _rank_in_row(rows, 1 / (1 + cost))
    spent = np.cumsum(cost[order])
    kept = order[spent - (spent - cost[order])[starts] <= effort]
    return sparse.csr_array(
        (queries.data[kept], (rows[kept], queries.indices[kept])), queries.shape
    )


def _hits(found: sparse.csr_array) -> tuple[Ints, Ints, Floats]:
    return np.repeat(np.arange(found.shape[0]), np.diff(found.indptr)), found.indices, found.data


def _least(hits: Ints, total: Floats, k: int) -> Floats:
    """Most of a row's hits share one term by chance, so those under its mean are dropped."""
    return np.where(hits > 4 * _SHORTLIST * k, 0.999 * total / np.maximum(hits, 1), 0)


def _batches(rows: int, effort: int) -> Iterator[slice]:
    step = max(1, _ROWS_VISITED // effort)
    return (slice(start, start + step) for start in range(0, rows, step))


def nearest(
    queries: sparse.csr_array, targets: sparse.csr_array, k: int, effort: int
) -> Iterator[tuple[Ints, Ints]]:
    index = targets.T.tocsr()
    postings = np.diff(index.indptr)

    def search(rows: slice) -> tuple[Ints, Ints]:
        batch = queries[rows]
        found = _rarest(batch, postings, effort) @ index
        i, j, scores = _hits(found)
        good = scores >= _least(np.diff(found.indptr), found.sum(axis=1), k)[i]
        i, j = _best(i[good], j[good], scores[good], _SHORTLIST * k)
        i, j = _best(i, j, cosines(batch, targets, i, j), k)
        return i + rows.start, j

    return in_threads(search, [*_batches(queries.shape[0], effort)])


class Shortlist(NamedTuple):
    """The same search, where the targets come a part at a time, each under a name.

    For each query it has the best so far, by the rarest terms' ``scores``, with their cosines;
    and the number of all its ``hits`` and their ``total`` score.
    """

    rarest: sparse.csr_array
    names: Ints
    scores: Floats
    cosines: Floats
    hits: Ints
    total: Floats

    @classmethod
    def start(cls, queries: sparse.csr_array, postings: Ints, k: int, effort: int) -> "Shortlist":
        """``postings`` counts all the targets that have each term."""
        rows = queries.shape[0]
        shape, rarest = (rows, _SHORTLIST * k), _rarest(queries, postings, effort)
        none = np.zeros(shape, np.float32)
        return cls(
            rarest, np.zeros(shape, np.uint64), none, none, np.zeros(rows, int), np.zeros(rows)
        )

    def visit(
        self,
        queries: sparse.csr_array,
        targets: sparse.csr_array,
        index: sparse.csr_array,
        names: Ints,
        effort: int,
    ) -> "Shortlist":
        """Take in some targets, whose transpose is ``index``."""
        new, width = (
            Shortlist._make([self.rarest, *(own.copy() for own in self[1:])]),
            self.scores.shape[1],
        )
        for rows in _batches(queries.shape[0], effort):
            found, old = self.rarest[rows] @ index, self.scores[rows]
            new.hits[rows] += np.diff(found.indptr)
            new.total[rows] += found.sum(axis=1)
            i, j, scores = _hits(found)
            better = np.flatnonzero(scores > old[:, -1][i])
            owners = np.append(np.repeat(np.arange(len(old)), width), i[better])
            both = np.append(old, scores[better])
            best = _best(owners, np.arange(len(owners)), both, width)[1]
            fresh = best >= old.size
            hit, kept = better[best[fresh] - old.size], np.where(fresh, 0, best)
            own, cosine = self.names[rows].ravel()[kept], self.cosines[rows].ravel()[kept]
            own[fresh], cosine[fresh] = (
                names[j[hit]],
                cosines(queries[rows], targets, i[hit], j[hit]),
            )
            for array, values in zip(new[1:4], (own, both[best], cosine), strict=True):
                array[rows] = values.reshape(old.shape)
        return new

    def neighbours(self, k: int) -> tuple[Ints, Ints]:
        """Give the rows of the queries, beside the names of their neighbours."""
        good = (self.scores > 0) & (self.scores >= _least(self.hits, self.total, k)[:, None])
        return _best(np.nonzero(good)[0], self.names[good], self.cosines[good], k)
