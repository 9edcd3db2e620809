"""Rows as CSV or as a workbook, and a frame as Parquet: whole or not at all.

DataFrame.to_csv and to_excel would write the name "=1+1" as a formula.
"""

import csv
import datetime
import gzip
import io
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._files.limits import file_name
from linkagekit._files.spreadsheet import CELL_UNITS, escaped, fitted, guarded
from linkagekit._storage import PathLike, writing
from linkagekit._support import import_extra, warn
from linkagekit._values.texts import as_text
from linkagekit.errors import DataWarning, InputError

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
_SHOWN_WHOLE = 10**11  # Excel shows longer numbers as 1E+11, and keeps only 15 digits
_FIRST_DAY = (1900, 3)  # Excel has no earlier dates, or miscounts them


def _is_missing(value: object) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _written(value: object) -> str:
    if isinstance(value, str):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, datetime.datetime):
        timed = value.tzinfo is not None or value.time() != datetime.time()
        return value.isoformat(" ") if timed else as_text(value)
    if isinstance(value, list | tuple | np.ndarray):
        return "; ".join(map(_written, value))
    return as_text(value)


def _unwritable(path: PathLike, row: int, text: str) -> InputError:
    return InputError(
        f"Can't write {file_name(path)}: row {row} holds {text!r}, which that format can't. "
        "Remove it from the value, or write an .xlsx file."
    )


def _csv_cell(value: object) -> str:
    return (
        _written(value) if isinstance(value, int | float | np.number) else guarded(_written(value))
    )


def write_csv(rows: Iterable[Sequence[object]], path: PathLike, separator: str = ",") -> None:
    """Write UTF-8 with a byte-order mark, which Excel needs; gzipped if the name ends in .gz."""
    opener: Any = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    with (
        writing(path) as temporary,
        opener(temporary, "wt", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file, delimiter=separator)
        for number, row in enumerate(rows, 1):
            cells = list(map(_csv_cell, row))
            if "\0" in "".join(cells):
                raise _unwritable(path, number, "\0")
            try:
                writer.writerow(cells)
            except UnicodeEncodeError as error:
                raise _unwritable(path, number, error.object[error.start]) from error


def _excel_value(value: object) -> object:
    """Keep a number or a date if Excel can hold it. All else is text."""
    if isinstance(value, str) or _is_missing(value):
        return _written(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer) and abs(int(value)) < _SHOWN_WHOLE:
        return int(value)
    if isinstance(value, float | np.floating) and math.isfinite(value):
        if abs(float(value)) < _SHOWN_WHOLE or not value.is_integer():
            return float(str(value))  # as 64 bits, a float32's 1.1 would be 1.100000023
    elif isinstance(value, datetime.date) and (value.year, value.month) >= _FIRST_DAY:
        if not isinstance(value, datetime.datetime):
            return value
        if value.tzinfo is None:
            return value.date() if value.time() == datetime.time() else value
    return _written(value)


class Worksheet:
    """A workbook's only sheet, filled row by row. ``book`` and ``page`` are openpyxl's."""

    def __init__(self, title: str) -> None:
        self.openpyxl = import_extra("openpyxl", "files")
        self._rich_text = import_extra("openpyxl.cell.rich_text", "files").CellRichText
        self.book = self.openpyxl.Workbook(write_only=True)
        self.page = self.book.create_sheet(title)
        self.rows = 0
        self.cut: list[int] = []
        self.add_style("heading", bold=True, colour="DDE3EA")
        self.add_style("value")

    def add_style(
        self, name: str, *, bold: bool = False, colour: str | None = None, wrap: bool = False
    ) -> None:
        """Name a style for text, whose format keeps a cell text when it is edited."""
        styles = self.openpyxl.styles
        font = styles.Font(name="Calibri", size=11, bold=bold)
        style = styles.NamedStyle(name, font=font, number_format="@")
        if colour:
            style.fill = styles.PatternFill("solid", fgColor=colour)
        if wrap:
            style.alignment = styles.Alignment(wrap_text=True, vertical="top")
        self.book.add_named_style(style)

    def fit_columns(self, rows: Sequence[Sequence[object]]) -> None:
        for at, column in enumerate(zip(*rows, strict=True), 1):
            longest = max(len(_written(value)) for value in column)
            letter = self.openpyxl.utils.get_column_letter(at)
            self.page.column_dimensions[letter].width = min(max(longest + 3, 11), 40)

    def _cell(self, value: object, style: str) -> Any:
        value = _excel_value(value)
        if not isinstance(value, str):
            return value
        if (kept := fitted(value)) != value:
            self.cut.append(self.rows)
        text = escaped(kept)
        # openpyxl cuts plain text by its length with the escapes, which Excel does not count.
        content = self._rich_text(text) if len(text) > CELL_UNITS else text
        cell = self.openpyxl.cell.WriteOnlyCell(self.page, content or None)
        cell.style = style
        if text:
            cell.data_type = "s"  # or else =1+1 would be a formula, and #N/A an error
        return cell

    def append(self, row: Sequence[object], styles: Sequence[str] | None = None) -> None:
        """Add a row. By default the first is the heading."""
        self.rows += 1
        styles = styles or ["heading" if self.rows == 1 else "value"] * len(row)
        self.page.append(list(map(self._cell, row, styles)))


@contextmanager
def workbook(path: PathLike, title: str, rows: int, columns: int) -> Iterator[Worksheet]:
    """Yield a sheet to fill with so many rows, the header included, and then save it."""
    if rows > EXCEL_ROWS or columns > EXCEL_COLUMNS:
        raise InputError(
            f"Can't write {file_name(path)}: the table has {rows - 1:,} rows and {columns:,} "
            f"columns, and Excel holds {EXCEL_ROWS - 1:,} and {EXCEL_COLUMNS:,}. Write a .csv or "
            ".parquet file, or a part of the table."
        )
    with writing(path) as temporary:
        sheet, packed = Worksheet(title), io.BytesIO()
        try:
            yield sheet
            sheet.book.save(packed)  # it would leave a file open if the disk were full
        except BaseException:
            with suppress(Exception):  # or the sheet complains when it is collected
                sheet.page.close()
            raise
        temporary.write_bytes(packed.getbuffer())
    if sheet.cut:
        warn(
            DataWarning,
            f"Cells of {file_name(path)} were cut to Excel's {CELL_UNITS:,} characters: "
            f"{len(sheet.cut):,}, first in row {sheet.cut[0]}. A .csv file keeps them whole.",
        )


def write_parquet(frame: pd.DataFrame, path: PathLike) -> None:
    """Write the columns with their types. One that mixes types becomes text."""
    arrow = import_extra("pyarrow", "files")
    parquet = import_extra("pyarrow.parquet", "files")

    def array(column: pd.Series) -> Any:
        with suppress(arrow.ArrowException, OverflowError, TypeError):
            return arrow.array(column, from_pandas=True)
        return arrow.array([None if _is_missing(v) else _written(v) for v in column], "string")

    with writing(path) as temporary:
        try:
            table = arrow.table({name: array(column) for name, column in frame.items()})
        except UnicodeEncodeError as error:
            raise InputError(
                f"Can't write {file_name(path)}: {error.object[:60]!r} is not valid Unicode. "
                "Mend the value, or write an .xlsx file."
            ) from error
        with temporary.open("wb") as file:
            parquet.write_table(table, file)
