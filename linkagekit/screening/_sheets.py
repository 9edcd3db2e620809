"""A batch of papers as a spreadsheet, going out and coming back."""

import hashlib
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from linkagekit._files import writers
from linkagekit._files.formats import parse_table
from linkagekit._files.limits import ZIP, file_name, read_bytes
from linkagekit._files.spreadsheet import unguarded
from linkagekit._storage import PathLike
from linkagekit._strings.text import fold
from linkagekit._support import Ints
from linkagekit._values.texts import as_text, as_texts
from linkagekit.errors import FileFormatError, InputError, LinkagekitWarning
from linkagekit.screening._answers import BLANK, decision
from linkagekit.screening._papers import titles_and_abstracts

_VERSION = 1
_SHEET = "Screening"
_TOKEN = re.compile(r"'?lkp(\d{1,4})-(\d{1,9})-([0-9a-f]{10})", re.ASCII)
# No other column is shown, as it might hold a label.
_DETAILS = ("authors", "year", "journal", "doi")
_WIDTHS = {"number": 9, "decision": 11, "title": 45, "abstract": 110}


def _checks(papers: pd.DataFrame, rows: Any) -> list[str]:
    """Tie each row to its paper's text, since spreadsheets retype ids and reviews reuse them."""
    texts = zip(rows, *titles_and_abstracts(papers.iloc[rows]), strict=True)
    joined = ("\n".join(map(str, parts)).encode(errors="surrogatepass") for parts in texts)
    return [hashlib.sha256(data).hexdigest()[:10] for data in joined]


def write_sheet(papers: pd.DataFrame, rows: Ints, path: PathLike) -> None:
    batch, blank = papers.iloc[rows], [""] * len(rows)
    titles, abstracts = titles_and_abstracts(batch)
    names = {str(name).casefold(): name for name in batch.columns}
    columns: dict[str, list[Any]] = {
        "number": (rows + 1).tolist(),
        "decision": blank,
        "title": titles,
        "abstract": abstracts,
        "note": blank,
        **{name: batch[names[name]].tolist() for name in _DETAILS if name in names},
        "id": [as_text(id) for id in batch.index],
        "paper": [
            f"lkp{_VERSION}-{row + 1}-{check}"
            for row, check in zip(rows, _checks(papers, rows), strict=True)
        ],
    }
    lines = [tuple(columns), *zip(*columns.values(), strict=True)]
    if Path(path).suffix.lower() == ".csv":
        writers.write_csv(lines, path)
    else:
        _write_workbook(lines, path)


def _write_workbook(lines: list[tuple[Any, ...]], path: PathLike) -> None:
    with writers.workbook(path, _SHEET, len(lines), len(lines[0])) as out:
        openpyxl, page = out.openpyxl, out.page
        out.add_style("prose", wrap=True)
        out.fit_columns(lines[:200])
        for letter, width in zip("ABCD", _WIDTHS.values(), strict=True):
            page.column_dimensions[letter].width = width
        page.freeze_panes = "C2"
        menu = openpyxl.worksheet.datavalidation.DataValidation(
            type="list", formula1='"include,exclude,unsure"', sqref=f"B2:B{len(lines) + 1}"
        )
        page.data_validations.append(menu)
        out.append(lines[0])
        for line in lines[1:]:
            out.append(line, ["prose"] * len(line))


def holds_work(path: PathLike) -> bool:
    """Tell whether a file may hold a reader's answers or notes."""
    if not os.path.isfile(file := os.path.expanduser(path)) or not os.path.getsize(file):
        return False
    try:
        with warnings.catch_warnings(action="ignore", category=LinkagekitWarning):
            cells = _cells(path)
    except FileFormatError:
        return True
    return bool((cells["decision"] + cells["note"]).any())


def _cells(path: PathLike, sheet: str | None = None, **options: Any) -> pd.DataFrame:
    """Return the columns that are read, as text, on the file's row numbers."""
    name, data = file_name(path), read_bytes(path)
    sheet = sheet if data.startswith(ZIP) else None
    table = parse_table(data, name, sheet=sheet, usual_sheet=_SHEET, **options)[0]
    cells = pd.DataFrame(index=list(table.lines))
    for wanted in ("paper", "decision", "number", "title", "note"):
        found = [column for column in table.frame.columns if fold(column) == wanted]
        if len(found) > 1 or (not found and wanted in ("paper", "decision")):
            raise FileFormatError(
                f"{name} has {len(found) or 'no'} columns named {wanted!r}, among "
                f"{list(table.frame)[:12]}. A screening sheet needs one 'decision' and one 'paper'."
            )
        texts = as_texts(table.frame[found[0]].to_numpy(object)) if found else ""
        cells[wanted] = pd.Series(texts, index=cells.index, dtype=object)
    return cells


def _row(token: str, papers: pd.DataFrame, name: str) -> int | None:
    found = _TOKEN.fullmatch(token.lower())
    if found and int(found[1]) > _VERSION:
        raise FileFormatError(
            f"{name} is a screening sheet of version {found[1]}, but this release reads up to "
            f"version {_VERSION}. Upgrade linkagekit."
        )
    row = int(found[2]) - 1 if found else -1
    return (
        row if found and 0 <= row < len(papers) and _checks(papers, [row]) == [found[3]] else None
    )


def read_sheet(path: PathLike, papers: pd.DataFrame, **options: Any) -> Iterator[tuple[int, str]]:
    """Yield the row of each of the sheet's papers, and its answer."""
    name, cells = file_name(path), _cells(path, **options)
    rows = [_row(token, papers, name) for token in cells["paper"]]
    known = [row for row in rows if row is not None]
    titles = dict(zip(known, map(fold, titles_and_abstracts(papers.iloc[known])[0]), strict=True))
    others = set(titles.values()) - {""}
    for row, (line, token, text, number, title, _) in zip(rows, cells.itertuples(), strict=True):
        where = f"in row {line} of {name}"
        if row is None and not (number.isdigit() or title or token):
            continue  # the reader's own row, such as a tally
        try:
            answer = decision(text, where)
        except InputError as error:
            raise FileFormatError(f"{error} Remarks go in the column 'note'.") from None
        if row is None and answer == BLANK:
            continue
        if row is None:
            raise FileFormatError(
                f"The 'paper' {where} is {token[:40]!r}, which names none of these papers. Check "
                "that the sheet is from this review; if it is, restore that cell."
            )
        shown = fold(unguarded(title))
        renumbered = number.isdecimal() and float(number) != row + 1
        if answer != BLANK and (renumbered or (shown != titles[row] and shown in others)):
            raise FileFormatError(
                f"The number or title {where} is another paper's, as when only some columns are "
                "sorted. Put the rows together again; or, if they were only renumbered, delete "
                "the column 'number'."
            )
        yield row, answer
