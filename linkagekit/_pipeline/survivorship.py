"""One merged record for each entity: which of its values survives, and where that came from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._columns.frames import require_columns
from linkagekit._pairs.ids import pair_keys
from linkagekit._pipeline.model import Model
from linkagekit._stages.levels import statistics_of
from linkagekit._support import Ints, suggest, warn
from linkagekit._values.dates import is_valid, time_of_day
from linkagekit._values.several import SEPARATOR, split_members
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import DataWarning, InputError
from linkagekit.fields import Several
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


def _preference(rule: Any, column: object, sources: pd.Series | None, rows: int) -> Ints:
    """Rank each row's source by a list of the preferred ones, the best highest."""
    if isinstance(rule, str) and rule in _RULES:
        return np.zeros(rows, int)
    if not (
        isinstance(rule, list | tuple)
        and rule
        and all(pd.api.types.is_hashable(one) for one in rule)
    ):
        raise InputError(
            f"The rule for {column!r} must be 'commonest', 'latest' or a list of sources, the "
            f"preferred one first; got {rule!r}."
        )
    if sources is None:
        raise InputError(f"The rule for {column!r} names sources. Pass source= to dedupe.")
    known = sources.cat.categories
    if unknown := [name for name in rule if name not in known]:
        raise InputError(
            f"The rule for {column!r} names {unknown[0]!r}, which is no source. "
            f"{suggest(unknown[0], known)}"
        )
    ranks = np.array([len(rule) - rule.index(name) if name in rule else 0 for name in known])
    return ranks[sources.cat.codes.to_numpy()]


def _recency(tables: Tables, date: Any, arrival: Ints, sources: pd.Series | None) -> Ints:
    """Rank the rows by their dates and times, those with none first, and then as they came."""
    if date is None:
        return arrival
    if pd.api.types.is_list_like(date):
        raise InputError(f"date= must name one column; got {date!r}.")
    coded, column = tables.column(date, "date"), tables.left[date]
    days = np.array([value if value and is_valid(value) else "" for value in coded.values])
    dated = (days != "")[coded.left]
    if len(dated) and not dated.any():
        raise InputError(f"date= names {date!r}, which holds no dates. Name a column that does.")
    if sources is not None and (undated := sorted({*sources[~dated]} - {*sources[dated]}, key=str)):
        warn(
            DataWarning,
            f"The sources {undated} have no {date!r}, so their records count as the oldest. If "
            "they have it under another header, join the two with columns=.",
        )
    if column.dtype.kind != "M":
        codes, texts = distinct_texts(column)
        column = pd.Series(np.array([*map(time_of_day, texts), ""])[codes])
    times = pd.factorize(column, sort=True)[0]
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
    if column not in tables.fields:
        return spelt, spelt
    kind = tables.fields[column]
    known = statistics_of(model.comparator).get(column)
    blanks = (
        known.placeholders if known and known.kind == kind else tables.placeholders(column, kind)
    )
    return tables.column(column).without(blanks).left, spelt


def without_stand_ins(aligned: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Drop the placeholders among the values of each cell that has several."""
    cells = {}
    for column, known in statistics_of(model.comparator).items():
        if isinstance(kind := known.kind, Several):
            codes, texts = distinct_texts(aligned[column])
            members = split_members(texts)[2]
            read, values = kind.kind.read(pd.Series(members, dtype=object), "")
            real = {
                m
                for m, v in zip(members, values[read], strict=True)
                if v and v not in known.scale.blanks
            }
            kept = (
                SEPARATOR.join(filter(real.__contains__, text.split(SEPARATOR))) or None
                for text in texts
            )
            cells[column] = pd.Series(np.array([*kept, None], object)[codes], aligned.index, object)
    return aligned.assign(**cells)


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
    recency = _recency(tables, date, arrival, sources)
    ids = np.append(entities.index.to_flat_index().to_numpy(object), [None])
    values, origins = {}, {}
    for column in frame.columns:
        rule = rules.get(column, _RULES[0]) if by_column else rules
        rank = _preference(rule, column, sources, len(frame))
        codes, spelt = _codes(tables, model, column)
        among = pd.factorize(pair_keys(entity, rank))[0]
        counts = [] if rule == "latest" else [_times(among, spelt), _times(among, codes)]
        order = np.lexsort([recency, *counts, rank, codes >= 0, entity])
        rows = order[np.append(np.diff(entity[order]) != 0, True)[: len(order)]]
        values[column] = frame[column].iloc[rows].where(codes[rows] >= 0).array
        origins[column] = ids[np.where(codes[rows] >= 0, rows, -1)]
    index = pd.Index(index, name=entities.name)
    return Merged(pd.DataFrame(values, index), pd.DataFrame(origins, index, dtype=object))
