"""Scoring and clustering a region: records that no score, decision or entity ties to any other.

Pairs that lost to their rivals chain much of an index together, but bear next to nothing on what
lies beyond them. So a region takes in only those of the records whose partners may change.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.evidence import BITS, HIGHEST_FLOOR, Answers, HeldEvidence, Odds
from linkagekit._pairs.ids import pair_keys, unpack_keys
from linkagekit._pairs.overlap import Estimate, Overlap, by_sources
from linkagekit._pipeline.clustering import cluster_rows
from linkagekit._pipeline.must_agree import bind_must_agree, check_decisions
from linkagekit._pipeline.scoring import Comparison, weigh
from linkagekit._support import Floats, Ints
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.weighing import NO_PAIRS, Weighed
from linkagekit.entities._state import State
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.rows import names_of, read_aligned, read_members
from linkagekit.records import Tables
from linkagekit.resolvers import AverageLinkage

_TIED = f"""
WITH RECURSIVE region(record) AS (
    SELECT * FROM {EACH}
    UNION SELECT second FROM region JOIN pairs ON first = record WHERE score >= ?2
    UNION SELECT first FROM region JOIN pairs ON second = record WHERE score >= ?2
    UNION SELECT second FROM region JOIN decisions ON first = record
    UNION SELECT first FROM region JOIN decisions ON second = record
    UNION SELECT mate.record FROM region JOIN records AS own USING (record)
        JOIN records AS mate ON mate.entity = own.entity
) SELECT record FROM region
"""
_RIVALS = f"""
SELECT second FROM pairs WHERE first IN {EACH} UNION SELECT first FROM pairs WHERE second IN {EACH}
"""
_PAIR = [np.int64, np.int64]


class Region:
    """``members`` is as `read_members` gives it, in any order. Pairs go by its rows."""

    def __init__(self, db: Database, state: State, members: pd.DataFrame):
        self._db, self._state, self.members = db, state, members
        self.records, self.names = members.index.to_numpy(), names_of(members)
        self.sources: Ints = pd.Index([*state.layouts], dtype=object).get_indexer(
            pd.Index(members["source"])
        )

    def rows(self, keys: Ints) -> tuple[Ints, Ints]:
        i, j = (self.members.index.get_indexer(pd.Index(own)) for own in unpack_keys(keys))
        return i, j

    @cached_property
    def tables(self) -> Tables:
        aligned = read_aligned(self._db, np.sort(self.records), self._state.columns)
        return self._state.tables(aligned.loc[self.records].set_axis(self.names))

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self._state.model.comparator, self.tables)

    def decisions(self) -> Answers:
        first, second, matches = self._db.arrays(
            "SELECT first, second, decision = 'match' FROM decisions WHERE decision != 'unsure'",
            types=[*_PAIR, bool],
        )
        i, j = self.rows(pair_keys(first, second))
        return Answers(i[i >= 0], j[i >= 0], matches[i >= 0])


class _RegionEvidence(HeldEvidence):
    """Each two sources' prior rests on these pairs, and on the totals of all the others."""

    def __init__(
        self,
        state: State,
        region: Region,
        weighed: Weighed,
        overlaps: Overlaps,
        starts: Callable[[int, int], Overlap],
    ):
        def weights(i: Ints, j: Ints) -> pd.DataFrame:
            return region.comparison.weights(state.model.classifier, i, j)

        super().__init__((sum(overlaps.sizes), None), weights, region.decisions())
        self._keys, self._weights = pair_keys(*region.rows(weighed.keys)), weighed.weights
        self._sources, self._overlaps, self._starts = region.sources, overlaps, starts
        self.log_priors = np.zeros((len(overlaps.sizes),) * 2)

    def above(self, floor: float) -> tuple[Ints, Floats]:
        return self._keys[self._weights >= floor], self._weights[self._weights >= floor]

    def settle(self, compete: bool) -> float:
        priors = [Overlap.guess(*self.sizes).plain_prior]
        for (a, b), rows, ends in by_sources(self._sources, self.i, self.j):
            estimate = Estimate(self._starts(a, b), *ends, compete, self._overlaps.counts(a, b))
            self.log_odds[rows], prior = estimate.settle(self.log_odds[rows])
            self.log_priors[a, b] = self.log_priors[b, a] = np.log(prior)
            priors.append(prior)
        self.prior = max(priors)
        return self.prior


class Settled(NamedTuple):
    """``odds`` has the pairs that were clustered. ``kept`` are to be stored, with ``scores``."""

    region: Region
    odds: Odds
    label: Ints
    kept: Weighed
    scores: Floats

    def store(self, db: Database, overlaps: Overlaps) -> None:
        db.insert("pairs", *unpack_keys(self.kept.keys), self.kept.weights * BITS, self.scores)
        overlaps.add(self.region.sources, *self.region.rows(self.kept.keys), self.scores)
        overlaps.write(db)


def settle(
    state: State,
    region: Region,
    weighed: Weighed,
    overlaps: Overlaps,
    starts: Callable[[int, int], Overlap],
) -> Settled:
    """Score and cluster a region's pairs, of which ``overlaps`` must count none."""
    evidence = _RegionEvidence(state, region, weighed, overlaps, starts)
    must_agree = bind_must_agree(region.tables, state.must_agree) if state.must_agree else {}
    if must_agree:
        check_decisions(must_agree, evidence.decisions, region.tables)
    weigh(state.linker, state.model, evidence)
    i, j, scores = evidence.i, evidence.j, expit(evidence.final)
    shown = (scores >= state.min_score) | (evidence.settled != 0)
    odds = Odds(
        i[shown], j[shown], evidence.final[shown], evidence.settled[shown], evidence.prior, 0
    )
    resolver = AverageLinkage() if state.linker.resolver is None else state.linker.resolver
    order = np.arange(len(region.records))
    label = cluster_rows(resolver, odds, region.names, order, [*must_agree.values()], merge=True)
    # A pair that lost to a rival is kept too, as it may win when the rival goes.
    keys = pair_keys(region.records[i], region.records[j])
    weights = np.append(weighed.weights, np.nan)[pd.Index(weighed.keys).get_indexer(pd.Index(keys))]
    alone = weights + evidence.log_priors[region.sources[i], region.sources[j]]
    kept = np.flatnonzero((shown & ~np.isnan(weights)) | (alone >= state.lowest_log_odds))
    kept = kept[np.argsort(keys[kept])]
    stored = Weighed(keys, weights).where(kept)
    return Settled(region, odds, pd.factorize(label)[0], stored, scores[kept])


def _around(db: Database, state: State, shaken: Ints, touched: Ints) -> Region:
    def tied(records: Ints) -> Ints:
        least = min(state.min_score, HIGHEST_FLOOR)
        found: Ints = db.arrays(_TIED, records, least, types=[np.int64])[0]
        return found

    core = tied(np.unique(shaken))
    rivals = db.arrays(_RIVALS, core, core, types=[np.int64])[0]
    halo = tied(np.setdiff1d(np.append(rivals, touched), core))
    return Region(db, state, read_members(db, np.append(core, halo)))


def resettle(
    db: Database,
    state: State,
    overlaps: Overlaps,
    shaken: Ints,
    new: Weighed = NO_PAIRS,
    *,
    stale: Ints = NO_PAIRS.keys,
    gone: Ints = NO_PAIRS.keys,
) -> Settled:
    """Settle and store the region around ``new`` pairs, and records whose partners may change.

    The stored pairs of ``stale`` records are void. Those that are ``gone`` are left out.
    """
    region = _around(db, state, shaken, np.concatenate(unpack_keys(new.keys)))
    first, second, bits, scores = db.arrays(
        f"SELECT * FROM pairs WHERE first IN {EACH}", region.records, types=[*_PAIR, float, float]
    )
    inside = np.isin(second, region.records)
    db.for_each("DELETE FROM pairs WHERE first = ? AND second = ?", first[inside], second[inside])
    present = np.unique(region.sources).tolist()
    starts = {both: overlaps.overlap(*both) for both in combinations_with_replacement(present, 2)}
    old = Weighed(pair_keys(first, second), bits / BITS)
    overlaps.add(region.sources, *region.rows(old.keys[inside]), scores[inside], sign=-1)
    valid = inside & ~np.isin([first, second], np.append(stale, gone)).any(axis=0)
    if len(gone):
        region = Region(db, state, region.members.drop(index=gone.tolist()))
    weighed = Weighed.joined([new, old.where(valid)])
    settled = settle(state, region, weighed, overlaps, lambda a, b: starts[a, b])
    settled.store(db, overlaps)
    return settled
