"""Bringing pairs and their records together."""

import numpy as np
import pandas as pd

from linkagekit.linking._dask.coding import decoded
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Frame, each, empty, partitions_for, stacked, taken

PAIRS = 2_000_000  # in one partition
RECORDS = 300_000  # that one task sends or gets; a shuffle takes several times their room
_ASKED = empty({"row": "uint64", "to": "uint64"})


def _right_fits(tables: PartitionedTables) -> bool:
    return tables.lengths[-1] * tables.bulk <= RECORDS * tables.cluster.room


def partitions_of_pairs(tables: PartitionedTables, pairs: float) -> int:
    """Count the partitions that hold some pairs, with the right records that those need."""
    cluster = tables.cluster
    for_records = 1 if _right_fits(tables) else cluster.partitions(pairs * tables.bulk, RECORDS)
    return max(cluster.partitions(pairs, PAIRS), for_records, tables.partitions)


def with_records(
    tables: PartitionedTables, pairs: Frame, columns: list[str], by_left: bool = False
) -> tuple[Frame, Frame, Frame]:
    """Line held pairs ``i``, ``j`` up with their left records and their right ones.

    Pairs that have been shuffled ``by_left`` record stay as they are. Each partition then asks for
    its right records, so that one travels once, however many of the pairs have it. If each would
    ask for most of a table that fits, they all get the whole.
    """
    left, right = (tables.frames[side][["row", *columns]] for side in (0, -1))
    count = tables.cluster.count(pairs)
    if not by_left:
        pairs = shuffle(pairs, "i", partitions_of_pairs(tables, count))
    if pairs.npartitions != tables.partitions:
        left = shuffle(each(decoded, decoded(left._meta), left), "row", pairs.npartitions)
    if _right_fits(tables) and count >= pairs.npartitions * tables.lengths[-1]:
        return pairs, left, shuffle(right, "row", 1)
    asked = shuffle(each(_asking, _ASKED, pairs), "row", tables.partitions)
    most = min(count, pairs.npartitions * tables.lengths[-1]) * tables.bulk / tables.partitions
    slices, meta = (
        partitions_for(most, RECORDS * tables.cluster.room),
        _answering(_ASKED, right._meta),
    )
    sent = stacked([each(_answering, meta, asked, right, k, slices) for k in range(slices)])
    return pairs, left, shuffle(sent, "to", pairs.npartitions)


def right_records(tables: PartitionedTables, pairs: Frame, columns: list[str]) -> Frame:
    """Give the right records of held pairs, each once."""
    asked = shuffle(each(_asking, _ASKED, pairs), "row", tables.partitions)
    right = tables.frames[-1][["row", *columns]]
    return each(_those_asked, decoded(right._meta), asked, right)


def with_both(tables: PartitionedTables, pairs: Frame, columns: list[str]) -> Frame:
    """Join held pairs to some columns of their records. The left's come as ``i NAME``."""
    frames = with_records(tables, pairs, columns)
    return each(_joined, _joined(*(frame._meta for frame in frames)), *frames)


def _asking(pairs: pd.DataFrame) -> pd.DataFrame:
    """Any left row of a partition serves as its address."""
    rows = pd.unique(pairs["j"].to_numpy())
    return pd.DataFrame({"row": rows, "to": np.resize(pairs["i"].to_numpy()[:1], len(rows))})


def _of(records: pd.DataFrame, rows: pd.Series) -> pd.DataFrame:
    return decoded(taken(records, pd.Index(records["row"]).get_indexer(pd.Index(rows))))


def _answering(asked: pd.DataFrame, records: pd.DataFrame, k: int = 0, of: int = 1) -> pd.DataFrame:
    asked = asked[k::of]
    found = _of(records, asked["row"])
    found["to"] = asked["to"].to_numpy()
    return found


def _those_asked(asked: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    return _of(records, asked["row"].drop_duplicates())


def _joined(pairs: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    ours = _of(left, pairs["i"]).drop(columns="row").add_prefix("i ")
    theirs = _of(right, pairs["j"]).drop(columns=["row", "to"], errors="ignore")
    return pd.concat([pairs.reset_index(drop=True), ours, theirs], axis=1)
