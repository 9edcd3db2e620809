"""A fitted blocker's keys for each record, as numbers that are the same in every call."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from linkagekit._pairs.ids import MIX, expand_ranges
from linkagekit._parts import offers
from linkagekit._stages.blocking import members_of
from linkagekit._stages.words import Tokens
from linkagekit._strings.terms import run_counts
from linkagekit._support import Ints, Strings
from linkagekit._values.order import value_hashes
from linkagekit._values.several import SEPARATOR
from linkagekit.blockers import NearestNeighbours
from linkagekit.records import Tables

TERMS = -1  # in place of a rule's number
_RUNS = 16
_BITS = 47  # SQLite holds these in six bytes, and a collision only adds a candidate


class Keys(NamedTuple):
    """Each key, its row, and the number of its rule."""

    keys: Ints
    rows: Ints
    rules: Ints


class _Lists(NamedTuple):
    """Each row has a run of the hashes."""

    starts: Ints
    counts: Ints
    hashes: Ints

    @classmethod
    def of(cls, codes: Ints, lists: list[list[str]]) -> "_Lists":
        counts = np.array([*map(len, lists), 0])
        hashes = value_hashes(np.array([*(one for own in lists for one in own), None], object))
        return cls((np.cumsum(counts) - counts)[codes], counts[codes], hashes)

    def beside(self, rows: Ints, hashes: Ints) -> tuple[Ints, Ints]:
        """Join each of some rows' keys with each of that row's hashes."""
        owners, places = expand_ranges(self.starts[rows], self.counts[rows])
        return rows[owners], hashes[owners] * MIX + self.hashes[places]


def _members(values: Strings, key: Any) -> list[list[str]]:
    """A cell of several values has the keys of each."""
    lists = [value.split(SEPARATOR) for value in values[:-1]]
    if not hasattr(key, "derive"):
        return lists
    return [list(dict.fromkeys(filter(None, map(key.derive, own)))) for own in lists]


def _part(tables: Tables, key: Any, kinds: Any) -> _Lists:
    def make() -> _Lists:
        coded = tables.key(getattr(key, "column", key) if hasattr(key, "derive") else key, kinds)
        return _Lists.of(coded.left, _members(coded.values, key))

    return tables.cached(("index key", repr(key)), make)


def _terms(tables: Tables, columns: list[str]) -> Iterator[tuple[Ints, Ints]]:
    """Yield each record's words, and the runs of characters that have the lowest hashes.

    Similar records share many of those (Broder, 1997), with no word spelt alike.
    """
    rows, runs = np.arange(len(tables.left)), None
    for column in columns:
        coded = tables.column(column, Tokens())
        words = _Lists.of(coded.left, [text.split() for text in coded.values[:-1]])
        yield words.beside(rows, np.zeros(len(rows), np.uint64))
        own = run_counts(coded.values)[coded.left]
        runs = own if runs is None else runs + own
    if runs is not None:
        runs.sort_indices()
        owners, places = expand_ranges(runs.indptr[:-1], np.diff(runs.indptr).clip(max=_RUNS))
        yield owners, runs.indices[places].astype(np.uint64)


class KeyMaker:
    """Parts a blocker into exact ``rules``, nearest ``neighbours``, and ``others`` with no keys."""

    def __init__(self, blocker: Any):
        members = members_of(blocker)
        self.rules = [
            one for one in members if offers(one, "exact_rules", "pairs", "pairs_prepared")
        ]
        # Shared words stand in for this class's vectors alone; another's may mean anything.
        near = [one for one in members if type(one) is NearestNeighbours]
        self.others = [
            one for one in members if not any(one is own for own in (*self.rules, *near))
        ]
        self.neighbours = max((one.k for one in near), default=0)
        self._wordy = list(dict.fromkeys(column for one in near for column in one.fields_))

    def _hashed(self, tables: Tables) -> Iterator[tuple[int, Ints, Ints]]:
        for number, rule in enumerate(self.rules):
            rows: Ints = np.arange(len(tables.left))
            hashes: Ints = np.full(len(rows), number + 1, np.uint64)
            for key in rule.keys:
                rows, hashes = _part(tables, key, rule.fields_).beside(rows, hashes)
            yield number, rows, hashes
        for rows, hashes in _terms(tables, self._wordy):
            yield TERMS, rows, hashes

    def keys(self, tables: Tables) -> Keys:
        none = np.zeros(0, np.int32)
        parts = [(none, none, none)] + [
            (
                (hashes * MIX >> np.uint64(64 - _BITS)).astype(np.int64),
                rows.astype(np.int32),
                np.full(len(rows), number, np.int16),
            )
            for number, rows, hashes in self._hashed(tables)
        ]
        return Keys(*map(np.concatenate, zip(*parts, strict=True)))
