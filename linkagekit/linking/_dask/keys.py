"""An exact rule's blocks, within partitions: its keys are hashed, and shuffled by the hash."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.declared import Fields
from linkagekit._pairs.blocks import blocks_up_to
from linkagekit._pairs.ids import MIX, expand_ranges
from linkagekit._stages.blocking import key_columns
from linkagekit._support import Ints
from linkagekit._values.order import value_hashes
from linkagekit.blockers import Exact
from linkagekit.linking._dask.partitions import Layout, Partition
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tables import PartitionedTables, chosen
from linkagekit.linking._dask.tasks import Frame, each, empty, stacked

KEYS = 1_000_000  # in one partition
_KEYED = empty({"key": "uint64", "row": "uint64", "rule": "int16", "right": "bool"})
RUNS = empty({"row": "uint64", "rule": "int16", "start": "int32", "count": "int32"})
"""Each row meets ``count`` rows of the same frame, from the place ``start``."""


def _hash_key(partition: Partition, key: Any, kinds: Fields) -> Ints:
    """Give each row a number for its key that is the same in every partition; 0 if missing."""
    coded = partition.key(key, kinds)
    return partition.cached(("hash", id(coded)), lambda: value_hashes(coded.values)[coded.left])


def joint_hashes(hashes: pd.DataFrame, columns: list[str]) -> Ints:
    parts = [hashes[column].to_numpy() for column in columns]
    total = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        total = total * MIX + part
    return np.where(np.minimum.reduce(parts) > 0, total, 0)


def _first_of_each(keys: Ints, most: int) -> Ints:
    """Give the places of up to ``most`` of each key."""
    order = np.argsort(keys)
    ordered = keys[order]
    return np.append(order[:most], order[most:][ordered[most:] != ordered[:-most]])


def hashed(stored: pd.DataFrame, layout: Layout, keys: list[tuple[Any, Fields]]) -> pd.DataFrame:
    """Give the rows, and each key's hashes under its number."""
    partition = Partition(layout, stored)
    hashes = {str(k): _hash_key(partition, *key) for k, key in enumerate(keys)}
    return pd.DataFrame({"row": stored["row"].to_numpy(), **hashes}, copy=False)


def _keyed(
    hashes: pd.DataFrame, side: int, rules: list[tuple[int, list[str], int | None]]
) -> pd.DataFrame:
    rows, parts = hashes["row"].to_numpy(), [_KEYED]
    for number, columns, max_block in rules:
        keys = joint_hashes(hashes, columns)
        kept = np.flatnonzero(keys)
        if max_block is not None:
            # One row too many is enough to rule a block out, and a common key floods no worker.
            kept = kept[_first_of_each(keys[kept], max_block + 1)]
        part = {"key": keys[kept], "row": rows[kept], "rule": np.int16(number), "right": bool(side)}
        parts.append(pd.DataFrame(part, copy=False))
    return pd.concat(parts, ignore_index=True)


def keys_of(tables: PartitionedTables, rules: list[Exact]) -> Frame:
    """Give each record's key under each rule, with equal keys in one partition."""
    keys: list[tuple[Any, Fields]] = []
    plans = []
    for number, rule in enumerate(rules):
        own = [(key, {c: rule.fields_[c] for c in key_columns([key])}) for key in rule.keys]
        keys += [key for key in own if key not in keys]
        plans.append((number, [str(keys.index(key)) for key in own], rule.max_block))
    cluster, hashes = tables.cluster, partial(hashed, layout=tables.layout, keys=keys)
    step = max(KEYS * cluster.room * tables.partitions // max(*tables.lengths, 1), 1)
    keyed = []
    for side, frame in enumerate(tables.frames):
        frame = each(hashes, hashes(frame._meta), frame)
        lots = (plans[start : start + step] for start in range(0, len(rules) or 1, step))
        keyed += [each(partial(_keyed, side=side, rules=lot), _KEYED, frame) for lot in lots]
    return shuffle(
        stacked(keyed), "key", cluster.partitions(sum(tables.lengths) * len(rules), KEYS)
    )


def runs_of(keyed: pd.DataFrame, rules: list[Exact], within: bool) -> pd.DataFrame:
    """Find the blocks, and drop the rows that are in no pair. Within one table all are left."""
    keys, rows, rule_of, is_right = (keyed[name].to_numpy() for name in _KEYED.columns)
    order, parts, size = np.argsort(rule_of, kind="stable"), [RUNS], 0
    bounds = np.cumsum(np.bincount(rule_of, minlength=len(rules)))
    for number, (rule, own) in enumerate(zip(rules, np.split(order, bounds), strict=False)):
        left, right = own[~is_right[own]], own[is_right[own]]
        if not len(left):
            continue
        if within:  # a row meets the higher rows
            left = left[np.argsort(rows[left])]
        codes, distinct = pd.factorize(keys[np.append(left, right)])
        ours, theirs = (codes, codes) if within else np.split(codes, [len(left)])
        ranges = blocks_up_to(ours, theirs, within, rule.max_block)
        meeting, in_use = np.flatnonzero(ranges.counts), np.zeros(len(distinct), bool)
        in_use[ours[meeting]] = True
        met = in_use[theirs[ranges.order]]
        starts = size + np.cumsum(met)[ranges.starts[meeting]] - 1
        targets = (left if within else right)[ranges.order[met]]
        none = np.zeros(len(targets), np.int32)
        part = {
            "row": rows[np.append(targets, left[meeting])],
            "rule": np.int16(number),
            "start": np.append(none, starts.astype(np.int32)),
            "count": np.append(none, ranges.counts[meeting]),
        }
        parts.append(pd.DataFrame(part, copy=False))
        size += len(parts[-1])
    return pd.concat(parts, ignore_index=True)


def pairs_by_rule(runs: pd.DataFrame, rules: int) -> Ints:
    return np.bincount(runs["rule"], runs["count"], rules).astype(np.int64)


def largest_block(runs: pd.DataFrame, rule: int) -> tuple[int, int]:
    """Give the pairs of a rule's largest block, and one of its left rows."""
    runs = runs[(runs["rule"] == rule) & (runs["count"] > 0)]
    ends = (runs["start"] + runs["count"]).to_numpy()  # the runs of one block end together
    if not len(ends):
        return 0, 0
    pairs = np.bincount(ends, runs["count"])
    return int(pairs.max()), int(runs["row"].to_numpy()[ends == pairs.argmax()][0])


def paired(runs: pd.DataFrame, last: np.uint64, also: Ints, k: int, of: int) -> pd.DataFrame:
    """Make the k-th of some slices of the pairs of the chosen left rows."""
    rows, starts, counts = (runs[name].to_numpy() for name in ("row", "start", "count"))
    left = np.flatnonzero((counts > 0) & chosen(rows, last, also))[k::of]
    i, j = expand_ranges(starts[left], counts[left])
    return pd.DataFrame({"i": rows[left][i], "j": rows[j]}, copy=False)
