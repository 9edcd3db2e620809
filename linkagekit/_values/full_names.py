"""Whole names in their normal form, ``lee, ann m, jr, 1950-2020``, and how two of them agree."""

import numpy as np

from linkagekit._strings.agreement import (
    DIFFERENT,
    EQUAL,
    INITIAL,
    NEAR,
    UNKNOWN,
    VARIANT,
    Vocabulary,
    codes_of,
    equal_or_not,
    sound_codes,
)
from linkagekit._strings.names import nickname_test, standard_suffix
from linkagekit._strings.text import words
from linkagekit._support import Bools, Ints, Strings
from linkagekit._values.person_names import PARTICLES, life_dates, split_name


def normalise_full_name(text: str) -> str:
    given, middle, surname, suffix = split_name(text)
    suffix = suffix and max(map(standard_suffix, words(suffix).split()), default="")
    born, died = life_dates(text)
    parts = words(surname), words(f"{given} {middle}" if middle else given)
    life = f"{born}-{died}" if born or died else ""
    return ", ".join([*parts, suffix, life]).rstrip(", ") if any(parts) else ""


def name_parts(name: str) -> list[str]:
    """Give the surname, forenames, suffix and life dates of a normal form."""
    return [*name.split(", "), "", "", ""][:4]


def _either_equal(x: Ints, y: Ints) -> Bools:
    """Tell for each column whether any code of ``x`` is in ``y``."""
    found: Bools = ((x[:, None] == y) & (y >= 0)).any(axis=(0, 1))
    return found


class FullNames:
    """The parts of some names, coded so that pairs are graded in bulk."""

    def __init__(self, names: Strings):
        rows, bags, lives = [], [], []
        for surname, forenames, suffix, life in map(name_parts, names):
            given, middle, *_ = [*forenames.split(), "", ""]
            own = [word for word in surname.split() if word not in PARTICLES] or [surname]
            joined = forenames.replace(" ", "")
            rows.append((given, middle, surname.replace(" ", ""), own[0], own[-1], joined))
            bags.append(" ".join(sorted(f"{surname} {forenames}".split())) + f",{suffix},{life}")
            born, _, died = life.partition("-")
            lives.append((suffix, born, died))
        self._known = known = Vocabulary(*zip(*rows, strict=True))
        self._bags, self._lives = codes_of(bags), Vocabulary(*zip(*lives, strict=True)).codes
        self._sounds = sound_codes(known.words)
        self._stems = codes_of([word[:3] for word in known.words])
        self._nicknames = nickname_test(known.words)

    def _grades(self, x: Ints, y: Ints, *, nicknames: bool = True) -> Ints:
        grade = equal_or_not(x, y)
        rows = np.flatnonzero(grade == DIFFERENT)
        if not len(rows):
            return grade
        x, y, known = x[rows], y[rows], self._known
        length, initial = known.letters.length, known.letters.initial
        single = np.minimum(length[x], length[y]) == 1
        grade[rows[single & (initial[x] == initial[y])]] = INITIAL
        near = known.mistyped(x, y) | (self._sounds[x] == self._sounds[y]) & (self._sounds[x] >= 0)
        cut = np.flatnonzero(~near & (self._stems[x] == self._stems[y]))
        few = zip(known.words[x[cut]], known.words[y[cut]], strict=True)
        near[cut] = [p.startswith(q) or q.startswith(p) for p, q in few]
        grade[rows[near]] = NEAR
        if nicknames:
            grade[rows[self._nicknames(x, y)]] = VARIANT
        return grade

    def _in_order(self, x: Ints, y: Ints) -> Ints:
        given, middle = self._grades(x[0], y[0]), self._grades(x[1], y[1])
        surname = self._grades(x[2], y[2], nicknames=False)
        # One of two surnames, which without a comma passes for a middle name.
        moved = _either_equal(x[3:5], y[1:2]) | _either_equal(x[1:2], y[3:5])
        part = (surname < EQUAL) & (moved | _either_equal(x[3:5], y[3:5]))
        surname[part], middle[part & moved] = VARIANT, UNKNOWN
        # Mary Ann as Maryann; and those who go by their middle name.
        joined = (given < EQUAL) & (x[5] == y[5]) & (x[5] >= 0)
        second = (given < NEAR) & (_either_equal(x[:1], y[1:2]) | _either_equal(x[1:2], y[:1]))
        given[second], given[joined], middle[second | joined] = NEAR, EQUAL, UNKNOWN
        return np.stack([given, middle, surname])

    def parts(self, a: Ints, b: Ints) -> Ints:
        """Grade the given names, middle names and surnames, in whichever order agrees better."""
        x, y = self._known.codes[:, a], self._known.codes[:, b]
        grades = self._in_order(x, y)
        crossed = _either_equal(x[:1], y[2:3]) | _either_equal(x[2:3], y[:1])
        rows = np.flatnonzero(crossed & (grades[::2].min(axis=0) < NEAR))
        x, y = x[:, rows], y[:, rows]
        one, other = self._grades(x[0], y[2]), self._grades(x[2], y[0])
        # Lee Ann Marie against Ann Lee: the given name stands where a middle name would.
        one[(x[2] == y[0]) & (x[0] == y[1])] = EQUAL
        other[(x[0] == y[2]) & (x[1] == y[0])] = EQUAL
        worse = np.minimum(one, other)
        rows, worse = rows[worse >= NEAR], worse[worse >= NEAR]
        grades[0, rows], grades[1, rows], grades[2, rows] = worse, UNKNOWN, EQUAL
        return grades

    def lives(self, a: Ints, b: Ints) -> Ints:
        """Grade suffixes and life dates together: one conflict makes them different."""
        suffix, born, died = equal_or_not(self._lives[:, a], self._lives[:, b])
        dates = np.maximum(born, died)  # catalogues dispute one year more often than both
        dates[(np.minimum(born, died) == DIFFERENT) & (dates < EQUAL)] = DIFFERENT
        conflict = np.minimum(suffix, dates) == DIFFERENT
        return np.where(conflict, DIFFERENT, np.maximum(suffix, dates))

    def same_words(self, a: Ints, b: Ints) -> Bools:
        same: Bools = self._bags[a] == self._bags[b]
        return same
