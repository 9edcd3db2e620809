"""Nicknames, titles, stand-ins and generational suffixes, as normalised (lower-case) text."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from nicknames import NickNamer

from linkagekit._strings.text import word_set, words
from linkagekit._support import Bools, Ints, Strings

SUFFIXES = ("jr", "sr", "ii", "iii", "i", "iv", "v")
_GENERATIONS = "sr snr senior i 1 1st, jr jnr junior ii 2 2nd, iii 3 3rd, iv 4 4th, v 5 5th"
_GENERATION = {word: k for k, own in enumerate(_GENERATIONS.split(","), 1) for word in own.split()}
# Only those that are hardly ever a name, unlike Don, Major or King.
TITLES = word_set(
    "mr mrs ms miss mx dr prof professor doctor rev revd reverend sir dame hon capt sgt lt "
    "herr frau mme mlle monsieur madame sra srta dra dott dottssa mevr dhr smt shri"
)
# What a newborn is called until it has a name.
STAND_IN = (
    r"(?:baby|infant|newborn|twin) ?(?:girl|boy|female|male)(?: \w| one| two)?"
    r"|(?:baby|twin) (?:[abc12]|one|two)|(?:female|male) infant|baby|infant|newborn|unnamed"
)
_STAND_INS = re.compile(rf"\n({STAND_IN})(?=\n)")
_TITLED = re.compile(rf"\n(?:(?:{'|'.join(sorted(TITLES))}) )+")


def generation(suffix: str) -> int:
    """Give 1 for Sr, 2 for Jr or II, and so on; 0 for any other word."""
    return _GENERATION.get(suffix, 0)


def standard_suffix(suffix: str) -> str:
    """Write a generation in one way; nothing for any other word."""
    return ("", "sr", "jr", "iii", "iv", "v")[generation(suffix)]


def stand_ins(names: Strings) -> list[str]:
    """List the given names such as ``baby girl``."""
    return _STAND_INS.findall("\n" + "\n".join(names) + "\n")


def without_titles(names: list[str]) -> list[str]:
    """Drop the titles before each name. The very same list comes back if there are none."""
    lines, found = _TITLED.subn("\n", "\n" + "\n".join(names))
    bare = lines.split("\n")[1:] if found else names
    return bare if len(bare) == len(names) else names


@cache
def nickname_table() -> dict[str, tuple[str, ...]]:
    """Map each name to its nicknames and formal names, sorted."""
    related: defaultdict[str, set[str]] = defaultdict(set)
    for formal, nicknames in NickNamer().nickname_lookup.items():
        for nickname in nicknames:
            related[words(formal)].add(words(nickname))
            related[words(nickname)].add(words(formal))
    return {name: tuple(sorted(related[name] - {name})) for name in sorted(related)}


def split_suffix(surname: str) -> tuple[str, str | None]:
    """Split ``smith jr`` into the surname proper and its suffix."""
    head, _, last = surname.rpartition(" ")
    return (head, last) if head and last in SUFFIXES else (surname, None)


def nickname_test(values: Strings) -> Callable[[Ints, Ints], Bools]:
    """Make a test of whether one value is a nickname for the other."""
    table = nickname_table()
    found = pd.Index([*table], dtype=object).get_indexer(pd.Index(values, dtype=object))
    listed = np.flatnonzero(found >= 0)
    # The listed names are numbered from 1, so that a grid answers for any two codes, even -1.
    number, size = np.zeros(len(values) + 1, np.int32), len(listed) + 1
    number[listed] = np.arange(1, size)
    numbers, grid = dict(zip(values[listed], range(1, size), strict=True)), np.zeros(size**2, bool)
    for name, k in numbers.items():
        grid[[k * size + numbers[other] for other in table[name] if other in numbers]] = True
    row = number * size
    return lambda a, b: grid.take(row.take(a) + number.take(b))
