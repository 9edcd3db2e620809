"""Reading dates as people write them.

A normalised date is ``YYYYMMDD``, or ``YYYYMM`` or ``YYYY`` when the rest is unknown. Text, not
``datetime64``, so that old, partial and invalid dates can all be compared.

dateutil and pandas invent a month and a day for ``1837``, and refuse ``1999-15-03``.
"""

import calendar
import re
from collections.abc import Iterable

import numpy as np

from linkagekit._strings.text import fold, words
from linkagekit._support import Bools, Floats, Ints, Strings
from linkagekit.errors import InputError

# The first or last days that spreadsheets and databases can hold.
EPOCHS = ("00010101", "17530101", "18991230", "18991231", "19000101", "19700101", "99991231")
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = tuple(_MONTH_NAMES.split())
# SAS puts a colon before the time, and Nordic spreadsheets write 0.00.
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?")
_TIME = re.compile(
    r"([t ]|(?<=[a-z]{3}\d{4}):)\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d(:?\d\d)?)?$"
    r"|(?<=\.\d{4}) \d\d?\.\d\d(\.\d\d)?$"
)
_UNITS = re.compile("(?<=\\d)[年月日년월일] ?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]+(\d\d?)(?:[-/. ]+(\d\d?))?)?[-/. ?x]*")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_DAYS = np.array([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_TOKENS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)")


def is_calendar_date(year: int, month: int, day: int) -> bool:
    return (
        1 <= year <= 9999 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    )


def is_valid(date: str) -> bool:
    """Tell whether a normalised date is a real one, whole or in part."""
    if not (date.isascii() and date.isdigit() and len(date) in (4, 6, 8)):
        return False
    return is_calendar_date(int(date[:4]), int(date[4:6] or 1), int(date[6:] or 1))


def is_day_number(text: str) -> bool:
    """Tell whether a text looks like a spreadsheet's count of days, as 29251 does."""
    return bool(re.fullmatch(r"[1-5]\d{4}([.,]\d+)?", text))


def _characters(texts: list[str], width: int) -> tuple[Ints, Ints]:
    """Return the texts' lengths, and a row of their first characters each, with "0" as 0."""
    lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    points = np.array(texts, dtype=f"U{width}").view(np.uint32).reshape(-1, width)
    return lengths, np.minimum(points, 255).astype(np.uint8) - np.uint8(ord("0"))


def _parts(digits: Ints) -> tuple[Ints, Ints, Ints]:
    pairs = digits[:, ::2].astype(np.int32) * 10 + digits[:, 1::2]
    return pairs[:, 0] * 100 + pairs[:, 1], pairs[:, 2], pairs[:, 3]


def are_valid(dates: list[str]) -> Bools:
    """Apply `is_valid` to many normalised dates."""
    lengths, digits = _characters(dates, 8)
    year, month, day = _parts(digits)
    leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    last = _DAYS[np.where(month <= 12, month, 0)] + (leap & (month == 2))
    valid: Bools = (digits <= 9).all(axis=1) & (year > 0) & (day > 0) & (day <= last)
    for i in np.flatnonzero(lengths != 8):
        valid[i] = is_valid(dates[i])
    return valid


def year_numbers(dates: Strings) -> Floats:
    """Give the year of each normalised date; NaN if it has none."""
    digits = _characters(list(dates), 8)[1]
    known = (digits[:, :4] <= 9).all(axis=1)
    return np.where(known, _parts(digits)[0], np.nan).astype(np.float32)


def day_numbers(dates: Strings) -> Floats:
    """Count the days from 1970 to each normalised date; NaN unless it is whole and valid."""
    lengths, digits = _characters(list(dates), 8)
    year, month, day = _parts(digits)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.int64) + day - 1
    return np.where((lengths == 8) & are_valid(list(dates)), days, np.nan).astype(np.float32)


def _iso(texts: list[str]) -> tuple[Bools, Ints]:
    """Find the texts that are plainly YYYY-MM-DD or YYYYMMDD; also give each one's digits."""
    lengths, characters = _characters(texts, 10)
    hyphen = (ord("-") - ord("0")) % 256
    long = (lengths == 10) & (characters[:, 4] == hyphen) & (characters[:, 7] == hyphen)
    digits = np.where(long[:, None], characters[:, [0, 1, 2, 3, 5, 6, 8, 9]], characters[:, :8])
    _, month, day = _parts(digits)
    short = (lengths == 8) & (month <= 12)
    return (long | short) & (digits <= 9).all(axis=1) & (month > 0) & (day > 0), digits


def _without_time(text: str) -> str:
    text = fold(text)
    if not text.isascii():
        text = _UNITS.sub(".", text)
    text = _TIME.sub("", text) if ":" in text or " " in text else text
    return text.removesuffix(".0").removesuffix(".")


def time_of_day(text: str) -> str:
    """Give the time after a date as ``HH:MM:SS``, which sorts as text; or nothing.

    Examples
    --------
    >>> [time_of_day(f"1/2/2020 {time}") for time in ("9:30", "01:30:05 PM", "12:00 am", "")]
    ['09:30:00', '13:30:05', '00:00:00', '']
    """
    time = _TIME.search(fold(text)) if ":" in text else None
    if not (found := time and _CLOCK.match(time[0], 1)):
        return ""
    hour = int(found[1]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[1])
    return f"{hour:02}:{found[2]}:{found[3] or '00'}"


def _year_last(text: str) -> tuple[str, str, str] | None:
    if found := _YEAR_LAST.fullmatch(text):
        return found[1], found[2], found[3]
    # Eight digits end in the year when they can't begin with it, as in 31011980.
    if len(text) == 8 and text.isascii() and text.isdigit() and text[4:6] in ("18", "19", "20"):
        first, second = int(text[:2]), int(text[2:4])
        if 1 <= min(first, second) <= 12 and max(first, second) <= 31:
            return text[:2], text[2:4], text[4:]
    return None


def order_votes(texts: list[str]) -> tuple[int, int, int]:
    """Count the dates that put the day first, those that put the month first, and the unclear."""
    day_first = month_first = either = 0
    for i in np.flatnonzero(~_iso(texts)[0]).tolist():
        if parts := _year_last(_without_time(texts[i])):
            first, second = int(parts[0]), int(parts[1])
            day_first += first > 12 >= second
            month_first += second > 12 >= first
            either += first != second and max(first, second) <= 12
    return day_first, month_first, either


def unambiguous_date(text: str, order: str) -> str | None:
    """Rewrite a date that depends on the order, as 03/04/1980 does, so that it doesn't."""
    parts = _year_last(_without_time(text))
    if not parts or int(parts[0]) == int(parts[1]) or not all(1 <= int(p) <= 12 for p in parts[:2]):
        return None
    day, month = parts[:2] if order == "dmy" else parts[1::-1]
    return f"{day} {MONTHS[int(month) - 1][:3].title()} {parts[2]}"


def date_order(texts: Iterable[str]) -> str | None:
    """Say how a column orders day and month: ``dmy``, ``mdy``, ``unknown``, or None if moot."""
    texts = list(texts)
    day_first, month_first, either = order_votes(texts)
    if day_first > 4 * month_first:
        return "dmy"
    if month_first > 4 * day_first:
        return "mdy"
    # A stray value or two in a year-first column is damage, not a second format.
    return "unknown" if either > len(texts) / 50 else None


def _join(year: str, month: str | None, day: str | None) -> str:
    if len(year) == 2:  # the century is unknown, so this stays invalid and is compared as text
        year = f"yy{year}"
    if not month or (not int(month) and not int(day or 0)):
        return year if year != "0000" else ""
    return f"{year}{month:0>2}" + (f"{day:0>2}" if day and int(day) else "")


def _with_month_name(text: str) -> str | None:
    tokens = _TOKENS.findall(text)
    numbers = [number for number, _ in tokens if number]
    names = [name for _, name in tokens if len(name) >= 3]
    months = [i for name in names for i, month in enumerate(MONTHS, 1) if month.startswith(name)]
    if len(months) != 1 or len(numbers) not in (1, 2):
        return None
    *day, year = sorted(numbers, key=len)
    if len(year) != 4 and not (day and len(year) == 2):
        return None
    return _join(year, str(months[0]), day[0]) if day else _join(year, str(months[0]), None)


def normalise_date(text: str, order: str | None = None) -> str:
    """Normalise one date. What can't be read as one comes back as plain text."""
    text = _without_time(text)
    if found := _YEAR_FIRST.fullmatch(text):
        return _join(found[1], found[2], found[3])
    if (parts := _year_last(text)) and (order or not text.isdigit() or parts[0] == parts[1]):
        first, second, year = parts
        month_first = order == "mdy" or (order is None and int(second) > 12)
        return _join(year, first, second) if month_first else _join(year, second, first)
    if len(text) == 8 and text.isascii() and text.isdigit():
        return _join(text[:4], text[4:6], text[6:])
    if found := _MONTH_YEAR.fullmatch(text):
        return _join(found[2], found[1], None)
    return _with_month_name(text) or words(text)


def normalise_dates(texts: list[str], order: str | None = None) -> list[str]:
    """Apply `normalise_date` to many texts, those in ISO form all at once."""
    iso, digits = _iso(texts)
    points = np.ascontiguousarray(digits + np.uint8(ord("0")), dtype=np.uint32)
    dates: list[str] = points.view("U8").ravel().tolist()
    for i in np.flatnonzero(~iso).tolist():
        dates[i] = normalise_date(texts[i], order)
    return dates


def column_date_order(texts: list[str], declared: str | None, column: object) -> str | None:
    """Decide between day-first and month-first; ``declared`` settles what the values can't."""
    order = date_order(texts)
    if order in ("dmy", "mdy"):
        return order
    if order == "unknown" and declared is None:
        raise InputError(
            f"Can't tell whether the dates in column {column!r} put the day or the month first. "
            "Say which with the kind 'date_dmy' or 'date_mdy'. fields= lists every column to use, "
            f"so write fields=records.infer_fields(left, right) | {{{column!r}: 'date_dmy'}}."
        )
    return declared
