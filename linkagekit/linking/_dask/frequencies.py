"""The counts of values in whole tables, in a size that does not grow with them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._support import Ints
from linkagekit.linking._dask.coding import shared_codes
from linkagekit.linking._dask.partitions import TEXT, Layout
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import each, empty, partitions_for, stacked, taken
from linkagekit.records import ValueCounts

MOST_VALUES = 200_000
_VALUES = 1_000_000  # in one partition, at most
_COUNTED = {"key": "uint64", "field": "int16", "value": TEXT, "left": int, "right": int}


def _counted(
    stored: pd.DataFrame, side: int, layout: Layout, kinds: list[tuple[str, KindLike]]
) -> pd.DataFrame:
    parts = []
    for number, (column, kind) in enumerate(kinds):
        codes, values = shared_codes([stored[layout.name(column, kind)]])
        counts = np.bincount(codes + 1, minlength=1)[1:]
        # With its own key, the hash has nothing to do with the statistics' own.
        hashes = pd.util.hash_array(values.to_numpy(object), "utf8", "linkagekit tails", False)
        named = {"key": hashes + np.uint64(number), "field": np.int16(number), "value": values}
        parts.append(pd.DataFrame(named | {"left": counts * (1 - side), "right": counts * side}))
    return pd.concat(parts, ignore_index=True)


def _summed(counted: pd.DataFrame) -> pd.DataFrame:
    codes, keys = pd.factorize(counted["key"].to_numpy())
    places = np.empty(len(keys), np.intp)
    places[codes] = np.arange(len(codes))
    summed = taken(counted[["key", "field", "value"]], places)
    for side in ("left", "right"):
        summed[side] = np.bincount(codes, counted[side]).astype(int)
    return summed


def _pooled(counted: pd.DataFrame) -> Ints:
    return np.asarray(counted["left"] + counted["right"])


def _spectra(counted: pd.DataFrame, fields: int) -> list[pd.Series]:
    """For each field, count the values that occur once, twice, and so on."""
    pooled, field = _pooled(counted), counted["field"].to_numpy()
    return [pd.Series(pooled[field == k]).value_counts() for k in range(fields)]


def _limits(spectra: Sequence[pd.Series]) -> tuple[int, int]:
    """Give the count above which every value is fetched, and one in how many of the others."""
    spectrum = pd.concat(spectra).groupby(level=0).sum()[::-1]
    floor = int(max(spectrum.index[spectrum.cumsum() > MOST_VALUES], default=0))
    return floor, partitions_for(spectrum[spectrum.index <= floor].sum(), MOST_VALUES)


def _chosen(counted: pd.DataFrame, limits: list[tuple[int, int]]) -> pd.DataFrame:
    floor, step = np.array(limits)[counted["field"].to_numpy()].T
    drawn = (counted["key"].to_numpy() >> np.uint64(32)).astype(int) % step == 0
    return taken(counted, np.flatnonzero((_pooled(counted) > floor) | drawn))


def count_values(tables: PartitionedTables, kinds: list[tuple[str, KindLike]]) -> list[ValueCounts]:
    """Count every value on the workers; fetch the commonest, and a sample to stand for the rest."""
    cluster = tables.cluster
    count = partial(_counted, layout=tables.layout, kinds=kinds)
    sides = [each(count, empty(_COUNTED), frame, side) for side, frame in enumerate(tables.frames)]
    partitions = cluster.partitions(sum(tables.lengths) * len(kinds), _VALUES)
    counted = shuffle(stacked(sides), "key", partitions)
    counted = cluster.hold(each(_summed, empty(_COUNTED), counted), "Counting values")
    spectra = cluster.collect(counted, partial(_spectra, fields=len(kinds)))
    limits = [*map(_limits, zip(*spectra, strict=True))]
    chosen = pd.concat(cluster.collect(counted, partial(_chosen, limits=limits)))
    found = []
    for field, (floor, step) in enumerate(limits):
        own = chosen[chosen["field"] == field].sort_values("key")
        values, left = own["value"].to_numpy(object), own["left"].to_numpy()
        right = None if tables.layout.dedupe else own["right"].to_numpy()
        found.append(ValueCounts(values, left, right, floor, step))
    return found
