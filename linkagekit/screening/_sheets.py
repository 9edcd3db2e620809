"""A batch of papers as a spreadsheet, going out and coming back."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from linkagekit._files import writers
from linkagekit._files.limits import file_name
from linkagekit._files.sheets import SheetFormat
from linkagekit._files.spreadsheet import unguarded
from linkagekit._storage import PathLike
from linkagekit._strings.text import fold
from linkagekit._support import Ints
from linkagekit._values.texts import as_text
from linkagekit.errors import FileFormatError, InputError
from linkagekit.screening._answers import BLANK, EXCLUDE, INCLUDE, UNSURE, decision
from linkagekit.screening._papers import titles_and_abstracts

FORMAT = SheetFormat(
    title="Screening",
    version=1,
    key="paper",
    answers=(INCLUDE, EXCLUDE, UNSURE),
    if_page="not a sheet. Open it in the spreadsheet program, and save it as CSV or .xlsx.",
)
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
            f"lkp{FORMAT.version}-{row + 1}-{check}"
            for row, check in zip(rows, _checks(papers, rows), strict=True)
        ],
    }
    lines = [tuple(columns), *zip(*columns.values(), strict=True)]
    if Path(path).suffix.lower() == ".csv":
        writers.write_csv(lines, path)
    else:
        _write_workbook(lines, path)


def _write_workbook(lines: list[tuple[Any, ...]], path: PathLike) -> None:
    with writers.workbook(path, FORMAT.title, len(lines), len(lines[0])) as out:
        out.add_style("prose", wrap=True)
        FORMAT.lay_out(out, lines)
        for letter, width in zip("ABCD", _WIDTHS.values(), strict=True):
            out.page.column_dimensions[letter].width = width
        out.append(lines[0])
        for line in lines[1:]:
            out.append(line, ["prose"] * len(line))


def _row(token: str, papers: pd.DataFrame, name: str) -> int | None:
    found = _TOKEN.fullmatch(token.lower())
    if found:
        FORMAT.check_version(found[1], name)
    row = int(found[2]) - 1 if found else -1
    return (
        row if found and 0 <= row < len(papers) and _checks(papers, [row]) == [found[3]] else None
    )


def read_sheet(path: PathLike, papers: pd.DataFrame, **options: Any) -> Iterator[tuple[int, str]]:
    """Yield the row of each of the sheet's papers, and its answer."""
    name, table = file_name(path), FORMAT.load(path, **options)
    cells = [FORMAT.column(table, c, name) for c in ("paper", "decision", "number", "title")]
    rows = [_row(token, papers, name) for token in cells[0]]
    known = [row for row in rows if row is not None]
    titles = dict(zip(known, map(fold, titles_and_abstracts(papers.iloc[known])[0]), strict=True))
    others = set(titles.values()) - {""}
    for row, line, token, text, number, title in zip(rows, table.lines, *cells, strict=True):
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
