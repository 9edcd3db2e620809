"""What a batch changes in the state: a new source, or new columns of a known one."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.frames import require_columns
from linkagekit._pipeline.alignment.learning import SAMPLE, sample_of
from linkagekit.entities._building import first_layout
from linkagekit.entities._fitting import check_options
from linkagekit.entities._sources.batches import Batch
from linkagekit.entities._sources.folding import fold
from linkagekit.entities._sources.layout import stacked
from linkagekit.entities._sources.styles import restated
from linkagekit.entities._state import State
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.rows import read_aligned
from linkagekit.errors import InputError
from linkagekit.linking import Linker

_MISSPELT = 0.85


def _own_options(
    state: State, source: str, columns: Any, ignore: Sequence[str]
) -> tuple[dict[str, Any], list[str]]:
    """Say ``ignore=`` for one source alone: a column that others have too gets its own name."""
    taken = {
        header for name, own in state.layouts.items() if name != source for header in own.headers
    }
    taken |= {*state.model.fields}
    listed = [column for column in ignore if column not in state.options.ignore]
    renamed = {f"{column} ({source})": column for column in listed if column in taken}
    return {**(columns or {}), **renamed}, [*renamed, *(c for c in listed if c not in taken)]


def with_source(
    db: Database, state: State, source: str, batch: Batch, columns: Any, ignore: Sequence[str]
) -> tuple[State, list[str]]:
    """Align a new source to the columns as they stand, so that the model still applies."""
    name, options = f"source {source!r}", state.options
    headers = {other: layout.headers for other, layout in state.layouts.items()}
    check_options(Linker(columns=columns, ignore=ignore), {source: [*batch.cells.columns]})
    require_columns(pd.DataFrame(columns=state.columns), columns or (), "index")
    columns, ignored = _own_options(state, source, columns, ignore)
    options = replace(
        options,
        columns={**(options.columns or {}), source: columns} if columns else options.columns,
        ignore=[*options.ignore, *ignored],
    )
    layout = first_layout(batch, replace(options, ignore=[*options.ignore, *ignore]), name)
    step = max(db.count("last record") // SAMPLE, 1)
    some = db.arrays("SELECT record FROM aligned WHERE record % ? = 0", step, types=[np.int64])[0]
    earlier = read_aligned(db, some, state.columns).reset_index(drop=True)
    own = stacked([restated(sample_of(batch.cells), layout.styles)])
    _, steps, unpaired = fold(source, own, earlier, options, state.columns)
    layout = replace(layout, steps=steps)
    if not layout.behind(state.model.fields):
        raise InputError(
            f"No column of the {name} is like a field of the index, which has "
            f"{[*state.model.fields]}. If some are, say which, as in "
            f"columns={ {next(iter(state.model.fields)): layout.headers[0]} }."
        )
    doubts = []
    if unpaired:
        doubts.append(
            f"The columns {unpaired} of the {name} could identify records, but are like no field "
            "of the index. They are stored, and compared after a refit(). If one is a field, name "
            "it in columns=."
        )
    alike = [other for other, own in headers.items() if own == layout.headers]
    if near := difflib.get_close_matches(source, alike, 1, _MISSPELT):
        doubts.append(
            f"{source!r} is taken as a new source, though it has the columns of {near[0]!r}."
        )
    every = list(dict.fromkeys([*state.columns, *steps[-1]]))
    return replace(
        state, options=options, columns=every, layouts=state.layouts | {source: layout}
    ), doubts


def with_columns(state: State, source: str, batch: Batch) -> tuple[State, list[str]]:
    """Refuse a batch that lacks a compared column, and take note of any that is new."""
    layout = state.layouts[source]
    require_columns(batch.cells, layout.behind(state.compared), f"batch of {source!r}")
    if not (extra := [header for header in batch.cells.columns if header not in layout.headers]):
        return state, []
    layouts = state.layouts | {source: replace(layout, headers=[*layout.headers, *extra])}
    doubt = f"The columns {extra} are new to {source!r}. They are stored, and used after a refit()."
    return replace(state, layouts=layouts), [doubt]


def check_same(state: State, source: str, columns: Any, ignore: Sequence[str]) -> None:
    """A monthly job may repeat the options that its source first came with, but no others."""
    columns, ignored = _own_options(state, source, columns, ignore)
    stored: Any = (state.options.columns or {}).get(source, {})
    if not (
        set(ignored) <= set(state.options.ignore)
        and all(stored.get(k) == v for k, v in columns.items())
    ):
        raise InputError(
            f"columns= and ignore= are for a new source, and {source!r} is aligned already. To "
            "change that, pass them to refit(), where they replace those stored: "
            f"columns={state.options.columns!r} and ignore={state.options.ignore!r}."
        )
