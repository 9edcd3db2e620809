"""Dates, whole or in part."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from linkagekit._storage import storable
from linkagekit._support import Ints, Strings, check_choice, warn
from linkagekit._values.dates import (
    EPOCHS,
    are_valid,
    column_date_order,
    date_order,
    is_day_number,
    normalise_dates,
)
from linkagekit._values.headers import BIRTH
from linkagekit._values.texts import as_text
from linkagekit.errors import DataWarning
from linkagekit.fields._keys import Prefix
from linkagekit.fields._kind import Kind
from linkagekit.fields._levels import Level
from linkagekit.fields._placeholders import common, floods
from linkagekit.fields._sample import LONGEST_SHORT_VALUE, ColumnSample

# A whole date has a day and a year: two runs of digits, or one of eight.
_MAYBE_DATE = re.compile(r"\d\D+\d|\d{8}")


def _warn_invalid(count: int, example: str, column: object) -> None:
    advice = ""
    if is_day_number(example):
        advice = " That looks like a spreadsheet's day number: format the column as dates."
    elif re.fullmatch(r"\w+[-/. ]\w+[-/. ]\d\d", example) and not example[:4].isdigit():
        advice = " Save years with four digits."
    warn(
        DataWarning,
        f"{count:,} of the dates in column {column!r} are not valid, such as {example!r}. "
        f"They are compared as text.{advice}",
    )


@storable("fields.Date", settings="order levels fix_m")
class Date(Kind):
    """``"date"``, ``"date_dmy"`` or ``"date_mdy"``: normalised as YYYYMMDD, YYYYMM or YYYY.

    Parameters
    ----------
    order
        ``"dmy"`` or ``"mdy"``, for columns that don't show whether the day comes first.
    levels, fix_m
        As for :class:`Kind`.
    """

    order: str | None = None
    header = r"\b(date|dob|dod|birthdate|birthday|bdate|dateofbirth|geburtsdatum|datum|fecha)\b"
    levels: Sequence[Level] = (
        Level("different", m=0.05),
        Level("same year", "same_year", m=0.02),
        Level("two edits", "edits == 2 and shorter > 4", m=0.02),
        Level("one part differs", "shorter == 8 and equal_parts >= 2", m=0.02),
        Level("one is less precise", "less_precise", m=0.01),
        Level("day and month swapped", "same_year and day_month_swapped", m=0.01),
        Level("one edit", "edits == 1", m=0.07),
        Level("equal", m=0.8),
    )
    stock_words_missing = True
    role = "date"

    def __init__(
        self,
        *,
        order: str | None = None,
        levels: Sequence[Level] | None = None,
        fix_m: bool = False,
    ):
        super().__init__(levels=levels, fix_m=fix_m)
        check_choice(order, "order", (None, "dmy", "mdy"))
        if order:
            self.order = order

    @property
    def name(self) -> str:
        return super().name + (f"_{self.order}" if self.order else "")

    def recognise(self, column: ColumnSample) -> float:
        named = isinstance(column.hint, Date)
        needed = (0.2 if named else 0.8) * len(column.values)
        short = (text for text in column.values if len(text) <= LONGEST_SHORT_VALUE)
        if sum(bool(_MAYBE_DATE.search(text)) for text in short) >= needed:
            orders = [date_order(sample) for sample in column.by_table]
            dates = [
                date.replace("yy", "20")
                for sample, order in zip(column.by_table, orders, strict=True)
                for date in normalise_dates(sample, order)
            ]
            if are_valid([d for d in dates if len(d) == 8 and "1000" < d < "2200"]).sum() >= needed:
                # The kind keeps the order, so that a later batch, too small to tell, is read alike.
                known = set(orders) - {None}
                return 0.9 * (self.order == (known.pop() if known in ({"dmy"}, {"mdy"}) else None))
        # As dates, a spreadsheet's day numbers draw a warning; as codes they would pass in silence.
        return 0.85 * (column.hint is self and column.share(is_day_number) > 0.8)

    def style(self, texts: list[str], column: pd.Series) -> str:
        """Find whether the day or the month comes first; "" if that is moot."""
        return column_date_order(texts, self.order, column.name) or ""

    def normalise_all(self, texts: list[str], style: str | None) -> list[str]:
        return normalise_dates(texts, style or None)

    def read(self, column: pd.Series, style: str | None = None) -> tuple[Ints, Strings]:
        codes, values = super().read(column, style)
        if style is None:
            invalid = (values.astype(bool) & ~are_valid([date or "" for date in values]))[codes]
            if count := int(invalid.sum()):
                _warn_invalid(count, as_text(column.iloc[int(invalid.argmax())]), column.name)
        return codes, values

    def _epochs(self, values: Strings, counts: Ints) -> list[str]:
        return [value for value in common(values, counts, 5) if value in EPOCHS]

    def placeholders(self, values: Strings, counts: Ints) -> list[str]:
        epochs = self._epochs(values, counts)
        return [*super().placeholders(values, counts), *floods(values, counts), *epochs]

    def keys(self, column: str) -> list[Prefix]:
        return [Prefix(column, 4)]

    def lifelong(self, header: str) -> bool:
        return bool(re.search(rf"{BIRTH}|\byob\b", header))

    def damage(self, column: str) -> Sequence[tuple[Any, float]]:
        return [
            ("day_typo", 6),
            ("year_typo", 6),
            ("day_month_swap", 5),
            ("month_change", 3),
            ("missing", 2),
        ]
