"""The candidates of a job on Dask, weighed on the workers."""

import numpy as np
import pandas as pd

from linkagekit._pairs.candidates import CHUNK
from linkagekit._pairs.evidence import BITS, Shift, explained
from linkagekit._pairs.overlap import Overlap
from linkagekit._pipeline.model import Model
from linkagekit._pipeline.scoring import Comparison, score_pairs
from linkagekit._support import Ints
from linkagekit._values.order import content_order
from linkagekit.linking._dask.competition import SCORED, settle
from linkagekit.linking._dask.partitions import Layout, partition_of
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Frame, each


def _bound(
    pairs: pd.DataFrame, left: pd.DataFrame, layout: Layout, model: Model
) -> tuple[Comparison, tuple[Ints, Ints], Ints, Ints]:
    partition, i, j = partition_of(
        layout, model.fields, pairs, left, within=layout.dedupe, repeats=True
    )
    if layout.dedupe:  # features need not be symmetrical, so face each pair as one process does
        coded = map(partition.column, sorted(model.fields, key=str))
        place = np.argsort(content_order(((c.left, c.values) for c in coded), partition.left.index))
        i, j = np.where(place[i] < place[j], (i, j), (j, i))
    return Comparison(model.comparator, partition), partition.rows, i, j


def _scored(
    pairs: pd.DataFrame, left: pd.DataFrame, layout: Layout, model: Model, floor: float
) -> pd.DataFrame:
    if not len(pairs):
        return SCORED
    comparison, rows, i, j = _bound(pairs, left, layout, model)
    chunks = (slice(start, start + CHUNK // 2) for start in range(0, len(i), CHUNK // 2))
    parts = [score_pairs(comparison, model, i[k], j[k], floor) for k in chunks]
    i, j, scores = map(np.concatenate, zip(*parts, strict=True))
    return pd.DataFrame({"i": rows[0][i], "j": rows[1][j], "log_odds": scores.astype(float)})


def _shifted(
    pairs: pd.DataFrame,
    left: pd.DataFrame,
    layout: Layout,
    model: Model,
    prior: float,
    change: Shift,
) -> pd.DataFrame:
    if not len(pairs):
        return SCORED
    (comparison, _, i, j), log_odds = (
        _bound(pairs, left, layout, model),
        pairs["log_odds"].to_numpy(),
    )
    shift = change(explained(comparison.weights(model.classifier, i, j), prior, log_odds))
    return pairs[["i", "j"]].assign(log_odds=log_odds + shift / BITS)


class PartitionedEvidence:
    """``odds`` has the columns ``i``, ``j`` and ``log_odds``."""

    odds: Frame

    def __init__(self, tables: PartitionedTables, model: Model, pairs: Frame):
        self.sizes, self.candidates = tables.sizes, tables.cluster.count(pairs)
        self._tables, self._pairs, self._prior = tables, pairs, 1.0
        self._shared = tables.cluster.share(tables.layout), tables.cluster.share(model)

    def keep(self, floor: float) -> None:
        joined = self._tables.with_records(self._pairs, self._tables.compared, by_right=True)
        scored = each(_scored, SCORED, *joined, *self._shared, floor)
        self.odds = self._tables.cluster.hold(scored, "Scoring")

    def settle(self, compete: bool) -> float:
        overlap = Overlap.guess(*self.sizes)
        self.odds, self._prior = settle(self._tables.cluster, self.odds, overlap, compete)
        return self._prior

    def shift(self, change: Shift) -> None:
        tables = self._tables
        joined = tables.with_records(self.odds, tables.compared)
        shared = *self._shared, self._prior, tables.cluster.share(change)
        self.odds = tables.cluster.hold(each(_shifted, SCORED, *joined, *shared), "Correcting")

    def take(self) -> Frame:
        """Hand over the log odds, and let the workers free the rest."""
        odds, self.odds, self._pairs = self.odds, None, None
        return odds
