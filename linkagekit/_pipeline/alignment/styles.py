"""What only a whole column shows, and a small batch can't: its order of dates and decimal mark.

A style is ``"dmy"``, ``"mdy"``, ``"."`` or ``","``.
"""

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._support import warn
from linkagekit._values.dates import date_order, order_votes, unambiguous_date
from linkagekit._values.numbers import depends_on_mark, mark_votes, signed_amount, with_point
from linkagekit._values.several import SEPARATOR, split_members
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import GuessWarning
from linkagekit.fields import Date, Number, Several, as_kind

STYLES = {
    "dmy": "the day first",
    "mdy": "the month first",
    ".": "a decimal point",
    ",": "a decimal comma",
}
_ORDERS = ("dmy", "mdy")
STRAYS = 2  # so few values in another style may be slips


def _texts(column: pd.Series) -> list[str]:
    typed = column.dtype.kind not in "fM"  # whole numbers can be dates, as in 3041980
    return [*split_members(distinct_texts(column)[1])[2]] if typed else []


def shown_style(texts: list[str], dates: bool) -> tuple[str, int]:
    """Give the style that some values show, or "", and how many show it."""
    if dates:
        order = date_order(texts)
        return (order, max(order_votes(texts)[:2])) if order in _ORDERS else ("", 0)
    votes = mark_votes(map(signed_amount, texts))[0]
    mark = max(votes, key=votes.__getitem__)
    return (mark, votes[mark]) if votes["."] != votes[","] else ("", 0)


def style_of(column: pd.Series, kind: KindLike) -> str:
    """Give the style that a column of the fit shows; "" if none."""
    own = as_kind(kind)
    own = own.kind if isinstance(own, Several) else own
    if not isinstance(own, Date | Number):
        return ""
    return shown_style(_texts(column), isinstance(own, Date))[0]


def _restated(text: str, style: str) -> str:
    if SEPARATOR in text:
        return SEPARATOR.join(_restated(member, style) for member in text.split(SEPARATOR))
    if style in _ORDERS:
        return unambiguous_date(text, style) or text
    return (depends_on_mark(signed_amount(text)) and with_point(text, style)) or text


def needs_restating(column: pd.Series, style: str, table: str) -> bool:
    """Tell whether a batch must be given the style of the fit. Warn if it shows the other."""
    texts = _texts(column)
    own, votes = shown_style(texts, style in _ORDERS)
    if own == style:
        return False
    unclear = next((text for text in texts if _restated(text, style) != text), None)
    if unclear and own:
        warn(
            GuessWarning,
            f"Column {column.name!r} of the {table} had {STYLES[style]} in the fit, but {votes:,} "
            f"of its values now have {STYLES[own]}. Those that could have either, such as "
            f"{unclear!r}, are read with {STYLES[own if votes > STRAYS else style]}. Pass the "
            "tables in the order of the fit; or, if the format has changed, convert the column "
            "to dates or numbers first.",
        )
    return bool(unclear) and votes <= STRAYS


def restate(column: pd.Series, style: str) -> pd.Series:
    """Rewrite the values that depend on the style, so that every stage reads them by it."""
    codes, texts = distinct_texts(column)
    cells = np.array([*(_restated(text, style) or None for text in texts), None], object)
    return pd.Series(cells[codes], column.index, object, column.name)
