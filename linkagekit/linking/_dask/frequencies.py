"""The counts of values in whole tables, in a size that does not grow with them."""

from functools import partial

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit.linking._dask.partitions import TEXT, Layout
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import each, empty, partitions_for, shuffle, stacked
from linkagekit.records import ValueCounts

MOST_VALUES = 200_000
_VALUES = 500_000  # in one partition, at most
_COUNTED = {"field": "int16", "value": TEXT, "left": int, "right": int}


def _counted(
    stored: pd.DataFrame, side: int, layout: Layout, kinds: list[tuple[str, KindLike]]
) -> pd.DataFrame:
    parts = []
    for number, (column, kind) in enumerate(kinds):
        codes, values = pd.factorize(stored[layout.name(column, kind)].array)
        counts = np.bincount(codes + 1, minlength=1)[1:]
        sides = {"left": counts * (1 - side), "right": counts * side}
        parts.append(pd.DataFrame({"field": number, "value": values, **sides}))
    return pd.concat(parts, ignore_index=True).astype(empty(_COUNTED).dtypes)


def _summed(counted: pd.DataFrame) -> pd.DataFrame:
    return counted.groupby(["field", "value"], sort=False, as_index=False).sum()


def _pooled(counted: pd.DataFrame) -> pd.Series:
    return counted["left"] + counted["right"]


def _spectrum(counted: pd.DataFrame, field: int) -> pd.Series:
    """Count the values that occur once, twice, and so on."""
    return _pooled(counted[counted["field"] == field]).value_counts()


def _chosen(counted: pd.DataFrame, field: int, floor: int, step: int) -> pd.DataFrame:
    counted = counted[counted["field"] == field]
    # With its own key, the hash has nothing to do with the shuffle's or the statistics' own.
    hashes = pd.util.hash_array(counted["value"].to_numpy(), "utf8", "linkagekit tails", False)
    chosen: pd.DataFrame = counted[(_pooled(counted) > floor) | (hashes % np.uint64(step) == 0)]
    return chosen


def count_values(tables: PartitionedTables, kinds: list[tuple[str, KindLike]]) -> list[ValueCounts]:
    """Count every value on the workers; fetch the commonest, and a sample to stand for the rest."""
    cluster = tables.cluster
    count = partial(_counted, layout=tables.layout, kinds=kinds)
    sides = [each(count, empty(_COUNTED), frame, side) for side, frame in enumerate(tables.frames)]
    partitions = cluster.partitions(sum(tables.lengths) * len(kinds), _VALUES)
    counted = shuffle(stacked(sides), "value", partitions)
    counted = cluster.hold(each(_summed, empty(_COUNTED), counted), "Counting values")
    found = []
    for field in range(len(kinds)):
        parts = cluster.collect(counted, partial(_spectrum, field=field))
        spectrum = pd.concat(parts).groupby(level=0).sum()[::-1]
        floor = int(max(spectrum.index[spectrum.cumsum() > MOST_VALUES], default=0))
        step = partitions_for(spectrum[spectrum.index <= floor].sum(), MOST_VALUES)
        choose = partial(_chosen, field=field, floor=floor, step=step)
        chosen = pd.concat(cluster.collect(counted, choose)).sort_values("value")
        values, left = chosen["value"].to_numpy(object), chosen["left"].to_numpy()
        right = None if tables.layout.dedupe else chosen["right"].to_numpy()
        found.append(ValueCounts(values, left, right, floor, step))
    return found
