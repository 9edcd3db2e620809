"""Whose each row is.

The page stamps a reviewer's rows with sessions: words that outlast a change of name or computer.
"""

import re
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from linkagekit._support import warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.review._sheets.returned import Row
from linkagekit.review._sheets.tokens import encode

# Such a session is worked out from unstamped rows and, unlike a random one, may fit two people.
_DERIVED = re.compile(r"(named|unsigned)\d+")

People = dict[tuple[str, ...], str]


class File(NamedTuple):
    given: str  # the reviewer that the caller named for it, if any
    path: str
    rows: list[Row]


def _signed(rows: list[Row]) -> list[str]:
    """The name on each row. People sign a sheet once, not on every row."""
    names = {row.reviewer for row in rows if not row.stamp.sessions} - {""}
    signature = names.pop() if len(names) == 1 else ""
    return [row.reviewer or ("" if row.stamp.sessions else signature) for row in rows]


def _session(name: str, rows: list[Row]) -> str:
    """The session that the page gives to rows without a stamp, when it takes them in."""
    if name:
        return f"named{zlib.crc32(name.encode(errors='replace'))}"
    answers = (row for row in rows if row.decision and not (row.reviewer or row.stamp.sessions))
    lines = "\n".join(sorted(f"{encode(r.token)} {r.decision}" for r in answers if r.token))
    return f"unsigned{zlib.crc32(lines.encode())}"


def _people(files: list[File]) -> People:
    """Map the sessions of each stamp to a word for the person, which is one of their sessions."""
    stamps = {row.stamp.sessions for file in files for row in file.rows} - {()}
    random = {stamp: [s for s in stamp if not _DERIVED.fullmatch(s)] for stamp in stamps}
    together: dict[str, set[str]] = {}
    for sessions in random.values():
        united = set(sessions).union(*(together.get(session, ()) for session in sessions))
        together |= dict.fromkeys(united, united)
    people = {stamp: min(together[own[0]]) for stamp, own in random.items() if own}
    claims = _claims(people)
    return {stamp: people.get(stamp) or claims.get(stamp[0], stamp[0]) for stamp in stamps}


def _claims(people: People) -> dict[str, str]:
    """Map each session that only one person has to that person."""
    held = {(session, person) for stamp, person in people.items() for session in stamp}
    holders = Counter(session for session, _ in held)
    return {session: person for session, person in held if holders[session] == 1}


def _continued(files: list[File], people: People) -> list[dict[str, str]]:
    """For each file, map the names on its unstamped rows to whoever took those rows into a page."""
    if not people:
        return [{} for _ in files]
    sessions = []
    for _, _, rows in files:
        signed = zip(rows, _signed(rows), strict=True)
        names = {n for row, n in signed if not row.stamp.sessions and (row.decision or row.note)}
        sessions.append({name: _session(name, rows) for name in names})
    # Two unsigned files with the same answers may be two people's.
    copies, claims = Counter(own.get("") for own in sessions), _claims(people)
    found = [
        {n: claims[s] for n, s in own.items() if s in claims and copies[s] < 2} for own in sessions
    ]
    any_unsigned = any(session.startswith("unsigned") for stamp in people for session in stamp)
    for file, own, known in zip(files, sessions, found, strict=True):
        if any_unsigned and "" in own and "" not in known and not file.given:
            warn(
                DataWarning,
                f"{file.path!r} is not signed, and counts as a reviewer of its own. It may be an "
                "earlier save of work that another of these files continues. If so, leave it out; "
                "if not, name the reviewers by passing a dict from reviewer to files.",
            )
    return found


def _given_names(files: list[File], people: People) -> dict[str, str]:
    """The caller's name for each person who saved a file from the page."""
    names: dict[str, str] = {}
    for given, path, rows in files:
        for person in {people[row.stamp.sessions] for row in rows if row.stamp.saver}:
            if given and names.setdefault(person, given) != given:
                raise InputError(
                    f"{path!r} is listed for {given!r}, but was saved by the same reviewer at the "
                    f"page as a file of {names[person]!r}, so their answers can't be told apart. "
                    "List both under one name."
                )
    return names


def _own_names(files: list[File], people: People, stems: dict[str, str]) -> dict[str, str]:
    """Each person's last name on the page; without one, that of a file they saved, if any."""
    accounts = sorted(
        {
            (row.stamp.revision, row.reviewer, row.stamp.saver, path, people[row.stamp.sessions])
            for _, path, rows in files
            for row in rows
            if row.stamp.sessions
        }
    )
    return {
        person: name or (stems[path] if saver else "") for _, name, saver, path, person in accounts
    }


def reviewers(files: list[File]) -> list[list[str]]:
    """Name the reviewer of each row of each file."""
    stems = {file.path: Path(file.path).stem for file in files}
    shared = Counter(stems.values())
    stems = {path: stem if shared[stem] == 1 else path for path, stem in stems.items()}
    people = _people(files)
    continued = _continued(files, people)
    names = _own_names(files, people, stems)
    for file, known in zip(files, continued, strict=True):
        for person in known.values():
            names[person] = file.given or names[person] or stems[file.path]
    names = {person: name or f"unnamed {person[-6:]}" for person, name in names.items()}
    names |= _given_names(files, people)

    def reviewer(row: Row, name: str, file: File, known: dict[str, str]) -> str:
        if row.stamp.sessions:
            return names[people[row.stamp.sessions]]
        return file.given or (names[known[name]] if name in known else name or stems[file.path])

    return [
        [reviewer(*each, file, known) for each in zip(file.rows, _signed(file.rows), strict=True)]
        for file, known in zip(files, continued, strict=True)
    ]
