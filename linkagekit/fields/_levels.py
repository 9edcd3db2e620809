"""Comparison levels: the ways in which two values can agree, as data that a model carries."""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial

import numpy as np

from linkagekit._storage import storable
from linkagekit._strings.codes import per_distinct_pair
from linkagekit._support import Bools, Floats, Ints, Strings, check_choice
from linkagekit.errors import InputError
from linkagekit.fields._conditions import Clause, meets, parse
from linkagekit.fields._measures import OTHER_COLUMN, Pairs, Values
from linkagekit.fields._members import any_member
from linkagekit.fields._readings import READINGS, as_read

_MOST_LEVELS = 100  # a level is held in a byte
_Conditions = dict[int, list[Clause]]


@storable("fields.Level", settings="name when m related ceiling")
@dataclass(frozen=True)
class Level:
    """One way in which two values can agree.

    Parameters
    ----------
    name
        What explanations call it.
    when
        A condition on :ref:`measures <measures>`, such as ``"edits == 1 and shorter > 1"``, or a
        function of two different normalised values. The first level needs none, as it takes the
        pairs that meet no other; nor does the last, which takes equal values.
    m
        The share of true matches that is expected here. A field's shares are scaled to sum to 1.
    related
        Whether different entities that belong together, such as neighbours, often lie here.
    ceiling
        The most that a fit may make ``m``, as a multiple of the last level's. With few true
        matches, it keeps some other resemblance from passing for them.
    """

    name: str
    when: str | Callable[[str, str], bool] | None = None
    _: KW_ONLY
    m: float
    related: bool = False
    ceiling: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.m, numbers.Real) or not 0 < self.m < math.inf:
            raise InputError(f"The m of level {self.name!r} must be above 0; got {self.m!r}.")
        if isinstance(self.when, str):
            parse(self.when)
        elif self.when is not None and not callable(self.when):
            raise InputError(
                f"Level {self.name!r} needs a condition or a function of two values, not "
                f"{self.when!r}. Give its share of the matches as m=."
            )

    _check_loaded = __post_init__


def check_levels(levels: Sequence[Level]) -> tuple[Level, ...]:
    if not isinstance(levels, Sequence) or not all(isinstance(one, Level) for one in levels):
        raise InputError(f"levels must be a list of fields.Level; got {levels!r}.")
    names = [level.name for level in levels]
    if not 2 <= len(set(names)) == len(names) <= _MOST_LEVELS:
        raise InputError(f"Give 2 to {_MOST_LEVELS} levels, each with its own name; got {names}.")
    if levels[0].when is not None:
        raise InputError(
            f"The first level, {names[0]!r}, takes the pairs that meet no other, so it can't have "
            "a condition. List the levels from least alike to equal."
        )
    if bare := [level.name for level in levels[1:-1] if level.when is None]:
        raise InputError(f"No pair could reach the level {bare[0]!r}. Give it a condition.")
    return tuple(levels)


@storable(
    "fields.Scale",
    learned="levels fix_m many_values distinctive rarity unit idf reading several blanks",
)
@dataclass(frozen=True, eq=False)
class Scale:
    """A field's comparison levels, with all that they need. A fitted model keeps it as it is.

    A pair of values lies at the highest level whose condition it meets.

    Parameters
    ----------
    levels
        From least alike to equal.
    fix_m, many_values, distinctive, rarity
        As for :class:`Kind`.
    unit
        The size of a step, for the measure ``steps``.
    idf
        The weight of each hashed trigram, for the measure ``cosine``. By default all are equal.
    reading
        How values are read before they are measured; those that read alike count as equal. With
        ``"any script"``, two values in different scripts are both written in Latin letters.
        ``"name"`` drops titles too, and ``"suffix"`` reads ``Junior`` and ``II`` as ``Jr``.
    several, blanks
        Whether each value is a set, as :class:`Several` writes it, and the members that count for
        nothing. A pair lies at the highest level of any member against any.
    """

    levels: Sequence[Level]
    _: KW_ONLY
    fix_m: bool = False
    many_values: bool = True
    distinctive: str | None = None
    rarity: Mapping[str, float] = field(default_factory=dict)
    unit: float = 1.0
    idf: Floats | None = field(default=None, repr=False)
    reading: str | None = None
    several: bool = False
    blanks: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_choice(self.reading, "reading", (None, *READINGS))
        object.__setattr__(self, "levels", check_levels(self.levels))

    _check_loaded = __post_init__

    @property
    def m(self) -> dict[str, float]:
        """The share of matches that is first expected at each level."""
        total = sum(level.m for level in self.levels)
        return {level.name: level.m / total for level in self.levels}

    @property
    def other_column(self) -> int | None:
        """The level of a value that the other record has in another column, if there is one.

        :meta private:
        """
        return next((k for k, one in enumerate(self.levels) if one.when == OTHER_COLUMN), None)

    def bind(self, values: Strings) -> Callable[[Ints, Ints], Ints]:
        """Make a function from the positions of different ``values`` to their levels.

        :meta private:
        """
        if self.several:
            return any_member(values, self.blanks, self._bind_one, len(self.levels) - 1)
        return self._bind_one(values)

    def _bind_one(self, values: Strings) -> Callable[[Ints, Ints], Ints]:
        if self.reading is None:
            return _Comparer(self, values)
        return as_read(values, self.reading, partial(_Comparer, self), len(self.levels) - 1)

    def meets(self, condition: str, values: Strings) -> Callable[[Ints, Ints], Bools]:
        """Make a function from positions in ``values`` to whether they meet a condition.

        :meta private:
        """
        clauses = parse(condition)

        def bind(texts: Strings) -> Callable[[Ints, Ints], Bools]:
            known = Values(texts, self.unit, self.idf)
            return lambda a, b: meets(clauses, Pairs(known, a, b))

        return any_member(values, self.blanks, bind) if self.several else bind(values)


class _Comparer:
    def __init__(self, scale: Scale, values: Strings):
        self._values = Values(values, scale.unit, scale.idf)
        given = {k: one.when for k, one in enumerate(scale.levels) if one.when != OTHER_COLUMN}
        self._functions = {k: when for k, when in given.items() if callable(when)}
        conditions = {k: parse(when) for k, when in given.items() if isinstance(when, str)}
        self._screened = {k: own for k, own in conditions.items() if any(c.only_close for c in own)}
        # The closer screen costs about as much as an edit distance, and far less than Jaro-Winkler.
        self._costly = any(
            c.measure == "jaro_winkler" for own in self._screened.values() for c in own
        )
        self._open = {k: own for k, own in conditions.items() if k not in self._screened}

    def _highest(self, conditions: _Conditions, a: Ints, b: Ints) -> Ints:
        level, pairs = np.zeros(len(a), np.int8), Pairs(self._values, a, b)
        for k, clauses in conditions.items() if len(a) else ():
            np.putmask(level, meets(clauses, pairs), k)
        return level

    def __call__(self, a: Ints, b: Ints) -> Ints:
        level, texts = self._highest(self._open, a, b), self._values.texts
        if self._screened:
            letters, screened = self._values.letters, partial(self._highest, self._screened)
            if self._costly:
                close = np.flatnonzero(letters.maybe_close(a, b))
                found = per_distinct_pair(a.take(close), b.take(close), screened)
            else:
                close = np.flatnonzero(letters.share_enough(a, b, False))
                found = screened(a.take(close), b.take(close))
            level[close] = np.maximum(level.take(close), found)
        for k, function in reversed(self._functions.items()):
            lower = np.flatnonzero(level < k)
            passed = per_distinct_pair(
                a[lower],
                b[lower],
                lambda x, y, test=function: np.array([*map(test, texts[x], texts[y])], bool),  # type: ignore[misc]
            )
            level[lower[passed]] = k
        return level
