"""Writing a whole index: a new one, or a refit."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pipeline.alignment.styles import STYLES
from linkagekit._support import Ints, progress_bar
from linkagekit.entities._answers import write_decisions, write_labels
from linkagekit.entities._changes import Changes
from linkagekit.entities._clustering import best_attempt, doubts_of
from linkagekit.entities._fitting import Source, check_options
from linkagekit.entities._identity import commit
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.settling import Settled
from linkagekit.entities._sources.batches import (
    Batch,
    check_name,
    has_whole_ids,
    read_batch,
    stored_ids,
)
from linkagekit.entities._sources.drift import Profile
from linkagekit.entities._sources.layout import Layout, as_columns, stacked
from linkagekit.entities._sources.styles import first_styles, restated
from linkagekit.entities._state import State, StateStore
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.postings import write_keys
from linkagekit.entities._store.rows import (
    as_arrays,
    as_objects,
    from_objects,
    read_members,
    write_records,
)
from linkagekit.errors import InputError
from linkagekit.linking import Linker

_ROWS = 100_000


def first_layout(batch: Batch, options: Linker, name: str) -> Layout:
    if not len(batch.ids):
        raise InputError(
            f"The {name} is empty, so nothing shows what its columns hold. Check its file."
        )
    styles = first_styles(batch, options, name)
    return Layout(
        [*batch.cells.columns], has_whole_ids(batch.ids), styles, [], Profile.of(batch.cells)
    )


def _build(
    db: Database,
    store: StateStore,
    options: Linker,
    sources: Mapping[str, Source],
    members: pd.DataFrame,
) -> tuple[Settled, list[str]]:
    """``members`` lists the sources' records in turn."""
    for table in ("aligned", "keys", "pairs", "overlaps"):
        db.run(f"DELETE FROM {table}")
    attempt = best_attempt(db, options, sources, members)
    (state, settled, *_), doubts = attempt, doubts_of(attempt)
    region, aligned = settled.region, settled.region.tables.left
    settled.store(db, Overlaps(db, state))
    with progress_bar(2, "Storing", options.progress, "table") as bar:
        for rows in (slice(start, start + _ROWS) for start in range(0, len(aligned), _ROWS)):
            db.insert("aligned", region.records[rows], as_arrays(aligned.iloc[rows]))
        bar.update()
        keys = state.key_maker.keys(region.tables)
        write_keys(db, keys.keys, region.records[keys.rows], recent=False)
    db.set_count("recent records", 0)
    layouts = {
        name: with_matched(layout, settled, place)
        for place, (name, layout) in enumerate(state.layouts.items())
    }
    store.write(db, replace(state, layouts=layouts))
    return settled, doubts


def with_matched(layout: Layout, settled: Settled, source: int) -> Layout:
    """Note the share of a source's records that have a match. All must be in the region."""
    matched = (np.bincount(settled.label)[settled.label] > 1)[settled.region.sources == source]
    return replace(
        layout, profile=replace(layout.profile, matched=float(matched.sum() / max(len(matched), 1)))
    )


def create(
    db: Database, store: StateStore, tables: Any, options: Linker, labels: Any, decisions: Any
) -> None:
    if not isinstance(tables, Mapping) or not tables:
        raise InputError(
            "Give the sources as a dict from names to tables, as in {'hospital': frame}."
        )
    batches = {
        check_name(name, [n for n in tables if isinstance(n, str)]): read_batch(
            table, f"source {name!r}"
        )
        for name, table in tables.items()
    }
    check_options(options, {name: [*batch.cells.columns] for name, batch in batches.items()})
    store.dump(options)  # refuses a lambda before the fit
    sources = {}
    for name, batch in batches.items():
        layout = first_layout(batch, options, f"source {name!r}")
        ids = stored_ids(batch.ids, layout.whole_ids, f"source {name!r}")
        write_records(db, name, ids, as_objects(batch.cells), 1)
        sources[name] = Source(restated(batch.cells, layout.styles), layout)
    layouts = {name: source.layout for name, source in sources.items()}
    write_labels(db, layouts, labels)
    write_decisions(db, layouts, decisions, 1)
    settled, _ = _build(db, store, options, sources, read_members(db))
    styles = {name: layout.styles for name, layout in layouts.items()}
    commit(db, settled, "create", styles=styles)


def _stored_source(db: Database, name: str, layout: Layout, options: Linker) -> tuple[Source, Ints]:
    """Read a source back, each record by the styles of the batch that brought it."""
    records, changes, data = db.arrays(
        "SELECT record, change, data FROM records WHERE source = ? ORDER BY change, record",
        name,
        types=[np.int64, np.int64, object],
    )
    cells = from_objects(data, layout.headers)
    if not len(cells):
        return Source(as_columns(cells), layout), records
    unread = Batch(cells.index, cells.drop(columns=[*layout.styles]), frozenset())
    styles = first_styles(unread, options, f"source {name!r}") | layout.styles
    parts = []
    for change, rows in pd.Series(changes).groupby(changes).indices.items():
        own = json.loads(db.value("SELECT styles FROM changes WHERE change = ?", change))[name]
        parts.append(
            restated(cells.iloc[rows], styles | {h: s for h, s in own.items() if s in STYLES})
        )
    layout = replace(layout, styles=styles, profile=Profile.of(cells))
    return Source(as_columns(stacked(parts)), layout), records


def refit(db: Database, store: StateStore, state: State, options: Linker, labels: Any) -> Changes:
    check_options(options, {name: layout.headers for name, layout in state.layouts.items()})
    store.dump(options)
    write_labels(db, state.layouts, labels)
    stored = {name: _stored_source(db, name, own, options) for name, own in state.layouts.items()}
    members = read_members(db).loc[np.concatenate([records for _, records in stored.values()])]
    settled, doubts = _build(
        db, store, options, {name: own for name, (own, _) in stored.items()}, members
    )
    return replace(commit(db, settled, "refit"), doubts=doubts)
