"""From scored pairs to links or clusters, in which a person's decisions always stand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.constraints import allowed
from linkagekit._pairs.evidence import Odds
from linkagekit._pairs.ids import LINK_NAMES, pair_index, pair_keys
from linkagekit._pairs.sets import pairs_in
from linkagekit._pipeline.clustering import cluster_rows
from linkagekit._pipeline.doubts import (
    confident_score,
    warn_dropped,
)
from linkagekit._support import Floats, Ints
from linkagekit.errors import InputError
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
    series, settled = scores.series, scores.settled
    offered, once = settled == 0, getattr(resolver, "one_link_each", ())
    for level, side in enumerate(LINK_NAMES):
        if side in once:  # a settled match has taken the record
            codes = pair_index(series).codes[level]
            offered &= ~np.isin(codes, codes[settled > 0])
    links = resolver.resolve(series if offered.all() else series[offered], *job.ids)
    if not isinstance(links, pd.Series) or links.index.nlevels != 2:
        raise InputError(f"{resolver!r} must return the scores of its links: a Series on pairs.")
    if job.constraints and len(links):  # a resolver may add links of its own
        links = links[allowed(job.constraints, *job.tables.positions(links.index, "the links"))]
    if settled.any():
        links = links.loc[~pairs_in(pair_index(links), pair_index(series)[settled != 0], False)]
        links = pd.concat([links, series[settled > 0]]) if len(links) else series[settled > 0]
    if once:
        confident = pair_index(series)[offered & (series.to_numpy() > confident_score(resolver))]
        warn_dropped(resolver, int((~pairs_in(confident, pair_index(links), False)).sum()))
    return links


def resolve_clusters(scores: Scores, resolver: Resolver, job: OrderedTables) -> pd.Series:
    """Cluster, and number the clusters by their contents, so that row order can't matter."""
    ids, order, series, settled = job.ids[0], job.orders[0], scores.series, scores.settled
    place = np.argsort(order)
    i, j = (place[codes] for codes in pair_index(series).codes)
    pairs = Odds(i, j, scores.log_odds, settled, None, 0)
    label = cluster_rows(resolver, pairs, ids, order, job.constraints)
    return pd.Series(pd.factorize(label)[0][place], ids, np.int64, "cluster")
