"""Pairs of record ids, and their row positions."""

from typing import cast

import numpy as np
import pandas as pd

from linkagekit._support import Floats, Ints
from linkagekit.errors import InputError

LINK_NAMES = ("left", "right")
DEDUPE_NAMES = ("first", "second")
MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it mixes a hash and loses nothing


def check_pairs(pairs: object, name: str = "pairs") -> pd.MultiIndex:
    if not isinstance(pairs, pd.MultiIndex) or pairs.nlevels != 2:
        raise InputError(
            f"{name} must be a two-level MultiIndex of record ids, not {type(pairs).__name__}. "
            "Make one with pandas.MultiIndex.from_tuples or from_frame."
        )
    if any((codes < 0).any() for codes in pairs.codes):
        raise InputError(f"A pair in {name} lacks an id. Drop the pairs with a missing id.")
    return pairs


def pair_index(data: pd.Series | pd.DataFrame) -> pd.MultiIndex:
    # For data already known to be on pairs; check_pairs is for the rest.
    return cast("pd.MultiIndex", data.index)


def is_dedupe(pairs: pd.MultiIndex) -> bool:
    """Tell whether the pairs lie within one table, as their level names say."""
    return tuple(pairs.names) == DEDUPE_NAMES


def make_pairs(left: pd.Index, right: pd.Index | None, i: Ints, j: Ints) -> pd.MultiIndex:
    """Turn row positions into pairs of ids; ``right=None`` for pairs within one table."""
    return pd.MultiIndex(
        levels=[left, left if right is None else right],  # type: ignore[list-item]
        codes=[i, j],  # type: ignore[list-item]
        names=DEDUPE_NAMES if right is None else LINK_NAMES,
        verify_integrity=False,
    )


def row_positions(ids: pd.Index, pairs: pd.MultiIndex, level: int, name: str) -> Ints:
    """Find the rows of one side of the pairs. An index's own codes are not row positions."""
    known, codes = pairs.levels[level], pairs.codes[level]
    if known.is_(ids):
        return np.asarray(codes, dtype=np.int64)
    rows: Ints = ids.get_indexer(known)[codes].astype(np.int64, copy=False)
    if (rows < 0).any():
        unknown = known[codes[rows < 0][:1]].tolist()[0]
        raise InputError(
            f"A pair names the id {unknown!r}, which is not in the {name}. "
            "Check the order of the tables, and that the ids have the same type."
        )
    return rows


def pair_keys(i: Ints, j: Ints) -> Ints:
    """Pack two positions into one integer, for sorting and set operations."""
    return (i.astype(np.int64, copy=False) << 32) | j


def unordered_keys(one: Ints, other: Ints) -> Ints:
    """Pack pairs within one table, the lower position first."""
    return pair_keys(np.minimum(one, other), np.maximum(one, other))


def unpack_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def sorted_unique(keys: Ints) -> Ints:
    """Like ``np.unique``, whose hashing is far slower than a sort on large integer arrays."""
    keys = np.sort(keys)
    first = np.ones(len(keys), dtype=bool)
    first[1:] = keys[1:] != keys[:-1]
    return keys[first]


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For each k, list the range of ``counts[k]`` numbers from ``starts[k]``, beside k."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(counts) - counts)).take(owners)


def ranks_within(records: Ints, scores: Floats) -> Ints:
    """Rank each record's pairs from 0, the highest score first."""
    order = np.lexsort((-scores, records))
    ranks = np.empty(len(records), np.int64)
    ranks[order] = np.arange(len(records)) - np.searchsorted(records[order], records[order])
    return ranks
