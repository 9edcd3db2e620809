"""A fitted linker's run on spread tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._support import check_share
from linkagekit.blockers._candidates import CHUNK
from linkagekit.classifiers._overlap import Overlap
from linkagekit.comparators import Levels
from linkagekit.linking._cluster import _blocking
from linkagekit.linking._cluster._blocking import Blocks
from linkagekit.linking._cluster._parts import check_blocker, check_comparator, kinds_read
from linkagekit.linking._cluster._result import DistributedLinkage, write_folder
from linkagekit.linking._cluster._settling import SCORED, settle
from linkagekit.linking._cluster._tables import Layout, Spread, piece_of
from linkagekit.linking._cluster._tasks import Cluster, Frame, each, empty, partitions_for
from linkagekit.linking._model import Model
from linkagekit.linking._resolving import CONFIDENT, warn_dropped
from linkagekit.linking._scoring import Comparison, score_pairs, weighs_evidence
from linkagekit.resolvers import ManyToMany, ManyToOne, Resolver

if TYPE_CHECKING:
    from linkagekit.linking._linker import Linker


def spread_to_link(
    linker: "Linker", cluster: Cluster, tables: tuple[Any, Any], id: str | None
) -> tuple[Spread, Blocks]:
    model = linker._model()
    check_blocker(model.blocker)
    check_comparator(model.comparator)
    kinds = kinds_read(model.blocker, model.comparator)
    # Any other comparator may read columns that it does not declare.
    columns = [column for column, _ in kinds] if type(model.comparator) is Levels else None
    spread = Spread(cluster, tables, id, linker.columns, columns)
    spread.read_formats(kinds)
    return spread, Blocks(spread, model.blocker)


def _scored(
    pairs: pd.DataFrame, left: pd.DataFrame, layout: Layout, model: Model, floor: float
) -> pd.DataFrame:
    if not len(pairs):
        return SCORED
    piece, i, j = piece_of(layout, model.fields, pairs, left)
    comparison = Comparison(model.comparator, piece)
    chunks = (slice(start, start + CHUNK) for start in range(0, len(i), CHUNK))
    parts = [score_pairs(comparison, model.classifier, i[k], j[k], floor) for k in chunks]
    i, j, scores = map(np.concatenate, zip(*parts, strict=True))
    return pd.DataFrame(
        {"i": piece.rows[0][i], "j": piece.rows[1][j], "log_odds": scores.astype(float)}
    )


def _named(
    pairs: pd.DataFrame, left: pd.DataFrame, layout: Layout, model: Model, min_score: float
) -> pd.DataFrame:
    """Give the final scores, on pairs of ids."""
    pairs = pairs.sort_values(["i", "j"])
    piece, i, j = piece_of(layout, model.fields, pairs, left)
    log_odds = pairs["log_odds"].to_numpy()
    if model.adjustment is not None and len(i):
        log_odds = log_odds + model.shift(Comparison(model.comparator, piece), i, j, log_odds)
    ids = {"left": piece.left.index[i], "right": piece.right.index[j]}
    scores = pd.DataFrame(ids).assign(score=expit(log_odds))
    return scores[scores["score"] >= min_score].reset_index(drop=True)


def _resolved(scores: pd.DataFrame, resolver: Resolver) -> pd.DataFrame:
    """Choose the links. A left record has all its pairs in one partition."""
    ids = (pd.Index(scores[side].unique()) for side in ("left", "right"))
    series = scores.set_index(["left", "right"])["score"]
    return resolver.resolve(series, *ids).reset_index().astype(scores.dtypes)


def _log_odds(linker: "Linker", spread: Spread, blocks: Blocks) -> tuple[Frame, int]:
    """Do as `Model.odds` does; also count the candidates."""
    model, cluster, sizes = linker._model(), spread.cluster, spread.sizes
    pairs = blocks.pairs(sizes[0])
    count = sum(cluster.collect(pairs, len))
    shared = cluster.share(spread.layout), cluster.share(model)
    bound = model.expected_prior(*sizes, linker.compete)
    while True:
        joined = spread.with_records(pairs, partitions_for(count, _blocking.PAIRS))
        floor = model.floor(linker.min_score, bound)
        scored = cluster.hold(each(_scored, SCORED, *joined, *shared, floor), "Scoring")
        if not weighs_evidence(model.classifier):
            return scored, count
        scored, prior = settle(cluster, scored, Overlap.guess(*sizes), linker.compete)
        if prior <= bound or not linker.min_score:
            return scored, count
        bound = 2 * prior


def link_spread(
    linker: "Linker", spread: Spread, blocks: Blocks, output: Path | None
) -> DistributedLinkage:
    model, cluster = linker._model(), spread.cluster
    min_score = check_share(linker.min_score, "min_score")
    odds, count = _log_odds(linker, spread, blocks)
    odds = cluster.hold(odds, "Scoring")
    joined = spread.with_records(
        odds, partitions_for(sum(cluster.collect(odds, len)), _blocking.PAIRS)
    )
    left, right = (frame._meta["id"].dtype for frame in spread.frames)
    meta = empty({"left": left, "right": right, "score": float})
    shared = cluster.share(spread.layout), cluster.share(model)
    scores = cluster.hold(each(_named, meta, *joined, *shared, min_score), "Naming")
    resolver = linker.resolver or ManyToMany()
    links = cluster.hold(each(_resolved, meta, scores, cluster.share(resolver)), "Resolving")
    if isinstance(resolver, ManyToOne):
        least = max(CONFIDENT, resolver.threshold)
        found, kept = (
            sum(cluster.collect(frame, lambda part: (part["score"] > least).sum()))
            for frame in (scores, links)
        )
        warn_dropped(resolver, found - kept)
    result = DistributedLinkage(links, scores, count, dict(model.fields), dict(linker.set_aside_))
    return result if output is None else write_folder(cluster, result, output)
