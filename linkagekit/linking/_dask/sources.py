"""Several sources in one table: each two compete as tables of their own, as `SourcedEstimate`."""

from functools import partial

import numpy as np
import pandas as pd

from linkagekit._columns.sources import source_codes
from linkagekit._pairs.overlap import Overlap
from linkagekit.errors import InputError
from linkagekit.linking._dask.coding import decoded
from linkagekit.linking._dask.competition import SCORED, settle
from linkagekit.linking._dask.joining import with_both
from linkagekit.linking._dask.partitions import SourceName
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Frame, each, stacked

_SOURCED = SCORED.assign(a=np.int8(0), b=np.int8(0))
_MOST_NAMES = 1000  # far more than are allowed, so that a column of ids is not fetched


def _counted(parts: list[pd.Series]) -> pd.Series:
    sizes: pd.Series = pd.concat(parts).groupby(level=0).sum().iloc[:_MOST_NAMES]
    return sizes


def source_sizes(tables: PartitionedTables) -> pd.Series | None:
    """Count the records of each source, in the order of their names."""
    if (source := tables.layout.source) is None:
        return None
    name = tables.layout.name(source, SourceName())
    sizes: pd.Series = tables.cluster.collect(
        tables.frames[0],
        lambda part: _counted([decoded(part[[name]])[name].fillna("").value_counts()]),
        _counted,
    )
    if "" in sizes.index:
        raise InputError(
            f"{sizes['']:,} records have no source. Fill in column {source!r}, if only "
            "with 'unknown'."
        )
    source_codes(sizes.index.to_series(name=source), sizes.index)
    return sizes


def _sourced(pairs: pd.DataFrame, column: str, names: pd.Index) -> pd.DataFrame:
    a, b = (
        names.get_indexer(pd.Index(pairs[own])).astype(np.int8) for own in (f"i {column}", column)
    )
    i, j = np.where(a <= b, (pairs["i"], pairs["j"]), (pairs["j"], pairs["i"]))
    return pairs[["log_odds"]].assign(i=i, j=j, a=np.minimum(a, b), b=np.maximum(a, b))[
        _SOURCED.columns
    ]


def _between(pairs: pd.DataFrame, a: int, b: int) -> pd.DataFrame:
    return pairs.loc[(pairs["a"] == a) & (pairs["b"] == b), SCORED.columns]


def settle_sources(
    tables: PartitionedTables, scored: Frame, sizes: pd.Series, compete: bool
) -> tuple[Frame, float]:
    """Give the log odds, and the highest of the priors."""
    cluster, column = tables.cluster, tables.layout.name(tables.layout.source or "", SourceName())
    sourced = partial(_sourced, column=column, names=sizes.index)
    pairs = cluster.hold(each(sourced, _SOURCED, with_both(tables, scored, [column])), "Competing")
    present = pd.concat(cluster.collect(pairs, lambda part: part[["a", "b"]].drop_duplicates()))
    parts, priors = [], []
    for a, b in sorted(set(map(tuple, present.to_numpy().tolist()))):
        own = cluster.hold(each(partial(_between, a=a, b=b), SCORED, pairs), "Competing")
        overlap = Overlap.guess(int(sizes.iloc[a]), None if a == b else int(sizes.iloc[b]))
        odds, prior = settle(cluster, own, overlap, compete)
        parts.append(odds)
        priors.append(prior)
    if not parts:
        return scored, Overlap(tables.sizes[0], None, 0.5).plain_prior
    return cluster.hold(stacked(parts), "Competing"), max(priors)
