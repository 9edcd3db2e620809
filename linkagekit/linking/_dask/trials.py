"""Trying out blocking rules: a few left rows, against the whole tables."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.declared import Fields
from linkagekit._pairs.blocks import LARGEST_BLOCK, SAMPLED_ROWS, Trial
from linkagekit._pairs.candidates import equal_keys
from linkagekit._pairs.ids import MIX
from linkagekit._support import Ints
from linkagekit.linking._dask.keys import hashed, joint_hashes
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import each

Probes = list[tuple[list[str], pd.Index]]
"""For each rule, the columns that hold its keys' hashes, and the joint hashes to look for."""


def _found(hashes: pd.DataFrame, probes: Probes) -> list[Ints]:
    return [pd.Index(wanted.values).get_indexer(joint_hashes(hashes, c)) for c, wanted in probes]


def _counts(hashes: pd.DataFrame, probes: Probes) -> list[Ints]:
    found = zip(_found(hashes, probes), probes, strict=True)
    return [np.bincount(codes + 1, minlength=len(wanted) + 1)[1:] for codes, (_, wanted) in found]


def _added(parts: list[list[Ints]]) -> list[Ints]:
    return [np.sum(counts, axis=0) for counts in zip(*parts, strict=True)]


def _members(hashes: pd.DataFrame, probes: Probes) -> list[tuple[Ints, Ints]]:
    return [(c[c >= 0], hashes["row"].to_numpy()[c >= 0]) for c in _found(hashes, probes)]


class HashedKeys:
    """Some blocking keys, hashed for every record and held by the workers."""

    def __init__(self, tables: PartitionedTables, keys: list[Any], kinds: Fields):
        self.keys, self._tables = keys, tables
        hashes = partial(hashed, layout=tables.layout, keys=[(key, dict(kinds)) for key in keys])
        self._probe = hashes(tables.sample(0, SAMPLED_ROWS))
        sides = [each(hashes, self._probe[:0], frame) for frame in tables.frames]
        self._sides = tables.cluster.hold_all(sides, "Trying rules")

    def try_rules(self, rules: Sequence[Sequence[Any]], small: int) -> list[Trial]:
        cluster, probe, sides = self._tables.cluster, self._probe, self._sides
        columns = [[str(self.keys.index(key)) for key in rule] for rule in rules]
        own = [joint_hashes(probe, names) for names in columns]
        probes = [(c, pd.Index(np.unique(h[h > 0]))) for c, h in zip(columns, own, strict=True)]
        counts = [cluster.collect(side, partial(_counts, probes=probes), _added) for side in sides]
        blocks = [np.max(both, axis=0) for both in zip(*counts, strict=True)]
        sizes = [np.append(n, 0)[c] for n, c in zip(blocks, _found(probe, probes), strict=True)]
        probes = [
            (names, wanted[size <= LARGEST_BLOCK])
            for (names, wanted), size in zip(probes, blocks, strict=True)
        ]
        members = zip(*cluster.collect(sides[-1], partial(_members, probes=probes)), strict=True)
        trials = []
        for left, size, parts in zip(_found(probe, probes), sizes, members, strict=True):
            right, rows = map(np.concatenate, zip(*parts, strict=True))
            i, j = equal_keys(left, right, False).rows(0, len(left))
            ours = probe["row"].to_numpy()[i] * MIX
            if self._tables.layout.dedupe:  # a pair counts for one of its rows, chosen by chance
                later = ours < rows[j] * MIX
                i, j, ours = i[later], j[later], ours[later]
            trials.append(Trial.of(size, small, len(probe), ours + rows[j], size[i]))
        return trials
