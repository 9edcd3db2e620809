"""Reading a table from a file of any supported format."""

import pandas as pd

from linkagekit._storage._atomic import PathLike
from linkagekit.records._decode import decode
from linkagekit.records._delimited import parse_delimited
from linkagekit.records._files import MAX_BYTES, file_name, read_bytes
from linkagekit.records._frames import check_ids, require_columns


def read_table(
    path: PathLike,
    *,
    id: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> pd.DataFrame:
    """Read a file as text columns, indexed by ``id``."""
    name = file_name(path)
    frame = parse_delimited(
        decode(read_bytes(path, max_bytes), name, encoding), name, separator=separator
    ).frame
    if id is not None:
        require_columns(frame, [id], f"file {name}")
        frame = frame.set_index(id)
        check_ids(frame.index, f"file {name}")
    return frame
