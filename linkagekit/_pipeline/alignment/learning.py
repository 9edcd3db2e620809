"""Learning an alignment from a sample of each table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from linkagekit._columns.declared import KindLike, check_fields
from linkagekit._pipeline.alignment import merging
from linkagekit._pipeline.alignment.declared import (
    check_one_table,
    declared_pairs,
    excluded,
    single_columns,
)
from linkagekit._pipeline.alignment.headless import name_kinds
from linkagekit._pipeline.alignment.meanings import IDENTIFYING, header_meaning
from linkagekit._pipeline.alignment.named import named_columns
from linkagekit._pipeline.alignment.pairing import Pair, pair_up
from linkagekit._pipeline.alignment.profiles import Profile
from linkagekit._pipeline.alignment.recipes import Alignment, Source, as_it_is
from linkagekit._pipeline.alignment.splitting import split
from linkagekit._pipeline.alignment.steps import NAME_PARTS, Deriver
from linkagekit._pipeline.model import Settings
from linkagekit._values.several import holds_contacts, holds_lists
from linkagekit.fields import Email, Kind, Phone, Several, as_kind, infer_kind, kind_from_header

Rows = TypeVar("Rows", pd.DataFrame, pd.Series)

SAMPLE = 20_000
_FEWEST = 3
# Where a header names no kind that inference knows, a usual one stands in for it.
_USUAL = {"maiden_name": "surname", "town": "city"}


@dataclass(frozen=True)
class Plan:
    """An alignment, with what only the fit needs.

    ``kinds`` has those that a field's name would not show; ``excluded`` the caller's reasons for
    setting columns aside; and ``unpaired`` each table's identifying columns that found no partner.
    The ``uncompared`` fields serve only ``must_agree``; the caller's stages ask for ``named``.
    """

    alignment: Alignment
    kinds: dict[str, KindLike]
    excluded: dict[str, str]
    unpaired: list[list[str]]
    uncompared: list[str]
    named: set[str]


def sample_of(frame: Rows, rows: int = SAMPLE) -> Rows:
    return frame.iloc[:: max(len(frame) // rows, 1)]


def profiles_of(frame: pd.DataFrame) -> list[Profile]:
    deriver, found = Deriver(sample_of(frame)), []
    for header in frame.columns:
        source = Source((header,), "list" if holds_lists(frame[header]) else "")
        found.append(Profile(deriver, header, (source,)))
    return found


def _with_maiden_names(pairs: list[Pair], tables: Sequence[list[Profile]]) -> list[Pair]:
    """Let a maiden name stand beside the surname, whichever column that turned out to be."""
    maiden = [merging.meaning(own, "maiden_name") for own in tables]
    surnames = [p for p in pairs if any(c.meaning == "surname" for c in p.sides)]
    others = [p for p in pairs if any(c.meaning != "maiden_name" for c in p.sides)]
    used = {column for pair in others for column in pair.sides}
    maiden = [[c for c in own if c not in used and c.texts] for own in maiden]
    if not surnames or not any(maiden):
        return pairs
    old = min(surnames, key=lambda pair: pair.sides[0].given_names)
    sides = zip(old.sides, maiden, strict=True)
    new = Pair(
        tuple(merging.any_of([c, *own], "surname") if own else c for c, own in sides), old.how
    )
    return [new if pair is old else pair for pair in others]


def _with_zeros(pair: Pair) -> Pair:
    """Restore the leading zeros of codes of one width, which one table has lost."""
    for side, (lost, kept) in enumerate(zip(pair.sides, pair.sides[::-1], strict=True)):
        padded = [text for text in kept.texts if text[0] == "0" and text.isdigit()]
        if len(padded) < _FEWEST or lost.recipe != as_it_is(lost.header):
            continue
        width = len(padded[0])
        texts = [text.removesuffix(".0") for text in lost.texts]
        short = sum(text.isdigit() and len(text) < width for text in texts)
        alike = width > 2 and kept.share(lambda t: len(t) == width) > 0.9  # noqa: B023
        if alike and short >= _FEWEST and all(text[0] != "0" or text == "0" for text in texts):
            source = Source((lost.header,), "zeros", width)
            mended = Profile(lost.deriver, lost.header, (source,), made="zeros restored")
            return Pair((kept, mended) if side else (mended, kept), pair.how)
    return pair


def _found(
    tables: list[list[Profile]], settled: list[Pair], settings: Settings, named: set[str]
) -> list[Pair]:
    known = [[*own, *(pair.sides[k] for pair in settled)] for k, own in enumerate(tables)]
    born = all(merging.meaning(own, "birth_date") or _born_in_parts(own) for own in known)
    # A column of a user's own kind, or that a user's stage names, is compared as it stands.
    theirs = [
        [c for c in own if c.header in named or _is_users(c, settings.kinds)] for own in tables
    ]
    ours = [[c for c in own if c not in kept] for own, kept in zip(tables, theirs, strict=True)]
    shaped = merging.merge(split(ours, born))
    order = [{column.header: k for k, column in enumerate(own)} for own in tables]
    shaped = [
        sorted([*own, *kept], key=lambda c: places[c.columns[0]])
        for own, kept, places in zip(shaped, theirs, order, strict=True)
    ]
    if len(shaped) == 1:
        pairs = [Pair((column,), "") for column in shaped[0]]
    else:
        pairs = pair_up(shaped[0], shaped[1], settled)
        pairs.sort(key=lambda pair: shaped[0].index(pair.sides[0]))
    surnames = any(header_meaning(name) in ("surname", "maiden_name") for name in named)
    return pairs if surnames else _with_maiden_names(pairs, shaped)


def _born_in_parts(columns: list[Profile]) -> bool:
    date = merging.date(columns)
    return date is not None and date.meaning == "birth_date"


def _is_users(column: Profile, kinds: Sequence[Kind]) -> bool:
    return any(infer_kind(column.values, kinds=kinds) is kind for kind in kinds)


def _field_name(pair: Pair, taken: Collection[str], frames: Sequence[pd.DataFrame]) -> str:
    """Take the left header, or else a name that hides none of the tables' own columns."""
    first = pair.sides[0]
    if first.made == "several values" and not any(
        source.step in NAME_PARTS for source in first.recipe
    ):
        # Its first column names it, unless that is only one of a series, as phone_1 is.
        own = first.header if first.header in first.columns else first.columns[0]
        if own not in taken and not str(own)[-1:].isdigit():
            return own
    if first.made in ("", "zeros restored") and first.header not in taken:
        return first.header

    def is_free(name: str) -> bool:
        sides = zip(pair.sides, frames, strict=True)
        return name not in taken and all(
            name not in frame.columns or column.recipe == as_it_is(name) for column, frame in sides
        )

    names = [first.header, *(["street"] if first.header == "address" else [])]
    names.append(f"{first.header} ({', '.join(map(str, first.columns))})")
    names += [f"{names[-1]} {number}" for number in range(2, len(taken) + 100)]
    return next(filter(is_free, names))


def _kind(name: str, pair: Pair, kinds: Sequence[Kind]) -> KindLike | None:
    """Infer a kind under the header that says most; None if the field's name does as well."""
    meanings = [column.meaning for column in pair.sides if column.meaning]
    if not any(column.made or column.header != name for column in pair.sides):
        return None
    if len(set(meanings)) > 1 and set(meanings) <= {"given_name", "surname", "full_name"}:
        whole = pair.sides[0].shape == "full_name"
        given = pair.sides[0].given_names > 0.4
        meanings = ["full_name" if whole else "given_name" if given else "surname"]
    headers = [column.header for column in pair.sides]
    own = [h for h in headers if any(kind_from_header(h, kinds=kinds) is k for k in kinds)]
    usual = [_USUAL.get(meaning, meaning) for meaning in meanings]
    header = [*own, *usual, *filter(kind_from_header, headers), name][0]
    kind = infer_kind(*(column.values.rename(header) for column in pair.sides), kinds=kinds)
    # A later batch may fill two columns at once, though the sample never does.
    return Several(kind) if any(len(column.recipe) > 1 for column in pair.sides) else kind


def _identifies(column: Profile) -> bool:
    if column.useless:
        return False
    if column.meaning in IDENTIFYING or column.shape in ("email", "full_name", "address"):
        return True
    mostly_distinct = len(column.texts) >= max(20, 0.5 * column.counts.sum())
    measured = column.shape == "date" or column.share(lambda text: "." in text) > 0.5
    short = column.share(lambda text: text.count(" ") < 4) > 0.8
    named = column.shape == "words" and len(column.texts) >= 20 and column.given_names > 0.4
    return named or (mostly_distinct and short and not measured)


def identifying(frame: pd.DataFrame) -> list[str]:
    """List the columns that could tell one entity from another."""
    return [column.header for column in profiles_of(frame) if _identifies(column)]


def _by_name(
    found: list[Pair], taken: Collection[str], frames: Sequence[pd.DataFrame]
) -> dict[str, Pair]:
    pairs: dict[str, Pair] = {}
    for pair in sorted(found, key=lambda pair: bool(pair.sides[0].made)):
        pairs[_field_name(pair, {*taken, *pairs}, frames)] = pair
    return pairs


def _as_they_stand(names: Collection[str], tables: list[list[Profile]]) -> dict[str, Pair]:
    """Pair the named columns that every table has. Only their values can overrule the headers."""
    shared = [name for name in names if all(any(c.header == name for c in t) for t in tables)]
    own = [[c for c in table if c.header in shared] for table in tables]
    pairs = [Pair(tuple(c for t in own for c in t if c.header == n), "same header") for n in shared]
    if len(own) == 2 and len(found := pair_up(own[0], own[1], [])) == len(pairs):
        pairs = found
    return {pair.sides[0].header: _with_zeros(pair) for pair in pairs}


def _has_several(column: Profile, kind: Kind) -> bool:
    return column.several or (isinstance(kind, Phone | Email) and holds_contacts(column.values))


def _serves(name: str, pair: Pair, own: Collection[str], kind: Kind) -> bool:
    """A declared column takes in others, as a surname does a maiden name, only if its kind asks."""
    return (
        name not in own or isinstance(kind, Several) or all(len(c.recipe) == 1 for c in pair.sides)
    )


def asks_for_alignment(frames: Sequence[pd.DataFrame], settings: Settings) -> bool:
    """Tell whether ``fields=`` names one that only an alignment gives, as a result's own may."""
    stated = settings.columns or {}
    return any(
        isinstance(as_kind(kind), Several) or any(name not in frame.columns for frame in frames)
        for name, kind in check_fields(settings.fields).items()
        if not isinstance(stated.get(name), list | tuple)
    )


def learn(frames: Sequence[pd.DataFrame], settings: Settings) -> Plan:
    """Align tables, or samples of them, whose right one has been renamed as ``columns=`` says."""
    names = ["table"] if len(frames) == 1 else ["left table", "right table"]
    if len(frames) == 1:
        check_one_table(frames[0], settings.columns)
    reasons, tables = excluded(frames, settings), [profiles_of(frame) for frame in frames]
    stated = declared_pairs(tables, names, settings)
    used = [{c for _, pair in stated for c in pair.sides[k].columns} for k in range(len(frames))]
    every = {name: _with_zeros(pair) for name, pair in stated if name is not None}
    unnamed = [_with_zeros(pair) for name, pair in stated if name is None]
    unstated = [
        [c for c in own if c.header not in taken and c.header not in every]
        for own, taken in zip(tables, used, strict=True)
    ]
    free = [[c for c in own if c.header not in reasons] for own in unstated]
    declared, named = check_fields(settings.fields), named_columns(frames, settings)
    pairs = {name: pair for name, pair in every.items() if name not in reasons}
    settled = [*pairs.values(), *unnamed]

    def found_among(columns: list[list[Profile]]) -> dict[str, Pair]:
        found = _found(columns, settled, settings, named)
        return _by_name([*unnamed, *map(_with_zeros, found)], every, frames)

    if settings.fields is None:
        pairs |= found_among(free)
    else:
        own = _as_they_stand(declared, free)
        pairs |= own | _by_name(unnamed, {*every, *own}, frames)
        if asks_for_alignment(frames, settings):
            pairs |= {
                name: pair
                for name, pair in found_among(free).items()
                if name in declared and _serves(name, pair, own, as_kind(declared[name]))
            }
    # A column that must agree is aligned even if it is not to be compared.
    uncompared = [name for name in settings.must_agree if name not in pairs]
    spare = every | _as_they_stand(uncompared, unstated)
    if any(name not in spare for name in uncompared):
        spare = found_among(unstated) | spare
    uncompared = [name for name in uncompared if name in spare]
    pairs |= {name: spare[name] for name in uncompared}
    places = {column: k for k, column in enumerate(frames[0].columns)}
    pairs = dict(sorted(pairs.items(), key=lambda item: places[item[1].sides[0].columns[0]]))

    kinds: dict[str, KindLike] = {}
    for name, pair in pairs.items():
        if settings.fields is None:
            if (kind := _kind(name, pair, settings.kinds)) is not None:
                kinds[name] = kind
        elif name in declared and any(_has_several(c, as_kind(declared[name])) for c in pair.sides):
            member = as_kind(declared[name])
            point = member.name == "place" and all(len(c.recipe) == 1 for c in pair.sides)
            kinds[name] = declared[name] if point else Several(member)  # [lat, lon] is one value
    if settings.fields is None:
        kinds |= name_kinds(pairs, kinds, settings.kinds)
    paired = [{c for p in pairs.values() for c in p.sides[k].columns} for k in range(len(frames))]
    unpaired = [
        [
            c.header
            for c in own
            if settings.fields is None and c.header not in taken and _identifies(c)
        ]
        for own, taken in zip(free, paired, strict=True)
    ]
    alignment = Alignment(
        {name: tuple(column.recipe for column in pair.sides) for name, pair in pairs.items()},
        {name: _how(pair) for name, pair in pairs.items()},
        single_columns(settings.columns) if len(frames) == 2 else {},
    )
    return Plan(alignment, kinds, reasons, unpaired, uncompared, named)


def _how(pair: Pair) -> str:
    made = [c.made or ("several values" if c.several else "") for c in pair.sides]
    found = [pair.how] if len(pair.sides) == 2 or pair.how == "columns=" else []
    return "; ".join(dict.fromkeys(filter(None, [*found, *made]))) or "own column"
