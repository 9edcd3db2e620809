"""Messages between the two ends of pairs, which lie in different partitions.

A pair has an *end* at each of its records: a row in which ``i`` is that record and ``j`` the
other. A record has all its ends in one partition. They stay there, and only messages are shuffled.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkagekit._pairs.ids import MIX
from linkagekit._support import Ints
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tasks import Cluster, Frame, each, empty, taken


def key_of(i: Any, j: Any) -> Ints:
    keys: Ints = np.asarray(i) * MIX + np.asarray(j)
    return keys


def in_key_order(pairs: pd.DataFrame) -> pd.DataFrame:
    """Undo the order in which a shuffle's pieces arrived, as it would change how sums round."""
    return taken(pairs, np.argsort(key_of(pairs["i"], pairs["j"])))


def _turned(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(i=pairs["j"], j=pairs["i"])


def _both_ways(pairs: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([pairs, _turned(pairs)], ignore_index=True)


def _numbered(ends: pd.DataFrame) -> pd.DataFrame:
    """Sort the ends so that messages can find them, and number their records from 0."""
    ends = in_key_order(ends)
    records = pd.factorize(ends["i"])[0].astype(np.int32)
    return ends.assign(record=records, rivalled=np.bincount(records)[records] > 1)


def ends_of(cluster: Cluster, pairs: Frame, partitions: int, within: bool) -> list[Frame]:
    """Hold the ends at the left records and at the right ones; or, within one table, all."""
    meta = pairs._meta
    sides = [each(_both_ways, meta, pairs)] if within else [pairs, each(_turned, meta, pairs)]
    ends = [each(_numbered, _numbered(meta), shuffle(side, "i", partitions)) for side in sides]
    return cluster.hold_all(ends, "Sorting pairs")


def no_messages(dtype: Any) -> pd.DataFrame:
    return empty({"to": "uint64", "key": "uint64", "value": dtype})


def addressed(ends: pd.DataFrame, senders: Ints, values: NDArray[Any]) -> pd.DataFrame:
    """Make a message from each of some ends to the other end of its pair."""
    i, j = (ends[name].to_numpy()[senders] for name in "ij")
    return pd.DataFrame({"to": j, "key": key_of(j, i), "value": values}, copy=False)


def delivered(sent: Frame) -> Frame:
    return shuffle(sent, "to", sent.npartitions)


def heard(ends: pd.DataFrame, inbox: pd.DataFrame | None, otherwise: NDArray[Any]) -> NDArray[Any]:
    """Give each end the value of its message, if it has one."""
    values = np.array(otherwise)
    if inbox is not None:
        order = np.argsort(keys := inbox["key"].to_numpy())  # a search in order is far quicker
        places = np.searchsorted(key_of(ends["i"], ends["j"]), keys[order])
        values[places] = inbox["value"].to_numpy()[order]
    return values
