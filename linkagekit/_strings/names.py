"""Nicknames, titles, stand-ins and generational suffixes, as normalised (lower-case) text."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from nicknames import NickNamer

from linkagekit._pairs.ids import pair_keys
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
    table, texts = nickname_table(), values.tolist()
    places = {text: place for place, text in enumerate(texts) if text in table}
    links = [
        (k, places[other]) for name, k in places.items() for other in table[name] if other in places
    ]
    x, y = np.array(links, np.int64).reshape(-1, 2).T
    known = pd.Index(pair_keys(x, y))
    known.get_indexer(known[:1])  # builds the hash table before threads share it
    return lambda a, b: known.get_indexer(pd.Index(pair_keys(a, b), copy=False)) >= 0
