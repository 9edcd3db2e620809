"""The measures that a level's condition may name.

Saved models refer to them, so a measure's meaning never changes: add another instead.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from linkagekit._strings.agreement import sound_codes
from linkagekit._strings.codes import edits_between, per_distinct_pair
from linkagekit._strings.letters import Letters
from linkagekit._strings.measures import jaro_winkler_similarities
from linkagekit._strings.names import generation, nickname_test, split_suffix
from linkagekit._strings.ngrams import cosines, trigram_counts, unit_vectors
from linkagekit._support import Bools, Floats, Ints, Strings
from linkagekit._values.addresses import Addresses
from linkagekit._values.dates import day_numbers, year_numbers
from linkagekit._values.full_names import FullNames
from linkagekit._values.identifiers import Endings
from linkagekit._values.numbers import parse_number
from linkagekit._values.organisations import Acronyms
from linkagekit._values.places import Points

T = TypeVar("T")


def _codes(values: list[str] | Strings) -> Ints:
    codes: Ints = pd.factorize(np.array(values, dtype=object))[0].astype(np.int32)
    return codes


def word_sets(values: Strings) -> Ints:
    """Give one code to the values that have the same words, in any order."""
    return _codes([" ".join(sorted(value.split())) for value in values])


class Values:
    """A field's distinct values, with whatever the measures need of each, made on first use."""

    def __init__(self, texts: Strings, unit: float, idf: Floats | None):
        self.texts, self.unit, self.idf = texts, unit, idf
        self._made: dict[object, Any] = {}

    def made(self, make: Callable[[Strings], T]) -> T:
        """Apply a function to all the texts, once."""
        if make not in self._made:
            self._made[make] = make(self.texts)
        found: T = self._made[make]
        return found

    @cached_property
    def letters(self) -> Letters:
        return Letters(self.texts)

    @cached_property
    def halves(self) -> Ints:
        return self.letters.first_halves()

    @cached_property
    def word_counts(self) -> Ints:
        return np.array([text.count(" ") + 1 for text in self.texts], np.int32)

    @cached_property
    def several_words(self) -> Bools:
        return self.word_counts > 1

    @cached_property
    def word_sets(self) -> Ints:
        return word_sets(self.texts)

    @cached_property
    def end_words(self) -> Ints:
        """The first and last word of each name, passing over particles and suffixes."""
        several, ends = np.flatnonzero(self.several_words), list[str]()
        for text in self.texts[several]:
            words = split_suffix(text)[0].split()
            long = [word for word in words if len(word) > 2] or words
            ends += long[0], long[-1]
        whole, parts = np.split(_codes([*self.texts, *ends]), [len(self.texts)])
        codes = np.column_stack([whole, whole])
        codes[several] = parts.reshape(-1, 2)
        return codes

    @cached_property
    def date_parts(self) -> tuple[Ints, Ints, Ints]:
        month, day = _codes([text[k : k + 2] for k in (4, 6) for text in self.texts]).reshape(2, -1)
        return _codes([text[:4] for text in self.texts]), month, day

    @cached_property
    def numbers(self) -> Floats:
        return np.array([*map(parse_number, self.texts)], float)

    @cached_property
    def vectors(self) -> tuple[sparse.csr_array, Floats]:
        counts = trigram_counts(self.texts)
        idf = np.ones(counts.shape[1], np.float32) if self.idf is None else self.idf
        return unit_vectors(counts, idf)


class Pairs:
    """Pairs of a field's values, by their codes. ``pairs[name]`` works out a measure once."""

    def __init__(self, values: Values, a: Ints, b: Ints):
        self.values, self.a, self.b = values, a, b
        self._known: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._known:
            self._known[name] = (MEASURES.get(name) or _STEPS[name])(self)
        return self._known[name]

    def both(self, of_value: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        return of_value.take(self.a, axis=0), of_value.take(self.b, axis=0)

    def same(self, of_value: NDArray[Any]) -> Bools:
        equal: Bools = np.equal(*self.both(of_value))
        return equal


def _begins(pairs: Pairs) -> Bools:
    found: Bools = (pairs["edits"] == pairs["length_gap"]) & pairs["same_initial"]
    texts = pairs.values.texts
    possible = zip(texts[pairs.a[found]], texts[pairs.b[found]], strict=True)
    found[found] = [x.startswith(y) or y.startswith(x) for x, y in possible]
    return found


def _shared_word(pairs: Pairs) -> Bools:
    # Two different values of one word each share none.
    shared: Bools = np.logical_or(*pairs.both(pairs.values.several_words)) | (pairs.a == pairs.b)
    rows = np.flatnonzero(shared)
    x, y = (pairs.values.end_words.take(codes.take(rows), axis=0).T for codes in (pairs.a, pairs.b))
    shared[rows] = (x[0] == y[0]) | (x[0] == y[1]) | (x[1] == y[0]) | (x[1] == y[1])
    return shared


def _day_month_swapped(pairs: Pairs) -> Bools:
    month, day = map(pairs.both, pairs.values.date_parts[1:])
    swapped: Bools = (month[0] == day[1]) & (day[0] == month[1])
    return swapped


def _less_precise(pairs: Pairs) -> Bools:
    shorter = pairs["shorter"]
    found: Bools = pairs["same_year"] & ((shorter == 4) | (shorter == 6) & pairs["same_month"])
    return found


def _difference(pairs: Pairs) -> Floats:
    left, right = pairs.both(pairs.values.numbers)
    difference: Floats = right - left
    return difference


def _cosine(pairs: Pairs) -> Floats:
    vectors = pairs.values.vectors[0]
    return per_distinct_pair(pairs.a, pairs.b, partial(cosines, vectors, vectors))


def _contained(pairs: Pairs) -> Bools:
    lengths = pairs.both(pairs.values.vectors[1])
    within: Bools = pairs["cosine32"] * np.maximum(*lengths) > 0.9 * np.minimum(*lengths)
    return within


def _same_sound(pairs: Pairs) -> Bools:
    x, y = pairs.both(pairs.values.made(sound_codes))
    same: Bools = (x == y) & (x >= 0)
    return same


def _generations(texts: Strings) -> Ints:
    return np.array([*map(generation, texts)], np.int8)


def _other_generation(pairs: Pairs) -> Bools:
    x, y = pairs.both(pairs.values.made(_generations))
    other: Bools = (x != y) & (x > 0) & (y > 0)
    return other


def _gap(pairs: Pairs, numbers: Callable[[Strings], Floats]) -> Floats:
    left, right = pairs.both(pairs.values.made(numbers))
    gap: Floats = right - left
    return gap


def _percent(pairs: Pairs) -> Floats:
    larger = np.maximum(*map(np.abs, pairs.both(pairs.values.numbers)))
    # Rounded, so that 99 against 100 is not just over 1%.
    percent: Floats = (100 * pairs["difference"] / np.maximum(larger, 1e-300)).round(9)
    return percent


def _of(parts: Callable[[Strings], T], measure: Callable[[T, Ints, Ints], Any]) -> "_Measure":
    return lambda p: measure(p.values.made(parts), p.a, p.b)


_Measure = Callable[[Pairs], NDArray[Any]]
OTHER_COLUMN = "in_other_column"

MEASURES: dict[str, Callable[[Pairs], NDArray[Any]]] = {
    "shorter": lambda p: np.minimum(*p.both(p.values.letters.length)),
    "longer": lambda p: np.maximum(*p.both(p.values.letters.length)),
    "length_gap": lambda p: p["longer"] - p["shorter"],
    "edits": lambda p: edits_between(p.values.letters, p.a, p.b, restricted=True),
    "jaro_winkler": lambda p: jaro_winkler_similarities(*p.both(p.values.texts)),
    "same_initial": lambda p: p.same(p.values.letters.initial),
    "same_first_half": lambda p: p.same(p.values.halves),
    "begins": _begins,
    "fewest_words": lambda p: np.minimum(*p.both(p.values.word_counts)),
    "same_words": lambda p: p.same(p.values.word_sets),
    "shared_word": _shared_word,
    "nickname": lambda p: p.values.made(nickname_test)(p.a, p.b),
    # It spans fields, so the comparator works it out.
    OTHER_COLUMN: lambda p: np.zeros(len(p.a), bool),
    "same_year": lambda p: p.same(p.values.date_parts[0]),
    "same_month": lambda p: p.same(p.values.date_parts[1]),
    "same_day": lambda p: p.same(p.values.date_parts[2]),
    "equal_parts": lambda p: p["same_year"].astype(np.int8) + p["same_month"] + p["same_day"],
    "day_month_swapped": _day_month_swapped,
    "less_precise": _less_precise,
    "difference": _difference,
    "steps": lambda p: np.ceil(np.abs(p["difference"] / p.values.unit) - 1e-9).clip(1),
    # Scaled in single precision, so that a cosine of three tenths is not just under 0.3.
    "cosine": lambda p: (10 * p["cosine32"]).astype(float) / 10,
    "contained": _contained,
    "same_sound": _same_sound,
    "other_generation": _other_generation,
    "years_apart": lambda p: np.abs(_gap(p, year_numbers)),
    "days": lambda p: _gap(p, day_numbers),
    "days_apart": lambda p: np.abs(p["days"]),
    "percent": _percent,
    "percent_apart": lambda p: np.abs(p["percent"]),
    "metres": _of(Points, Points.metres),
    "ends": _of(Endings, Endings.one_ends_the_other),
    "shown_agree": _of(Endings, Endings.shown_agree),
    "masked": _of(Endings, Endings.either_masked),
    "acronym": _of(Acronyms, Acronyms.stands_for),
    "given_names": lambda p: p["name_parts"][0],
    "middle_names": lambda p: p["name_parts"][1],
    "surnames": lambda p: p["name_parts"][2],
    "lives": _of(FullNames, FullNames.lives),
    "same_name": _of(FullNames, FullNames.same_words),
    "houses": _of(Addresses, Addresses.houses),
    "streets": _of(Addresses, Addresses.streets),
    "flats": _of(Addresses, Addresses.flats),
    "districts": _of(Addresses, Addresses.districts),
}
_STEPS: dict[str, Callable[[Pairs], NDArray[Any]]] = {
    "cosine32": _cosine,
    "name_parts": _of(FullNames, FullNames.parts),
}
