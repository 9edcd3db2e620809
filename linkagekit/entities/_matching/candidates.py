"""The stored records that are worth comparing with some others."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from linkagekit._pairs.candidates import all_at_once
from linkagekit._pairs.clustering import components
from linkagekit._pairs.ids import (
    expand_ranges,
    pair_keys,
    ranks_within,
    sorted_unique,
    unordered_keys,
    unpack_keys,
)
from linkagekit._stages.blocking import MAX_PAIRS, candidates_of
from linkagekit._support import Bools, Ints
from linkagekit.entities._matching.keys import TERMS, KeyMaker, Keys
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.postings import read_blocks
from linkagekit.errors import TooManyPairsError
from linkagekit.records import Tables

_COMMON_TERM = 100
_VOTED = 5
_WHOLE_BLOCK = 20_000
_GROUP_PAIRS = 250_000


class Found(NamedTuple):
    """Rows of the keys, each beside a stored record. ``blocked`` says if any rule could be used."""

    rows: Ints
    records: Ints
    blocked: bool


def _most_shared(votes: sparse.csr_array, blocks: sparse.csr_array, most: int) -> tuple[Ints, Ints]:
    shared = (votes @ blocks).tocoo()
    best = ranks_within(shared.row, shared.data) < most
    return shared.row[best], shared.col[best]


def look_up(db: Database, maker: KeyMaker, keys: Keys, *, at_least: int = 0) -> Found:
    """Take every record of each block within its rule's cap, and those that share the most keys.

    The second kind stands in for nearest neighbours. It also finds an entity that has outgrown the
    caps, through the first records of its blocks. ``at_least`` raises the caps.
    """
    caps = np.array([*(rule.max_block or _WHOLE_BLOCK for rule in maker.rules), _COMMON_TERM])
    distinct, first, key = np.unique(keys.keys, return_index=True, return_inverse=True)
    rules, rows = keys.rules[first], int(keys.rows.max(initial=0)) + 1
    limit, sizes, starts = (
        caps.clip(at_least)[rules],
        np.zeros(len(rules), int),
        np.zeros(len(rules), int),
    )
    found: list[Ints] = [np.zeros(0, np.int64)]
    for cap in np.unique(limit):
        own = limit == cap
        sizes[own], records = read_blocks(db, distinct[own], cap + 1)
        starts[own] = sum(map(len, found)) + np.cumsum(sizes[own]) - sizes[own]
        found.append(records)
    codes, records = pd.factorize(np.concatenate(found), sort=True)
    crowded = sizes > limit
    _refuse_runaway(maker, rules[crowded & (rules != TERMS)])
    owners, places = expand_ranges(starts, np.where(crowded & (rules == TERMS), 0, sizes))
    blocks = sparse.csr_array(
        (np.ones(len(places)), (owners, codes[places])), (len(rules), len(records))
    )
    whole = (~crowded & (rules != TERMS))[key]
    own_keys, places = expand_ranges(starts[key[whole]], sizes[key[whole]])
    # A rarer key counts for more, and a crowded one may be far commoner than it shows.
    rarity = np.where(crowded, 0.1, np.log((limit + 2) / sizes.clip(1)))
    votes = sparse.csr_array((rarity[key], (keys.rows, key)), (rows, len(rules)))
    i, j = _most_shared(votes, blocks, max(2 * maker.neighbours, _VOTED, at_least // 4) + 1)
    i, j = unpack_keys(
        sorted_unique(
            pair_keys(np.append(i, keys.rows[whole][own_keys]), np.append(j, codes[places]))
        )
    )
    return Found(i, records[j], bool(whole.any()) or not maker.rules)


def _refuse_runaway(maker: KeyMaker, crowded: Ints) -> None:
    for rule in (maker.rules[number] for number in np.unique(crowded)):
        if rule.max_block is None:
            raise TooManyPairsError(
                f"More than {_WHOLE_BLOCK:,} records share one key of {rule!r}. Refit with a "
                "blocker on more columns, or with a max_block."
            )


def without_keys(maker: KeyMaker, batch: Tables, everything: Tables) -> tuple[Ints, Ints]:
    """Run the blockers that have no keys on all the records. Give rows of both tables."""
    both = Tables(batch.prepared[0], everything.prepared[0], batch.fields)
    found = [all_at_once(candidates_of(one, both, MAX_PAIRS)) for one in maker.others]
    i, j = map(np.concatenate, zip(*found, strict=True))
    return i, j


def completing(first: Ints, second: Ints, fresh: Ints) -> Ints:
    """Pair each fresh record with all those that some sure pairs chain it to.

    Blocking finds only some of an entity's pairs, and clustering takes the rest for non-matches.
    """
    ends, records = pd.factorize(np.append(first, second))
    group = components(ends[: len(first)], ends[len(first) :], len(records))
    is_fresh: Bools = np.isin(records, fresh)
    sizes = np.bincount(group)
    affordable = sizes * np.bincount(group, is_fresh) <= _GROUP_PAIRS
    rows = np.flatnonzero(is_fresh & (affordable & (sizes > 2))[group])
    owners, places = expand_ranges((np.cumsum(sizes) - sizes)[group[rows]], sizes[group[rows]])
    return distinct_pairs(records[rows[owners]], records[np.argsort(group, kind="stable")[places]])


def distinct_pairs(one: Ints, other: Ints) -> Ints:
    """Pack pairs of different records, the older first, each pair once."""
    return sorted_unique(unordered_keys(one, other)[one != other])
