"""Writing a whole index: a new one, or a refit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._support import Ints, progress_bar
from linkagekit._threads import thread_limit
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
from linkagekit.entities._sources.layout import Layout
from linkagekit.entities._sources.styles import first_styles, restated, restated_each
from linkagekit.entities._state import State, StateStore
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.postings import write_keys
from linkagekit.entities._store.rows import (
    as_arrays,
    as_objects,
    from_objects,
    read_members,
    source_sizes,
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
    headers, id = [*batch.cells.columns], batch.ids.name
    id_header = id if isinstance(id, str) and id not in headers else None
    return Layout(headers, id_header, has_whole_ids(batch.ids), styles, [], Profile.of(batch.cells))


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
    db: Database,
    store: StateStore,
    tables: Any,
    id: Any,
    options: Linker,
    labels: Any,
    decisions: Any,
) -> None:
    if not isinstance(tables, Mapping) or not tables:
        raise InputError(
            "Give the sources as a dict from names to tables, as in {'hospital': frame}."
        )
    batches: dict[str, Batch] = {}
    for name, table in tables.items():
        own_id = id.get(name) if isinstance(id, Mapping) else id
        batches[check_name(name, batches)] = read_batch(table, f"source {name!r}", own_id)
    check_options(options, {name: [*batch.cells.columns] for name, batch in batches.items()})
    store.dump(options)  # refuses a lambda before the fit
    sources = {}
    for name, batch in batches.items():
        layout = first_layout(batch, options, f"source {name!r}")
        ids = stored_ids(batch.ids, layout.whole_ids, f"source {name!r}")
        write_records(db, name, ids, as_objects(batch.cells), [None] * len(ids), 1)
        sources[name] = Source(restated(batch.cells, layout.styles), layout)
    layouts = {name: source.layout for name, source in sources.items()}
    write_labels(db, layouts, labels)
    write_decisions(db, layouts, decisions, 1)
    settled, _ = _build(db, store, options, sources, read_members(db))
    commit(db, settled, "create")


def _stored_source(db: Database, name: str, layout: Layout, options: Linker) -> tuple[Source, Ints]:
    records, data, departed = db.arrays(
        "SELECT record, data, styles FROM records WHERE source = ? ORDER BY record",
        name,
        types=[np.int64, object, object],
    )
    cells = from_objects(data, layout.headers)
    unread = Batch(cells.index, cells.drop(columns=[*layout.styles]), frozenset())
    styles = first_styles(unread, options, f"source {name!r}") | layout.styles
    layout = replace(layout, styles=styles, profile=Profile.of(cells))
    return Source(restated_each(cells, styles, departed), layout), records


def refit(
    db: Database, store: StateStore, state: State, options: Mapping[str, Any], labels: Any
) -> Changes:
    """A source with no records is forgotten, as nothing would show how to align it."""
    check_options(Linker(**options), {name: own.headers for name, own in state.layouts.items()})
    linker = replace(state.options, **options)
    store.dump(linker)
    write_labels(db, state.layouts, labels)
    db.run("DELETE FROM sources WHERE records = 0")
    sizes = source_sizes(db)
    if not sizes:
        raise InputError("The index has no records, so there is nothing to learn from. Add some.")
    layouts = {name: layout for name, layout in state.layouts.items() if name in sizes}
    stored = {name: _stored_source(db, name, layout, linker) for name, layout in layouts.items()}
    members = read_members(db).loc[np.concatenate([records for _, records in stored.values()])]
    sources = {name: source for name, (source, _) in stored.items()}
    with thread_limit(linker.n_jobs):
        settled, doubts = _build(db, store, linker, sources, members)
    return replace(commit(db, settled, "refit"), doubts=doubts)
