"""The candidates of a job on Dask, weighed on the workers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagekit._pairs.candidates import CHUNK
from linkagekit._pairs.constraints import allowed
from linkagekit._pairs.evidence import BITS, CERTAIN, Answers, Shift, explained
from linkagekit._pairs.ids import pair_keys, sorted_unique, unpack_keys
from linkagekit._pairs.overlap import Overlap
from linkagekit._pipeline.model import Model
from linkagekit._pipeline.must_agree import Reading, bind_must_agree
from linkagekit._pipeline.scoring import Comparison, score_pairs
from linkagekit._support import Floats, Ints
from linkagekit._values.order import content_order
from linkagekit.linking._dask.answers import places_among
from linkagekit.linking._dask.competition import SCORED, settle
from linkagekit.linking._dask.joining import with_records
from linkagekit.linking._dask.partitions import Layout, partition_of
from linkagekit.linking._dask.sources import settle_sources
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Frame, each, held_here, stacked


def _bound(
    pairs: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame, layout: Layout, model: Model
) -> tuple[Comparison, tuple[Ints, Ints], Ints, Ints]:
    partition, i, j = partition_of(layout, model.fields, pairs, left, right, within=layout.dedupe)
    if layout.dedupe:  # features need not be symmetrical, so face each pair as one process does
        coded = map(partition.column, sorted(model.fields, key=str))
        place = np.argsort(content_order(((c.left, c.values) for c in coded), partition.left.index))
        i, j = np.where(place[i] < place[j], (i, j), (j, i))
    return Comparison(model.comparator, partition), partition.rows, i, j


class Rules(NamedTuple):
    """What stands whatever the model says."""

    must_agree: Mapping[str, Reading]
    decisions: Answers


def _scored(
    pairs: pd.DataFrame,
    left: pd.DataFrame,
    right: pd.DataFrame,
    layout: Layout,
    model: Model,
    rules: Rules,
    floor: float,
) -> pd.DataFrame:
    if not len(pairs):
        return SCORED
    comparison, rows, i, j = _bound(pairs, left, right, layout, model)
    i, j = unpack_keys(sorted_unique(pair_keys(i, j)))
    candidates = len(i)
    # Forbidden pairs go before they compete, so that they take no one's partner.
    kept = allowed([*bind_must_agree(comparison.tables, rules.must_agree).values()], i, j)
    if len(rules.decisions.i):
        pairs = pd.DataFrame({"i": rows[0][i], "j": rows[1][j]})
        kept &= places_among(rules.decisions, pairs, layout.dedupe) < 0
    i, j = i[kept], j[kept]
    chunks = (slice(start, start + CHUNK // 2) for start in range(0, len(i) or 1, CHUNK // 2))
    parts = [score_pairs(comparison, model, i[k], j[k], floor) for k in chunks]
    i, j, scores = map(np.concatenate, zip(*parts, strict=True))
    scored = pd.DataFrame({"i": rows[0][i], "j": rows[1][j], "log_odds": scores.astype(float)})
    scored.attrs["candidates"] = candidates
    return scored


def _explained(
    pairs: pd.DataFrame,
    left: pd.DataFrame,
    right: pd.DataFrame,
    layout: Layout,
    model: Model,
    prior: float,
) -> pd.DataFrame:
    comparison, _, i, j = _bound(pairs, left, right, layout, model)
    return explained(
        comparison.weights(model.classifier, i, j), prior, pairs["log_odds"].to_numpy()
    )


def _shifted(
    pairs: pd.DataFrame,
    left: pd.DataFrame,
    right: pd.DataFrame,
    layout: Layout,
    model: Model,
    prior: float,
    change: Shift,
) -> pd.DataFrame:
    if not len(pairs):
        return SCORED
    shift = change(_explained(pairs, left, right, layout, model, prior))
    return pairs[["i", "j"]].assign(log_odds=pairs["log_odds"].to_numpy() + shift / BITS)


class PartitionedEvidence:
    """``odds`` has the columns ``i``, ``j`` and ``log_odds``. ``sources`` has their sizes."""

    odds: Frame
    candidates: int

    def __init__(
        self,
        tables: PartitionedTables,
        model: Model,
        pairs: Frame,
        rules: Rules,
        sources: pd.Series | None,
    ):
        self.sizes, self.rules = tables.sizes, rules
        self._tables, self._model, self._pairs, self._prior = tables, model, pairs, 1.0
        self._shared = tables.cluster.share(tables.layout), tables.cluster.share(model)
        self._sources = sources

    def keep(self, floor: float) -> None:
        cluster, (i, j, matches) = self._tables.cluster, self.rules.decisions
        joined = with_records(self._tables, self._pairs, self._tables.compared, by_left=True)
        scored = each(_scored, SCORED, *joined, *self._shared, cluster.share(self.rules), floor)
        self.odds = cluster.hold(scored, "Scoring")
        self.candidates = sum(
            cluster.collect(self.odds, lambda own: own.attrs.get("candidates", 0))
        )
        if len(i):
            certain = np.where(matches, CERTAIN, -CERTAIN)
            decided = held_here(pd.DataFrame({"i": i, "j": j, "log_odds": certain}))
            self.odds = cluster.hold(stacked([self.odds, decided]), "Scoring")

    def settle(self, compete: bool) -> float:
        if self._sources is None:
            found = settle(self._tables.cluster, self.odds, Overlap.guess(*self.sizes), compete)
        else:
            found = settle_sources(self._tables, self.odds, self._sources, compete)
        self.odds, self._prior = found
        return self._prior

    def shift(self, change: Shift) -> None:
        tables = self._tables
        joined = with_records(tables, self.odds, tables.compared)
        shared = *self._shared, self._prior, tables.cluster.share(change)
        self.odds = tables.cluster.hold(each(_shifted, SCORED, *joined, *shared), "Correcting")

    def of_pairs(self, i: Ints, j: Ints) -> tuple[Floats, pd.DataFrame]:
        """As for `HeldEvidence`."""
        tables, within = self._tables, self._tables.layout.dedupe
        wanted = Answers(i, j, np.ones(len(i), bool))
        parts = tables.cluster.collect(
            self.odds, lambda own: own[places_among(wanted, own, within) >= 0]
        )
        pairs = pd.concat(parts, ignore_index=True)
        places, log_odds = places_among(wanted, pairs, within), np.full(len(i), -np.inf)
        log_odds[places] = pairs["log_odds"]
        pairs = pairs.iloc[np.argsort(places)]
        records = tables.fetch_records(pairs)
        return log_odds, _explained(pairs, *records, tables.layout, self._model, self._prior)

    def take(self) -> Frame:
        """Hand over the log odds, and let the workers free the rest."""
        odds, self.odds, self._pairs = self.odds, None, None
        return odds
