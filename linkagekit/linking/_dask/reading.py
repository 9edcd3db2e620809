"""Opening the caller's tables as Dask frames, and sampling them as they were typed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from linkagekit._columns.frames import as_frame, as_records
from linkagekit._files.limits import parsing
from linkagekit._pipeline.alignment.declared import right_names
from linkagekit._pipeline.alignment.learning import SAMPLE, sample_of
from linkagekit._storage import PathLike
from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError, InputError
from linkagekit.linking._dask.tasks import Cluster, Frame, each
from linkagekit.records import PreparedTable

_ROWS_AT_ONCE, _SAMPLED_PARTITIONS = 100_000, 16
_SUFFIXES = (".parquet", ".parq", ".pq")


def _read(table: PathLike, name: str, as_arrow: bool) -> Frame:
    path = Path(table).expanduser().resolve()
    if "://" in str(table):
        raise InputError(f"The {name} is a URL. Pass dask.dataframe.read_parquet(url) instead.")
    if not path.exists():
        raise InputError(f"Can't read the {name}: there is no {path}. Check the path.")
    if path.is_dir() and not any(file.suffix in _SUFFIXES for file in path.rglob("*")):
        raise InputError(f"Can't read the {name}: {path} holds no .parquet file. Check the path.")
    arrow, frames = import_extra("pyarrow", "dask"), import_extra("dask.dataframe", "dask")
    texts = dict.fromkeys([arrow.string(), arrow.large_string()], pd.StringDtype("pyarrow"))
    options = {"arrow_to_pandas": {"types_mapper": texts.get}} if as_arrow else {}
    with parsing(str(path), "Parquet"):
        return frames.read_parquet(path, blocksize="16MiB", **options)


def _open(table: Any, name: str, id: str | None, as_arrow: bool) -> Frame:
    dask, frames = import_extra("dask", "dask"), import_extra("dask.dataframe", "dask")
    if isinstance(table, frames.DataFrame):
        as_frame(table._meta, name)
        return table
    with dask.config.set({"dataframe.convert-string": False}):
        if isinstance(table, str | os.PathLike):
            return _read(table, name, as_arrow)
        frame = as_frame(table.frame if isinstance(table, PreparedTable) else table, name)
        frame = frame.reset_index(drop=True) if id in frame.columns else as_records(frame, name)
        return frames.from_pandas(frame, chunksize=_ROWS_AT_ONCE, sort=False)


@contextmanager
def reading_files(names: list[str]) -> Iterator[None]:
    try:
        yield
    except import_extra("pyarrow", "dask").ArrowInvalid as error:
        raise FileFormatError(
            f"A file of the {' or '.join(names)} is damaged, or its columns are unlike "
            f"the other files' ({error}). Save it again."
        ) from error


def table_names(tables: list[Any]) -> list[str]:
    return ["table"] if len(tables) == 1 else ["left table", "right table"]


def open_tables(tables: list[Any], id: str | None, columns: Any, as_arrow: bool) -> list[Frame]:
    """Open the tables without reading them, the right one renamed as ``columns`` says.

    With ``as_arrow``, the text in files never becomes Python objects, as pandas 2 would make it.
    """
    frames = [
        _open(table, name, id, as_arrow)
        for table, name in zip(tables, table_names(tables), strict=True)
    ]
    if columns and len(frames) == 2:
        frames[1] = frames[1].rename(columns=right_names(frames[0], frames[1], columns))
    return frames


def samples_of(
    cluster: Cluster, frames: list[Frame], id: str | None, wanted: set[str] | None
) -> list[pd.DataFrame]:
    """Fetch rows from all over each table, to align by. Columns not ``wanted`` come blank."""
    parts, headers = [], [frame.columns.drop(id, errors="ignore") for frame in frames]
    for frame, own in zip(frames, headers, strict=True):
        read = frame[[column for column in own if wanted is None or column in wanted]]
        some = read.clear_divisions().partitions[:: -(-frame.npartitions // _SAMPLED_PARTITIONS)]
        parts.append(each(partial(sample_of, rows=SAMPLE // some.npartitions), some._meta, some))
    with reading_files(table_names(frames)):
        held = cluster.hold_all(parts, "Aligning")
    found = (cluster.fetch(own).reset_index(drop=True) for own in held)
    return [sample.reindex(columns=own) for sample, own in zip(found, headers, strict=True)]
