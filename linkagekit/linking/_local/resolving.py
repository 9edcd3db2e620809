"""From scored pairs to links or clusters, in which a person's decisions always stand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.constraints import allowed
from linkagekit._pairs.evidence import Odds
from linkagekit._pairs.ids import pair_index, pair_keys
from linkagekit._pipeline.clustering import cluster_rows
from linkagekit._pipeline.doubts import (
    warn_dropped,
)
from linkagekit._support import Floats, Ints
from linkagekit.linking._links import choose_links
from linkagekit.linking._local.ordered import OrderedTables
from linkagekit.resolvers import Resolver


@dataclass(frozen=True)
class Scores:
    """Probabilities on pairs of ids, ordered as the caller's rows are."""

    series: pd.Series
    settled: Ints
    log_odds: Floats

    @classmethod
    def of(cls, job: OrderedTables, odds: Odds, min_score: float) -> "Scores":
        scores = expit(odds.log_odds)
        kept = np.flatnonzero((scores >= min_score) | (odds.settled != 0))
        pairs = job.pairs(odds.i[kept], odds.j[kept])
        order = np.argsort(pair_keys(*pairs.codes))
        series = pd.Series(scores[kept][order], pairs[order], name="score")
        return cls(series, odds.settled[kept][order], odds.log_odds[kept][order])


def resolve_links(scores: Scores, resolver: Resolver, job: OrderedTables) -> pd.Series:
    def permitted(links: pd.Series) -> pd.Series:  # a resolver may add links of its own
        if not (job.constraints and len(links)):
            return links
        return links.loc[allowed(job.constraints, *job.rows(links.index, "the links"))]

    links, dropped = choose_links(resolver, scores.series, scores.settled, job.ids, permitted)
    warn_dropped(resolver, dropped)
    return links


def resolve_clusters(scores: Scores, resolver: Resolver, job: OrderedTables) -> pd.Series:
    """Cluster, and number the clusters by their contents, so that row order can't matter."""
    ids, order, series, settled = job.ids[0], job.orders[0], scores.series, scores.settled
    place = np.argsort(order)
    i, j = (place[codes] for codes in pair_index(series).codes)
    pairs = Odds(i, j, scores.log_odds, settled, None, 0)
    label = cluster_rows(resolver, pairs, ids, order, job.constraints)
    return pd.Series(pd.factorize(label)[0][place], ids, np.int64, "cluster")
