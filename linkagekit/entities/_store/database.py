"""Connections and transactions. Each call has its own, so threads and forks share nothing."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from linkagekit._storage import PathLike, check_path, check_version, writing
from linkagekit._support import warn
from linkagekit.errors import BusyError, DataWarning, FileFormatError, InputError

FORMAT, VERSION = "entity index", 1
EACH = "(SELECT value FROM json_each(?))"
_APPLICATION = int.from_bytes(b"LKEI")
_CACHE_KIB = 65_536
_PARAMETERS = 900  # the least limit of any SQLite is 999
_ROWS = 100_000


class Database:
    """An open transaction. A list or an array among the parameters is passed as JSON."""

    def __init__(self, connection: sqlite3.Connection):
        self._connection = connection

    def run(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        plain = (
            one.tolist() if isinstance(one, np.ndarray | np.generic) else one for one in parameters
        )
        given = [json.dumps(one) if isinstance(one, list) else one for one in plain]
        return self._connection.execute(sql, given)

    def value(self, sql: str, *parameters: Any) -> Any:
        """Give the first cell, or None."""
        return (self.run(sql, *parameters).fetchone() or [None])[0]

    def arrays(self, sql: str, *parameters: Any, types: Sequence[Any]) -> list[Any]:
        """Give each column of a query as an array."""
        dtype = np.dtype([(f"f{k}", own) for k, own in enumerate(types)])
        rows = np.fromiter(self.run(sql, *parameters), dtype)
        return [np.ascontiguousarray(rows[name]) for name in dtype.names or ()]

    def for_each(self, sql: str, *columns: Any) -> None:
        self._connection.executemany(sql, zip(*map(_listed, columns), strict=True))

    def insert(self, table: str, *columns: Any, verb: str = "INSERT") -> None:
        """Insert whole rows. Many in one statement take half the time of one each."""
        width = len(columns)
        row, size = f"({','.join('?' * width)})", _PARAMETERS // width * width
        for start in range(0, len(columns[0]), _ROWS):
            parts = (_listed(column[start : start + _ROWS]) for column in columns)
            cells = list(chain.from_iterable(zip(*parts, strict=True)))
            for some in (cells[k : k + size] for k in range(0, len(cells), size)):
                rows = ",".join([row] * (len(some) // width))
                self._connection.execute(f"{verb} INTO {table} VALUES {rows}", some)

    def count(self, name: str, more: int = 0) -> int:
        """Read a counter of the table ``state``, after adding to it."""
        if more:
            self.run("UPDATE state SET value = value + ? WHERE name = ?", more, name)
        return int(self.value("SELECT value FROM state WHERE name = ?", name))

    def set_count(self, name: str, value: int) -> None:
        self.run("UPDATE state SET value = ? WHERE name = ?", value, name)


def _listed(column: Any) -> Any:
    return column.tolist() if isinstance(column, np.ndarray) else column


@contextmanager
def _explaining(path: Path, timeout: float) -> Iterator[None]:
    """Turn SQLite's errors into ours."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
        if name in ("BUSY", "LOCKED"):
            raise BusyError(
                f"Another program is writing to {path}, and had not finished after {timeout:g} "
                "seconds. Nothing was changed. Try again, or open it with a longer timeout=."
            ) from error
        if name in ("FULL", "IOERR", "READONLY", "CANTOPEN", "PERM"):
            raise InputError(
                f"Can't use {path}: {error}. Nothing was changed. Check that it is there, that the "
                "disk has room, and that you may write to its folder, as even readers must."
            ) from error
        raise FileFormatError(
            f"Can't use {path}: it is damaged, or is no entity index ({error}). Restore it from a "
            "copy, or give a file that EntityIndex.create wrote."
        ) from error


def _located(path: PathLike) -> Path:
    check_path(path)
    return Path(path).expanduser().resolve()


@contextmanager
def creating(path: PathLike) -> Iterator[Database]:
    """Build a new file, which gets its name only when it is whole."""
    target = _located(path)

    def refuse_existing() -> None:
        if target.is_file():
            raise InputError(
                f"{path} exists already, and its ids may be in use. Open it with EntityIndex.open, "
                "or delete it to start again."
            )

    refuse_existing()
    with writing(path) as temporary:
        with (
            _explaining(target, 0),
            closing(sqlite3.connect(temporary, isolation_level=None)) as new,
        ):
            new.executescript(
                f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION}; PRAGMA "
                f"journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -{_CACHE_KIB};"
                + files(__package__).joinpath("schema.sql").read_text("utf-8")
            )
            new.execute("BEGIN")
            yield Database(new)
            new.execute("COMMIT")
            new.execute("PRAGMA journal_mode = WAL")
        refuse_existing()
        for suffix in ("-wal", "-shm"):  # SQLite would apply a deleted index's log to this one
            Path(f"{target}{suffix}").unlink(missing_ok=True)


class File:
    def __init__(self, path: PathLike, timeout: float):
        self.path, self._timeout = _located(path), timeout
        if not self.path.is_file():
            raise InputError(
                f"There is no file {path}. Check the path, or call EntityIndex.create."
            )

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.as_uri()}?mode=rw"
        with (
            _explaining(self.path, self._timeout),
            closing(
                sqlite3.connect(address, self._timeout, isolation_level=None, uri=True)
            ) as open_,
        ):
            try:
                if open_.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                    raise FileFormatError("it is no entity index. Give one that create() wrote.")
                version = open_.execute("PRAGMA user_version").fetchone()[0]
                check_version(FORMAT, max(version, 1), VERSION)
            except FileFormatError as error:
                raise FileFormatError(f"Can't open {self.path}: {error}") from None
            yield open_

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """See the file as it was at one moment, whatever a writer does meanwhile."""
        with self._connected() as connection:
            connection.execute("BEGIN")
            yield Database(connection)

    @contextmanager
    def changing(self, *, erasing: bool = False) -> Iterator[Database]:
        """Make one change, which is kept only if the block succeeds.

        With ``erasing``, warn if removed records' bytes could not be erased after it.
        """
        with self._connected() as connection:
            connection.executescript(
                f"PRAGMA cache_size = -{_CACHE_KIB}; PRAGMA secure_delete = ON; "
                "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
            )
            yield Database(connection)
            connection.execute("COMMIT")
            hindrance = self._tidy(connection)
        if hindrance and erasing:
            warn(
                DataWarning,
                f"The removed records are out of the index, but their bytes may still be in "
                f"{self.path} or its log: {hindrance}. Call remove(source, []) to erase them.",
            )

    def _tidy(self, connection: sqlite3.Connection) -> str | None:
        """Move the log into the file. After a removal, rewrite every page and empty the log.

        Say what kept it from that, if anything did.
        """
        database = Database(connection)
        try:
            if not (removals := database.count("erasing")):
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
                return None
            # secure_delete misses the copies that rows left behind as they moved between pages.
            connection.execute("VACUUM")
            if database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                return "another program is still reading it"
            database.run(
                "UPDATE state SET value = 0 WHERE name = 'erasing' AND value = ?", removals
            )
        except sqlite3.OperationalError as error:  # the change itself is safe in the log
            return str(error)
        return None
