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


class PairCodes(dict["BoundField", tuple[Ints, Ints]]):
    """Each field's codes for some pairs of rows, fetched once, and the ``levels`` known so far."""

    def __init__(self, i: Ints, j: Ints):
        self.i, self.j = i, j
        self.levels: dict[BoundField, Ints] = {}

    def __missing__(self, field: "BoundField") -> tuple[Ints, Ints]:
        return self.setdefault(field, (field.left.take(self.i), field.right.take(self.j)))

    def take(self, rows: Ints) -> "PairCodes":
        some = PairCodes(self.i.take(rows), self.j.take(rows))
        some.update({field: (a.take(rows), b.take(rows)) for field, (a, b) in self.items()})
        some.levels = {field: level.take(rows) for field, level in self.levels.items()}
        return some


class BoundField:
    def __init__(self, statistics: FieldStatistics, coded: Coded):
        self.scale = scale = statistics.scale
        counts = _counts(statistics, coded)
        self._share = frequencies(counts, statistics.rows, scale).astype(np.float32)
        self._share[-1] = 1  # for missing values, whose results are overwritten
        self._rarest = self._share.min()
        self._neighbours = np.array([statistics.neighbours[name] for name in scale.m], np.float32)
        coded, self._values = coded.without(statistics.placeholders), coded.values[:-1]
        # Narrow codes are likelier to be in the cache when the pairs ask for them at random.
        narrow = np.min_scalar_type(-len(coded.values))
        self.left, self.right = (c.astype(narrow, copy=False) for c in (coded.left, coded.right))
        self._compare = scale.bind(self._values)
        self._calls_functions = any(callable(level.when) for level in scale.levels)
        if not self._calls_functions:
            self._compare = with_common_values(self._compare, counts[:-1])
        self._table: tuple[Ints, Floats] | None = None
        self._groups: Floats | None = None
        if len(known := pd.Index(statistics.groups, dtype=object)):
            found = known.get_indexer(pd.Index(coded.values, dtype=object))
            self._groups = found.astype(np.float32)
        self._others: list[tuple[BoundField, Ints, Floats]] = []
        self._parent: tuple[BoundField, Floats, Floats] | None = None
        self._sources: list[BoundField] = []
        self._distinctive: Callable[[Ints, Ints], Bools] | None = None

    def identify_alone(self) -> None:
        """Trust distinctive values more, as no other field can identify a record."""
        if self.scale.distinctive is not None:
            self._distinctive = self.scale.meets(self.scale.distinctive, self._values)

    def look_also_in(self, other: "BoundField") -> None:
        """Watch for this field's values in another column."""
        here, there = (pd.Index(own._values, dtype=object) for own in (self, other))
        recode = np.append(here.get_indexer(there), -1).astype(self.left.dtype)
        share = np.zeros_like(self._share)
        share[recode] = other._share
        self._others.append((other, recode, share))

    def depend_on(self, parent: "BoundField", dependence: Dependence) -> None:
        """Scale the u-probabilities of the pairs that are equal in another field."""
        factors = np.array([dependence.factors.get(name, 1) for name in self.scale.m], np.float32)
        added = np.array([dependence.added.get(name, 0) for name in self.scale.m], np.float32)
        self._parent = parent, factors, added

    def stand_in_for(self, sources: "list[BoundField]") -> None:
        """Count as missing for the pairs that have all the fields from which this one derives."""
        self._sources = sources

    def features(self, column: str, codes: PairCodes) -> Features:
        level, u = self.compare(codes)
        if self._sources:
            whole = np.all([own >= 0 for source in self._sources for own in codes[source]], axis=0)
            level[whole], u[whole] = -1, np.nan
        if self._parent is not None:
            parent, factors, added = self._parent
            a, b = codes[parent]
            rows = np.flatnonzero((a == b) & (a >= 0))
            own = level.take(rows)
            u[rows] = np.minimum(u.take(rows) * factors.take(own) + added.take(own), 1)
        as_feature = level.astype(np.float32)
        as_feature[level < 0] = np.nan
        features = {f"{column}{LEVEL}": as_feature, f"{column}{CHANCE}": u}
        if self._groups is not None:
            for suffix, own in zip(GROUPS, codes[self], strict=True):
                features[f"{column}{suffix}"] = self._groups.take(own)
        return features

    def compare(self, codes: PairCodes) -> tuple[Ints, Floats]:
        """Return each pair's level and u-probability; -1 and NaN where a value is missing."""
        a, b = codes[self]
        if table := self._table_for(len(a)):
            places = self._places(a, b)
            return table[0].take(places), table[1].take(places)
        # Indexing is fastest with take, and with indices of the machine's own width.
        a, b = a.astype(np.intp), b.astype(np.intp)
        level = codes.levels.pop(self) if self in codes.levels else self._levels(a, b)
        elsewhere = (
            (recode.take(codes[other][1]), recode.take(codes[other][0]), share)
            for other, recode, share in self._others
        )
        return self._with_chances(a, b, level, elsewhere)

    def ceiling(self, codes: PairCodes, m: Floats | None) -> Floats:
        """Bound each pair's match weight from its level, more quickly than its u is found."""
        a, b = codes[self]
        if m is None:
            bits: Floats = np.zeros(len(a) if self._others else 1, np.float32)
        elif table := self._table_for(len(a)):
            return self._most_bits(m, *table).take(self._places(a, b))
        else:
            level = codes.levels[self] = self._levels(a, b)
            every, top = np.append(np.arange(len(m)), -1), len(m) - 1
            bits = self._most_bits(m, every, self._neighbours[every] + self._rarest).take(level)
            equal = np.flatnonzero(level == top)
            rarer = np.minimum(self._share.take(a.take(equal)), self._share.take(b.take(equal)))
            bits[equal] = self._most_bits(m, np.array([top]), rarer)
        # The other column does the same, which covers this one's values on the right.
        for other, recode, _ in self._others:
            bits[(a == recode.take(codes[other][1])) & (a >= 0)] = np.inf
        return bits

    def _most_bits(self, m: Floats, level: Ints, u: Floats) -> Floats:
        """Give the weights at these u-probabilities, if all that may lower them did."""
        u = np.minimum(u, 1)
        if self._distinctive is not None:
            u = u / max([1, *self.scale.rarity.values()])
        if self._parent is not None:
            u = np.minimum(u, u * self._parent[1][level] + self._parent[2][level])
        with np.errstate(divide="ignore"):
            bits: Floats = np.log2(m.astype(np.float32)[level] / u)
        return np.where(level < 0, 0, np.maximum(bits, 0) if self._sources else bits)

    def _table_for(self, pairs: int) -> tuple[Ints, Floats] | None:
        """A sex or an age has fewer pairs of values than there are pairs to compare."""
        size = len(self._share)
        if self._table is None and size**2 <= pairs and not (self._others or self._calls_functions):
            every = np.arange(-1, size - 1)
            a, b = every.repeat(size), np.tile(every, size)
            self._table = self._with_chances(a, b, self._levels(a, b), ())
        return self._table

    def _places(self, a: Ints, b: Ints) -> Ints:
        size = len(self._share)
        return (a.astype(np.int32) * size + b + (size + 1)).astype(np.intp)

    def _levels(self, a: Ints, b: Ints) -> Ints:
        present = (a | b) >= 0
        level = present * np.int8(len(self._neighbours)) - np.int8(1)
        differ = np.flatnonzero((a != b) & present)
        x, y = (own.take(differ).astype(np.intp, copy=False) for own in (a, b))
        level[differ] = self._compare(x, y)
        return level

    def _with_chances(
        self, a: Ints, b: Ints, level: Ints, elsewhere: Iterable[tuple[Ints, Ints, Floats]]
    ) -> tuple[Ints, Floats]:
        missing = level < 0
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
