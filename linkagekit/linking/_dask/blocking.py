"""A blocker's candidates on a cluster: counted, refused if too many, and then made."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._stages.blocking import MAX_PAIRS, blockers_in, members_of, too_many
from linkagekit._support import Ints, check_count
from linkagekit.linking._dask.joining import partitions_of_pairs
from linkagekit.linking._dask.keys import (
    RUNS,
    keys_of,
    largest_block,
    paired,
    pairs_by_rule,
    runs_of,
)
from linkagekit.linking._dask.messages import key_of
from linkagekit.linking._dask.neighbours import nearest_pairs
from linkagekit.linking._dask.partitions import Partition
from linkagekit.linking._dask.refusals import neighbours_of, rules_of
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tables import NO_ROWS, PartitionedTables, chosen
from linkagekit.linking._dask.tasks import (
    PAIRED,
    Frame,
    each,
    partitions_for,
    stacked,
    taken,
)
from linkagekit.records import Tables

PAIRS = 1_000_000  # that one task makes


class Blocks:
    """The blocks of a fitted blocker. ``most`` counts a pair once for each member that finds it."""

    def __init__(self, tables: PartitionedTables, blocker: Any, sample: Tables):
        self._tables, self._rules = tables, rules_of(blocker)
        for rule in self._rules:
            if rule.max_block is not None:
                check_count(rule.max_block, "max_block")
        cluster, rules = tables.cluster, tables.cluster.share(self._rules)
        by_key, dedupe = keys_of(tables, self._rules), tables.layout.dedupe
        self._runs = cluster.hold(each(runs_of, RUNS, by_key, rules, dedupe), "Blocking")
        census = cluster.collect(self._runs, partial(pairs_by_rule, rules=len(self._rules)))
        self._fullest = int(max(map(sum, census)))
        counts = list(zip(self._rules, np.sum(census, axis=0).tolist(), strict=True))
        self._check(blocker, counts)  # before the search for neighbours, which is slow
        self._near: list[Frame] = []
        for search in neighbours_of(blocker):
            found = shuffle(nearest_pairs(tables, search, sample), "i", tables.partitions)
            self._near.append(cluster.hold(each(_once, PAIRED, found), "Finding neighbours"))
            counts.append((search, cluster.count(self._near[-1])))
            self._check(blocker, counts)
        self.most = sum(count for _, count in counts)
        self._all: Frame = None

    def _check(self, blocker: Any, counts: list[tuple[Any, int]]) -> None:
        # A wrapper has no limit, and leaves that to its members.
        limited = (part for part in blockers_in(blocker) if hasattr(part, "max_pairs"))
        for depth, part in enumerate(limited):
            own = [item for item in counts if any(item[0] is one for one in members_of(part))]
            total, limit = sum(n for _, n in own), check_count(part.max_pairs, "max_pairs", 0)
            if total > limit and (not depth or limit != MAX_PAIRS):
                member = max(own, key=lambda item: item[1])[0]
                source = "" if member is part else f"Most come from {member!r}. "
                raise too_many(part, total, limit, source + self._cause(member))

    def _cause(self, member: Any) -> str:
        tables, numbers = self._tables, [k for k, rule in enumerate(self._rules) if rule is member]
        if not numbers:
            return ""
        pairs, row = max(
            tables.cluster.collect(self._runs, partial(largest_block, rule=numbers[0]))
        )
        partition = Partition(tables.layout, tables.sample(0, 0, np.array([row], np.uint64)))
        key = ", ".join(repr(partition.key(key, member.fields_).values[0]) for key in member.keys)
        return f"The key {key} alone makes {pairs:,}. "

    def pairs_of(self, left_rows: float, also: Ints = NO_ROWS) -> Frame:
        """Hold the pairs of a sample of this many left records, and ``also`` of some others.

        They are shuffled by their left record, and come once for each member that finds them.
        """
        tables, share = self._tables, min(left_rows / max(self._tables.sizes[0], 1), 1)
        cluster, last = tables.cluster, tables.last_row(0, left_rows)
        of_left = partial(_of_left, last=last, also=also)
        if self._all is not None:
            return cluster.hold(each(of_left, PAIRED, self._all), "Pairing")
        pair = partial(paired, last=last, also=also)
        # Large blocks are paired bit by bit.
        slices = partitions_for(self._fullest * share, PAIRS * cluster.room)
        found = stacked(
            [each(partial(pair, k=k, of=slices), PAIRED, self._runs) for k in range(slices)]
            + [each(of_left, PAIRED, own) for own in self._near]
        )
        partitions = partitions_of_pairs(tables, self.most * share)
        return cluster.hold(shuffle(found, "i", partitions), "Pairing")

    def all_pairs(self) -> Frame:
        """Hold every pair, in place of the blocks."""
        if self._all is None:
            self._all, self._runs, self._near = self.pairs_of(self._tables.sizes[0]), None, []
        return self._all


def _of_left(pairs: pd.DataFrame, last: np.uint64, also: Ints) -> pd.DataFrame:
    return pairs[chosen(pairs["i"], last, also)]


def _once(pairs: pd.DataFrame) -> pd.DataFrame:
    return taken(pairs, np.flatnonzero(~pd.Series(key_of(pairs["i"], pairs["j"])).duplicated()))
