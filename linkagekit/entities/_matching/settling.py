"""Scoring and clustering a region: records that no pair, decision or entity ties to any other."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.evidence import BITS, Answers, HeldEvidence, Odds
from linkagekit._pairs.ids import pair_keys, unpack_keys
from linkagekit._pairs.overlap import Estimate, Overlap, by_sources
from linkagekit._pipeline.clustering import cluster_rows
from linkagekit._pipeline.must_agree import bind_must_agree, check_decisions
from linkagekit._pipeline.scoring import Comparison, weigh
from linkagekit._support import Floats, Ints
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.weighing import Weighed
from linkagekit.entities._state import State
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.rows import names_of, read_aligned, read_members
from linkagekit.records import Tables
from linkagekit.resolvers import AverageLinkage

_REGION = f"""
WITH RECURSIVE region(record) AS (
    SELECT * FROM {EACH}
    UNION SELECT second FROM region JOIN pairs ON first = record
    UNION SELECT first FROM region JOIN pairs ON second = record
    UNION SELECT second FROM region JOIN decisions ON first = record
    UNION SELECT first FROM region JOIN decisions ON second = record
    UNION SELECT mate.record FROM region JOIN records AS own USING (record)
        JOIN records AS mate ON mate.entity = own.entity
) SELECT record FROM region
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
    region: Region
    odds: Odds
    label: Ints


def settle(
    db: Database,
    state: State,
    region: Region,
    weighed: Weighed,
    overlaps: Overlaps,
    starts: Callable[[int, int], Overlap],
) -> Settled:
    """Score and store a region's pairs, of which the file and ``overlaps`` must hold none."""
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
    label = cluster_rows(resolver, odds, region.names, order, [*must_agree.values()])
    # A pair that lost to a rival is kept too, as it may win when the rival goes.
    keys = pair_keys(region.records[i], region.records[j])
    weights = np.append(weighed.weights, np.nan)[pd.Index(weighed.keys).get_indexer(pd.Index(keys))]
    alone = weights + evidence.log_priors[region.sources[i], region.sources[j]]
    kept = np.flatnonzero((shown & ~np.isnan(weights)) | (alone >= state.lowest_log_odds))
    kept = kept[np.argsort(keys[kept])]
    db.insert("pairs", *unpack_keys(keys[kept]), weights[kept] * BITS, scores[kept])
    overlaps.add(region.sources, i[kept], j[kept], scores[kept])
    overlaps.write(db)
    return Settled(region, odds, pd.factorize(label)[0])


def resettle(
    db: Database,
    state: State,
    changed: Ints,
    weighed: Weighed,
    overlaps: Overlaps,
    *,
    stale: Ints,
    gone: Ints,
) -> Settled:
    """Settle the region around some records and new pairs. The pairs of ``stale`` ones are void.

    Those that are ``gone`` are left out of it.
    """
    seeds = np.unique(np.concatenate([changed, *unpack_keys(weighed.keys)]))
    region = Region(db, state, read_members(db, db.arrays(_REGION, seeds, types=[np.int64])[0]))
    first, second, bits, scores = db.arrays(
        f"SELECT * FROM pairs WHERE first IN {EACH}", region.records, types=[*_PAIR, float, float]
    )
    db.run(f"DELETE FROM pairs WHERE first IN {EACH}", region.records)
    starts = {
        (a, b): overlaps.overlap(a, b)
        for a in set(region.sources.tolist())
        for b in set(region.sources.tolist())
        if a <= b
    }
    old = Weighed(pair_keys(first, second), bits / BITS)
    overlaps.add(region.sources, *region.rows(old.keys), -scores)
    weighed = Weighed.joined(
        [weighed, old.where(~(np.isin(first, stale) | np.isin(second, stale)))]
    )
    if len(gone):
        region = Region(db, state, region.members.drop(index=gone.tolist()))
    return settle(db, state, region, weighed, overlaps, lambda a, b: starts[a, b])
