"""The result of linking on a cluster, and its folder of Parquet files."""

import os
import secrets
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from linkagekit._storage._archive import load_object, save_object
from linkagekit._storage._atomic import PathLike, replacing
from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError, InputError
from linkagekit.linking._cluster._tasks import Cluster, each, empty

_ABOUT, _FORMAT, _VERSION = "linkage.lk", "linkage folder", 1
_TABLES = ("links", "scores")


@dataclass(frozen=True, eq=False)
class DistributedLinkage:
    """The links that a cluster found. They stay on its workers, or in the ``output`` folder.

    Attributes
    ----------
    links, scores : dask.dataframe.DataFrame
        The linked pairs, and every candidate that reaches ``min_score``. The columns are ``left``
        and ``right``, which hold the ids, and ``score``.
    candidates, fields, set_aside
        As for :class:`Linkage`.
    """

    links: Any = field(repr=False)
    scores: Any = field(repr=False)
    candidates: int
    fields: dict[str, str]
    set_aside: dict[str, str]

    @classmethod
    def load(cls, folder: PathLike) -> "DistributedLinkage":
        """Open an ``output`` folder. The pairs are read only when they are used."""
        path, frames = Path(folder).expanduser().resolve(), import_extra("dask.dataframe", "dask")
        about = load_object(path / _ABOUT, format=_FORMAT, version=_VERSION)
        tables = []
        for name in _TABLES:
            files = [path / name / _file_name(k) for k in range(about["parts"])]
            if absent := [file for file in files if not file.is_file()]:
                raise FileFormatError(f"Can't load {folder}: {absent[0]} is gone. Copy it again.")
            tables.append(frames.read_parquet(path / name))
        return cls(tables[0], tables[1], about["candidates"], about["fields"], about["set_aside"])


def _file_name(number: int) -> str:
    return f"part-{number:06}.parquet"


def check_output(cluster: Cluster, output: PathLike | None) -> Path | None:
    if output is None:
        return None
    if not isinstance(output, str | os.PathLike) or "://" in str(output):
        raise InputError(
            f"output must be the path of a folder; got {output!r}. For an object store, leave it "
            "out and call result.links.to_parquet(url)."
        )
    path = Path(output).expanduser().resolve()
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Can't write {output}: {path.parent} is no writable folder. Create it.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"Can't write {output}: it exists. Remove it, or choose another folder.")
    if not all(cluster.client.run(os.path.isdir, str(path.parent)).values()):
        raise InputError(f"A worker can't see {path.parent}. Put output on a shared file system.")
    return path


def _write(part: pd.DataFrame, folder: str, partition_info: Any = None) -> pd.DataFrame:
    with replacing(Path(folder, _file_name(partition_info["number"]))) as temporary:
        part.to_parquet(temporary, index=False)
    return empty({})


def write_folder(cluster: Cluster, result: DistributedLinkage, path: Path) -> DistributedLinkage:
    """Fill a hidden folder, and give it its name only when it is complete."""
    partial = path.with_name(f".partial-{secrets.token_hex(6)}")
    try:
        for name in _TABLES:
            (partial / name).mkdir(parents=True)
            written = each(_write, empty({}), getattr(result, name), str(partial / name))
            cluster.hold(written, f"Writing the {name}")
        for leftover in partial.glob("*/.partial-*"):  # from a worker that died while writing
            leftover.unlink(missing_ok=True)
        about = {name: getattr(result, name) for name in ("candidates", "fields", "set_aside")}
        about["parts"] = result.links.npartitions
        save_object(about, partial / _ABOUT, format=_FORMAT, version=_VERSION)
        partial.replace(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return DistributedLinkage.load(path)
