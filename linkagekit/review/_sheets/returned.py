"""The rows of one sheet that has come back from a reviewer."""

import math
import os
import re
import unicodedata
import warnings
from typing import Any, NamedTuple

from linkagekit._files.formats import parse_table
from linkagekit._files.header import Table
from linkagekit._files.limits import ZIP, file_name, read_bytes
from linkagekit._files.spreadsheet import unguarded
from linkagekit._storage import PathLike
from linkagekit._strings.text import fold
from linkagekit._values.texts import as_text, as_texts
from linkagekit.errors import FileFormatError, InputError, LinkagekitWarning
from linkagekit.review._sheets import tokens
from linkagekit.review._sheets.writing import SHEET, SIDES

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


def _load(path: PathLike, sheet: str | None = None, **options: Any) -> Table:
    name, data = file_name(path), read_bytes(path)
    if data[:15].lower() == b"<!doctype html>":
        raise FileFormatError(
            f"{name} is a page, whose answers are kept in the reviewer's browser. Open it there, "
            "press 'Save decisions', and read the CSV file that this gives."
        )
    # One sheet= serves a mixture of workbooks and CSV files.
    sheet = sheet if data.startswith(ZIP) else None
    return parse_table(data, name, sheet=sheet, usual_sheet=SHEET, **options)[0]


def _column(table: Table, wanted: str, name: str, required: bool = False) -> list[str]:
    found = [column for column in table.frame.columns if fold(column) == wanted]
    if len(found) > 1:
        raise FileFormatError(f"{name} has the columns {found}. Keep one of them.")
    if found:
        return as_texts(table.frame[found[0]].to_numpy(object))
    if required:
        raise FileFormatError(
            f"{name} has no column {wanted!r}, only {list(table.frame)[:12]}. A review sheet must "
            "keep its columns 'decision' and 'pair', under those names."
        )
    return [""] * len(table.frame)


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
    ids = zip(*(map(unguarded, _column(table, f"{side} id", name)) for side in SIDES), strict=True)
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
    name, table = file_name(path), _load(path, **options)
    columns = [_column(table, wanted, name, required=True) for wanted in ("pair", "decision")]
    columns += [_column(table, wanted, name) for wanted in ("reviewer", "note", "number", "stamp")]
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


def refuse_to_overwrite(path: PathLike) -> None:
    """Protect a reviewer's work from a script or a notebook that is run again."""
    if not os.path.isfile(os.path.expanduser(path)):
        return
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", LinkagekitWarning)
            answered = any(_column(_load(path), "decision", ""))
    except FileFormatError:  # a sheet with a fault may still hold a day's work
        answered = os.path.getsize(os.path.expanduser(path)) > 0
    if answered:
        raise InputError(
            f"{file_name(path)} may hold decisions, which writing would erase. "
            "Choose another name, or delete the file first."
        )
