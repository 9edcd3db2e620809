"""Clusters from partitioned pairs: each connected group is resolved in one partition."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.constraints import Constraints
from linkagekit._pairs.evidence import Odds
from linkagekit._pipeline.clustering import cluster_rows
from linkagekit._pipeline.must_agree import Reading, bind_must_agree
from linkagekit._support import Ints
from linkagekit.linking._dask import competition
from linkagekit.linking._dask.messages import (
    addressed,
    delivered,
    ends_of,
    heard,
    in_key_order,
    no_messages,
)
from linkagekit.linking._dask.partitions import Layout, Partition
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tasks import Cluster, Frame, each, empty, partitions_for

_MEMBERS = empty({"i": "uint64", "j": "uint64"})


def _least(ends: pd.DataFrame, inbox: pd.DataFrame | None, threshold: float) -> tuple[Ints, Ints]:
    """For each end, give the least row that its record is known to reach, and the other's."""
    theirs, records = heard(ends, inbox, ends["j"].to_numpy()), ends["record"].to_numpy()
    least, strong = np.zeros(len(ends), np.uint64), ends["score"].to_numpy() >= threshold
    least[records] = ends["i"].to_numpy()
    np.minimum.at(least, records[strong], theirs[strong])
    return least[records], theirs


def _tell(ends: pd.DataFrame, inbox: pd.DataFrame | None, threshold: float) -> pd.DataFrame:
    ours = _least(ends, inbox, threshold)[0]
    lower = np.flatnonzero(ours < ends["i"].to_numpy())
    return addressed(ends, lower, ours[lower])


def _unsettled(ends: pd.DataFrame, inbox: pd.DataFrame, threshold: float) -> pd.DataFrame:
    ours, theirs = _least(ends, inbox, threshold)
    return pd.DataFrame({"ends": [((ours != theirs) & (ends["score"] >= threshold)).sum()]})


def _inside(ends: pd.DataFrame, inbox: pd.DataFrame | None, threshold: float) -> pd.DataFrame:
    ours, theirs = _least(ends, inbox, threshold)
    pairs = ends.drop(columns=["record", "rivalled"]).assign(group=ours)
    inside: pd.DataFrame = pairs[(ours == theirs) & (ends["i"] < ends["j"])]
    return inside


def grouped(cluster: Cluster, scores: Frame, threshold: float) -> Frame:
    """Drop the pairs between groups, and give each group's to one partition.

    A group is what the pairs at the threshold connect; no cluster reaches beyond one. Each round
    passes the least row one pair further. The pairs must have ``i < j``.
    """
    if (partitions := partitions_for(cluster.count(scores), competition.PAIRS * cluster.room)) == 1:
        return shuffle(scores, "i", 1)
    (ends,), inbox, unsettled = ends_of(cluster, scores, 2 * partitions, True), None, 1
    while unsettled:
        inbox = delivered(each(_tell, no_messages("uint64"), ends, inbox, threshold))
        counts = each(_unsettled, empty({"ends": int}), ends, inbox, threshold)
        inbox, counts = cluster.hold_all([inbox, counts], "Connecting")
        unsettled = cluster.fetch(counts)["ends"].sum()
    meta = _inside(ends._meta, None, threshold)
    return shuffle(each(_inside, meta, ends, inbox, threshold), "group", partitions)


def _constraints(
    pairs: pd.DataFrame, first: Ints, layout: Layout, must_agree: Mapping[str, Reading]
) -> Constraints:
    """``first`` has a place for each record, among all the left ends and then the right."""
    names = [layout.name(column, kind) for column, (kind, *_) in must_agree.items()]
    sides = pairs[["i", *(f"i {name}" for name in names)]], pairs[["j", *names]]
    stored = pd.concat([side.set_axis(["row", *names], axis=1) for side in sides]).iloc[first]
    return [*bind_must_agree(Partition(layout, stored), must_agree).values()]


def _members(
    pairs: pd.DataFrame, resolver: Any, layout: Layout, must_agree: Mapping[str, Reading]
) -> pd.DataFrame:
    pairs = in_key_order(pairs)
    rows, first, codes = np.unique(np.append(pairs["i"], pairs["j"]), True, True)
    (i, j), order = codes.reshape(2, -1), np.arange(len(rows))
    odds = Odds(i, j, pairs["log_odds"].to_numpy(), pairs["settled"].to_numpy(), None, 0)
    constraints = _constraints(pairs, first, layout, must_agree) if must_agree else ()
    label = cluster_rows(resolver, odds, pd.RangeIndex(len(rows)), order, constraints)
    _, first, label = np.unique(label, return_index=True, return_inverse=True)
    members = pd.DataFrame({"i": rows, "j": rows[first][label]})
    return members[members["i"] != members["j"]]


def cluster_pairs(
    cluster: Cluster,
    scores: Frame,
    resolver: Any,
    layout: Layout,
    must_agree: Mapping[str, Reading],
) -> Frame:
    """Pair each record ``i`` with the record ``j`` that names its cluster, if that is another.

    Beside the pairs are both records' values that must agree.
    """
    groups, shared = (
        grouped(cluster, scores, resolver.threshold),
        map(cluster.share, (resolver, layout, must_agree)),
    )
    return cluster.hold(each(_members, _MEMBERS, groups, *shared), "Clustering")
