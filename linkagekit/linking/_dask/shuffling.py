"""Moving rows between partitions, by a column of hashes."""

import numpy as np
import pandas as pd

from linkagekit.linking._dask.tasks import Frame, from_parts, parts_of, taken, task

_FEW_PARTITIONS = 16


def _split(part: pd.DataFrame, column: str, partitions: int) -> list[pd.DataFrame]:
    # Not the high bits, by which samples are drawn.
    places = (part[column].to_numpy().astype(np.uint32) % np.uint32(partitions)).astype(np.uint8)
    order, sizes = np.argsort(places, kind="stable"), np.bincount(places, minlength=partitions)
    return [taken(part, rows) for rows in np.split(order, np.cumsum(sizes)[:-1])]


def _merged(*pieces: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(pieces, ignore_index=True)


def shuffle(frame: Frame, column: str, partitions: int) -> Frame:
    """Bring equal hashes together. Among so many partitions, one lands alike in every frame."""
    if partitions == 1:
        return frame if frame.npartitions == 1 else frame.repartition(npartitions=1)
    if partitions > _FEW_PARTITIONS:
        # Dask's own needs no task for each piece, but hashes again and goes through the disk.
        return frame.shuffle(
            column, npartitions=partitions, ignore_index=True, shuffle_method="p2p"
        )
    split = task(_split, nout=partitions)
    pieces = [split(part, column, partitions) for part in parts_of(frame)]
    return from_parts([task(_merged)(*own) for own in zip(*pieces, strict=True)], frame._meta)
