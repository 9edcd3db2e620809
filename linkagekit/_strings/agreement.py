"""How far the parts of two names or addresses agree, as a grade from 0 to 5."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from linkagekit._strings.codes import edits_between
from linkagekit._strings.letters import Letters
from linkagekit._support import Bools, Ints, Strings

DIFFERENT, UNKNOWN, INITIAL, NEAR, VARIANT, EQUAL = range(6)

_SPELLINGS = (("ph", "f"), ("kh", "h"), ("th", "t"), ("sch", "$"), ("sh", "$"), ("ch", "$"))
_CONSONANTS = (("c", "k"), ("q", "k"), ("z", "s"), ("v", "f"))
_NEW_LINE = ord("\n")
_VOWELS, _SHIFTING = (np.isin(np.arange(128), [*map(ord, own)]) for own in ("aeiouyw ", "eiou"))


def codes_of(texts: Sequence[str]) -> Ints:
    """Give equal texts one code, and "" the code -1."""
    codes: Ints = pd.factorize(np.array([text or None for text in texts], dtype=object))[0]
    return codes.astype(np.int32)


def sound_codes(texts: Strings) -> Ints:
    """Code the consonants, which transliterations keep: Yusuf and Youssef are both ``ysf``.

    Fewer than three say too little, and give -1. Soundex would stop at four, and merge more.
    """
    lines = "\n" + "\n".join(texts.tolist())
    if lines.count("\n") > len(texts):
        lines = "\n" + "\n".join(text.replace("\n", " ") for text in texts)
    for spelling, sound in (*_SPELLINGS, *_CONSONANTS):
        lines = lines.replace(spelling, sound)
    # As an array, since regular expressions take five times as long.
    letters = np.frombuffer(lines.encode("utf-32-le", "surrogatepass"), np.uint32)
    own, before = letters[1:].copy(), letters[:-1]
    first, vowel = before == _NEW_LINE, _VOWELS.take(own, mode="clip")
    own[first & _SHIFTING.take(own, mode="clip")] = ord("a")
    kept = own[first | ~(vowel | (own == before))]
    sounds = kept.tobytes().decode("utf-32-le", "surrogatepass").split("\n")[: len(texts)]
    lengths = np.diff(np.flatnonzero(kept == _NEW_LINE), prepend=-1, append=len(kept)) - 1
    codes = pd.factorize(np.array(sounds, dtype=object))[0]
    return np.where(lengths[: len(texts)] > 2, codes, -1).astype(np.int32)


def equal_or_not(x: Ints, y: Ints) -> Ints:
    """Grade pairs of codes, of which -1 is missing."""
    return np.where((x | y) < 0, UNKNOWN, EQUAL * (x == y)).astype(np.int8)


class Vocabulary:
    """Some parts of a field's values, in shared codes: ``codes[k]`` has those of part ``k``."""

    def __init__(self, *parts: Sequence[str]):
        texts = np.array([text or None for part in parts for text in part], dtype=object)
        codes, self.words = pd.factorize(texts)
        self.codes: Ints = codes.astype(np.int32).reshape(len(parts), len(parts[0]))

    @cached_property
    def letters(self) -> Letters:
        return Letters(self.words)

    def mistyped(self, x: Ints, y: Ints, shortest: int = 3) -> Bools:
        """Find the different words that are one edit apart, or two if they are long."""
        m, n = self.letters.length[x], self.letters.length[y]
        shorter = np.minimum(m, n)
        allowed = 1 + (shorter > 5)
        found: Bools = (np.abs(m - n) <= allowed) & (shorter >= shortest)
        found[found] = edits_between(self.letters, x[found], y[found], True) <= allowed[found]
        return found

    def compare(self, a: Ints, b: Ints, shortest: int = 3) -> Ints:
        """Grade the first part of pairs of values as equal, near, different or unknown."""
        x, y = self.codes[0, a], self.codes[0, b]
        grade = equal_or_not(x, y)
        rows = np.flatnonzero(grade == DIFFERENT)
        grade[rows[self.mistyped(x[rows], y[rows], shortest)]] = NEAR
        return grade
