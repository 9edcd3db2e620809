"""A sample of a column, own or derived, with what its values look like."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from linkagekit._columns.survey import why_useless
from linkagekit._pipeline.alignment.addresses import STREET
from linkagekit._pipeline.alignment.meanings import header_meaning
from linkagekit._pipeline.alignment.recipes import Recipe, columns_of
from linkagekit._pipeline.alignment.steps import Deriver
from linkagekit._strings.names import nickname_table
from linkagekit._strings.text import words, words_of_each
from linkagekit._support import Floats, Ints
from linkagekit._values.dates import date_order, is_valid, normalise_date, normalise_dates
from linkagekit._values.several import SEPARATOR, part_contacts
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import InputError
from linkagekit.fields import Sex

_LOOKED_AT, _MOST_WORDS = 300, 30
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_DIGITS = re.compile(r"[x*#\d() +./-]{3,}\d{4}|[\d() +./-]{8,}\d", re.IGNORECASE)
_EMAIL = re.compile(r"\S+@\S+\.\w+")
_SEXES = frozenset(["m", "f", "u", "x", "male", "female", "unknown", "other"])


def _is_date(text: str) -> bool:
    date = normalise_date(text, "dmy")
    if len(date) != 8 or not ("1000" < date < "2200" or date[:2] == "yy"):
        return False
    return any(is_valid(normalise_date(text, o).replace("yy", "20")) for o in ("dmy", "mdy"))


def is_given_name(text: str) -> bool:
    return words(text).partition(" ")[0] in nickname_table()


def _is_whole_name(text: str) -> bool:
    parts = words(text).split()
    plausible = 2 <= len(parts) <= 5 and "".join(parts).isalpha()
    return plausible and any(len(part) > 2 and part in nickname_table() for part in parts)


def _parted(text: str) -> str:
    """Part telephones and e-mail addresses, but not prose that happens to hold long numbers."""
    if (parted := part_contacts(text)) == text:
        return text
    members = parted.split(SEPARATOR)
    return parted if all(_DIGITS.fullmatch(m) or _EMAIL.fullmatch(m) for m in members) else text


def _tokens(text: str, plain: str) -> list[str]:
    """Give what would be equal however the value is written."""
    if SEPARATOR in text:
        return [t for member in text.split(SEPARATOR) for t in _tokens(member, words(member))]
    if plain.replace(" ", "").isalpha() and "@" not in text:
        return plain.split()[:_MOST_WORDS]
    if "." in text and _NUMBER.fullmatch(text):
        text = text.rstrip("0").rstrip(".")
        plain = words(text)
    if _DIGITS.fullmatch(text):  # the ends survive country codes and masks
        digits = re.sub(r"\D", "", text)
        return [digits[-4:].lstrip("0"), *([digits[-7:]] if len(digits) >= 7 else [])]
    if "@" in text or (len(plain) <= 10 and plain.count(" ") <= 1):
        return [plain.replace(" ", "").lstrip("0") or plain]
    return [word.lstrip("0") or word for word in plain.split()[:_MOST_WORDS]]


class Profile:
    """``header`` is a column's own, or for a derived one the name that its field would like."""

    def __init__(
        self,
        deriver: Deriver,
        header: str,
        recipe: Recipe,
        *,
        meaning: str | None = None,
        made: str = "",
    ):
        self.deriver, self.header, self.recipe, self.made = deriver, header, recipe, made
        self.meaning = meaning or header_meaning(header)

    @property
    def columns(self) -> list[str]:
        return columns_of([self.recipe])

    @property
    def several(self) -> bool:
        return len(self.recipe) > 1 or self.recipe[0].step == "list"

    @cached_property
    def values(self) -> pd.Series:
        return self.deriver.cells(self.recipe).rename(self.header)

    @cached_property
    def coded(self) -> tuple[Ints, list[str]]:
        try:
            return distinct_texts(self.values)
        except InputError:  # nested values, which are refused only if they are to be compared
            return np.full(len(self.values), -1), []

    @cached_property
    def texts(self) -> list[str]:
        """The distinct values."""
        return list(filter(None, self.coded[1]))

    @cached_property
    def counts(self) -> Ints:
        codes, texts = self.coded
        counts: Ints = np.bincount(codes[codes >= 0], minlength=len(texts))
        counts[[not text for text in texts]] = 0
        return counts

    @cached_property
    def useless(self) -> str | None:
        return why_useless([self.values]) if self.texts else "empty"

    @cached_property
    def _some(self) -> list[str]:
        ordered = sorted(self.texts)  # so that the order of the rows can't matter
        chosen = ordered[:: len(ordered) // _LOOKED_AT + 1]
        return [_parted(text).partition(SEPARATOR)[0] for text in chosen]

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in self._some) / max(len(self._some), 1)

    @cached_property
    def shape(self) -> str:
        """Say what the values alone show."""
        if self.share(lambda text: re.search(r"\d", text)) > 0.5:
            tests: dict[str, Callable[[str], object]] = {
                "date": _is_date,
                "email": _EMAIL.fullmatch,
                "digits": _DIGITS.fullmatch,
                "number": _NUMBER.fullmatch,
            }
            shape = next((name for name, test in tests.items() if self.share(test) > 0.8), "code")
            return "address" if shape == "code" and self.share(STREET.search) > 0.4 else shape
        if self.share(_EMAIL.fullmatch) > 0.8:
            return "email"
        if len(self.texts) > 1 and self.share(lambda text: text.lower() in _SEXES) > 0.9:
            return "sex"
        if self.share(_is_whole_name) > 0.4:
            return "full_name"
        return "words"

    @cached_property
    def given_names(self) -> float:
        """The share of the rows that begin with a well-known given name."""
        known = np.fromiter(map(is_given_name, self.coded[1]), bool)
        return float(self.counts[known].sum() / max(self.counts.sum(), 1))

    @cached_property
    def tokens(self) -> list[list[str]]:
        """The tokens of each coded value."""
        texts = self.coded[1]
        if self.shape == "date":
            order = date_order(texts)
            return [[date] if date else [] for date in normalise_dates(texts, order)]
        plain = Sex().normalise_all(texts, None) if self.shape == "sex" else words_of_each(texts)
        texts = [*map(_parted, texts)] if self.shape in ("digits", "email") else texts
        return [[*filter(None, _tokens(*both))] for both in zip(texts, plain, strict=True)]

    @cached_property
    def frequencies(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for tokens, count in zip(self.tokens, self.counts.tolist(), strict=True):
            for token in tokens:
                found[token] = found.get(token, 0) + count
        total = max(sum(found.values()), 1)
        return {token: count / total for token, count in found.items()}

    @cached_property
    def magnitudes(self) -> Floats | None:
        """Each row as a number, if the values are many and can be near without being equal."""
        if self.shape not in ("date", "number") or len(self.texts) < 20:
            return None
        texts = pd.Series([*self.coded[1], ""], dtype=object)
        if self.shape == "date":
            dates = pd.Series([*("".join(own) for own in self.tokens), ""], dtype=object)
            days = pd.to_datetime(dates, format="%Y%m%d", errors="coerce").to_numpy("datetime64[D]")
            found = np.where(np.isnat(days), np.nan, days.astype(float))
        else:
            found = pd.to_numeric(texts, errors="coerce").to_numpy(float)
        rows: Floats = found[self.coded[0]]
        return rows


def overlap(a: Profile, b: Profile) -> float:
    """Give the Bhattacharyya coefficient of two columns' tokens, whose root favours rare ones."""
    ours, theirs = a.frequencies, b.frequencies
    return float(sum((ours[t] * theirs[t]) ** 0.5 for t in sorted(ours.keys() & theirs.keys())))
