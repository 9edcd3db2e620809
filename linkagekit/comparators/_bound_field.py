"""One field of some tables, ready to give any pairs their levels and u-probabilities."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linkagekit._stages.comparing import Features
from linkagekit._stages.levels import CHANCE, GROUPS, LEVEL
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints
from linkagekit._values.several import split_members
from linkagekit.comparators._common_values import with_common_values
from linkagekit.comparators._statistics import FieldStatistics, frequencies
from linkagekit.records import Coded


@storable("comparators.Dependence", learned="parent factors added")
@dataclass(frozen=True)
class Dependence:
    """Where ``parent`` is equal, each level's u is multiplied by its factor, if it has one.

    It then gains ``added``: the share of strangers whom the parent alone brings to that level.
    """

    parent: str
    factors: dict[str, float]
    added: dict[str, float]


def _counts(statistics: FieldStatistics, coded: Coded) -> Floats:
    """Count each value. A set of several is as common as its commonest member."""
    if not statistics.scale.several or len(coded.values) == 1:
        return statistics.counts.per_code(coded)
    sizes, codes, members = split_members(coded.values[:-1])
    counts = statistics.counts.per_code(Coded(codes, codes, np.append(members, [None])))
    return np.append(np.maximum.reduceat(counts[codes], np.cumsum(sizes) - sizes), np.nan)


class BoundField:
    def __init__(self, statistics: FieldStatistics, coded: Coded):
        self.scale = scale = statistics.scale
        counts = _counts(statistics, coded)
        self._share = frequencies(counts, statistics.rows, scale).astype(np.float32)
        self._share[-1] = 1  # for missing values, whose results are overwritten
        self._neighbours = np.array([statistics.neighbours[name] for name in scale.m], np.float32)
        self._coded = coded = coded.without(statistics.placeholders)
        # Narrow codes are likelier to be in the cache when the pairs ask for them at random.
        narrow = np.min_scalar_type(-len(coded.values))
        self._left, self._right = (c.astype(narrow, copy=False) for c in (coded.left, coded.right))
        self._compare = scale.bind(coded.values[:-1])
        self._calls_functions = any(callable(level.when) for level in scale.levels)
        if not self._calls_functions:
            self._compare = with_common_values(self._compare, counts[:-1])
        self._table: tuple[Ints, Floats] | None = None
        self._as_feature = np.append(np.arange(len(scale.levels)), np.nan).astype(np.float32)
        known, self._groups = pd.Index(statistics.groups, dtype=object), {}
        if len(known):
            group = known.get_indexer(pd.Index(coded.values, dtype=object))
            group = group.astype(np.min_scalar_type(-len(known)))
            self._groups = dict(zip(GROUPS, (group[coded.left], group[coded.right]), strict=True))
        self._others: list[tuple[Ints, Ints, Floats]] = []
        self._parent: tuple[Coded, Floats, Floats] | None = None
        self._redundant: tuple[Bools, Bools] | None = None
        self._distinctive: Callable[[Ints, Ints], Bools] | None = None

    def identify_alone(self) -> None:
        """Trust distinctive values more, as no other field can identify a record."""
        if self.scale.distinctive is not None:
            self._distinctive = self.scale.meets(self.scale.distinctive, self._coded.values[:-1])

    def look_also_in(self, other: "BoundField") -> None:
        """Watch for this field's values in another column."""
        here, there = (pd.Index(f._coded.values[:-1], dtype=object) for f in (self, other))
        recode = np.append(here.get_indexer(there), -1).astype(np.int32)
        share = np.zeros_like(self._share)
        share[recode] = other._share
        self._others.append((recode[other._coded.left], recode[other._coded.right], share))

    def depend_on(self, parent: "BoundField", dependence: Dependence) -> None:
        """Scale the u-probabilities of the pairs that are equal in another field."""
        factors = np.array([dependence.factors.get(name, 1) for name in self.scale.m], np.float32)
        added = np.array([dependence.added.get(name, 0) for name in self.scale.m], np.float32)
        self._parent = parent._coded, factors, added

    def stand_in_for(self, sources: "list[BoundField]") -> None:
        """Count as missing for the pairs that have all the fields from which this one derives."""
        self._redundant = (
            np.logical_and.reduce([source._coded.left >= 0 for source in sources]),
            np.logical_and.reduce([source._coded.right >= 0 for source in sources]),
        )

    def features(self, column: str, i: Ints, j: Ints) -> Features:
        level, u = self.compare(i, j)
        if self._redundant is not None:
            redundant = self._redundant[0].take(i) & self._redundant[1].take(j)
            level[redundant], u[redundant] = -1, np.nan
        if self._parent is not None:
            parent, factors, added = self._parent
            codes = parent.left.take(i)
            rows = np.flatnonzero((codes == parent.right.take(j)) & (codes >= 0))
            u[rows] = np.minimum(u[rows] * factors[level[rows]] + added[level[rows]], 1)
        features = {f"{column}{LEVEL}": self._as_feature.take(level), f"{column}{CHANCE}": u}
        for (suffix, group), side in zip(self._groups.items(), (i, j), strict=False):
            features[f"{column}{suffix}"] = group.take(side).astype(np.float32)
        return features

    def compare(self, i: Ints, j: Ints) -> tuple[Ints, Floats]:
        """Return each pair's level and u-probability; -1 and NaN where a value is missing."""
        # Indexing is fastest with take, and with indices of the machine's own width.
        a, b = self._left.take(i).astype(np.intp), self._right.take(j).astype(np.intp)
        size = len(self._share)
        if self._others or self._calls_functions or size**2 > len(a):
            elsewhere = ((right.take(j), left.take(i), own) for left, right, own in self._others)
            return self._of_values(a, b, elsewhere)
        if self._table is None:  # a sex or an age has fewer pairs of values than there are pairs
            codes = np.arange(-1, size - 1)
            self._table = self._of_values(codes.repeat(size), np.tile(codes, size), ())
        a *= size
        a += b
        a += size + 1
        return self._table[0].take(a), self._table[1].take(a)

    def _of_values(
        self, a: Ints, b: Ints, elsewhere: Iterable[tuple[Ints, Ints, Floats]]
    ) -> tuple[Ints, Floats]:
        missing = (a | b) < 0
        level = np.full(len(a), len(self._neighbours) - 1, np.int8)
        level[missing] = -1
        differ = np.flatnonzero((a != b) & ~missing)
        level[differ] = self._compare(a.take(differ), b.take(differ))
        c, u, other = self._neighbours.take(level), self._share.take(a), self._share.take(b)
        u += c
        other += c
        np.sqrt(np.multiply(u, other, out=u), out=u)
        moved = self.scale.other_column or 0
        # It also overrules the next level up, which in names is only a shared initial.
        overruled = min(moved + 1, len(self._neighbours) - 2)
        for right, left, share in elsewhere:
            for value, there in ((a, right), (b, left)):
                found = np.flatnonzero(value == there)
                found = found[~missing[found] & (level[found] <= overruled)]
                either = 2 * np.sqrt(self._share[value[found]] * share[value[found]])
                u[found] = np.maximum(either, u[found] * (level[found] == moved))
                level[found] = moved
        if self._distinctive is not None:
            rarity = np.array([self.scale.rarity.get(name, 1) for name in self.scale.m], np.float32)
            rows = np.flatnonzero(~missing)
            rows = rows[self._distinctive(a[rows], b[rows])]
            u[rows] /= rarity[level[rows]]
        u[missing] = np.nan
        return level, np.minimum(u, 1, out=u)
