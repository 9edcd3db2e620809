"""The pairs of an index that a person should look at."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.clustering import components
from linkagekit._pairs.ids import make_pairs, pair_keys, ranks_within, unpack_keys
from linkagekit._support import Bools, Floats, Ints
from linkagekit.entities._matching.candidates import ordered_keys
from linkagekit.entities._state import State
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.rows import names_of, read_aligned, read_members, readable
from linkagekit.review import Band, ReviewSet

_AGAINST = 2


def _suspect(entity: Ints, i: Ints, j: Ints, scores: Floats, band: Band) -> Ints:
    """Find the entities in which some pair looks like a non-match, or has no score.

    Pair the record with the most such pairs with its best partner, through which it came in, and
    with a few of those that it is unlike.
    """
    inside = (entity[i] == entity[j]) & (scores > band.lower)
    ends, both = np.append(i[inside], j[inside]), np.tile(scores[inside], 2)
    attached = np.bincount(ends, 1 + both / (1 + len(ends)), len(entity)).astype(
        float
    )  # scores break ties
    sizes, weakest = np.bincount(entity)[entity], np.full(entity.max(initial=0) + 1, -1)
    loose = np.flatnonzero((ranks_within(entity, -attached) == 0) & (attached < sizes - 1))
    weakest[entity[loose]] = loose
    partners = np.append(j[inside], i[inside])
    best = np.flatnonzero((weakest[entity[ends]] == ends) & (ranks_within(ends, both) == 0))
    others = np.flatnonzero(
        (weakest[entity] >= 0)
        & ~np.isin(np.arange(len(entity)), partners[weakest[entity[ends]] == ends])
    )
    others = others[others != weakest[entity[others]]]
    core = others[ranks_within(entity[others], attached[others]) < _AGAINST]
    return ordered_keys(
        np.append(ends[best], weakest[entity[core]]), np.append(partners[best], core)
    )


def review_set(db: Database, state: State, columns: Any, band: Band) -> ReviewSet:
    records, entity = db.arrays(
        "SELECT record, entity FROM records ORDER BY record", types=[np.int64] * 2
    )
    *ends, scores = db.arrays(
        "SELECT first, second, score FROM pairs", types=[np.int64, np.int64, float]
    )
    *asked, words = db.arrays(
        "SELECT first, second, decision FROM decisions", types=[np.int64, np.int64, object]
    )
    (i, j), (a, b) = np.searchsorted(records, ends), np.searchsorted(records, asked)
    matched = a[words == "match"], b[words == "match"]
    group = components(*matched, len(records))

    def is_open(keys: Ints) -> Bools:
        """Tell which pairs nobody has answered, even through a chain of matches."""
        one, other = (group[own] for own in unpack_keys(keys))
        between = pair_keys(np.minimum(one, other), np.maximum(one, other))
        found: Bools = (one != other) & ~np.isin(between, ordered_keys(group[a], group[b]))
        return found

    keys, sure = pair_keys(i, j), (scores >= band.upper) & (entity[i] == entity[j])
    # Duplicates share a partner's probability, so a middling score inside a sure chain is no doubt.
    chain = components(np.append(i[sure], matched[0]), np.append(j[sure], matched[1]), len(records))
    chosen = {
        "doubtful": keys[(scores > band.lower) & (scores < band.upper) & (chain[i] != chain[j])],
        "suspect entity": _suspect(entity, i, j, scores, band),
        "alike but apart": keys[(scores >= band.upper) & ~sure],
    }
    chosen = {reason: own[is_open(own)] for reason, own in chosen.items()}
    every = np.concatenate([*chosen.values()])
    rows = np.unique(np.stack(unpack_keys(every)))
    names = names_of(read_members(db, records[rows]))
    table = readable(read_aligned(db, records[rows], state.columns).set_axis(names))

    def named(own: Ints) -> pd.MultiIndex:
        return make_pairs(names, None, *np.searchsorted(rows, unpack_keys(own)))

    scored = np.isin(keys, every)
    return ReviewSet(
        pd.Series(scores[scored], named(keys[scored])),
        table,
        columns=state.compared if columns is None else columns,
        pairs={reason: named(own) for reason, own in chosen.items()},
    )
