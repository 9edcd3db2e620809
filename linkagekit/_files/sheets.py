"""What every sheet that goes out to a reader, and comes back with decisions, has in common."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from linkagekit._files.delimited import check_character
from linkagekit._files.formats import parse_table
from linkagekit._files.header import Table
from linkagekit._files.limits import ZIP, file_name, read_bytes
from linkagekit._files.writers import Worksheet
from linkagekit._storage import PathLike
from linkagekit._strings.text import fold
from linkagekit._support import check_count
from linkagekit._values.texts import as_texts
from linkagekit.errors import FileFormatError, InputError, LinkagekitWarning


def listed(paths: Any) -> list[Any]:
    """List one path or several."""
    several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | pd.DataFrame)
    return list(paths) if several else [paths]


def reading_options(
    encoding: str | None, separator: str | None, header_row: int | None, sheet: str | None
) -> dict[str, Any]:
    """Check a caller's options for `SheetFormat.load`, before any file is opened."""
    check_character(separator, "separator")
    row = None if header_row is None else check_count(header_row, "header_row")
    return {"encoding": encoding, "separator": separator, "header_row": row, "sheet": sheet}


@dataclass(frozen=True, kw_only=True)
class SheetFormat:
    """A kind of sheet, whose second column is ``decision``."""

    title: str  # of the workbook's sheet
    version: int
    key: str  # the column of tokens
    answers: tuple[str, ...]
    if_page: str  # what to do about a web page that is given for a sheet

    def load(self, path: PathLike, sheet: str | None = None, **options: Any) -> Table:
        name, data = file_name(path), read_bytes(path)
        if data[:15].lower() == b"<!doctype html>":
            raise FileFormatError(f"{name} is a page, {self.if_page}")
        # One sheet= serves a mixture of workbooks and CSV files.
        sheet = sheet if data.startswith(ZIP) else None
        return parse_table(data, name, sheet=sheet, usual_sheet=self.title, **options)[0]

    def column(self, table: Table, wanted: str, name: str) -> list[str]:
        """Give a column's texts, which are blank if a column that is not needed is absent."""
        found = [column for column in table.frame.columns if fold(column) == wanted]
        if len(found) > 1:
            raise FileFormatError(f"{name} has the columns {found}. Keep one of them.")
        if found:
            return as_texts(table.frame[found[0]].to_numpy(object))
        if wanted in ("decision", self.key):
            raise FileFormatError(
                f"{name} has no column {wanted!r}, only {list(table.frame)[:12]}. A "
                f"{self.title.lower()} sheet must keep its columns 'decision' and {self.key!r}, "
                "under those names."
            )
        return [""] * len(table.frame)

    def check_version(self, version: str, name: str) -> None:
        if int(version) > self.version:
            raise FileFormatError(
                f"{name} is a {self.title.lower()} sheet of version {version}, but this release "
                f"reads up to version {self.version}. Upgrade linkagekit."
            )

    def holds_work(self, path: PathLike) -> bool:
        """Tell whether a file may hold a reader's decisions or notes."""
        if not os.path.isfile(file := os.path.expanduser(path)):
            return False
        try:
            with warnings.catch_warnings(action="ignore", category=LinkagekitWarning):
                table = self.load(path)
            filled = [c for c in table.frame.columns if fold(c) in ("decision", "note")]
            return any(any(as_texts(table.frame[c].to_numpy(object))) for c in filled)
        except FileFormatError:  # a sheet with a fault may still hold a day's work
            return os.path.getsize(file) > 0

    def refuse_to_overwrite(self, path: PathLike) -> None:
        """Protect a reader's work from a script or a notebook that is run again."""
        if self.holds_work(path):
            raise InputError(
                f"{file_name(path)} may hold decisions or notes, which writing would erase. "
                "Choose another name, or delete the file first."
            )

    def lay_out(self, out: Worksheet, rows: Sequence[Sequence[object]]) -> None:
        """Keep the header and the decisions in view, and offer the answers in a menu."""
        openpyxl, page = out.openpyxl, out.page
        out.fit_columns(rows[:200])
        page.freeze_panes = "C2"
        page.auto_filter.ref = f"A1:{openpyxl.utils.get_column_letter(len(rows[0]))}{len(rows)}"
        menu = openpyxl.worksheet.datavalidation.DataValidation(
            type="list",
            formula1=f'"{",".join(self.answers)}"',
            allow_blank=True,
            showErrorMessage=False,
        )
        menu.add(f"B2:B{max(len(rows), 2)}")
        page.data_validations.append(menu)
