"""Searching a whole table for the records most like a few, with no blocker and no model."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from linkagekit._columns.declared import Fields
from linkagekit._columns.roles import are_people, lifelong_columns
from linkagekit._columns.survey import survey
from linkagekit._pairs.ids import pair_keys, ranks_within, unpack_keys
from linkagekit._strings.neighbours import nearest
from linkagekit._strings.ngrams import cosines, inverse_frequencies, trigram_counts
from linkagekit._strings.terms import scaled_rows
from linkagekit._support import Floats, Ints, progress_bar
from linkagekit.errors import InputError
from linkagekit.records import PreparedTable, Tables

# Halfway between 0, where a long field would drown the others, and 1, where sex equals a name.
_LENGTH_POWER = 0.5
_LEAST_EFFORT = 20_000


class _Column(NamedTuple):
    counts: sparse.csr_array  # the trigrams of each distinct value
    rows: Ints  # each record's row of counts

    @classmethod
    def of(cls, table: PreparedTable, name: str, kinds: Fields) -> "_Column":
        codes, values = table.column(name, kinds[name])
        return cls(trigram_counts(values), np.where(codes < 0, len(values) - 1, codes))


def _fields(tables: Tables) -> list[Fields]:
    """Give each table's useful columns, whether or not the other has their headers."""
    shared = survey(*tables.frames)[0]
    found = [
        shared | survey(own.drop(columns=other.columns, errors="ignore"))[0]
        for own, other in [(tables.left, tables.right), (tables.right, tables.left)]
    ][: len(tables.prepared)]
    for fields, name in zip(found, tables.names, strict=False):
        if not fields:
            raise InputError(
                f"The {name} has no column to search by: each is empty, constant or a row "
                "number. Give the tables that were linked."
            )
    return [*found]


def _idf(columns: list[_Column]) -> Floats:
    """Weigh each trigram by its rarity among all the cells, whichever column they are in."""
    counts = sparse.vstack([column.counts for column in columns], format="csr")
    repeats = [np.bincount(column.rows, minlength=column.counts.shape[0]) for column in columns]
    return inverse_frequencies(counts, np.concatenate(repeats))


def _weighted(column: _Column, idf: Floats) -> sparse.csr_array:
    """Give each record the TF-IDF vector of its value in one column."""
    counts = column.counts
    weights = np.sqrt(counts.data) * idf[counts.indices]
    vectors = sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
    return scaled_rows(vectors, _LENGTH_POWER)[column.rows]


def _vectors(
    tables: Tables, fields: list[Fields], chosen: Callable[[Fields], Iterable[str]]
) -> list[sparse.csr_array]:
    """Give each table's records as unit vectors: the sum of those of their chosen columns."""
    sides = [
        [_Column.of(table, name, kinds) for name in chosen(kinds)]
        for table, kinds in zip(tables.prepared, fields, strict=True)
    ]
    idf = _idf([column for side in sides for column in side])
    return [scaled_rows(sum(_weighted(column, idf) for column in side)) for side in sides]


def _ranked(vectors: list[Any], rows: Ints, depths: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    within, targets = len(vectors) == 1, vectors[-1]
    effort = max(targets.shape[0], _LEAST_EFFORT)
    for depth in np.unique(depths).tolist():
        places = np.flatnonzero(depths == depth)
        queries = vectors[0][rows[places]]
        for i, j in nearest(queries, targets, depth + within, effort):
            other = (rows[places[i]] != j) | (not within)
            i, j = i[other], j[other]
            yield places[i], j, ranks_within(i, cosines(queries, targets, i, j))


def search(tables: Tables, rows: Ints, depths: Ints, progress: bool) -> tuple[Ints, Ints]:
    """List up to ``depths`` candidates for some left rows, best first, beside the rows' places.

    People are ranked twice, and the rankings take turns: by the whole record, and by what lasts a
    lifetime. Otherwise the household left behind would crowd out a person who has moved.
    """
    fields = _fields(tables)
    views: list[Callable[[Fields], Iterable[str]]] = [list]
    if all(are_people(own) and lifelong_columns(own) for own in fields):
        views.append(lifelong_columns)
    keys, ranks = [], []
    with progress_bar(len(views) * len(rows), "Searching", progress, "record") as bar:
        for view in views:
            for i, j, rank in _ranked(_vectors(tables, fields, view), rows, depths):
                keys.append(pair_keys(i, j))
                ranks.append(rank)
                bar.update(len(np.unique(i)))
    merged = np.concatenate(keys)[np.argsort(np.concatenate(ranks), kind="stable")]
    merged = merged[np.sort(np.unique(merged, return_index=True)[1])]
    i, j = unpack_keys(merged[np.argsort(merged >> 32, kind="stable")])
    kept = np.arange(len(i)) - np.searchsorted(i, i) < depths[i]
    return i[kept], j[kept]
