"""Writing every source's dates and numbers in one way, so that they can share a column.

A column's style is one of ``STYLES``; or ``DATE`` or ``NUMBER`` while its values show none.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from linkagekit._columns.declared import check_fields
from linkagekit._pipeline.alignment.learning import sample_of
from linkagekit._pipeline.alignment.styles import STRAYS, STYLES, shown_style
from linkagekit._pipeline.model import Settings
from linkagekit._support import warn
from linkagekit._values.dates import (
    are_valid,
    column_date_order,
    date_order,
    normalise_dates,
    time_of_day,
)
from linkagekit._values.numbers import depends_on_mark, signed_amount, with_point
from linkagekit._values.several import SEPARATOR, split_members
from linkagekit._values.texts import distinct_texts
from linkagekit.entities._sources.batches import Batch
from linkagekit.entities._sources.layout import as_columns
from linkagekit.errors import GuessWarning, InputError
from linkagekit.fields import Date, Kind, Number, Several, as_kind, infer_kind

DATE, NUMBER = "date", "number"
_OF_DATES = (DATE, "dmy", "mdy")


def member_kind(kind: str | Kind) -> Kind:
    own = as_kind(kind)
    return own.kind if isinstance(own, Several) else own


def starting_style(kind: str | Kind) -> str:
    """Give the style that a kind states, or "" if its values need none."""
    own = member_kind(kind)
    if isinstance(own, Date):
        return own.order or DATE
    return NUMBER if isinstance(own, Number) else ""


def _texts(column: pd.Series) -> list[str]:
    return [*split_members(distinct_texts(column)[1])[2]]


def _undecided(column: pd.Series, texts: list[str], style: str, name: str) -> str:
    if style == NUMBER:
        return Number().style(texts, column) if any(map(depends_on_mark, texts)) else NUMBER
    if date_order(texts) == "unknown":
        example = next(text for text in texts if date_order([text]) == "unknown")
        raise InputError(
            f"Can't tell whether the dates in column {column.name!r} of the {name}, such as "
            f"{example!r}, put the day or the month first. Write them as 1980-01-31, or convert "
            "them with pandas.to_datetime(..., dayfirst=...)."
        )
    return column_date_order(texts, None, column.name) or DATE


def styles_of(
    batch: Batch, known: Mapping[str, str], compared: Collection[str], name: str
) -> dict[str, str]:
    """Say how to read a batch: as its source was, unless it clearly shows another style."""
    found = {}
    for header, style in known.items():
        if header not in batch.cells.columns:
            continue
        column, dates = batch.cells[header], style in _OF_DATES
        texts = _texts(column)
        own, votes = shown_style(texts, dates)
        if header in batch.numeric and not dates:
            style = "."
        elif style not in STYLES:
            style = own or (_undecided(column, texts, style, name) if header in compared else style)
        elif own and votes == len(texts) <= STRAYS:  # nothing is left to guess
            style = own
        elif own and own != style and votes > min(STRAYS, len(texts) / 4):
            warn(
                GuessWarning,
                f"Column {header!r} of the {name} had {STYLES[style]}, but {votes:,} of these "
                f"values have {STYLES[own]}, so all of them are read that way. If they are mixed, "
                "convert the column to dates or numbers first.",
            )
            style = own
        found[header] = style
    return found


def first_styles(batch: Batch, settings: Settings, name: str) -> dict[str, str]:
    """Find a new source's columns of dates and numbers, and their styles."""
    declared, found = check_fields(settings.fields), {}
    # A kind that states an order may be declared under another source's header.
    orders = {starting_style(kind) for kind in declared.values()} & {"dmy", "mdy"}
    for header, column in batch.cells.items():
        kind = declared.get(str(header)) or infer_kind(sample_of(column), kinds=settings.kinds)
        if style := starting_style(kind):
            shown = shown_style(_texts(column), style in _OF_DATES)[0]
            found[str(header)] = shown or (
                min(orders) if style == DATE and len(orders) == 1 else style
            )
    ignored = settings.ignore or ()
    compared = [header for header in declared or found if header not in ignored]
    return styles_of(batch, found, compared, name)


def _iso_dates(texts: list[str], style: str) -> list[str]:
    dates = normalise_dates(texts, None if style == DATE else style)
    unclear = [
        style == DATE and date_order([text]) == "unknown" for text in texts if text[4:5] != "-"
    ]
    valid = are_valid(dates).tolist() if not any(unclear) else [False] * len(texts)
    written = (f"{date[:4]}-{date[4:6]}-{date[6:]}" for date in dates)
    return [
        f"{iso} {time_of_day(text)}".rstrip()
        if good and len(iso) == 10 and not text.startswith(iso)
        else text
        for text, iso, good in zip(texts, written, valid, strict=True)
    ]


def _pointed(texts: list[str], style: str) -> list[str]:
    def marked(text: str) -> bool:
        return depends_on_mark(signed_amount(text)) or (style == "," and "," in text)

    return [(style != NUMBER and marked(t) and with_point(t, style)) or t for t in texts]


def _rewritten(column: pd.Series, rewrite: Callable[[list[str]], list[str]]) -> pd.Series:
    codes, texts = distinct_texts(column)
    sizes, places, members = split_members(texts)
    new = np.array(rewrite(members.tolist()), object)[places].tolist()
    if len(new) > len(texts):
        ends = np.cumsum(sizes).tolist()
        new = [SEPARATOR.join(new[a:b]) for a, b in zip([0, *ends], ends, strict=False)]
    return pd.Series(np.array([*new, None], object)[codes], column.index, object)


def restated(cells: pd.DataFrame, styles: Mapping[str, str]) -> dict[str, pd.Series]:
    """Write dates as 1980-01-31, and numbers with a decimal point."""
    columns = as_columns(cells)
    for header in styles.keys() & columns.keys():
        rewrite = _iso_dates if styles[header] in _OF_DATES else _pointed
        columns[header] = _rewritten(columns[header], partial(rewrite, style=styles[header]))
    return columns


def departures(styles: Mapping[str, str], usual: Mapping[str, str]) -> str | None:
    """Write, as JSON, the styles of a record that are not its source's; None if all are."""
    own = {header: style for header, style in styles.items() if style != usual.get(header)}
    return json.dumps(own, sort_keys=True) if own else None


def restated_each(
    cells: pd.DataFrame, usual: Mapping[str, str], departed: Sequence[str | None]
) -> dict[str, pd.Series]:
    """Restate records of which some have `departures` from their source's styles."""
    codes, distinct = pd.factorize(np.array([own or "{}" for own in departed], object))
    if len(distinct) == 1:
        return restated(cells, {**usual, **json.loads(distinct[0])})
    parts = (
        restated(cells[codes == k], {**usual, **json.loads(own)}) for k, own in enumerate(distinct)
    )
    return as_columns(
        pd.concat([pd.DataFrame(part, dtype=object) for part in parts]).loc[cells.index]
    )
