"""Postcodes, telephone numbers, identifiers and the like."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from linkagekit._storage import storable
from linkagekit._strings.text import words_of_each
from linkagekit._support import Ints, Strings
from linkagekit.fields._kind import Kind, without_point_zero
from linkagekit.fields._levels import Level, Scale
from linkagekit.fields._placeholders import floods
from linkagekit.fields._sample import ColumnSample

_PADDED = re.compile(r"0\d\d|\d{5,}(\.0)?$")
_FEWEST_PADDED = 5
_DIGIT = re.compile(r"\d")


@storable("fields.Code", settings="levels fix_m")
class Code(Kind):
    """``"code"``: letters and digits, without spaces or punctuation, compared by edits."""

    header = (
        r"\b(zip|zipcode|post ?code|postal|phone|telephone|mobile|tel|ssn|id|doi|isbn|issn"
        r"|pmid|household|pages|e ?mail)\b"
    )
    levels: Sequence[Level] = (
        Level("different", m=0.07),
        Level("same first half", "same_first_half", m=0.03, related=True),
        Level("two edits", "edits == 2 and longer > 4", m=0.03, related=True),
        Level("one begins the other", "begins and shorter > 1", m=0.02),
        Level("one edit", "edits == 1 and longer > 1", m=0.07),
        Level("equal", m=0.8),
    )
    stock_words_missing = True
    distinctive = "shorter >= 6"
    # Codes are often issued in sequence, so a near miss says little.
    rarity: ClassVar[Mapping[str, float]] = {"equal": 30}

    def recognise(self, column: ColumnSample) -> float:
        if column.hint is self:
            return 1
        if column.numeric:
            return 0.72 * (column.share(_PADDED.match) > 0.05)
        return 0.2 * (column.share(_DIGIT.search) > 0.5)

    def normalise_all(self, texts: list[str], style: str | None) -> list[str]:
        return words_of_each(without_point_zero(texts), spaces=False)

    def scale(self, values: Strings, counts: Ints, within: bool) -> Scale:
        scale = super().scale(values, counts, within)
        padded = values[values.astype("U1") == "0"]
        bare = {value.lstrip("0") for value in padded if value.isdigit()}
        # Where only some records pad their numbers, 007 is 7.
        if self.levels is Code.levels and len(bare) >= _FEWEST_PADDED <= len(
            bare.intersection(values)
        ):
            *lower, equal = scale.levels
            return replace(
                scale, levels=[*lower, replace(equal, when="difference == 0 and longer < 16")]
            )
        return scale

    def placeholders(self, values: Strings, counts: Ints) -> list[str]:
        return [*super().placeholders(values, counts), *floods(values, counts)]
