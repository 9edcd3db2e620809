"""Values that stand in for a missing one, such as UNKNOWN or 1900-01-01."""

import re

import numpy as np

from linkagekit._support import Ints, Strings
from linkagekit.records._kinds import DATE_KINDS, NAME_KINDS

_STAND_IN = re.compile(
    r"n ?/? ?[ak]|nan|nil|null|none|unk(nown)?|missing|blank|tb[acd]|[fl]nu|nmn|nmi|refused"
    r"|not ?(known|given|stated|available|applicable|recorded)|no ?(name|data|value|address)"
    r"|anon(ymous)?|([xz09])\4+|[-?.*]+"
)
_FEWEST = 5


def find_placeholders(kind: str, values: Strings, counts: Ints) -> list[str]:
    """List the values that fill too much of a column to be real.

    Na and Null are real surnames, so a stock word counts only if it fills 0.5% of the rows. In a
    column of dates, codes or text, so does any value that is 30 times as common as the tenth
    commonest, if nearly all others are rare.
    """
    common = np.flatnonzero(counts >= max(_FEWEST, 0.005 * counts.sum()))
    stock = kind in (*NAME_KINDS, *DATE_KINDS, "code", "text", "category", "sex", "suffix")
    found = {
        value
        for value in values[common]
        if stock and _STAND_IN.fullmatch(value) and (kind != "category" or len(value) > 2)
    }
    if kind in (*DATE_KINDS, "code", "text") and len(counts) >= 50:
        tenth = np.partition(counts, -10)[-10]
        if tenth <= max(2 * _FEWEST, 0.002 * counts.sum()):
            found.update(values[common[counts[common] >= 30 * tenth]])
    return sorted(found)
