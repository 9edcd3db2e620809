"""From the log odds on Dask's workers to links or clusters, under the records' ids."""

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.ids import make_pairs
from linkagekit._pipeline.doubts import confident_score, warn_dropped
from linkagekit.linking._dask.clustering import cluster_pairs
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Cluster, Frame, each, empty
from linkagekit.resolvers import Resolver

_SCORES = empty({"i": "uint64", "j": "uint64", "score": float})


def _kept(pairs: pd.DataFrame, min_score: float) -> pd.DataFrame:
    scores = pairs[["i", "j"]].assign(score=expit(pairs["log_odds"].to_numpy()))
    return scores[scores["score"] >= min_score]


def _named(pairs: pd.DataFrame, left: pd.DataFrame, within: bool) -> pd.DataFrame:
    pairs = pairs.sort_values(["i", "j"], ignore_index=True)
    i = pd.Index(left["row"]).get_indexer(pairs["i"])
    a, b = left["id"].take(i).reset_index(drop=True), pairs["id"]
    ids = {"left": a, "right": b}
    if within:
        ids = {"first": a.where(a < b, b), "second": b.where(a < b, a)}
    return pd.DataFrame({**ids, "score": pairs["score"]})


def _labelled(members: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    found, ids = pd.Index(members["i"]).get_indexer(records["row"]), records["id"].array
    places = np.where(found < 0, np.arange(len(ids)), found + len(ids))
    labels = pd.concat([records["id"], members["id"]]).array.take(places)
    return pd.DataFrame({"id": ids, "cluster": labels})


def _resolved(scores: pd.DataFrame, resolver: Resolver) -> pd.DataFrame:
    """Choose the links. A left record has all its pairs in one partition."""
    (i, left), (j, right) = (pd.factorize(scores[side]) for side in ("left", "right"))
    series = pd.Series(scores["score"].to_numpy(), make_pairs(left, right, i, j), name="score")
    links = resolver.resolve(series, left, right).rename_axis(["left", "right"])
    return links.reset_index(name="score").astype(scores.dtypes)


def _links(cluster: Cluster, scores: Frame, resolver: Resolver) -> Frame:
    resolved = each(_resolved, scores._meta, scores, cluster.share(resolver))
    links, least = cluster.hold(resolved, "Resolving"), confident_score(resolver)
    if getattr(resolver, "one_link_each", ()):
        found, kept = (
            sum(cluster.collect(frame, lambda part: (part["score"] > least).sum()))
            for frame in (scores, links)
        )
        warn_dropped(resolver, found - kept)
    return links


def kept_scores(cluster: Cluster, odds: Frame, min_score: float) -> Frame:
    return cluster.hold(each(_kept, _SCORES, odds, min_score), "Keeping scores")


def resolve(tables: PartitionedTables, scores: Frame, resolver: Resolver) -> dict[str, Frame]:
    """Give a result's frames: the scores, and the links or the clusters."""
    cluster, within = tables.cluster, tables.layout.dedupe
    joined = tables.with_records(scores, ["id"])
    meta = _named(joined[0]._meta, joined[1]._meta, within)
    named = cluster.hold(each(_named, meta, *joined, within), "Naming")
    if not within:
        return {"scores": named, "links": _links(cluster, named, resolver)}
    joined = tables.with_records(cluster_pairs(cluster, scores, resolver), ["id"])
    meta = _labelled(joined[0]._meta, joined[1]._meta)
    clusters = cluster.hold(each(_labelled, meta, *joined), "Naming clusters")
    return {"scores": named, "clusters": clusters}
