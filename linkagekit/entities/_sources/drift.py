"""Signs that a batch is unlike the records that the model was fitted on."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linkagekit._intervals import binomial_interval
from linkagekit._pipeline.alignment.learning import sample_of
from linkagekit._storage import storable
from linkagekit._values.texts import distinct_texts

_WORDS, _DIGIT = re.compile(r"[^\W\d]+(?:[ '-][^\W\d]+)*"), re.compile(r"\d")
_USUAL, _LONGEST = 0.01, 30
_SURE = 0.999  # a batch is tested in many ways, month after month
_BLANK_GAP, _SHAPE_GAP, _MATCHED_GAP = 0.15, 0.3, 0.25
_REFIT = "Check the export. If it is right, call refit()."


def _shape(text: str) -> str:
    """Give a value's pattern, which shows nothing of the value: ``9999-99-99``, ``a, a``."""
    shape = _DIGIT.sub("9", _WORDS.sub("a", text))
    return shape if len(shape) <= _LONGEST else "a long text"


def _shapes(column: pd.Series) -> Counter[str]:
    codes, texts = distinct_texts(column)
    found: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        found[_shape(text)] += count
    return found


@storable("entities.Profile", learned="rows filled shapes matched")
@dataclass(frozen=True)
class Profile:
    """Of a sample of ``rows``, how many fill each column, and have each usual pattern in it.

    ``matched`` is the share of all the source's records that share their entity with another.
    """

    rows: int
    filled: dict[str, int]
    shapes: dict[str, dict[str, int]]
    matched: float = 0.0

    @classmethod
    def of(cls, cells: pd.DataFrame) -> "Profile":
        sample = sample_of(cells)
        shapes = {str(header): _shapes(column) for header, column in sample.items()}
        usual = {
            header: {shape: n for shape, n in own.items() if n >= _USUAL * own.total()}
            for header, own in shapes.items()
        }
        return cls(len(sample), {header: own.total() for header, own in shapes.items()}, usual)


def _differ(now: tuple[float, int], then: tuple[float, int], gap: float) -> bool:
    """Tell whether two shares, each a count and a total, are surely apart, and by enough."""
    if not (now[1] and then[1]) or abs(now[0] / now[1] - then[0] / then[1]) < gap:
        return False
    low, high = binomial_interval([now[0], then[0]], [now[1], then[1]], _SURE)
    return bool(low.max() > high.min())


def doubt_cells(
    fitted: Profile, cells: pd.DataFrame, compared: Collection[str], name: str
) -> Iterator[str]:
    own = Profile.of(cells[[header for header in compared if header in fitted.filled]])
    for header, filled in own.filled.items():
        before = fitted.filled[header]
        emptied = not filled and _differ((0, own.rows), (before, fitted.rows), 0)
        if emptied or _differ((filled, own.rows), (before, fitted.rows), _BLANK_GAP):
            yield (
                f"Column {header!r} is blank in {1 - filled / own.rows:.0%} of this batch, against "
                f"{1 - before / fitted.rows:.0%} of the {name} at the fit. {_REFIT}"
            )
        now, then = own.shapes[header], fitted.shapes[header]
        shares = {s: ((now.get(s, 0), filled), (then.get(s, 0), before)) for s in [*now, *then]}
        if changed := next((s for s, both in shares.items() if _differ(*both, _SHAPE_GAP)), None):
            yield (
                f"Column {header!r} has changed its format: {now.get(changed, 0) / filled:.0%} of "
                f"this batch has the pattern {changed!r}, against "
                f"{then.get(changed, 0) / before:.0%} of the {name} at the fit. {_REFIT}"
            )


def doubt_filled(fitted: Profile, unused: pd.DataFrame, name: str) -> Iterator[str]:
    """Point out the columns that are not compared because they were blank."""
    if filled := [
        h for h in unused.columns if fitted.filled.get(h) == 0 and unused[h].notna().any()
    ]:
        yield (
            f"The columns {filled} of the {name} were blank at the fit, and so are not compared, "
            "but this batch fills them. Call refit()."
        )


def doubt_matched(fitted: Profile, matched: int, inserted: int, name: str) -> Iterator[str]:
    fewer = matched < fitted.matched * inserted
    gap = min(_MATCHED_GAP, fitted.matched / 2) if fewer else _MATCHED_GAP
    if _differ((matched, inserted), (fitted.matched * fitted.rows, fitted.rows), gap):
        yield (
            f"{matched / inserted:.0%} of the {inserted:,} new records matched another, against "
            f"{fitted.matched:.0%} of the {name} at the fit. They may be of other people or "
            f"things, be written differently, or repeat old records under new ids. {_REFIT}"
        )


def doubt_growth(fitted: int, before: int, after: int) -> Iterator[str]:
    """Speak each time that the index doubles."""
    if (after // fitted).bit_length() > max((before // fitted).bit_length(), 1):
        yield (
            f"The index has {after:,} records, and its model and blocking rules were fitted on "
            f"{fitted:,}. Call refit()."
        )
