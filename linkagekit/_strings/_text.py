"""Folding of case, accents and punctuation, and the Soundex code."""

import re
import unicodedata

import jellyfish

# Letters that Unicode does not decompose into a base letter and an accent.
_LATIN = str.maketrans(
    {"ø": "o", "đ": "d", "ð": "d", "ł": "l", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)
# Only after Latin letters: in other scripts a mark often makes another letter.
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_APOSTROPHES = re.compile("['`\u2018\u2019\u02bc]")
_ASCII_SEPARATORS = re.compile("[^a-z0-9]+")
_NOT_LETTERS = re.compile("[^a-z]")


def fold(text: str) -> str:
    """Drop differences of case, Unicode form, Latin accents and spacing."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)).casefold()
        text = unicodedata.normalize("NFKD", text).translate(_LATIN)
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
    return " ".join(text.lower().split())


def words(text: str) -> str:
    """Fold, drop apostrophes, and turn other punctuation into single spaces."""
    if text.isascii() and text.isalnum():
        return text.lower()
    text = _APOSTROPHES.sub("", fold(text))
    if text.isascii():
        return _ASCII_SEPARATORS.sub(" ", text).strip()
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return " ".join("".join(kept).split())


def soundex_code(text: str) -> str | None:
    """American Soundex of the Latin letters in a text; None if it has none."""
    letters = _NOT_LETTERS.sub("", fold(text))
    return jellyfish.soundex(letters) if letters else None
