"""How one source is laid out, and the steps from its columns to those of the index."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from linkagekit._pipeline.alignment.recipes import Recipe, columns_of
from linkagekit._pipeline.alignment.steps import STEPS, Deriver
from linkagekit._storage import storable
from linkagekit.entities._sources.drift import Profile

Step: TypeAlias = dict[str, Recipe]
"""Every column of the next table, and how it comes from those of the last."""
Columns: TypeAlias = Mapping[str, pd.Series]


@storable("entities.Layout", learned="headers id_header whole_ids styles steps profile")
@dataclass(frozen=True)
class Layout:
    headers: list[str]
    id_header: str | None
    whole_ids: bool
    styles: dict[str, str]
    steps: list[Step]
    profile: Profile

    def _check_loaded(self) -> None:
        named = {one.step for step in self.steps for recipe in step.values() for one in recipe}
        if unknown := named - STEPS:
            raise ValueError(f"a source has the unknown step {min(unknown)!r}")

    def behind(self, columns: Collection[str]) -> list[str]:
        """List the headers from which some columns of the index are made."""
        return [header for header in behind(self.steps, columns) if header in self.headers]


def behind(steps: Sequence[Step], columns: Collection[str]) -> list[str]:
    for step in reversed(steps):
        columns = columns_of(step[column] for column in columns if column in step)
    return list(columns)


def follow(steps: Sequence[Step], columns: Columns) -> Columns:
    """Take the steps. A column that would come only from absent ones is absent too."""
    for step in steps:
        given = {
            name: own for name, own in step.items() if any(c in columns for c in columns_of([own]))
        }
        if absent := [column for column in columns_of(given.values()) if column not in columns]:
            blank = pd.Series(np.full(len(next(iter(columns.values()))), None), dtype=object)
            columns = {**columns, **dict.fromkeys(absent, blank)}
        deriver = Deriver(columns)
        columns = {name: deriver.cells(recipe) for name, recipe in given.items()}
    return columns


def as_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(header): column for header, column in frame.items()}


def as_table(columns: Columns, names: Sequence[str], rows: int) -> pd.DataFrame:
    table = np.full((len(names), rows), None)
    for place, name in enumerate(names):
        if name in columns:
            table[place] = columns[name].to_numpy(object)
    return pd.DataFrame(table.T, None, pd.Index([*names], dtype=object), object, copy=False)


def stacked(tables: Sequence[Columns]) -> pd.DataFrame:
    names = list(dict.fromkeys(name for table in tables for name in table))
    sized = ((table, len(next(iter(table.values())))) for table in tables if table)
    return pd.concat([as_table(table, names, rows) for table, rows in sized], ignore_index=True)
