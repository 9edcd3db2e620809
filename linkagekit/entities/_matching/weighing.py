"""Match weights for the candidates of every record, or of a batch."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagekit._pairs.candidates import CHUNK, spans
from linkagekit._pairs.constraints import allowed
from linkagekit._pairs.ids import unordered_keys, unpack_keys
from linkagekit._pipeline.must_agree import bind_must_agree
from linkagekit._pipeline.scoring import Comparison, score_pairs
from linkagekit._stages.blocking import candidates_of
from linkagekit._stages.classifying import has_ceiling
from linkagekit._support import Floats, Ints, progress_bar
from linkagekit._threads import in_threads
from linkagekit.entities._matching.candidates import (
    completing,
    distinct_pairs,
    look_up,
    without_keys,
)
from linkagekit.entities._matching.distinct import between_sources
from linkagekit.entities._matching.keys import KeyMaker, Keys
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._state import State
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.rows import all_records, read_aligned
from linkagekit.records import Tables

BATCH_ROWS = 2500  # their candidates' records are in memory at once


class Weighed(NamedTuple):
    """Packed pairs, and their log likelihood ratios: or log odds, from a plain classifier."""

    keys: Ints
    weights: Floats

    @classmethod
    def joined(cls, parts: Iterable["Weighed"]) -> "Weighed":
        keys, weights = zip(NO_PAIRS, *parts, strict=True)
        distinct, first = np.unique(np.concatenate(keys), return_index=True)
        return cls(distinct, np.concatenate(weights)[first])

    def where(self, kept: object) -> "Weighed":
        return Weighed(self.keys[kept], self.weights[kept])  # type: ignore[call-overload]


NO_PAIRS = Weighed(np.zeros(0, np.int64), np.zeros(0))


class _Scale:
    """Weighs pairs of some records, and keeps those that could matter between their sources."""

    def __init__(
        self,
        state: State,
        tables: Tables,
        records: Ints,
        sources: Ints,
        priors: tuple[Floats, Floats],
    ):
        self.comparison = Comparison(state.model.comparator, tables)
        self._state, self._records, self._sources = state, records, sources
        plain = state.model.posterior is None
        self._priors, bounds = (np.zeros_like(own) if plain else own for own in priors)
        self._floors = state.lowest_log_odds - bounds
        self.must_agree = bind_must_agree(tables, state.must_agree)

    def weigh(self, i: Ints, j: Ints) -> tuple[Weighed, Ints, Ints]:
        """Give the kept pairs, the sure ones among them, and the sure ones that are forbidden."""
        if self._state.distinct:
            wanted = between_sources(self.comparison.tables, self._sources, i, j)
            i, j = i[wanted], j[wanted]
        i, j, weights = score_pairs(self.comparison, self._state.model, i, j, self._floors.min())
        both, keys = (
            (self._sources[i], self._sources[j]),
            unordered_keys(self._records[i], self._records[j]),
        )
        free, sure = allowed([*self.must_agree.values()], i, j), weights + self._priors[both] > 0
        kept = Weighed(keys, weights).where(free & (weights >= self._floors[both]))
        return kept, keys[sure & free], keys[sure & ~free]


def weigh_all(
    state: State, tables: Tables, records: Ints, sources: Ints, overlaps: Overlaps
) -> tuple[Weighed, Ints]:
    """Weigh the blocker's own candidates. Also give the sure pairs that ``must_agree`` forbids."""
    scale = _Scale(state, tables, records, sources, overlaps.priors())
    candidates = candidates_of(state.model.blocker, tables)
    safe = scale.comparison.thread_safe and has_ceiling(state.model.classifier)
    chunks, parts = spans(candidates), []
    workers = None if safe else 1
    with progress_bar(len(chunks), "Scoring", state.linker.progress, "chunk") as bar:
        for part in in_threads(lambda span: scale.weigh(*candidates.rows(*span)), chunks, workers):
            parts.append(part)
            bar.update()
    found, sure, vetoed = zip(*parts, strict=True)
    weighed = Weighed.joined(found)
    more = completing(*unpack_keys(np.concatenate(sure)), records)
    i, j = (
        pd.Index(records).get_indexer(pd.Index(own))
        for own in unpack_keys(more[~np.isin(more, weighed.keys)])
    )
    rest = (scale.weigh(i[k : k + CHUNK], j[k : k + CHUNK])[0] for k in range(0, len(i), CHUNK))
    return Weighed.joined([weighed, *rest]), np.concatenate(vetoed)


def _weigh_stored(
    db: Database, state: State, keys: Ints, overlaps: Overlaps, priors: tuple[Floats, Floats]
) -> tuple[Weighed, Ints]:
    found, sure = [], [keys[:0]]
    for chunk in (keys[k : k + CHUNK] for k in range(0, len(keys), CHUNK)):
        records, rows = np.unique(np.stack(unpack_keys(chunk)), return_inverse=True)
        names = db.run(
            f"SELECT source FROM records WHERE record IN {EACH} ORDER BY record", records
        )
        sources = np.array([overlaps.places[name] for (name,) in names])
        tables = state.tables(read_aligned(db, records, state.columns))
        kept, own, _ = _Scale(state, tables, records, sources, priors).weigh(*rows.reshape(2, -1))
        found.append(kept)
        sure.append(own)
    return Weighed.joined(found), np.concatenate(sure)


def stored_candidates(
    db: Database, state: State, maker: KeyMaker, tables: Tables
) -> tuple[Ints, Ints]:
    """Give the pairs of the blockers that have no keys: rows of the tables, and stored records."""
    if not maker.others:
        return NO_PAIRS.keys, NO_PAIRS.keys
    records = all_records(db)
    rows, theirs = without_keys(
        maker, tables, state.tables(read_aligned(db, records, state.columns))
    )
    return rows, records[theirs]


def weigh_batch(
    db: Database, state: State, tables: Tables, keys: Keys, overlaps: Overlaps
) -> tuple[Weighed, Ints]:
    """Weigh the candidates of a batch whose cells and keys are stored.

    Also give the records of the pairs that would be sure, but for their rivals.
    """
    fresh, maker = tables.left.index.to_numpy(), state.key_maker
    priors = overlaps.priors(len(fresh))
    rows, others = stored_candidates(db, state, maker, tables)
    parts = [_weigh_stored(db, state, distinct_pairs(fresh[rows], others), overlaps, priors)]
    order = np.argsort(keys.rows, kind="stable")
    ends = np.searchsorted(keys.rows[order], np.arange(0, len(fresh) + BATCH_ROWS, BATCH_ROWS))
    with progress_bar(len(ends) - 1, "Scoring", state.linker.progress, "chunk") as bar:
        for start, stop in pairwise(ends):
            found = look_up(db, maker, Keys(*(own[order[start:stop]] for own in keys)))
            pairs = distinct_pairs(fresh[found.rows], found.records)
            parts.append(_weigh_stored(db, state, pairs, overlaps, priors))
            bar.update()
    weighed = Weighed.joined(own for own, _ in parts)
    first, second = unpack_keys(np.concatenate([sure for _, sure in parts]))
    known, mates = db.arrays(
        "SELECT own.record, mate.record FROM records AS own JOIN records AS mate USING (entity) "
        f"WHERE own.record IN {EACH}",
        np.setdiff1d(np.append(first, second), fresh),
        types=[np.int64, np.int64],
    )
    more = completing(np.append(first, known), np.append(second, mates), fresh)
    rest, sure = _weigh_stored(db, state, more[~np.isin(more, weighed.keys)], overlaps, priors)
    return Weighed.joined([weighed, rest]), np.concatenate([first, second, *unpack_keys(sure)])
