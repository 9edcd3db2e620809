"""The setting ``must_agree``: columns whose values, where present, no entity has two of."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linkagekit._intervals import binomial_lower
from linkagekit._pairs.clustering import components
from linkagekit._pairs.constraints import CannotLink
from linkagekit._pairs.evidence import Answers
from linkagekit._pairs.ids import pair_keys
from linkagekit._support import Bools, Ints, Strings
from linkagekit._values.several import SEPARATOR
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import InputError
from linkagekit.fields import Kind, Level, Scale, as_kind, infer_kind
from linkagekit.records import Tables

MustAgree: TypeAlias = Mapping[str, CannotLink]
Reading: TypeAlias = tuple[str | Kind, list[str], Scale]
"""A column's kind, placeholders and levels."""

_PARTIAL = ("shown_agree", "less_precise")  # masked identifiers, and dates that lack a part
_SLIPS = 0.2  # more than typing errors and look-alikes explain in a column worth trusting


def check_must_agree(columns: object) -> list[str]:
    listed = isinstance(columns, list | tuple | pd.Index)
    if not listed or not all(isinstance(c, str | int) for c in columns):  # type: ignore[attr-defined]
        example = columns if isinstance(columns, str) else "ssn"
        raise InputError(
            f"must_agree must be a list of columns, as in must_agree=[{example!r}]; "
            f"got {columns!r}."
        )
    return list(columns)  # type: ignore[call-overload,no-any-return]


def _differ(scale: Scale, values: Strings) -> Callable[[Ints, Ints], Bools]:
    """Values agree if they read alike, share a member, or are equal as far as both are given."""
    partial = [level for level in scale.levels if level.when in _PARTIAL]
    if not (partial or scale.several or scale.reading):
        return np.not_equal
    levels = scale.levels[0], *partial, Level("(equal)", m=1)
    compare = replace(scale, levels=levels).bind(values)

    def differ(a: Ints, b: Ints) -> Bools:
        found: Bools = a != b
        if found.any():
            found[found] = compare(a[found], b[found]) == 0
        return found

    return differ


def learn_must_agree(
    tables: Tables, columns: Sequence[str], kinds: Sequence[Kind], statistics: Mapping[str, Any]
) -> dict[str, Reading]:
    """Find how to read each column. A fitted field's ``statistics`` hold its placeholders."""
    found = {}
    for column in columns:
        try:
            tables.require(column)
        except InputError as error:
            raise type(error)(f"must_agree names a column that is not there. {error}") from None
        own = (table.frame[column] for table in tables.prepared)
        kind = tables.fields.get(column) or infer_kind(*own, kinds=kinds)
        if (known := statistics.get(column)) is not None:
            found[column] = kind, known.placeholders, known.scale
            continue
        blanks, counts = tables.placeholders(column, kind), tables.value_counts(column, kind)
        real = ~pd.Index(counts.values, dtype=object).isin(blanks)
        scale = as_kind(kind).scale(counts.values[real], counts.pooled[real], tables.dedupe)
        found[column] = kind, blanks, scale
    return found


def bind_must_agree(tables: Tables, readings: Mapping[str, Reading]) -> MustAgree:
    found = {}
    for column, (kind, blanks, scale) in readings.items():
        coded = tables.column(column, kind).without(blanks)
        found[column] = CannotLink(coded.left, coded.right, _differ(scale, coded.values[:-1]))
    return found


def read_must_agree(
    tables: Tables, columns: Sequence[str], kinds: Sequence[Kind], statistics: Mapping[str, Any]
) -> MustAgree:
    return bind_must_agree(tables, learn_must_agree(tables, columns, kinds, statistics))


def doubt_vetoes(must_agree: MustAgree, tables: Tables, i: Ints, j: Ints) -> Iterator[str]:
    """Warn of each column that forbids a large share of these otherwise sure pairs of rows."""
    for column, constraint in must_agree.items():
        a, b = constraint.left[i], constraint.right[j]
        present, vetoed = int(((a >= 0) & (b >= 0)).sum()), np.flatnonzero(constraint.forbids(i, j))
        if not len(vetoed) or binomial_lower(len(vetoed), present) <= _SLIPS:
            continue
        _, first, times = np.unique(
            pair_keys(a[vetoed], b[vetoed]), return_index=True, return_counts=True
        )
        usual = vetoed[first[times.argmax()]]
        ours, theirs = (
            distinct_texts(frame[column].iloc[[row]])[1][0].replace(SEPARATOR, "; ")
            for frame, row in ((tables.left, i[usual]), (tables.right, j[usual]))
        )
        yield (
            f"must_agree forbids {len(vetoed):,} of the {present:,} otherwise sure links that have "
            f"{column!r} in both records, as with {ours!r} against {theirs!r}. If such values mean "
            "the same, recode them alike first. If the column can change or is often wrong, take "
            "it out of must_agree."
        )


def check_decisions(must_agree: MustAgree, decisions: Answers, tables: Tables) -> None:
    """Refuse a decided match, or within one table a chain of them, between values that differ."""
    matched = decisions.i[decisions.matches], decisions.j[decisions.matches]
    for column, constraint in must_agree.items() if len(matched[0]) else ():
        if tables.dedupe:
            i, j = constraint.broken_in(components(*matched, len(tables.left)))
        else:
            i, j = (rows[constraint.forbids(*matched)] for rows in matched)
        if len(i):
            one, other = tables.pairs(i[:1], j[:1]).tolist()[0]
            direct = np.isin(matched, [i[0], j[0]]).all(axis=0).any()
            raise InputError(
                f"The decisions match {one!r} with {other!r}"
                f"{'' if direct else ', through other records'}, but they differ in {column!r}, "
                "which must_agree forbids. Correct the decision, or correct or blank a value."
            )
