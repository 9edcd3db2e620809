"""Exact rules on a cluster: hash the keys, shuffle by the hash, and pair within partitions."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._support import Ints, check_count, import_extra
from linkagekit.blockers import Exact
from linkagekit.blockers._base import MAX_PAIRS
from linkagekit.blockers._candidates import Ranges
from linkagekit.blockers._keys import Key, code_key
from linkagekit.errors import TooManyPairsError
from linkagekit.linking._cluster._parts import rules_of, within
from linkagekit.linking._cluster._tables import Layout, Piece, Spread
from linkagekit.linking._cluster._tasks import Frame, each, empty, partitions_for, shuffle
from linkagekit.linking._job import _MIX

KEYS, PAIRS = 500_000, 400_000  # in one partition
_KEYED = empty({"key": "uint64", "row": "uint64", "rule": "int16", "right": "bool"})
_PAIRED = empty({"i": "uint64", "j": "uint64"})


def hash_key(piece: Piece, side: int, key: Key, kinds: Mapping[str, str]) -> Ints:
    """Give each row a number for its key that is the same in every partition; 0 if missing."""
    coded = code_key(key, piece, kinds)

    def make() -> Ints:
        hashes = pd.util.hash_array(coded.values[:-1], categorize=False)
        return np.append(hashes, np.uint64(0))[(coded.left, coded.right)[side]]

    return piece.cached(("hash", side, id(coded)), make)


def joint_hashes(parts: Sequence[Ints]) -> Ints:
    total = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        total = total * _MIX + part
    return np.where(np.minimum.reduce(parts) > 0, total, 0)


def _keyed(stored: pd.DataFrame, side: int, layout: Layout, rules: list[Exact]) -> pd.DataFrame:
    piece, rows, parts = Piece.of_one(layout, stored, side), stored["row"].to_numpy(), []
    for number, rule in enumerate(rules):
        keys = joint_hashes([hash_key(piece, side, key, rule.fields_) for key in rule.keys])
        kept = keys > 0
        if rule.max_block is not None:
            # One row too many is enough to rule a block out, and a common key floods no worker.
            kept &= pd.Series(keys).groupby(keys, sort=False).cumcount() <= rule.max_block
        part = {"key": keys[kept], "row": rows[kept], "rule": np.int16(number), "right": bool(side)}
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def _block(keyed: pd.DataFrame, rule: Exact) -> tuple[Ints, Ints, Ranges]:
    codes, rows, right = pd.factorize(keyed["key"])[0], keyed["row"].values, keyed["right"].values
    return rows[~right], rows[right], rule._of_codes(codes[~right], codes[right], False)


def _in_use(keyed: pd.DataFrame, rules: list[Exact]) -> pd.DataFrame:
    """Drop the keys that make no pair."""
    parts = [keyed[:0]]
    for number, part in keyed.groupby("rule"):
        used = part["key"][~part["right"]][_block(part, rules[number])[2].sizes() > 0]
        parts.append(part[part["key"].isin(used)])
    return pd.concat(parts, ignore_index=True)


def _census(keyed: pd.DataFrame, rules: list[Exact]) -> list[tuple[int, int, int]]:
    """For each rule give its pairs, those of its largest block, and a left row of that block."""
    found = [(0, 0, 0)] * len(rules)
    for number, part in keyed.groupby("rule"):
        left, _, ranges = _block(part, rules[number])
        pairs = np.bincount(ranges.starts, ranges.counts)
        row = left[np.argmax(ranges.starts == pairs.argmax())]
        found[number] = int(pairs.sum()), int(pairs.max()), int(row)
    return found


def _paired(keyed: pd.DataFrame, rules: list[Exact], last: int, k: int, of: int) -> pd.DataFrame:
    rows, parts = keyed["row"], [_PAIRED]
    for number, part in keyed[keyed["right"] | (rows <= last) & (rows % of == k)].groupby("rule"):
        left, right, ranges = _block(part, rules[number])
        i, j = ranges.rows(0, len(left))
        parts.append(pd.DataFrame({"i": left[i], "j": right[j]}))
    return pd.concat(parts, ignore_index=True)


class Blocks:
    """The blocks of a fitted blocker. ``most`` counts a pair once for each rule that finds it."""

    def __init__(self, spread: Spread, blocker: Any):
        self._spread, self._rules = spread, rules_of(blocker)
        for rule in self._rules:
            if rule.max_block is not None:
                check_count(rule.max_block, "max_block")
        cluster, rules = spread.cluster, spread.cluster.share(self._rules)
        layout = cluster.share(spread.layout)
        sides = [each(_keyed, _KEYED, f, k, layout, rules) for k, f in enumerate(spread.frames)]
        keyed = shuffle(
            import_extra("dask.dataframe", "dask").concat(sides),
            "key",
            partitions_for(sum(spread.sizes) * len(self._rules), KEYS),
        )
        self._keyed = cluster.hold(each(_in_use, _KEYED, keyed, rules), "Blocking")
        census = np.array(cluster.collect(self._keyed, partial(_census, rules=self._rules)), object)
        self.most, self._fullest = census[..., 0].sum(), census[..., 0].sum(axis=1).max()
        self._check(blocker, census)

    def _check(self, blocker: Any, census: Any) -> None:
        of_rule = {id(rule): census[:, k] for k, rule in enumerate(self._rules)}
        for part in within(blocker):
            counts = [(of_rule[id(rule)][:, 0].sum(), rule) for rule in rules_of(part)]
            total, limit = sum(n for n, _ in counts), check_count(part.max_pairs, "max_pairs", 0)
            if total > limit and (part is blocker or limit != MAX_PAIRS):
                rule = max(counts, key=lambda item: item[0])[1]
                _, pairs, row = max(of_rule[id(rule)].tolist(), key=lambda item: item[1])
                source = "" if rule is part else f"Most come from {rule!r}. "
                raise TooManyPairsError(
                    f"{part!r} would make {total:,} pairs, and the limit is {limit:,}. {source}"
                    f"The key {self._key_of(rule, row)} alone makes {pairs:,}. "
                    "Block on more columns, or raise max_pairs."
                )

    def _key_of(self, rule: Exact, row: int) -> str:
        spread = self._spread
        found = spread.cluster.collect(spread.frames[0], lambda part: part[part["row"] == row])
        piece = Piece.of_one(spread.layout, pd.concat(found), 0)
        return ", ".join(repr(code_key(key, piece, rule.fields_).values[0]) for key in rule.keys)

    def pairs(self, left_rows: float) -> Frame:
        """Make the pairs of a sample of this many left records, or of all; each pair once."""
        spread, share = self._spread, min(left_rows / max(self._spread.sizes[0], 1), 1)
        rules, last = spread.cluster.share(self._rules), spread.last_row(0, left_rows)
        slices = partitions_for(self._fullest * share, 2 * PAIRS)  # large blocks go bit by bit
        found = import_extra("dask.dataframe", "dask").concat(
            [each(_paired, _PAIRED, self._keyed, rules, last, k, slices) for k in range(slices)]
        )
        found = shuffle(found, "j", partitions_for(self.most * share, 2 * PAIRS))
        return spread.cluster.hold(each(_once, _PAIRED, found), "Pairing")


def _once(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.drop_duplicates(ignore_index=True)
