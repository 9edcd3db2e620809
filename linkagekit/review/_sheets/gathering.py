"""The rows of several sheets, and which replace others."""

import os
import unicodedata
from collections.abc import Mapping
from typing import Any

import pandas as pd

from linkagekit._files.limits import file_name
from linkagekit._files.sheets import listed
from linkagekit._support import warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.review._sheets.returned import read_rows
from linkagekit.review._sheets.reviewers import File, reviewers

_COLUMNS = ["token", "decision", "reviewer", "note", "file", "row", "answered", "noted"]


def _files(paths: Any) -> list[tuple[str, str]]:
    """List each file beside the reviewer that the caller gave for it, if any."""
    given = paths if isinstance(paths, Mapping) else {"": paths}
    files = [(str(who), path) for who, own in given.items() for path in listed(own)]
    if not files:
        raise InputError("There are no files to read decisions from. Check the paths.")
    for _, path in files:
        file_name(path)
    return [(unicodedata.normalize("NFC", who), os.fspath(path)) for who, path in files]


def gather(paths: Any, options: dict[str, Any]) -> pd.DataFrame:
    """Read the files into one frame, with a reviewer on every row."""
    files = [File(who, path, read_rows(path, **options)) for who, path in _files(paths)]
    every = []
    for (_, path, rows), names in zip(files, reviewers(files), strict=True):
        if not any(row.decision for row in rows):
            warn(
                DataWarning,
                f"{path!r} holds no decisions. Check that it was saved after the review.",
            )
        every += [
            [row.token, row.decision, name, row.note, path, row.line, *row.stamp[:2]]
            for row, name in zip(rows, names, strict=True)
        ]
    return pd.DataFrame(every, columns=_COLUMNS).astype({"answered": float, "noted": float})


def latest(rows: pd.DataFrame, value: str, time: str) -> tuple[pd.Series, pd.Series]:
    """Replace each value that is known to be older than another of its entry, and flag it."""
    groups = rows["entry"]
    last = rows[time].groupby(groups).transform("max")
    newest = rows[value][rows[time] == last].groupby(groups).last()
    outdated = rows[time] < last
    return rows[value].mask(outdated, groups.map(newest)), outdated
