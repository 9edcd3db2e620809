"""What the caller says of the columns: ``columns=``, ``ignore=`` and ``source=``."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from linkagekit._columns.frames import require_columns
from linkagekit._columns.sources import source_codes
from linkagekit._pipeline.alignment import merging
from linkagekit._pipeline.alignment.pairing import Pair, pair_up
from linkagekit._pipeline.alignment.profiles import Profile, overlap
from linkagekit._pipeline.alignment.splitting import split
from linkagekit._pipeline.model import Settings
from linkagekit._support import suggest, warn
from linkagekit.errors import DataWarning, InputError, MissingColumnError

_FORM = (
    "columns must map each left column to a different right column, or to a list of them, as in "
    "{'last_name': 'surname', 'phone': ['phone_1', 'phone_2']}. To choose the columns to compare, "
    "use fields=."
)


def single_columns(columns: Any) -> dict[str, str]:
    """Keep the entries of ``columns=`` that map one column to one."""
    if columns and not isinstance(columns, Mapping):
        raise InputError(_FORM)
    return {k: v for k, v in (columns or {}).items() if not isinstance(v, list | tuple)}


def right_names(left: Any, right: Any, columns: Any) -> dict[str, str]:
    """Say how to rename the right table's columns so that they have the names of the left's."""
    single = single_columns(columns)
    require_columns(left, single, "left table")
    if len(set(single.values())) < len(single):
        raise InputError(_FORM)
    require_columns(right, single.values(), "right table")
    names = {theirs: ours for ours, theirs in single.items()}
    in_the_way = (name for name in single if name in right.columns and name not in names)
    return names | {name: f"{name} (right)" for name in in_the_way}


def check_one_table(table: pd.DataFrame, columns: Any) -> None:
    """Point out entries of ``columns=`` that pair the columns of two tables, where there is one."""
    for ours, theirs in single_columns(columns).items():
        if ours not in table.columns and theirs not in table.columns:
            raise MissingColumnError(
                f"columns= names {ours!r}, which is no column of the table. "
                f"{suggest(ours, table.columns)}"
            )
        warn(
            DataWarning,
            f"columns={ {ours: theirs} } pairs the columns of two tables, and does nothing within "
            "one. Leave it out; or, to make one field of several columns, list them, as in "
            "columns={'phone': ['phone_1', 'phone_2']}.",
        )


def check_source(frames: Sequence[pd.DataFrame], source: object) -> None:
    """Refuse a ``source=`` that does not give each record of one table a source."""
    if source is None:
        return
    if len(frames) == 2:
        raise InputError("source= is for one table. Stack the tables, and call dedupe.")
    if pd.api.types.is_list_like(source):
        raise InputError(f"source must be the name of one column; got a {type(source).__name__}.")
    table: Any = frames[0]
    if source not in table.columns:
        raise MissingColumnError(
            f"source= names {source!r}, which is no column of the table. "
            f"{suggest(source, table.columns)}"
        )
    source_codes(table[source], table.index)


def excluded(frames: Sequence[pd.DataFrame], settings: Settings) -> dict[str, str]:
    """Give the columns that are not to be compared, with the reason."""
    ignore = () if settings.ignore is None else settings.ignore
    if isinstance(ignore, str | Mapping) or not pd.api.types.is_list_like(ignore):
        example = [ignore if isinstance(ignore, str) else "notes"]
        raise InputError(f"ignore must be a list of columns, as in {example}; got {ignore!r}.")
    single = single_columns(settings.columns) if len(frames) == 2 else {}
    renamed = {theirs: ours for ours, theirs in single.items()}
    known = list(dict.fromkeys([*(c for frame in frames for c in frame.columns), *renamed]))
    for column in ignore:
        if column not in known:
            where = "either table" if len(frames) == 2 else "the table"
            raise MissingColumnError(
                f"ignore= names {column!r}, which is no column of {where}. {suggest(column, known)}"
            )
    reasons = {renamed.get(column, column): "ignored" for column in ignore}
    return reasons | ({} if settings.source is None else {settings.source: "source"})


def _one_field(parts: list[Profile], name: str, other: Profile | None) -> Profile:
    """Make one field of listed columns: their parts joined, or else any of their values."""
    if len(parts) == 1:
        return parts[0]
    for made in (merging.place(parts), merging.street(parts), merging.date(parts)):
        if made and len(made.columns) == len(parts):
            return made
    meanings = {part.meaning for part in parts}
    if other and other.shape == "date" and len(parts) == 3 and parts[0].shape != "date":
        return merging.joined(parts, "date", name)
    if meanings & {"town", "postcode"} and "address" in meanings:
        return merging.joined(parts, "line", name)
    several, whole = merging.any_of(parts, name), merging.joined(parts, "words", name)
    if {"given_name", "surname"} <= meanings:
        return whole
    if other and len(meanings - {None}) != 1 and overlap(other, whole) > 0:
        lengths = [_words_in(column) for column in (other, whole, *parts)]
        if abs(lengths[0] - lengths[1]) < abs(lengths[0] - max(lengths[2:])):
            return whole
    return several


def _words_in(column: Profile) -> float:
    return sum(len(text.split()) for text in column.texts) / max(len(column.texts), 1)


def _listed(
    name: str, listed: Sequence[str], tables: Sequence[dict[str, Profile]], names: Sequence[str]
) -> list[list[Profile]]:
    """Find each table's columns for one entry. The list may be of either table, or of both."""
    has = [all(column in own for column in listed) for own in tables]
    if not any(has):
        require_columns(pd.DataFrame(columns=[*tables[-1]]), listed, names[-1])
    if len(tables) == 2 and has[1] and name in tables[0] and not (has[0] and name in listed):
        has[0] = False
    for own, found, table in zip(tables, has, names, strict=True):
        require_columns(pd.DataFrame(columns=[*own]), [] if found else [name], table)
    sides = zip(tables, has, strict=True)
    return [[own[column] for column in (listed if found else [name])] for own, found in sides]


def declared_pairs(
    tables: Sequence[list[Profile]], names: Sequence[str], settings: Settings
) -> list[tuple[str | None, Pair]]:
    """Give the pairs that ``columns=`` asks for, each with its field's name if that is stated."""
    single, by_header = single_columns(settings.columns), [{c.header: c for c in t} for t in tables]
    found: list[tuple[str | None, Pair]] = []
    for name, listed in (settings.columns or {}).items():
        if name in single:
            if len(tables) == 2 and all(name in own for own in by_header):
                found.append((name, Pair(tuple(own[name] for own in by_header), "columns=")))
            continue
        if not listed:
            raise InputError(_FORM)
        sides = _listed(name, listed, by_header, names)
        if name not in (settings.fields or ()) and len(sides) == 2 and min(map(len, sides)) == 1:
            parts = split(sides, born=False)
            if any(part.made == "split" for own in parts for part in own):
                left, right = merging.merge(parts)
                pairs = pair_up(left, right, [])
                if len(pairs) == len(max(left, right, key=lambda own: own[0].made != "split")):
                    found += [(None, pair._replace(how="columns=")) for pair in pairs]
                    continue
        alone = next((own[0] for own in sides if len(own) == 1), None)
        found.append((name, Pair(tuple(_one_field(own, name, alone) for own in sides), "columns=")))
    return found
