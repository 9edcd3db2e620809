"""Aligning any number of sources, each in turn with all those before it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from linkagekit._pipeline.alignment.declared import declared_pairs, single_columns
from linkagekit._pipeline.alignment.learning import learn, profiles_of
from linkagekit._pipeline.alignment.meanings import header_meaning, plain_header
from linkagekit._pipeline.alignment.recipes import Recipe, Source, as_it_is, columns_of
from linkagekit._pipeline.alignment.steps import ADDRESS_PARTS, NAME_PARTS
from linkagekit._pipeline.model import Settings
from linkagekit._support import suggest
from linkagekit.entities._sources.layout import Columns, Step, as_columns, behind, follow, stacked
from linkagekit.errors import InputError, MissingColumnError

_WHOLES = {"words": NAME_PARTS, "line": ADDRESS_PARTS}


class Fold(NamedTuple):
    """The step for the earlier sources, the steps for the new one, and its lone identifiers."""

    earlier: Step
    own: list[Step]
    unpaired: list[str]


def _listed(entry: Any) -> list[str]:
    return [*map(str, entry if isinstance(entry, list | tuple) else [entry])]


def check_columns(columns: Any, headers: Mapping[str, Sequence[str]]) -> None:
    """Refuse entries of ``columns=`` that no source has the columns for."""
    single_columns(columns)
    for name, entry in (columns or {}).items():
        if isinstance(entry, Mapping) and name not in headers:
            raise InputError(
                f"columns= names {name!r}, which is no source. {suggest(name, headers)}"
            )
        own = [headers[name]] if isinstance(entry, Mapping) else headers.values()
        for listed in map(_listed, entry.values() if isinstance(entry, Mapping) else [entry]):
            if not any(listed and set(listed) <= set(one) for one in own):
                known = dict.fromkeys(header for one in own for header in one)
                absent = next((header for header in listed if header not in known), listed)
                where = f"source {name!r} lacks" if isinstance(entry, Mapping) else "no source has"
                raise MissingColumnError(
                    f"columns= names {absent!r}, which {where}. {suggest(absent, known)}"
                )


def declared_for(columns: Any, source: str, headers: Collection[str]) -> dict[str, list[str]]:
    """Give the entries of ``columns=`` that are for any source with such columns, or for this."""
    given = columns or {}
    shared = {name: entry for name, entry in given.items() if not isinstance(entry, Mapping)}
    own = given[source] if isinstance(given.get(source), Mapping) else {}
    entries = {str(name): _listed(entry) for name, entry in (shared | {**own}).items()}
    return {name: listed for name, listed in entries.items() if set(listed) <= set(headers)}


def _free(name: str, taken: Collection[str], source: str) -> str:
    while name in taken:
        name = f"{name} ({source})"
    return name


def _as_declared(
    source: str, own: pd.DataFrame, earlier: pd.DataFrame, declared: Mapping[str, list[str]]
) -> tuple[Step, dict[str, Any]]:
    """Rename or join what needs no other table. Also give what is left to ``columns=``."""
    step: Step = {}
    columns: dict[str, Any] = {}
    for name, listed in declared.items():
        if len(listed) == 1:
            step[name] = as_it_is(listed[0])
            columns |= {name: name} if name in earlier.columns else {}
        elif name in earlier.columns:
            columns[name] = listed
        else:
            alone = Settings(columns={name: listed})
            step[name] = declared_pairs([profiles_of(own)], [source], alone)[0][1].sides[0].recipe
    used = columns_of(step.values())
    kept = {_free(c, step, source): as_it_is(c) for c in own.columns if c not in used}
    return kept | step, columns


def _completed(step: Step, frame: pd.DataFrame, taken: Collection[str]) -> Step:
    """Give the other parts of each column that was split, for later sources may have them."""
    sources = [one for recipe in step.values() for one in recipe]
    others: Step = {
        part: (one._replace(step=part),)
        for one in sources
        for parts in _WHOLES.values()
        if one.step in parts
        for part in parts
        if one._replace(step=part) not in sources and part not in taken
    }
    made = follow([others], as_columns(frame))
    return {part: recipe for part, recipe in others.items() if made[part].notna().any()}


def _remade(column: str, fields: list[tuple[Recipe, ...]]) -> tuple[Step, Recipe] | None:
    """Make a pinned column from the new source's sides of the fields that would have changed it.

    Give the parts to derive first, and their recipe.
    """
    theirs = {ours[0].step: own for ours, own in fields}
    for join, steps in _WHOLES.items():
        if parts := {f"{column}: {step}": theirs[step][:1] for step in steps if step in theirs}:
            return parts, (Source(tuple(parts), join),)
    ours, own = fields[0]
    return ({column: own}, as_it_is(column)) if len(ours[0].columns) == 1 else None


def _learned(
    earlier: pd.DataFrame,
    new: pd.DataFrame,
    columns: Mapping[str, Any],
    ignored: Collection[str],
    settings: Settings,
) -> tuple[Mapping[str, tuple[Recipe, ...]], list[str]]:
    """Give each shared field's recipe on both sides, and the new side's lone identifiers."""
    frames = [frame.drop(columns=[*ignored], errors="ignore") for frame in (earlier, new)]
    if not all(len(frame.columns) for frame in frames):
        return {}, []
    stated = {name: entry for name, entry in columns.items() if name not in ignored}
    stages = {"comparator": settings.comparator, "classifier": settings.classifier}
    plan = learn(frames, Settings(columns=stated, kinds=settings.kinds, **stages))
    return plan.alignment.recipes, plan.unpaired[1]


def _better_name(name: str, theirs: Recipe, taken: Collection[str]) -> str:
    """Take the new source's header if only that says what the field is."""
    header = theirs[0].columns[0]
    says_more = header_meaning(header) and not header_meaning(name)
    return header if says_more and theirs == as_it_is(header) and header not in taken else name


def fold(
    source: str,
    sample: pd.DataFrame,
    earlier: pd.DataFrame,
    settings: Settings,
    pinned: Collection[str],
) -> Fold:
    """Align a sample of a source with one of the earlier sources, whose ``pinned`` columns stay."""
    declared = declared_for(settings.columns, source, sample.columns)
    first, columns = _as_declared(source, sample, earlier, declared)
    new = stacked([follow([first], as_columns(sample))])
    # A column that must agree is aligned even if it is not to be compared.
    agreeing = {*map(plain_header, settings.must_agree)}
    ignored = {column for column in settings.ignore if plain_header(column) not in agreeing}
    recipes, unpaired = _learned(earlier, new, columns, ignored, settings)

    left: Step = {}
    right: Step = {}
    changed: dict[str, list[tuple[Recipe, ...]]] = {}
    for name, (ours, theirs) in recipes.items():
        if not (touched := [column for column in columns_of([ours]) if column in pinned]):
            own = (
                name
                if name in declared
                else _better_name(name, theirs, [*recipes, *earlier.columns])
            )
            left[own], right[own] = ours, theirs
        elif ours == as_it_is(name):
            left[name], right[name] = ours, theirs
        else:
            changed.setdefault(touched[0], []).append((ours, theirs))
    remade = {column: found for column in changed if (found := _remade(column, changed[column]))}
    parts = {name: recipe for step, _ in remade.values() for name, recipe in step.items()}

    # What found no partner goes on too, for later sources and for the source's own duplicates.
    left |= _completed(left, earlier, [*left, *earlier.columns])
    used_left, used_right = (
        columns_of(left.values()),
        columns_of([*right.values(), *parts.values()]),
    )
    left = {c: as_it_is(c) for c in earlier.columns if c not in used_left or c in left} | left
    right |= _completed(right, new, [*left, *right, *new.columns])
    for column in (column for column in new.columns if column not in used_right):
        name = column if column in ignored else _free(column, [*left, *right], source)
        right[name] = as_it_is(column)
    last = {name: as_it_is(name) for name in right} | {c: own for c, (_, own) in remade.items()}
    return Fold(left, [first, parts | right, last], unpaired)


def fold_all(
    samples: Mapping[str, Columns],
    settings: Settings,
    pinned: Collection[str],
    named: Collection[str],
) -> dict[str, list[Step]]:
    """Give each source's steps to the shared columns.

    A ``named`` header of any source names the one column that it went into.
    """
    steps: dict[str, list[Step]] = {}
    earlier = pd.DataFrame()
    for source, sample in samples.items():
        kept = [column for column in pinned if column in earlier.columns]
        step, own, _ = fold(source, stacked([sample]), earlier, settings, kept)
        steps = {name: [*before, step] for name, before in steps.items()} | {source: own}
        earlier = stacked([follow(steps[name], samples[name]) for name in steps])
    names = {column: column for column in earlier.columns}
    for name in (name for name in named if name not in names):
        found = [c for c in names if any(name in behind(own, [c]) for own in steps.values())]
        if len(found) == 1 and found[0] not in named:
            names[found[0]] = name
    last = {new: as_it_is(old) for old, new in names.items()}
    return {source: [*own, last] for source, own in steps.items()}
