"""Inserting and updating a batch of one source, which may be new."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linkagekit._pipeline.doubts import warned
from linkagekit._support import Ints
from linkagekit.entities._building import with_matched
from linkagekit.entities._changes import Changes, no_changes
from linkagekit.entities._edits import Edits, write_edits
from linkagekit.entities._identity import commit, next_change
from linkagekit.entities._matching.keys import Keys
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.settling import Settled, resettle
from linkagekit.entities._matching.weighing import weigh_batch
from linkagekit.entities._newcomers import with_columns, with_source
from linkagekit.entities._sources.batches import Batch, with_headers
from linkagekit.entities._sources.drift import (
    doubt_cells,
    doubt_filled,
    doubt_growth,
    doubt_matched,
)
from linkagekit.entities._sources.layout import as_table, follow
from linkagekit.entities._state import State, StateStore
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.postings import delete_keys, merge_recent, write_keys
from linkagekit.entities._store.rows import (
    as_arrays,
    read_aligned,
)
from linkagekit.errors import DataWarning
from linkagekit.records import Tables


def _store(db: Database, state: State, tables: Tables, updated: Ints, total: int) -> Keys:
    """Write some records' aligned cells and keys, in place of any that they had."""
    maker, records = state.key_maker, tables.left.index.to_numpy()
    if len(updated):
        old = maker.keys(state.tables(read_aligned(db, updated, state.columns)))
        delete_keys(db, old.keys, updated[old.rows])
    db.insert("aligned", records, as_arrays(tables.left), verb="REPLACE")
    keys = maker.keys(tables)
    write_keys(db, keys.keys, records[keys.rows], recent=True)
    merge_recent(db, len(records), total)
    return keys


def _link(db: Database, state: State, source: str, edits: Edits) -> tuple[Settled, list[str]]:
    """Align and store some written records, and settle the region around them."""
    columns = follow(state.layouts[source].steps, edits.columns)
    aligned = as_table(columns, state.columns, len(edits.records)).set_axis(edits.records)
    # As a plain frame, so that its invalid dates draw their warning.
    tables, overlaps = Tables(aligned, None, state.model.fields), Overlaps(db, state)
    total, inserted = sum(overlaps.sizes), len(edits.records) - len(edits.updated)
    keys = _store(db, state, tables, edits.updated, total)
    weighed, sure = weigh_batch(db, state, tables, keys, overlaps)
    shaken = np.append(edits.records, sure)
    settled = resettle(db, state, overlaps, shaken, weighed, stale=edits.updated)
    return settled, [*edits.doubts, *doubt_growth(state.rows, total - inserted, total)]


def _finish(db: Database, settled: Settled, source: str, doubts: list[str]) -> Changes:
    return replace(
        commit(db, settled, "add", source), doubts=[warned(DataWarning, text) for text in doubts]
    )


def add_source(
    db: Database, store: StateStore, source: str, batch: Batch, columns: Any, ignore: Sequence[str]
) -> Changes:
    state, doubts = with_source(db, store.get(db), source, batch, columns, ignore)
    settled, more = _link(db, state, source, write_edits(db, state, source, batch, next_change(db)))
    layout = with_matched(state.layouts[source], settled, len(state.layouts) - 1)
    store.write(db, replace(state, layouts=state.layouts | {source: layout}))
    return _finish(db, settled, source, doubts + more)


def add_batch(db: Database, store: StateStore, source: str, batch: Batch) -> Changes:
    if not len(batch.ids):
        return no_changes()
    known, name = store.get(db), f"source {source!r}"
    batch = with_headers(batch, known.layouts[source].headers)
    state, doubts = with_columns(known, source, batch)
    if not len((edits := write_edits(db, state, source, batch, next_change(db))).records):
        return no_changes()
    settled, more = _link(db, state, source, edits)
    layout, is_new = state.layouts[source], settled.region.members["entity"].to_numpy() == 0
    matched = int((np.bincount(settled.label)[settled.label[is_new]] > 1).sum())
    compared = layout.behind(state.compared)
    unused = [h for h in batch.cells.columns if h not in (*compared, *state.options.ignore)]
    doubts += doubt_cells(layout.profile, batch.cells, compared, name)
    doubts += doubt_filled(layout.profile, batch.cells[unused], name)
    doubts += doubt_matched(layout.profile, matched, int(is_new.sum()), name)
    if state is not known:
        store.write(db, state)
    return _finish(db, settled, source, doubts + more)
