"""The stored alignment, and applying it. Each row is derived from itself alone."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd

from linkagekit._columns.declared import Fields, KindLike
from linkagekit._columns.frames import require_columns
from linkagekit._pipeline.alignment.steps import STEPS, Deriver
from linkagekit._pipeline.alignment.styles import STYLES, needs_restating, restate
from linkagekit._storage import storable
from linkagekit._support import DerivedName
from linkagekit.fields import as_kind
from linkagekit.records import PreparedTable


@storable("linking.Source", learned="columns step option")
class Source(NamedTuple):
    """Some of a table's columns, and the step that makes one value of them; "" copies."""

    columns: tuple[str, ...]
    step: str = ""
    option: int = 0


Recipe = tuple[Source, ...]  # a source for each value of a cell


def as_it_is(column: str) -> Recipe:
    return (Source((column,)),)


def columns_of(recipes: Iterable[Recipe]) -> list[str]:
    return list(dict.fromkeys(c for recipe in recipes for one in recipe for c in one.columns))


def derive(frame: pd.DataFrame, recipes: Mapping[str, Recipe]) -> pd.DataFrame:
    """Add the fields to a table's columns."""
    aligned, deriver = frame.copy(deep=False), Deriver(frame)
    for field, recipe in recipes.items():
        if recipe != as_it_is(field):
            aligned[field] = deriver.cells(recipe).array
    return aligned


_VIEWS: WeakKeyDictionary[PreparedTable, dict[object, PreparedTable | None]] = WeakKeyDictionary()


@storable("linking.Alignment", learned="recipes how declared styles")
@dataclass(frozen=True)
class Alignment:
    """Each field's recipe in each table of the fit, and how it was found.

    The right table's columns go by the names that ``declared``, from ``columns=``, gives them.
    ``styles`` has a field's order of dates or decimal mark in each table, or "" if it showed none.
    """

    recipes: dict[str, tuple[Recipe, ...]]
    how: dict[str, str]
    declared: dict[str, str]
    styles: dict[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)

    def _check_loaded(self) -> None:
        steps = {one.step for both in self.recipes.values() for own in both for one in own}
        if unknown := steps - STEPS:
            raise ValueError(f"an alignment has the unknown step {min(unknown)!r}")
        if unknown := {one for both in self.styles.values() for one in both} - {"", *STYLES}:
            raise ValueError(f"an alignment has the unknown style {min(unknown)!r}")

    def only(self, fields: Iterable[str]) -> "Alignment":
        kept = [field for field in fields if field in self.recipes]
        recipes, how = {f: self.recipes[f] for f in kept}, {f: self.how[f] for f in kept}
        styles = {field: self.styles[field] for field in kept if field in self.styles}
        return Alignment(recipes, how, self.declared, styles)

    def _places(self, frame: pd.DataFrame, side: int) -> list[int]:
        """List the tables of the fit that a table is laid out as, its own side first."""
        return [
            place
            for place in (-side, side - 1)
            if set(columns_of(both[place] for both in self.recipes.values())) <= {*frame.columns}
        ]

    def styles_for(self, frame: pd.DataFrame, side: int, alone: bool) -> dict[str, str]:
        """Choose a table's styles. One that comes ``alone`` may stem from either table."""
        places = self._places(frame, side) or [-side, side - 1]
        places = places if alone else places[:1]
        shown = {field: {both[k] for k in places} - {""} for field, both in self.styles.items()}
        return {field: min(own) for field, own in shown.items() if len(own) == 1}

    def recipes_for(self, frame: pd.DataFrame, side: int, name: str) -> dict[str, Recipe]:
        """Choose a table's recipes. It may be laid out as the other table of the fit was."""
        if places := self._places(frame, side):
            return {field: both[places[0]] for field, both in self.recipes.items()}
        recipes = {}
        for field, both in self.recipes.items():
            options = both[-side], both[side - 1], as_it_is(field)
            fitting = (own for own in options if set(columns_of([own])) <= set(frame.columns))
            recipes[field] = next(fitting, options[0])
        require_columns(frame, columns_of(recipes.values()), name)
        return recipes

    def apply(self, tables: Sequence[PreparedTable], names: Sequence[str]) -> list[PreparedTable]:
        """Derive the fields, once for as long as each table lives."""
        return [self._view(own, k, names[k], len(tables) == 1) for k, own in enumerate(tables)]

    def _view(self, table: PreparedTable, side: int, name: str, alone: bool) -> PreparedTable:
        recipes = self.recipes_for(table.frame, side, name)
        derived = {field: own for field, own in recipes.items() if own != as_it_is(field)}
        styles = self.styles_for(table.frame, side, alone)
        views, key = _VIEWS.setdefault(table, {}), (*derived.items(), *styles.items())
        if key not in views:
            frame = derive(table.frame, derived)
            unclear = [f for f, style in styles.items() if needs_restating(frame[f], style, name)]
            for field in unclear:
                frame[field] = restate(frame[field], styles[field])
            # The table itself, as a value, would keep its own key alive.
            views[key] = PreparedTable.of(frame, name) if derived or unclear else None
        view = views[key]
        return table if view is None else view

    def columns(self, field: str, side: int) -> list[str]:
        """List the columns behind a field, by the headers of their own table."""
        found = columns_of([self.recipes[field][-side]])
        if not side:
            return found
        displaced = {f"{ours} (right)": ours for ours in self.declared}
        return [self.declared.get(c, displaced.get(c, c)) for c in found]


def own_columns(alignment: Alignment | None, field: str, side: int) -> list[str]:
    return alignment.columns(field, side) if alignment and field in alignment.recipes else [field]


def with_sources(alignment: Alignment | None, fields: Fields) -> dict[str, KindLike]:
    """Let the names of derived fields serve as ``fields=`` for the caller's own tables."""
    found = {}
    for field, kind in fields.items():
        name, columns = field, columns_of(alignment.recipes.get(field, ())) if alignment else []
        if columns and columns != [field] and isinstance(field, str):
            name = DerivedName(field)
            name.columns = tuple(columns)
        found[name] = kind
    return found


def describe(alignment: Alignment | None, fields: Fields) -> pd.DataFrame:
    """Tabulate the fields, with each table's columns, their kind, and how they were aligned."""
    how = alignment.how if alignment else {}
    rows = [
        [
            *(", ".join(map(str, own_columns(alignment, field, side))) for side in (0, 1)),
            as_kind(kind).name,
            how.get(field, "same header"),
        ]
        for field, kind in fields.items()
    ]
    return pd.DataFrame(rows, pd.Index([*fields], name="field"), ["left", "right", "kind", "how"])
