"""How often values agree by chance: what is learned about one field."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from linkagekit._columns.declared import Fields, KindLike
from linkagekit._columns.roles import are_people, strong_columns
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints, Strings
from linkagekit._values.dates import EPOCHS
from linkagekit._values.several import split_members
from linkagekit.comparators._frequency import Counts
from linkagekit.fields import Scale, as_kind
from linkagekit.records import Coded, Tables

_MOST_GROUPS = 500
_RANDOM_PAIRS = 100_000
_FEW_ROWS = 200
_COPIES, _FEWEST_KEYS, _PROBED_ROWS = 4, 3, 50_000


def frequencies(counts: Floats, rows: int, scale: Scale) -> Floats:
    """Turn counts of at least 2 into shares of the rows.

    In a handful of rows, a pair's own two records would make any name or date look common. So
    those two count as they would in a table of 200.
    """
    if rows >= _FEW_ROWS or not scale.many_values:
        return counts / rows
    return (counts - 2) / rows + 2 / _FEW_ROWS


@storable(
    "comparators.FieldStatistics",
    learned="kind scale counts rows neighbours placeholders groups group_sizes",
)
@dataclass(frozen=True, repr=False)
class FieldStatistics:
    r"""What :class:`Levels` has learned about one field. Label-free classifiers start from it.

    Two values of frequencies :math:`f` and :math:`g` lie at a level with the u-probability
    :math:`\sqrt{(f + c)(g + c)}`, where :math:`c` is the share of rows that hold some other value
    that near. For equal values it is their frequency.

    Attributes
    ----------
    kind : str or Kind
        The field's kind.
    scale : Scale
        Its levels, as they were defined at the fit.
    neighbours : dict
        Each level's :math:`c`.
    placeholders : list
        The values that count as missing.
    groups, group_sizes : ndarray
        The values of a field that has few, and their counts in each table.
    """

    kind: KindLike
    scale: Scale
    counts: Counts
    rows: int
    neighbours: dict[str, float]
    placeholders: list[str]
    groups: Strings
    group_sizes: Ints


def without_copies(tables: Tables, fields: Fields) -> Tables:
    """Drop all but a few of each entity's records, so that they can't make its values look common.

    They are known by agreeing on a person's names and birth date, or else on all that identifies.
    """
    kinds = {column: as_kind(kind) for column, kind in fields.items()}
    keys = [c for c in strong_columns(fields) if kinds[c].role != "middle_name"]
    if not (are_people(fields) and any(kinds[column].role == "date" for column in keys)):
        lasting = (
            c for c, k in kinds.items() if k.role != "event_date" and not k.ordered_as_numbers
        )
        keys = [column for column in lasting if kinds[column].many_values]
    named = [column for column in keys if not kinds[column].wordy]
    if len(keys) > len(named) == 1 and kinds[named[0]].role == "full_name":
        keys = named  # a catalogue lists a person once for each work
    elif len(keys) < _FEWEST_KEYS:
        return tables
    if tables.partitioned:
        return tables
    coded, kept = [_stated(tables, column, fields[column]) for column in sorted(keys, key=str)], []
    for side in ("left", "right")[: len(tables.prepared)]:
        codes = pd.DataFrame(dict(enumerate(getattr(own, side) for own in coded)))
        rows = np.arange(len(codes))
        if _surplus(codes[:_PROBED_ROWS]).any():  # or no group is large enough to matter
            rows = rows[~_surplus(codes)]
        kept.append(rows)
    if sum(map(len, kept)) == sum(map(len, tables.prepared)):
        return tables
    left, *right = (table.take(rows) for table, rows in zip(tables.prepared, kept, strict=True))
    return Tables(left, right[0] if right else None, tables.declared)


def _stated(tables: Tables, column: str, kind: KindLike) -> Coded:
    """Blank the stand-ins, which strangers share; but not a value that an entity's copies flood."""
    rules, many = as_kind(kind), np.array([_FEW_ROWS])
    stock = [
        value
        for value in tables.placeholders(column, kind)
        # A value on its own floods nothing, so only its spelling can make it a stand-in.
        if value in EPOCHS or rules.placeholders(np.array([value], dtype=object), many)
    ]
    return tables.column(column, kind).without(stock)


def _surplus(codes: pd.DataFrame) -> Bools:
    known = (codes >= 0).sum(axis=1) >= min(_FEWEST_KEYS, codes.shape[1])
    return ((codes.groupby(list(codes), sort=False).cumcount() >= _COPIES) & known).to_numpy()


def learn_field(tables: Tables, column: str, kind: KindLike) -> FieldStatistics:
    """Learn from the count of each value in each table. Their order does not matter."""
    counted, rules = tables.value_counts(column, kind), as_kind(kind)
    placeholders = tables.placeholders(column, kind)
    hashes = pd.util.hash_array(counted.values, categorize=False)
    real = ~np.isin(hashes, pd.util.hash_array(np.array(placeholders, dtype=object)))
    values, seen, weight = counted.values[real], counted.pooled[real], counted.weights[real]
    # Draws and stored values go by this order. Text is read several times faster as it lies.
    order, pooled = np.argsort(hashes[real]), seen * weight
    scale = rules.scale(values, pooled, counted.right is None)
    rows = max(int(pooled.sum()), 2)
    sides = [pooled, pooled]
    if counted.right is not None:
        sides = [counted.left[real] * weight, counted.right[real] * weight]
    share = frequencies(np.maximum(pooled, 2.0), rows, scale)
    found = _neighbours(scale, values, share, order, *sides)
    neighbours = dict(zip(scale.m, found.tolist(), strict=True))
    grouped = rules.grouped and counted.right is not None and len(values) <= _MOST_GROUPS
    few = order[: None if grouped else 0]
    groups = values[few], np.stack([side[few] for side in sides])
    floor = max(counted.floor, 2)
    stored = order if scale.several else order[seen[order] > floor]
    values, seen = values[stored], seen[stored]
    if scale.several:
        sizes, codes, members = split_members(values)
        values, seen = members, np.bincount(codes, np.repeat(seen, sizes), len(members)).astype(int)
    counts = Counts.of(values, seen, floor)
    return FieldStatistics(kind, scale, counts, rows, neighbours, placeholders, *groups)


def _neighbours(
    scale: Scale, values: Strings, share: Floats, order: Ints, left: Ints, right: Ints
) -> Floats:
    """Choose each level's c so that, over random pairs, its likelihood ratio averages m."""
    neighbours = np.zeros(len(scale.levels))
    if not (left.any() and right.any()):
        return neighbours + 1
    rng = np.random.default_rng(0)
    draws = int(min(_RANDOM_PAIRS, 4 * left.sum() * right.sum() + 100))
    drawn = [np.repeat(order, rng.multinomial(draws, n[order] / n.sum())) for n in (left, right)]
    used, codes = np.unique(np.stack([drawn[0], rng.permutation(drawn[1])]), return_inverse=True)
    a, b = codes.reshape(2, -1)
    a, b, share = a[a != b], b[a != b], share[used]
    level = scale.bind(values[used])(a, b)

    def excess(c: float, f: Floats, g: Floats) -> float:
        # Half a pair more, so that a level that no draw reached is rare and not impossible.
        return float((((f + c) * (g + c)) ** -0.5).sum() + 0.5 / c - draws)

    for k in range(len(neighbours) - 1):
        shares = share[a[level == k]], share[b[level == k]]
        neighbours[k] = brentq(excess, 0.4 / draws, 2, args=shares, rtol=1e-4)
    return neighbours
