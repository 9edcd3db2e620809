"""A review set as a CSV file or an Excel sheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from linkagekit._files import writers
from linkagekit._files.sheets import SheetFormat
from linkagekit._storage import PathLike
from linkagekit._support import progress_bar

LABELS = ("match", "non-match", "unsure")
FORMAT = SheetFormat(
    title="Review",
    version=2,
    key="pair",
    answers=LABELS,
    if_page="whose answers are kept in the reviewer's browser. Open it there, press 'Save "
    "decisions', and read the CSV file that this gives.",
)
SIDES = ("left", "right")

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace the characters that XML or UTF-8 can't hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


@dataclass(frozen=True)
class Sheet:
    """All that a reviewer gets, as a list of texts for each column."""

    numbers: list[int]
    tokens: list[str]
    fields: dict[str, tuple[list[str], list[str]]]
    about: dict[str, list[str]]  # ids, scores and reasons, unless they are hidden
    reviewer: str

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield the header, then the pairs. Fields start at the third column, two by two."""
        blank = [""] * len(self.tokens)
        columns = {
            "number": self.numbers,
            "decision": blank,
            **{
                f"{field} ({side})": values
                for field, both in self.fields.items()
                for side, values in zip(SIDES, both, strict=True)
            },
            "note": blank,
            "reviewer": [self.reviewer] * len(blank),
            **self.about,
            # Last, as some programs drop the empty cells that end a row.
            "pair": self.tokens,
        }
        yield tuple(columns)
        yield from zip(*columns.values(), strict=True)


def write_csv(sheet: Sheet, path: PathLike) -> None:
    writers.write_csv(sheet.rows(), path)


def write_excel(sheet: Sheet, path: PathLike, progress: bool) -> None:
    rows = list(sheet.rows())
    with (
        writers.workbook(path, FORMAT.title, len(rows), len(rows[0])) as out,
        progress_bar(len(rows), "Writing", progress, "row") as bar,
    ):
        out.add_style("answer", colour="E3F0FF")
        out.add_style("different", colour="FFE9B3")
        FORMAT.lay_out(out, rows)
        out.append(rows[0])
        for row in rows[1:]:
            styles = ["value", "answer", *["value"] * (len(row) - 2)]
            for at in range(2, 2 + 2 * len(sheet.fields), 2):
                if row[at] and row[at + 1] and row[at].casefold() != row[at + 1].casefold():
                    styles[at] = styles[at + 1] = "different"
            out.append(row, styles)
            bar.update()
