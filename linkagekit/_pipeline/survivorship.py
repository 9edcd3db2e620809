"""One merged record for each entity: which of its values survives, and where that came from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._columns.frames import require_columns
from linkagekit._pairs.ids import pair_keys
from linkagekit._pipeline.model import Model
from linkagekit._stages.levels import statistics_of
from linkagekit._support import Ints, suggest
from linkagekit._values.dates import is_valid
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import InputError
from linkagekit.records import Tables

_RULES = ("commonest", "latest")


class Merged(NamedTuple):
    """One record for each entity.

    Attributes
    ----------
    records : DataFrame
        On entities, the value that was chosen for each column; missing if no record has one.
    origins : DataFrame
        In the same shape, the id of the record that each value came from.
    """

    records: pd.DataFrame
    origins: pd.DataFrame


def _preference(rule: Any, column: object, sources: pd.Series | None) -> Ints | None:
    """Rank each row's source by a list of the preferred ones, the best highest."""
    if isinstance(rule, str) and rule in _RULES:
        return None
    if isinstance(rule, str) or not isinstance(rule, Sequence) or not rule:
        raise InputError(
            f"The rule for {column!r} must be 'commonest', 'latest' or a list of sources, the "
            f"preferred one first; got {rule!r}."
        )
    if sources is None:
        raise InputError(f"The rule for {column!r} names sources. Pass source= to dedupe.")
    known = sources.cat.categories
    for name in (name for name in rule if name not in known):
        raise InputError(
            f"The rule for {column!r} names {name!r}, which is no source. {suggest(name, known)}"
        )
    order = list(rule)
    ranks = np.array([len(order) - order.index(name) if name in order else 0 for name in known])
    return ranks[sources.cat.codes.to_numpy()]


def _recency(tables: Tables, date: str | None, arrival: Ints) -> Ints:
    """Rank the rows by their dates, those with none first, and then as they came."""
    if date is None:
        return arrival
    tables.require(date)
    coded = tables.column(date, "date")
    days = np.array([value if value and is_valid(value) else "" for value in coded.values])
    if len(coded.left) and not (days != "").any():
        raise InputError(f"date= names {date!r}, which holds no dates. Name a column that does.")
    column = tables.left[date]
    # Within one day, a time written after it decides.
    times = pd.factorize(
        column if column.dtype.kind == "M" else column.astype(str).str[10:], sort=True
    )[0]
    return np.argsort(
        np.lexsort((arrival, times, np.unique(days, return_inverse=True)[1][coded.left]))
    )


def _times(entity: Ints, codes: Ints) -> Ints:
    same = pd.factorize(pair_keys(entity, codes.astype(np.int64) + 1))[0]
    return np.bincount(same)[same]


def _codes(tables: Tables, model: Model, column: str) -> tuple[Ints, Ints]:
    """Code a column as it is compared, with -1 for placeholders too, and as it is spelt."""
    spelt, texts = distinct_texts(tables.left[column])
    spelt = np.where(np.array([*map(bool, texts), False])[spelt], spelt, -1)
    if column not in tables.fields or tables.declared is None:
        return spelt, spelt
    known = statistics_of(model.comparator).get(column)
    return tables.column(column).without(known.placeholders if known else []).left, spelt


def merge_records(
    tables: Tables,
    model: Model,
    entities: pd.Series,
    *,
    sources: pd.Series | None,
    arrival: Ints,
    rules: Any,
    date: str | None,
) -> Merged:
    """``entities`` is on the ids that origins are to give, in the order of the table's rows.

    ``sources`` is categorical. ``rules`` is one rule, or a dict with one for some columns.
    """
    frame, by_column = tables.left, isinstance(rules, Mapping)
    require_columns(frame, rules if by_column else (), "merged table")
    entity, index = pd.factorize(entities, sort=True)
    recency, ids = (
        _recency(tables, date, arrival),
        np.append(entities.index.to_flat_index().to_numpy(object), [None]),
    )
    values, origins = {}, {}
    for column in frame.columns:
        rule = rules.get(column, _RULES[0]) if by_column else rules
        preference, (codes, spelt) = (
            _preference(rule, column, sources),
            _codes(tables, model, column),
        )
        rank = np.zeros(len(entity), int) if preference is None else preference
        among = pd.factorize(pair_keys(entity, rank))[0]
        counts = (
            []
            if isinstance(rule, str) and rule == "latest"
            else [_times(among, spelt), _times(among, codes)]
        )
        order = np.lexsort([recency, *counts, rank, codes >= 0, entity])
        rows = order[np.append(np.diff(entity[order]) != 0, True)[: len(order)]]
        values[column] = frame[column].iloc[rows].where(codes[rows] >= 0).array
        origins[column] = ids[np.where(codes[rows] >= 0, rows, -1)]
    index = pd.Index(index, name=entities.name)
    return Merged(pd.DataFrame(values, index), pd.DataFrame(origins, index, dtype=object))
