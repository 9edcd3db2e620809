"""Whole records as vectors of their words, whichever fields those are in."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from linkagekit._columns.declared import Fields
from linkagekit._columns.roles import are_people, describing_columns
from linkagekit._pairs.ids import ranks_within
from linkagekit._storage import storable
from linkagekit._strings.neighbours import nearest
from linkagekit._strings.ngrams import cosines, rows_with
from linkagekit._strings.terms import scaled_rows, term_counts, word_counts
from linkagekit._strings.text import words_of_each
from linkagekit._support import Floats, Ints
from linkagekit.fields import Kind, as_kind
from linkagekit.records import Tables

_LONGEST = 600  # what identifies a record comes early in a long text
_IN_A_CODE = re.compile(r"(?<=\w)[-/.](?=\w*\d)|(?<=\d)[-/.](?=\w)")
# Between 0, where a long field would drown the others, and 1, where a word would equal a page.
_LENGTH_POWER = 0.7
_PROBES, _EFFORT, _PASSES = 2000, 2000, 2


class Tokens(Kind):
    """Words, with model numbers and the like kept whole: ``WD-73835`` is ``wd73835``."""

    def normalise_all(self, texts: list[str], style: str | None) -> list[str]:
        return words_of_each([_IN_A_CODE.sub("", text[:_LONGEST]) for text in texts])


def word_columns(fields: Fields) -> list[str]:
    """List the columns whose words say what a record is; none if the records are people."""
    kinds = {column: as_kind(kind) for column, kind in fields.items()}
    if are_people(fields) or not describing_columns(fields):
        return []
    quantities = ("date", "event_date", "place")
    return [
        column
        for column, kind in kinds.items()
        if kind.many_values and not kind.ordered_as_numbers and kind.role not in quantities
    ]


def _rows(tables: Tables, column: str, count: object) -> sparse.csr_array:
    """Count the terms of a column, for the left rows and then the right."""

    def make() -> sparse.csr_array:
        coded = tables.column(column, Tokens())
        codes = coded.left if tables.dedupe else np.concatenate([coded.left, coded.right])
        return (term_counts if count == "terms" else word_counts)(coded.values)[codes]

    return tables.cached((count, column), make)


def _documents(tables: Tables, columns: list[str]) -> Ints:
    """Count the records that have each term, and each word."""
    totals = (sum(_rows(tables, c, count) for c in columns) for count in ("terms", "words"))
    return np.stack([*map(rows_with, totals)])


@storable("comparators.Words", learned="weights rows terms words")
@dataclass(frozen=True, eq=False, repr=False)
class Words:
    """Each field's weight, and how many of the ``rows`` have each hashed term and word."""

    weights: dict[str, float]
    rows: int
    terms: Ints
    words: Ints

    def _field(self, tables: Tables, column: str) -> sparse.csr_array:
        counts = _rows(tables, column, "terms")
        idf = 1 + np.log((1 + self.rows) / (1 + self.terms[counts.indices]))
        data = (np.sqrt(counts.data) * idf).astype(np.float32)
        vectors = sparse.csr_array((data, counts.indices, counts.indptr), counts.shape)
        return scaled_rows(vectors, _LENGTH_POWER)

    def vectors(self, tables: Tables) -> sparse.csr_array:
        """Give each record's TF-IDF vector, of length 1: the left rows and then the right."""

        def make() -> sparse.csr_array:
            weighted = (self._field(tables, c) * np.float32(w) for c, w in self.weights.items())
            return scaled_rows(sum(weighted))

        return tables.cached(("record vectors", self), make)

    def rarities(self, tables: Tables) -> sparse.csr_array:
        """Give the information in each of a record's words, times the weight of its field."""
        found = None
        for column, weight in self.weights.items():
            own = _rows(tables, column, "words").copy()
            own.data[:] = weight * np.log(self.rows / self.words[own.indices].clip(2)).clip(0)
            found = own if found is None else found.maximum(own)
        return found


def probe_step(rows: int) -> int:
    return max(rows // _PROBES, 1)


def clear_pairs(vectors: sparse.csr_array, left: int, within: bool) -> tuple[Ints, Ints, Ints]:
    """Probe for mutual nearest neighbours that stand well clear; also give their runners-up."""
    probes, start = np.arange(0, left, probe_step(left)), 0 if within else left

    def best(rows: Ints, first: int, last: int, k: int) -> tuple[Ints, Floats]:
        """Give each row's k nearest among a run of the rows, or -1, and their cosines."""
        found, scores = np.full((k, len(rows)), -1), np.zeros((k, len(rows)))
        for i, j in nearest(vectors[rows], vectors[first:last], k + within, _EFFORT):
            i, j = i[rows[i] != j + first], (j + first)[rows[i] != j + first]
            cosine = cosines(vectors, vectors, rows[i], j)
            rank = ranks_within(i, cosine)
            found[rank[rank < k], i[rank < k]] = j[rank < k]
            scores[rank[rank < k], i[rank < k]] = cosine[rank < k]
        return found, scores

    (first, second), scores = best(probes, start, vectors.shape[0], 2)
    kept = np.flatnonzero(second >= 0)
    kept = kept[best(first[kept], 0, left, 1)[0][0] == probes[kept]]
    margin = (scores[0] - scores[1])[kept]
    kept = kept[margin >= np.median(margin)] if len(kept) else kept
    return probes[kept], first[kept], second[kept]


def _learn(tables: Tables, columns: list[str]) -> Words:
    rows = tables.sizes[0] + (tables.sizes[1] or 0)
    counted = tables.total(partial(_documents, columns=columns))
    words = Words(dict.fromkeys(columns, 1.0), rows, *counted)
    if len(columns) == 1 or tables.partitioned:  # a sample of each table holds few matches
        return words
    fields = {column: words._field(tables, column) for column in columns}
    units, weights = {c: scaled_rows(own) for c, own in fields.items()}, words.weights
    for _ in range(_PASSES):
        vectors = scaled_rows(sum(fields[c] * np.float32(w) for c, w in weights.items()))
        i, best, second = clear_pairs(vectors, len(tables.left), tables.dedupe)
        if not len(i):
            break
        # A field counts as far as it tells a record's partner from the runner-up.
        gains = {
            c: (cosines(u, u, i, best) - cosines(u, u, i, second)).mean() for c, u in units.items()
        }
        top = max(*gains.values(), 1e-4)
        weights = {c: float(np.sqrt(max(gain, 1e-4) / top)) for c, gain in gains.items()}
    return Words(weights, rows, words.terms, words.words)


def learn_words(tables: Tables, columns: list[str]) -> Words:
    """Learn once for the tables, as the blocker and the comparator both ask."""
    return tables.cached(("learned words", *columns), lambda: _learn(tables, columns))
