"""From the log odds on Dask's workers to links or clusters, under the records' ids."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.evidence import Answers
from linkagekit._pairs.ids import LINK_NAMES, MIX, make_pairs
from linkagekit._pipeline.doubts import warn_dropped
from linkagekit.linking._dask.answers import verdicts
from linkagekit.linking._dask.clustering import cluster_pairs, grouped
from linkagekit.linking._dask.evidence import PartitionedEvidence
from linkagekit.linking._dask.joining import with_both, with_records
from linkagekit.linking._dask.messages import in_key_order
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Cluster, Frame, each, empty
from linkagekit.linking._links import choose_links
from linkagekit.resolvers import Resolver

_SCORES = empty(
    {"i": "uint64", "j": "uint64", "log_odds": float, "score": float, "settled": "int8"}
)
_SHOWN = 3  # a result has the ids and the score, which come first


def _kept(pairs: pd.DataFrame, min_score: float, decisions: Answers, within: bool) -> pd.DataFrame:
    i, j, settled = pairs["i"].to_numpy(), pairs["j"].to_numpy(), verdicts(decisions, pairs, within)
    i, j = (np.minimum(i, j), np.maximum(i, j)) if within else (i, j)
    log_odds = np.where(settled == 0, pairs["log_odds"], np.copysign(np.inf, settled))
    scores = pd.DataFrame(
        {"i": i, "j": j, "log_odds": log_odds, "score": expit(log_odds), "settled": settled}
    )
    kept: pd.DataFrame = scores[(scores["score"] >= min_score) | (settled != 0)]
    return kept


def _named(pairs: pd.DataFrame, within: bool) -> pd.DataFrame:
    pairs = in_key_order(pairs)
    a, b = pairs["i id"], pairs["id"]
    ids = {"left": a, "right": b}
    if within:
        ids = {"first": a.where(a < b, b), "second": b.where(a < b, a)}
    return pd.DataFrame({**ids, **{name: pairs[name] for name in ("score", "settled", "i", "j")}})


def _as_one_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """Make the right rows unlike the left, as both tables may have one id."""
    i, j = pairs["i"].to_numpy(), pairs["j"].to_numpy() * MIX + np.uint64(1)
    return pairs.assign(i=np.minimum(i, j), j=np.maximum(i, j))


def _labelled(members: pd.DataFrame, records: pd.DataFrame, heads: pd.DataFrame) -> pd.DataFrame:
    names = heads["id"].take(pd.Index(heads["row"]).get_indexer(pd.Index(members["j"])))
    found, ids = pd.Index(members["i"]).get_indexer(records["row"]), records["id"].array
    places = np.where(found < 0, np.arange(len(ids)), found + len(ids))
    labels = pd.concat([records["id"], names]).array.take(places)
    return pd.DataFrame({"id": ids, "cluster": labels})


def _resolved(scores: pd.DataFrame, resolver: Resolver) -> pd.DataFrame:
    """Choose the links among pairs that need no others."""
    (i, left), (j, right) = (pd.factorize(scores[side]) for side in LINK_NAMES)
    series = pd.Series(scores["score"].to_numpy(), make_pairs(left, right, i, j), name="score")
    links, dropped = choose_links(resolver, series, scores["settled"].to_numpy(), (left, right))
    found = (
        links.rename_axis([*LINK_NAMES]).reset_index(name="score").astype(scores.dtypes[:_SHOWN])
    )
    found.attrs["dropped"] = dropped
    return found


def _links(cluster: Cluster, named: Frame, resolver: Any) -> Frame:
    """A left record has all its pairs in one partition already."""
    meta = named._meta.iloc[:, :_SHOWN]
    if resolver.resolves_by == "component":
        named = cluster.hold(each(_as_one_table, named._meta, named), "Connecting")
        named = grouped(cluster, named, resolver.threshold)
    links = cluster.hold(each(_resolved, meta, named, cluster.share(resolver)), "Resolving")
    warn_dropped(resolver, sum(cluster.collect(links, lambda part: part.attrs.pop("dropped", 0))))
    return links


def resolve(
    tables: PartitionedTables, evidence: PartitionedEvidence, resolver: Resolver, min_score: float
) -> dict[str, Frame]:
    """Give a result's frames: the scores, and the links or the clusters."""
    cluster, layout, within = tables.cluster, tables.layout, tables.layout.dedupe
    must_agree, decisions = evidence.rules
    kept = partial(_kept, min_score=min_score, decisions=decisions, within=within)
    scores = cluster.hold(each(kept, _SCORES, evidence.take()), "Keeping scores")
    joined = with_both(tables, scores, ["id"])
    named = cluster.hold(each(_named, _named(joined._meta, within), joined, within), "Naming")
    shown = cluster.hold(named[[*named.columns[:_SHOWN]]], "Naming")
    if not within:
        return {"scores": shown, "links": _links(cluster, named, resolver)}
    if columns := [layout.name(column, kind) for column, (kind, *_) in must_agree.items()]:
        scores = cluster.hold(with_both(tables, scores, columns), "Clustering")
    both = with_records(
        tables, cluster_pairs(cluster, scores, resolver, layout, must_agree), ["id"]
    )
    meta = _labelled(*(frame._meta for frame in both))
    return {
        "scores": shown,
        "clusters": cluster.hold(each(_labelled, meta, *both), "Naming clusters"),
    }
