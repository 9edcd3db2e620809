"""The rows of one sheet that has come back from a reviewer."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

from linkagekit._files.header import Table
from linkagekit._files.limits import file_name
from linkagekit._files.spreadsheet import unguarded
from linkagekit._storage import PathLike
from linkagekit._strings.text import fold
from linkagekit._values.texts import as_text
from linkagekit.errors import FileFormatError
from linkagekit.review._sheets import tokens
from linkagekit.review._sheets.writing import FORMAT, SIDES

BLANKS = ("", "-", "na", "n/a", "#n/a", "nan", "null")  # what R, pandas and people leave
NO_TEXT = ("NA", "N/A", "#N/A", "NULL", "null", "NaN", "-")  # the same, for a name or a note
_SPELLINGS = {
    "match": ("match", "m", "yes", "y", "true", "1", "1.0", "1,0"),
    "non-match": ("nonmatch", "nomatch", "notamatch", "n", "no", "false", "0", "0.0", "0,0"),
    "unsure": ("unsure", "u", "notsure", "maybe", "?"),
}
MEANINGS = {word: label for label, words in _SPELLINGS.items() for word in words}
_PAGE_1 = ["number", "decision", "note", "reviewer", "pair"]
JOINERS = re.compile(r"(?<=[a-z])[-_ \u2010-\u2014]+(?=[a-z])")


class Row(NamedTuple):
    token: tokens.Token | None
    decision: str  # empty if there is none yet
    reviewer: str
    note: str
    line: int
    stamp: tokens.Stamp


def _free_text(text: str) -> str:
    return "" if text in NO_TEXT else unguarded(text)


def _decision(text: str, line: int, name: str, strict: bool) -> str:
    word = JOINERS.sub("", fold(text).lstrip("'"))
    if strict and word not in MEANINGS and word not in BLANKS:
        raise FileFormatError(
            f"The decision in row {line} of {name} is {text[:40]!r}. Write match, non-match or "
            "unsure (or m, n or u), or leave it empty; remarks go in the column 'note'."
        )
    return MEANINGS.get(word, "")


def _check_ids(table: Table, rows: list[Row], name: str) -> None:
    """Refuse ids that have moved to another pair's row. Retyped ones are no other pair's."""
    ids = zip(
        *(map(unguarded, FORMAT.column(table, f"{side} id", name)) for side in SIDES), strict=True
    )
    shown = dict(zip(table.lines, ids, strict=True))
    sent = {r.line: (as_text(r.token.left), as_text(r.token.right)) for r in rows if r.token}
    lost = {pair: line for line, pair in sent.items() if shown[line] != pair and all(pair)}
    for line, pair in sent.items():
        if shown[line] != pair and shown[line] in lost:
            raise FileFormatError(
                f"Row {line} of {name} shows the ids of the pair in row {lost[shown[line]]}, as "
                "when only some columns are sorted. Put the rows together again."
            )


def read_rows(path: PathLike, **options: Any) -> list[Row]:
    """Read the rows that name a pair or hold a decision."""
    name, table = file_name(path), FORMAT.load(path, **options)
    columns = [FORMAT.column(table, wanted, name) for wanted in ("pair", "decision")]
    columns += [
        FORMAT.column(table, wanted, name) for wanted in ("reviewer", "note", "number", "stamp")
    ]
    # What a page of version 1 saved is older than any stamp. Of a sheet, nobody can tell.
    time = 0 if list(table.frame.columns) == _PAGE_1 else math.nan
    unstamped = tokens.Stamp(answered=time, noted=time)
    rows = []
    for line, pair, text, reviewer, note, number, mark in zip(table.lines, *columns, strict=True):
        # A row with neither pair nor number is the reviewer's own, such as a tally.
        own = not number.isdigit() and not pair.lower().startswith("lk")
        token = tokens.decode(pair, name)
        decision = _decision(text, line, name, strict=token is not None or not own)
        if token and re.fullmatch(r"[0-9]{1,9}", number) and int(number) != token.number:
            raise FileFormatError(
                f"Row {line} of {name} has the number {number} but the pair of number "
                f"{token.number}, as when only some columns are sorted. Put the rows together "
                "again; or, if they were only renumbered, delete the column 'number'."
            )
        if token or decision:
            stamp = tokens.decode_stamp(mark, name) or unstamped
            reviewer, note = unicodedata.normalize("NFC", _free_text(reviewer)), _free_text(note)
            rows.append(Row(token, decision, reviewer, note, int(line), stamp))
    _check_ids(table, rows, name)
    return rows
