"""Bringing pairs and their records together."""

import numpy as np
import pandas as pd

from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Frame, each, empty, taken

PAIRS = 400_000  # in one partition
_ASKED = empty({"row": "uint64", "to": "uint64"})


def with_records(
    tables: PartitionedTables, pairs: Frame, columns: list[str], by_left: bool = False
) -> tuple[Frame, Frame, Frame]:
    """Line held pairs ``i``, ``j`` up with their left records and their right ones.

    Pairs that have been shuffled ``by_left`` record stay as they are. Each partition then asks for
    its right records, so that one travels once, however many of the pairs have it.
    """
    left, right = (tables.frames[side][["row", *columns]] for side in (0, -1))
    if not by_left:
        needed = tables.cluster.partitions(tables.cluster.count(pairs), PAIRS)
        pairs = shuffle(pairs, "i", max(needed, tables.partitions))
    if pairs.npartitions != tables.partitions:
        left = shuffle(left, "row", pairs.npartitions)
    asked = shuffle(each(_asking, _ASKED, pairs), "row", tables.partitions)
    sent = each(_answering, _answering(_ASKED, right._meta), asked, right)
    return pairs, left, shuffle(sent, "to", pairs.npartitions)


def with_both(tables: PartitionedTables, pairs: Frame, columns: list[str]) -> Frame:
    """Join held pairs to some columns of their records. The left's come as ``i NAME``."""
    frames = with_records(tables, pairs, columns)
    return each(_joined, _joined(*(frame._meta for frame in frames)), *frames)


def _asking(pairs: pd.DataFrame) -> pd.DataFrame:
    """Any left row of a partition serves as its address."""
    rows = pd.unique(pairs["j"].to_numpy())
    return pd.DataFrame({"row": rows, "to": np.resize(pairs["i"].to_numpy()[:1], len(rows))})


def _of(records: pd.DataFrame, rows: pd.Series) -> pd.DataFrame:
    return taken(records, pd.Index(records["row"]).get_indexer(pd.Index(rows)))


def _answering(asked: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    found = _of(records, asked["row"])
    found["to"] = asked["to"].to_numpy()
    return found


def _joined(pairs: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    ours = _of(left, pairs["i"]).drop(columns="row").add_prefix("i ")
    theirs = _of(right, pairs["j"]).drop(columns=["row", "to"])
    return pd.concat([pairs.reset_index(drop=True), ours, theirs], axis=1)
