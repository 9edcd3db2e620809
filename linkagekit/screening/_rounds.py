"""The sheets of several rounds: their names, and what they answer together."""

import re
from pathlib import Path
from typing import Any

from linkagekit._files.limits import file_name
from linkagekit._files.sheets import listed
from linkagekit._storage import PathLike
from linkagekit._support import warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.screening._answers import BLANK, EXCLUDE, INCLUDE, UNSURE, prevailing
from linkagekit.screening._sheets import FORMAT, read_sheet
from linkagekit.screening._state import CODES, UNDECIDED, State

_BATCH = re.compile(r"batch-(\d{0,9}).*\.(?:csv|tsv|xlsx)", re.ASCII | re.IGNORECASE)


def _as_path(path: PathLike) -> Path:
    file_name(path)  # refuses what is no path
    return Path(path).expanduser()


def _numbered(folder: Path) -> dict[Path, int]:
    found = {path: _BATCH.fullmatch(path.name) for path in sorted(folder.iterdir())}
    return {path: int(name[1] or 0) for path, name in found.items() if name}


def destination(path: PathLike) -> Path:
    """Name the file to write. Refuse another format, or one that may hold a reader's work."""
    if (file := _as_path(path)).is_dir():
        sheets = _numbered(file)
        last = max([1, *sheets.values()])
        begun = any(FORMAT.holds_work(sheet) for sheet, number in sheets.items() if number == last)
        return file / f"batch-{last + begun:03}.csv"
    if file.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(
            f"Can't tell what to write to {file_name(path)}. End it in .csv or .xlsx, or name a "
            "folder that exists."
        )
    FORMAT.refuse_to_overwrite(file)
    return file


def _files(paths: Any) -> list[PathLike]:
    if not (given := listed(paths)):
        raise InputError("There are no sheets to read. Check the paths.")
    files: list[PathLike] = []
    for path in given:
        own = list(_numbered(folder)) if (folder := _as_path(path)).is_dir() else [path]
        if not own:
            warn(DataWarning, f"{file_name(path)} holds no sheet whose name starts with 'batch-'.")
        files += own
    return files


def gather(paths: Any, state: State, **options: Any) -> dict[int, str]:
    """Give each paper's answer, and warn of all that disagrees or undoes an earlier decision."""
    sheets = {path: list(read_sheet(path, state.papers, **options)) for path in _files(paths)}
    votes: dict[int, set[str]] = {}
    for rows in sheets.values():
        for row, answer in rows:
            votes.setdefault(row, set()).add(answer)
    answers = {row: prevailing(given) for row, given in votes.items()}
    for path, rows in sheets.items():
        # A blank sheet is no loss if its papers are answered in a copy.
        copied = rows and all(answers[row] != BLANK for row, _ in rows)
        if not copied and all(answer == BLANK for _, answer in rows):
            warn(DataWarning, f"{file_name(path)} holds no decisions. Was it saved?")

    def changed_to(*new: str) -> list[int]:
        named = (row for row, answer in answers.items() if answer in new)
        return [r for r in named if state.decisions[r] not in (UNDECIDED, CODES.get(answers[r]))]

    disputed = [row for row, given in votes.items() if given >= {INCLUDE, EXCLUDE}]
    problems = {
        "were both included and excluded, and count as included": disputed,
        "had the opposite decision until now": changed_to(INCLUDE, EXCLUDE),
        "are now unsure, so their decisions are withdrawn": changed_to(UNSURE),
        "are blank, but keep their earlier decisions until you write unsure": changed_to(BLANK),
    }
    for problem, concerned in problems.items():
        if ids := state.papers.index[concerned].tolist():
            warn(DataWarning, f"{len(ids):,} of the papers {problem}: {ids[:10]}.")
    return answers
