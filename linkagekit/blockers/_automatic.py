"""Blocking rules chosen from the data, under a budget of pairs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Protocol, TypeAlias

import numpy as np

from linkagekit._storage._registry import storable
from linkagekit._support import Ints, check_count
from linkagekit.blockers._base import MAX_PAIRS, Blocker, TableBlocker
from linkagekit.blockers._candidates import Candidates, equal_keys
from linkagekit.blockers._exact import Exact
from linkagekit.blockers._keys import (
    Key,
    Prefix,
    Soundex,
    block_sizes,
    code_key,
    joint_codes,
    key_columns,
)
from linkagekit.blockers._neighbours import NearestNeighbours
from linkagekit.blockers._union import Union
from linkagekit.errors import InputError
from linkagekit.records._kinds import DATE_KINDS, NAME_KINDS
from linkagekit.records._pairs import expand_ranges, pair_keys
from linkagekit.records._stage import fit_stage
from linkagekit.records._tables import Coded, Tables

_LARGE = 150_000
_COLUMNS = 8
_RULES = 60
_LARGEST_BLOCK = 1000
_SAMPLED_ROWS = 1000


def _information(coded: Coded) -> float:
    """Say how many bits an agreement gives, on average over the records."""
    counts = coded.counts(coded.left) + coded.counts(coded.right)
    counts = counts[counts > 0]
    bits = (counts * np.log2(counts.sum() / counts)).sum()
    return float(bits / max(len(coded.left) + len(coded.right), 1))


class Trial(Protocol):
    """A rule's blocks, as far as choosing among the rules needs them.

    ``crowded`` is the share of left rows in large blocks. ``pairs`` are those of the sampled left
    ``rows``, and ``sizes`` their blocks'.
    """

    crowded: float
    rows: Ints
    pairs: Ints
    sizes: Ints


Rule: TypeAlias = tuple[Key, ...]
Attempt: TypeAlias = Callable[[list[Rule], int], Sequence[Trial]]
"""Try some rules, given the size above which a block is large."""


class _Trial:
    rows: Ints

    def __init__(self, parts: Sequence[Coded], dedupe: bool, small: int):
        left, right = joint_codes(parts)
        sizes = block_sizes(left, right)
        self.crowded = float((sizes > small).sum() / max(np.count_nonzero(sizes), 1))
        rows = np.unique(np.linspace(0, len(left), _SAMPLED_ROWS, endpoint=False).astype(int))
        self.rows = rows = rows[: len(left)]
        rows = rows[(sizes[rows] > 0) & (sizes[rows] <= _LARGEST_BLOCK)]
        ranges = equal_keys(left, right, dedupe)
        owners, places = expand_ranges(ranges.starts[rows], ranges.counts[rows])
        self.pairs: Ints = pair_keys(rows[owners], ranges.order[places])
        self.sizes: Ints = sizes[rows][owners]


def _largest_block(trials: Sequence[Trial], allowed: int) -> int:
    """Find the cap on blocks at which the sampled rows have ``allowed`` distinct pairs."""
    pairs = np.concatenate([trial.pairs for trial in trials])
    sizes = np.concatenate([trial.sizes for trial in trials])
    order = np.argsort(sizes, kind="stable")
    smallest = np.sort(sizes[order][np.unique(pairs[order], return_index=True)[1]])
    return _LARGEST_BLOCK if len(smallest) <= allowed else max(int(smallest[allowed]) - 1, 2)


@storable("blockers.Automatic")
@dataclass(init=False)
class Automatic(TableBlocker):
    """Pair the records that agree on anything rare, or are each other's nearest neighbours.

    ``fit`` lists exact rules on one, two or three keys, and sets one ``max_block`` for all of
    them, as high as the budget allows. ``blocker_`` shows the result.

    Parameters
    ----------
    *columns
        The columns to block on. By default, every field.
    pairs_per_record
        The budget for the exact rules, met approximately. By default 30, or 8 if there are more
        than 150,000 records.
    neighbours
        The ``k`` of :class:`NearestNeighbours`, or 0 for none. By default 10, and 20 within one
        table; but none for more than 150,000 records, unless most fields are free text.
    max_pairs
        More pairs than this are refused.
    """

    columns: tuple[str, ...]
    pairs_per_record: int | None
    neighbours: int | None
    max_pairs: int = field(repr=False)

    def __init__(
        self,
        *columns: str,
        pairs_per_record: int | None = None,
        neighbours: int | None = None,
        max_pairs: int = MAX_PAIRS,
    ):
        self.columns, self.pairs_per_record = columns, pairs_per_record
        self.neighbours, self.max_pairs = neighbours, max_pairs

    def _columns(self, tables: Tables) -> Iterable[str]:
        if not (self.columns or tables.fields):
            raise InputError("Automatic needs a column that both tables have.")
        return self.columns or tables.fields

    def _keys(self, tables: Tables) -> list[Key]:
        bits = {column: _information(self._column(tables, column)) for column in self.fields_}
        columns = sorted(bits, key=lambda column: (-bits[column], str(column)))[:_COLUMNS]
        keys: list[Key] = [c for rank, c in enumerate(columns) if bits[c] > 2 or rank < 3]
        for column in key_columns(keys):
            kind = self.fields_[column]
            if kind in NAME_KINDS and bits[column] > 5:
                keys.append(Soundex(column))
            elif kind in (*DATE_KINDS, "text"):
                keys.append(Prefix(column, 12 if kind == "text" else 4))
        return keys

    def _trials(self, keys: list[Key], small: int, attempt: Attempt) -> dict[Rule, Trial]:
        """Try each key, and add a key to a rule only while its blocks are too large."""
        trials: dict[Rule, Trial] = {}
        for size, crowded in ((1, 0), (2, 0.02), (3, 0.2)):
            rules = []
            for rule in combinations(keys, size):
                shorter = [trials.get(part) for part in combinations(rule, size - 1) if part]
                needed = all(trial and trial.crowded > crowded for trial in shorter)
                if needed and len(set(key_columns(rule))) == size:
                    rules.append(rule)
            if rules := rules[: _RULES - len(trials)]:
                trials.update(zip(rules, attempt(rules, small), strict=True))
        return trials

    def _learn(self, tables: Tables) -> None:
        def attempt(rules: list[Rule], small: int) -> list[Trial]:
            coded = ([code_key(key, tables, self.fields_) for key in rule] for rule in rules)
            return [_Trial(parts, tables.dedupe, small) for parts in coded]

        self._choose(tables, len(tables.left), 0 if tables.dedupe else len(tables.right), attempt)

    def _choose(self, tables: Tables, left: int, right: int, attempt: Attempt) -> None:
        """Set the rules for tables of these sizes. On a cluster, ``tables`` is only a sample."""
        records = left + right
        large = records > _LARGE
        budget = (8 if large else 30) if self.pairs_per_record is None else self.pairs_per_record
        trials = self._trials(self._keys(tables), check_count(budget, "pairs_per_record"), attempt)
        sampled = len(next(iter(trials.values())).rows) / max(left, 1)
        cap = _largest_block(list(trials.values()), int(budget * records * sampled))
        members: list[Blocker] = [Exact(*rule, max_block=cap) for rule in trials]
        k = self.neighbours
        if k is None:
            texts = sum(kind == "text" for kind in self.fields_.values())
            k = 0 if large and 2 * texts < len(self.fields_) else 20 if tables.dedupe else 10
        if check_count(k, "neighbours", 0):
            members.append(NearestNeighbours(*self.fields_, k=k))
        self.blocker_ = fit_stage(Union(*members, max_pairs=self.max_pairs), tables)

    def _candidates(self, tables: Tables) -> Candidates:
        return self.blocker_._candidates(tables)

    def _count(self, candidates: Candidates) -> int:
        return self.blocker_._count(candidates)

    def _cause(self, tables: Tables, candidates: Candidates) -> str:
        return self.blocker_._cause(tables, candidates)
