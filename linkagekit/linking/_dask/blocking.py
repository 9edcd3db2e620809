"""Exact rules on a cluster: hash the keys, shuffle by the hash, and pair within partitions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.declared import Fields
from linkagekit._pairs.blocks import blocks_up_to
from linkagekit._pairs.candidates import Ranges
from linkagekit._pairs.ids import MIX
from linkagekit._stages.blocking import MAX_PAIRS, blockers_in, too_many
from linkagekit._support import Ints, check_count
from linkagekit._values.order import value_hashes
from linkagekit.blockers import Exact
from linkagekit.linking._dask import tables as sizing
from linkagekit.linking._dask.messages import key_of
from linkagekit.linking._dask.neighbours import nearest_pairs
from linkagekit.linking._dask.partitions import Layout, Partition
from linkagekit.linking._dask.refusals import neighbours_of, rules_of
from linkagekit.linking._dask.tables import NO_ROWS, PartitionedTables, chosen
from linkagekit.linking._dask.tasks import (
    PAIRED,
    Frame,
    each,
    empty,
    partitions_for,
    shuffle,
    stacked,
)
from linkagekit.records import Tables

KEYS = 500_000  # in one partition
_WORDY = 2  # a record's words take several times the room of its fields
_KEYED = empty({"key": "uint64", "row": "uint64", "rule": "int16", "right": "bool"})


def hash_key(partition: Partition, key: Any, kinds: Fields) -> Ints:
    """Give each row a number for its key that is the same in every partition; 0 if missing."""
    coded = partition.key(key, kinds)
    return partition.cached(("hash", id(coded)), lambda: value_hashes(coded.values)[coded.left])


def joint_hashes(parts: Sequence[Ints]) -> Ints:
    total = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        total = total * MIX + part
    return np.where(np.minimum.reduce(parts) > 0, total, 0)


def _keyed(stored: pd.DataFrame, side: int, layout: Layout, rules: list[Exact]) -> pd.DataFrame:
    partition, rows, parts = Partition(layout, stored), stored["row"].to_numpy(), [_KEYED]
    for number, rule in enumerate(rules):
        keys = joint_hashes([hash_key(partition, key, rule.fields_) for key in rule.keys])
        kept = keys > 0
        if rule.max_block is not None:
            # One row too many is enough to rule a block out, and a common key floods no worker.
            kept &= pd.Series(keys).groupby(keys, sort=False).cumcount() <= rule.max_block
        part = {"key": keys[kept], "row": rows[kept], "rule": np.int16(number), "right": bool(side)}
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def _blocks(
    keyed: pd.DataFrame, rules: list[Exact], within: bool
) -> Iterator[tuple[int, Ints, Ints, Ranges]]:
    """Yield each rule's number, its places in ``keyed``, their keys' codes, and its blocks.

    The places and codes are of the left rows and then the right. Within one table all are left.
    """
    rule_of, is_right, keys = (keyed[name].to_numpy() for name in ("rule", "right", "key"))
    for number, rule in enumerate(rules):
        own = np.flatnonzero(rule_of == number)
        left, right = own[~is_right[own]], own[is_right[own]]
        if len(left):
            places = np.append(left, right)
            codes = pd.factorize(keys[places])[0]
            ours, theirs = (codes, codes) if within else np.split(codes, [len(left)])
            yield number, places, codes, blocks_up_to(ours, theirs, within, rule.max_block)


def _in_use(keyed: pd.DataFrame, rules: list[Exact], within: bool) -> pd.DataFrame:
    """Drop the keys that make no pair. Within one table, a row then meets the higher rows."""
    kept = np.zeros(len(keyed), bool)
    for _, places, codes, ranges in _blocks(keyed, rules, within):
        kept[places] = _pairs_by_key(codes, ranges)[codes] > 0
    return keyed[kept].sort_values("row") if within else keyed[kept]


def _pairs_by_key(codes: Ints, ranges: Ranges) -> Ints:
    return np.bincount(codes[: len(ranges.counts)], ranges.counts, int(codes.max()) + 1)


def _census(keyed: pd.DataFrame, rules: list[Exact], within: bool) -> list[tuple[int, int, int]]:
    """For each rule give its pairs, those of its largest block, and a left row of that block."""
    found = [(0, 0, 0)] * len(rules)
    for number, places, codes, ranges in _blocks(keyed, rules, within):
        pairs = _pairs_by_key(codes, ranges)
        row = keyed["row"].iloc[places[np.argmax(codes == pairs.argmax())]]
        found[number] = int(pairs.sum()), int(pairs.max()), int(row)
    return found


def _paired(
    keyed: pd.DataFrame,
    rules: list[Exact],
    within: bool,
    last: np.uint64,
    also: Ints,
    k: int,
    of: int,
) -> pd.DataFrame:
    parts = [PAIRED]
    for _, places, _, ranges in _blocks(keyed, rules, within):
        rows = keyed["row"].to_numpy()[places]
        left, right = (rows, rows) if within else np.split(rows, [len(ranges.counts)])
        ranges.counts[~chosen(left, last, also) | (left % np.uint64(of) != k)] = 0
        i, j = ranges.rows(0, len(left))
        parts.append(pd.DataFrame({"i": left[i], "j": right[j]}))
    return pd.concat(parts, ignore_index=True)


class Blocks:
    """The blocks of a fitted blocker. ``most`` counts a pair once for each rule that finds it."""

    def __init__(self, tables: PartitionedTables, blocker: Any, sample: Tables):
        self._tables, self._rules = tables, rules_of(blocker)
        for rule in self._rules:
            if rule.max_block is not None:
                check_count(rule.max_block, "max_block")
        cluster, rules = tables.cluster, tables.cluster.share(self._rules)
        layout = cluster.share(tables.layout)
        sides = [each(_keyed, _KEYED, f, k, layout, rules) for k, f in enumerate(tables.frames)]
        partitions = cluster.partitions(sum(tables.lengths) * len(self._rules), KEYS)
        keyed, dedupe = shuffle(stacked(sides), "key", partitions), tables.layout.dedupe
        self._keyed = cluster.hold(each(_in_use, _KEYED, keyed, rules, dedupe), "Blocking")
        count = partial(_census, rules=self._rules, within=dedupe)
        parts = cluster.collect(self._keyed, count)
        census = np.array(parts, object).reshape(len(parts), len(self._rules), 3)
        self.most, self._fullest = census[..., 0].sum(), census[..., 0].sum(axis=1).max()
        self._check(blocker, census)
        self._near = [nearest_pairs(tables, one, sample) for one in neighbours_of(blocker)]
        self.most += sum(map(cluster.count, self._near))

    def _check(self, blocker: Any, census: Any) -> None:
        of_rule = {id(rule): census[:, k] for k, rule in enumerate(self._rules)}
        first = True
        for part in blockers_in(blocker):
            counts = [(of_rule[id(rule)][:, 0].sum(), rule) for rule in rules_of(part)]
            if not hasattr(part, "max_pairs"):  # a wrapper, whose members have the limit
                continue
            total, limit = sum(n for n, _ in counts), check_count(part.max_pairs, "max_pairs", 0)
            outermost, first = first, False
            if total > limit and (outermost or limit != MAX_PAIRS):
                rule = max(counts, key=lambda item: item[0])[1]
                _, pairs, row = max(of_rule[id(rule)].tolist(), key=lambda item: item[1])
                source = "" if rule is part else f"Most come from {rule!r}. "
                cause = f"{source}The key {self._key_of(rule, row)} alone makes {pairs:,}. "
                raise too_many(part, total, limit, cause)

    def _key_of(self, rule: Exact, row: int) -> str:
        tables = self._tables
        found = tables.cluster.collect(tables.frames[0], lambda part: part[part["row"] == row])
        partition = Partition(tables.layout, pd.concat(found))
        return ", ".join(repr(partition.key(key, rule.fields_).values[0]) for key in rule.keys)

    def pairs(self, left_rows: float, also: Ints = NO_ROWS) -> Frame:
        """Make the pairs of a sample of this many left records, or of all, and ``also`` of some.

        Each comes once, and they are shuffled by their left record.
        """
        tables, share = self._tables, min(left_rows / max(self._tables.sizes[0], 1), 1)
        rules, last = tables.cluster.share(self._rules), tables.last_row(0, left_rows)
        pair = partial(_paired, within=tables.layout.dedupe, last=last, also=also)
        # Large blocks are paired bit by bit.
        slices = partitions_for(self._fullest * share, 2 * sizing.PAIRS * tables.cluster.room)
        found = stacked(
            [each(partial(pair, k=k, of=slices), PAIRED, self._keyed, rules) for k in range(slices)]
            + [each(partial(_of_left, last=last, also=also), PAIRED, own) for own in self._near]
        )
        size = sizing.PAIRS // _WORDY if tables.wordy else 2 * sizing.PAIRS
        partitions = max(tables.cluster.partitions(self.most * share, size), tables.partitions)
        return tables.cluster.hold(each(_once, PAIRED, shuffle(found, "i", partitions)), "Pairing")

    def release(self) -> None:
        self._keyed, self._near = None, []


def _of_left(pairs: pd.DataFrame, last: np.uint64, also: Ints) -> pd.DataFrame:
    return pairs[chosen(pairs["i"], last, also)]


def _once(pairs: pd.DataFrame) -> pd.DataFrame:
    first = ~pd.Index(key_of(pairs["i"], pairs["j"])).duplicated()
    return pairs[first].reset_index(drop=True)
