"""A field as integer codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagekit._support import Floats, Ints, Strings


@dataclass(frozen=True)
class Coded:
    """One field of both tables, where equal codes mean equal values and -1 means missing.

    Attributes
    ----------
    left, right : ndarray
        A code for each row. Within one table they are one array.
    values : ndarray
        Each code's normalised value. It ends in None, so ``values[codes]`` is right for -1 too.
    """

    left: Ints
    right: Ints
    values: Strings

    @classmethod
    def from_values(cls, left: Ints, right: Ints, values: Strings) -> "Coded":
        """Merge the codes whose values are equal; ``values`` must end in None.

        :meta private:
        """
        codes, distinct = pd.factorize(values)
        codes = codes.astype(np.int32)
        merged = codes[left]
        return cls(merged, merged if right is left else codes[right], np.append(distinct, [None]))

    def derive(self, function: Callable[[str], str | None]) -> "Coded":
        """Apply a function to each distinct value."""
        derived = [function(value) or None for value in self.values[:-1]]
        return self.from_values(self.left, self.right, np.array([*derived, None], dtype=object))

    def without(self, values: Sequence[str]) -> "Coded":
        """Treat some values as missing."""
        if not values:
            return self
        blank = pd.Index(self.values, dtype=object).isin(values)
        left, right = (np.where(blank[codes], -1, codes) for codes in (self.left, self.right))
        return Coded(left, left if self.right is self.left else right, self.values)

    def numbers(self, function: Callable[[str], float]) -> Floats:
        """Return a number per code, with NaN for missing."""
        return np.array([*map(function, self.values[:-1]), np.nan], dtype=float)

    def counts(self, codes: Ints) -> Ints:
        """Count the rows per code. Missing values count as none."""
        return np.bincount(codes[codes >= 0], minlength=len(self.values))

    def beside(self, other: "Coded") -> tuple["Coded", "Coded"]:
        """Re-code two fields so that their codes can be compared with each other.

        :meta private:
        """
        codes, distinct = pd.factorize(np.concatenate([self.values, other.values]))
        values = np.append(distinct, [None])
        first, second = np.split(codes.astype(np.int32), [len(self.values)])
        return (
            Coded(first[self.left], first[self.right], values),
            Coded(second[other.left], second[other.right], values),
        )


class ValueCounts(NamedTuple):
    """How often each value occurs in each table; ``right`` is None within one.

    Those that occur ``floor`` times or fewer are a sample, in which each stands for ``step``.
    """

    values: Strings
    left: Ints
    right: Ints | None
    floor: int = 0
    step: int = 1

    @property
    def pooled(self) -> Ints:
        return self.left if self.right is None else self.left + self.right

    @property
    def weights(self) -> Ints:
        return np.where(self.pooled > self.floor, 1, self.step)
