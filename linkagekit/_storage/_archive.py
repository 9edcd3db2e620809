"""The zip container for models and results: versioned, checksummed and free of pickles.

skops alone can't save a DataFrame, and gives other bytes each time for the same arrays.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np

from linkagekit._storage._atomic import PathLike, check_path, writing
from linkagekit._storage._reader import Reader
from linkagekit._storage._writer import Writer
from linkagekit._support import warn
from linkagekit.errors import FileFormatError, InputError, VersionWarning

CONTAINER = 2  # raise it when a kind of node is added, and keep reading the old ones
MANIFEST, GRAPH, DATA = "linkagekit.json", "object.json", "data.bin"
LIMITS = {MANIFEST: 2**16, GRAPH: 2**27, DATA: 2**32}  # bytes, uncompressed


def dump_object(obj: Any, where: PathLike, *, format: str, version: int) -> tuple[bytes, list[Any]]:
    """Give the container of an object graph, and the user's definitions that reading it needs.

    ``format`` says what the file is, such as ``"linker"``; ``version`` is that format's. Errors
    name ``where`` it is going.
    """
    writer = Writer()
    graph = json.dumps(writer.document(obj), separators=(",", ":"), ensure_ascii=False)
    members: dict[str, Any] = {GRAPH: graph.encode("utf-8", "surrogatepass"), DATA: writer.data}
    for name, content in members.items():
        if len(content) > LIMITS[name]:
            raise InputError(
                f"Can't save {where}: its {name} would take {len(content):,} bytes, and the limit "
                f"is {LIMITS[name]:,}. Save less at once, or keep bulky data in arrays or frames."
            )
    manifest: dict[str, Any] = {"container": CONTAINER, "format": format, "version": version}
    manifest["sha256"] = checksum(manifest, members[GRAPH], members[DATA])
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in {MANIFEST: json.dumps(manifest), **members}.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, not by the clock
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue(), [*writer.custom.values()]


def save_object(obj: Any, path: PathLike, *, format: str, version: int) -> None:
    """Write what :func:`dump_object` gives, whole or not at all."""
    content, _ = dump_object(obj, path, format=format, version=version)
    with writing(path) as temporary:
        temporary.write_bytes(content)


def load_object(path: PathLike, *, format: str, version: int, trusted: Iterable[Any] = ()) -> Any:
    """Read what :func:`save_object` wrote in this ``format``, at ``version`` or an earlier one.

    ``trusted`` lists the user's own classes and functions that the file may refer to.
    """
    check_path(path)
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    with file:
        return read_object(file, path, format=format, version=version, trusted=trusted)


def read_object(
    file: IO[bytes], where: PathLike, *, format: str, version: int, trusted: Iterable[Any] = ()
) -> Any:
    """Do as :func:`load_object` does, on an open container."""
    reader = Reader(trusted)
    try:
        with np.errstate(all="ignore"):
            obj = reader.document(*_unpack(file, format, version))
    except FileFormatError as error:
        raise FileFormatError(f"Can't load {where}: {error}") from error
    except Exception as error:  # damage can surface as any error of any library
        raise FileFormatError(
            f"Can't load {where}: it is damaged ({type(error).__name__}: {str(error)[:200]}). "
            "Restore it from a copy, or save it again."
        ) from error
    for message in sorted(reader.warnings):
        warn(VersionWarning, message)
    return obj


def checksum(manifest: dict[str, Any], graph: bytes, data: bytes) -> str:
    heading = f"{manifest['container']} {manifest['format']} {manifest['version']} {len(graph)}\n"
    digest = hashlib.sha256(heading.encode())
    digest.update(graph)
    digest.update(data)
    return digest.hexdigest()


def _unpack(file: IO[bytes], format: str, version: int) -> tuple[Any, bytes, int]:
    foreign = FileFormatError(f"it is not a linkagekit {format} file. Give one that save() wrote.")
    if file.read(2) != b"PK":
        raise foreign
    with zipfile.ZipFile(file) as archive:
        if MANIFEST not in archive.namelist():
            raise foreign
        manifest = json.loads(_member(archive, MANIFEST))
        check_version("container", manifest["container"], CONTAINER)
        if manifest["format"] != format:
            raise FileFormatError(
                f"its format is {manifest['format']!r}, not {format!r}. "
                "Load it with the class that saved it."
            )
        check_version(format, manifest["version"], version)
        graph, data = _member(archive, GRAPH), _member(archive, DATA)
    if checksum(manifest, graph, data) != manifest["sha256"]:
        raise ValueError("its checksum does not match")
    return json.loads(graph.decode("utf-8", "surrogatepass")), data, manifest["container"]


def check_version(name: str, found: Any, known: int) -> None:
    if type(found) is not int or found < 1:
        raise ValueError(f"{found!r} is not a version")
    if found > known:
        raise FileFormatError(
            f"it comes from a newer release ({name} version {found}; this one reads up to "
            f"{known}). Upgrade linkagekit."
        )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > LIMITS[name]:
        raise FileFormatError(
            f"its {name} takes {entry.file_size:,} bytes, and the limit is {LIMITS[name]:,}. "
            "linkagekit writes no such file, so save it again."
        )
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("its compression is unknown")
    with archive.open(entry) as member:
        return member.read(entry.file_size)  # no more than was declared
