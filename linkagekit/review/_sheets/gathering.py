"""The rows of several sheets: whose they are, and which replace others."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from linkagekit._files.limits import file_name
from linkagekit._support import warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.review._sheets.returned import Row, read_rows

_COLUMNS = ["token", "decision", "reviewer", "note", "file", "row", "time", "session"]


def _several(paths: Any) -> Iterable[Any]:
    several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | pd.DataFrame)
    return list(paths) if several else [paths]


def _files(paths: Any) -> list[tuple[str, str]]:
    """List each file beside the reviewer that the caller gave for it, if any."""
    given = paths if isinstance(paths, Mapping) else {"": paths}
    files = [(str(who), path) for who, own in given.items() for path in _several(own)]
    if not files:
        raise InputError("There are no files to read decisions from. Check the paths.")
    for _, path in files:
        file_name(path)
    return [(who, os.fspath(path)) for who, path in files]


def _signed(rows: list[Row], unsigned: str) -> Iterator[tuple[Row, str]]:
    """Give each row the name that its own file suggests, or else ``unsigned``."""
    stamped = [row for row in rows if row.stamp.session]
    names = {row.reviewer for row in stamped or rows} - {""}
    # People sign a sheet once, not on every row; but a page's file may hold several people's work.
    alone = len({row.stamp.session for row in stamped}) <= 1
    default = names.pop() if len(names) == 1 and alone else unsigned
    return ((row, row.reviewer or default) for row in rows)


def gather(paths: Any, options: dict[str, Any]) -> pd.DataFrame:
    """Read the files into one frame, with a reviewer on every row."""
    files, read = _files(paths), []
    stems = [Path(path).stem for path in {path for _, path in files}]
    for who, path in files:
        rows = read_rows(path, **options)
        if not any(row.decision for row in rows):
            warn(
                DataWarning,
                f"{path!r} holds no decisions. Check that it was saved after the review.",
            )
        unsigned = Path(path).stem if stems.count(Path(path).stem) == 1 else path
        read += [(who, path, row, name) for row, name in _signed(rows, unsigned)]

    # A name that was corrected on the page is corrected in the files saved before, too.
    last: dict[str, tuple[tuple[bool, int], str]] = {}
    for _, _, row, name in read:
        session, rank = row.stamp.session, (bool(row.reviewer), row.stamp.revision)
        if session and (session not in last or rank > last[session][0]):
            last[session] = rank, name
    every = []
    for who, path, row, name in read:
        time, session, revision = row.stamp
        if session and (not row.reviewer or revision < last[session][0][1]):
            name = last[session][1]
        every.append(
            [row.token, row.decision, who or name, row.note, path, row.line, time, session]
        )
    return pd.DataFrame(every, columns=_COLUMNS).astype({"time": float})


def latest(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Drop the rows that are known to be older than another in their group."""
    return rows[~(rows["time"] < rows.groupby(by)["time"].transform("max"))]
