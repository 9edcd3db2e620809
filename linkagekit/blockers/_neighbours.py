"""Blocking by similarity, which needs no field to agree exactly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import sparse

from linkagekit._columns.declared import Fields, KindLike, kind_key
from linkagekit._pairs.candidates import Candidates, Listed
from linkagekit._stages.blocking import MAX_PAIRS
from linkagekit._stages.words import Tokens, Words, learn_words
from linkagekit._storage import storable
from linkagekit._strings.neighbours import nearest
from linkagekit._strings.ngrams import rarities, rows_with, trigram_counts, unit_vectors
from linkagekit._strings.terms import scaled_rows, word_pairs
from linkagekit._support import Floats, Ints, check_count
from linkagekit.blockers._base import TableBlocker
from linkagekit.errors import InputError
from linkagekit.records import Tables

# In tables so many times as long as the effort, it no longer reaches through a record's words.
_OUT_OF_REACH = 20


def _trigrams(tables: Tables, fields: Fields) -> sparse.csr_array:
    def count(column: str) -> sparse.csr_array:
        coded = tables.column(column, fields[column])
        codes = coded.left if tables.dedupe else np.concatenate([coded.left, coded.right])
        return trigram_counts(coded.values)[codes]

    key = "trigrams", *((column, kind_key(kind)) for column, kind in fields.items())
    return tables.cached(key, lambda: sum(map(count, fields)))


def _documents(tables: Tables, fields: Fields) -> Ints:
    return rows_with(_trigrams(tables, fields))


def _vectors(tables: Tables, fields: Fields, idf: Floats) -> sparse.csr_array:
    return unit_vectors(_trigrams(tables, fields), idf)[0]


def _with_word_pairs(tables: Tables, words: Words) -> sparse.csr_array:
    pairs = scaled_rows(word_pairs(words.rarities(tables)))
    both = sparse.hstack([words.vectors(tables), pairs], format="csr")
    paired = np.diff(pairs.indptr) > 0
    both.data[np.repeat(paired, np.diff(both.indptr))] *= np.float32(0.5**0.5)
    return both


@storable(
    "blockers.NearestNeighbours",
    settings="columns k effort max_pairs",
    later="words",
    learned="fields_ words_ word_pairs_",
)
@dataclass(init=False)
class NearestNeighbours(TableBlocker):
    """Pair each record with those most like it, by TF-IDF over character trigrams.

    Parameters
    ----------
    *columns
        The columns to read, as one text. By default, every field.
    k
        The neighbours to find for each record of each table.
    effort
        The most rows to visit for one record. They are reached through its rarest trigrams, so
        the search is approximate and its time grows in step with the tables.
    words
        Compare whole words and runs of four characters too, and weigh each column by how well it
        tells a record's nearest neighbour from the next. This suits long or noisy text. Where a
        table has over 20 times ``effort`` rows, even a record's rarest words may be common, so
        pairs of words are compared as well.
    max_pairs
        More pairs than this are refused.

    Examples
    --------
    >>> import pandas as pd
    >>> papers = pd.DataFrame({"title": ["On linkage", "Gene maps", "On lnkage", "Gene map"]})
    >>> NearestNeighbours(k=1).pairs(papers).tolist()
    [(0, 2), (1, 3)]
    """

    columns: tuple[str, ...]
    k: int
    effort: int
    max_pairs: int
    words: bool = field(default=False, repr=False)
    word_pairs_ = False

    def __init__(
        self,
        *columns: str,
        k: int = 10,
        effort: int = 2000,
        max_pairs: int = MAX_PAIRS,
        words: bool = False,
    ):
        self.words = words
        self.columns, self.k, self.effort, self.max_pairs = columns, k, effort, max_pairs

    def _columns(self, tables: Tables) -> Iterable[str]:
        if not (self.columns or tables.fields):
            raise InputError("NearestNeighbours needs a column that both tables have.")
        return self.columns or tables.fields

    def _learn(self, tables: Tables) -> None:
        self.word_pairs_ = self.words
        if self.words:
            self.words_ = learn_words(tables, list(self.fields_))

    def columns_read(self) -> list[tuple[str, KindLike]]:
        """List the columns that are read once it is fitted, each with the kind it is read as."""
        return [(column, Tokens() if self.words else kind) for column, kind in self.fields_.items()]

    def vectoriser(self, tables: Tables) -> Callable[[Tables], sparse.csr_array]:
        """Make a function from any part of the tables to a unit vector for each of its records."""
        if (
            self.word_pairs_
            and max(size or 0 for size in tables.sizes) > _OUT_OF_REACH * self.effort
        ):
            return partial(_with_word_pairs, words=self.words_)
        if self.words:
            return self.words_.vectors
        documents = tables.total(partial(_documents, fields=self.fields_))
        idf = rarities(documents, tables.sizes[0] + (tables.sizes[1] or 0))
        return partial(_vectors, fields=self.fields_, idf=idf)

    def _candidates(self, tables: Tables) -> Candidates:
        k, effort = check_count(self.k, "k"), check_count(self.effort, "effort")
        vectors, rows = self.vectoriser(tables)(tables), len(tables.left)
        found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        if tables.dedupe:  # each record finds itself too
            found += nearest(vectors, vectors, k + 1, effort)  # type: ignore[arg-type]
        else:
            left, right = vectors[:rows], vectors[rows:]
            del vectors
            found += nearest(left, right, k, effort)  # type: ignore[arg-type]
            found += [(i, j) for j, i in nearest(right, left, k, effort)]  # type: ignore[misc]
        i, j = map(np.concatenate, zip(*found, strict=True))
        return Listed(i, j, rows, tables.dedupe)
