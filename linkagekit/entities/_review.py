"""The pairs of an index that a person should look at."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.clustering import components
from linkagekit._pairs.ids import make_pairs, pair_keys, ranks_within, unordered_keys, unpack_keys
from linkagekit._support import Bools, Floats, Ints
from linkagekit.entities._matching.candidates import distinct_pairs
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
    alike = (entity[i] == entity[j]) & (scores > band.lower)
    ends, partners = np.append(i[alike], j[alike]), np.append(j[alike], i[alike])
    unlike = np.bincount(entity)[entity] - 1 - np.bincount(ends, minlength=len(entity))
    is_suspect = (unlike > 0) & (ranks_within(entity, unlike.astype(float)) == 0)
    suspect_of = np.full(entity.max(initial=0) + 1, -1)
    suspect_of[entity[is_suspect]] = np.flatnonzero(is_suspect)

    best = is_suspect[ends] & (ranks_within(ends, np.tile(scores[alike], 2)) == 0)
    is_stranger = (suspect_of[entity] >= 0) & ~is_suspect
    is_stranger[partners[is_suspect[ends]]] = False
    strangers = np.flatnonzero(is_stranger)
    strangers = strangers[ranks_within(entity[strangers], -1.0 * unlike[strangers]) < _AGAINST]
    suspects = np.append(ends[best], suspect_of[entity[strangers]])
    return distinct_pairs(suspects, np.append(partners[best], strangers))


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
        between = unordered_keys(one, other)
        found: Bools = (one != other) & ~np.isin(between, distinct_pairs(group[a], group[b]))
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
