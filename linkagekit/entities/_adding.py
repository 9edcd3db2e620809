"""Inserting and updating a batch of one source, which may be new."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pipeline.doubts import warned
from linkagekit._support import Ints
from linkagekit.entities._building import with_matched
from linkagekit.entities._changes import Changes, no_changes
from linkagekit.entities._identity import commit, next_change
from linkagekit.entities._matching.keys import Keys
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.settling import Settled, resettle
from linkagekit.entities._matching.weighing import weigh_batch
from linkagekit.entities._newcomers import check_same, with_columns, with_source
from linkagekit.entities._sources.batches import Batch, stored_ids, with_headers
from linkagekit.entities._sources.drift import doubt_cells, doubt_growth, doubt_matched
from linkagekit.entities._sources.layout import Layout, as_columns, as_table, follow
from linkagekit.entities._sources.styles import restated, styles_of
from linkagekit.entities._state import State, StateStore
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.postings import delete_keys, merge_recent, write_keys
from linkagekit.entities._store.rows import (
    as_arrays,
    as_objects,
    from_objects,
    numbers_of,
    read_aligned,
    write_records,
)
from linkagekit.errors import DataWarning, InputError
from linkagekit.records import Tables

_MANY_REWRITTEN = 10


def _edited(
    db: Database, layout: Layout, batch: Batch, records: Ints
) -> tuple[Batch, Ints, pd.DataFrame]:
    """Find the rows that differ from their stored records; give what those held.

    A column that the batch lacks keeps its stored values.
    """
    rows = np.flatnonzero(records)
    rows = rows[np.argsort(records[rows])]
    stored = db.run(
        f"SELECT data FROM records WHERE record IN {EACH} ORDER BY record", records[rows]
    )
    old = from_objects([data for (data,) in stored], layout.headers)
    cells = as_table(as_columns(batch.cells), layout.headers, len(records)).to_numpy(
        object, copy=True
    )
    lacking = np.flatnonzero(~old.columns.isin(batch.cells.columns))
    cells[np.ix_(rows, lacking)] = old.to_numpy(object)[:, lacking]
    differs = (cells[rows] != old.to_numpy(object)).any(axis=1)
    return (
        batch._replace(cells=pd.DataFrame(cells, None, old.columns, object)),
        rows[differs],
        old[differs],
    )


def _doubt_ids(
    batch: Batch, rows: Ints, old: pd.DataFrame, compared: list[str], known: int, source: str
) -> list[str]:
    """Catch a batch whose ids are only its row numbers, or are used again for other records."""
    now, then = batch.cells[compared].to_numpy(object)[rows], old[compared].to_numpy(object)
    both = pd.notna(now) & pd.notna(then)
    rewritten = int((2 * (both & (now != then)).sum(axis=1) > both.sum(axis=1)).sum())
    if 2 * rewritten <= known:
        return []
    cause = (
        f"{rewritten:,} of the {known:,} records of {source!r} that this batch names get other "
        "values in most columns"
    )
    if batch.ids.name is None and batch.ids.equals(pd.RangeIndex(len(batch.ids))):
        raise InputError(
            f"The batch's ids are its row numbers, so it would overwrite other records: {cause}. "
            "Set its index to the records' own ids; or, if these are they, call rename_axis('id')."
        )
    return [f"{cause}. Check that its ids were not used before for others."] * (
        rewritten >= _MANY_REWRITTEN
    )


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


def _matched(settled: Settled) -> tuple[int, int]:
    """Count the new records that share their entity with another, and all the new ones."""
    new = settled.region.members["entity"].to_numpy() == 0
    return int((np.bincount(settled.label)[settled.label[new]] > 1).sum()), int(new.sum())


def add(
    db: Database,
    store: StateStore,
    known: State,
    source: str,
    batch: Batch,
    columns: Any,
    ignore: Sequence[str],
) -> Changes:
    name, is_new = f"source {source!r}", source not in known.layouts
    if is_new:
        state, doubts = with_source(db, known, source, batch, columns, ignore)
    else:
        batch = with_headers(batch, known.layouts[source].headers)
        check_same(known, source, columns, ignore)
        state, doubts = with_columns(known, source, batch) if len(batch.ids) else (known, [])
    layout = state.layouts[source]
    ids, compared = stored_ids(batch.ids, layout.whole_ids, name), layout.behind(state.compared)
    records = numbers_of(db, source, ids)
    batch, edited, old = _edited(db, layout, batch, records)
    inserted, change = np.flatnonzero(records == 0), next_change(db)
    if not len(rows := np.append(edited, inserted)):
        return no_changes()
    doubts += _doubt_ids(batch, edited, old, compared, int(np.count_nonzero(records)), source)
    styles = layout.styles if is_new else styles_of(batch, layout.styles, compared, name)
    cells, updated = batch.cells.iloc[rows].reset_index(drop=True), records[edited]
    data = as_objects(cells)
    db.for_each(
        "UPDATE records SET data = ?, change = ? WHERE record = ?",
        data[: len(edited)],
        [change] * len(edited),
        updated,
    )
    fresh = np.append(
        updated,
        write_records(db, source, [ids[row] for row in inserted], data[len(edited) :], change),
    )
    aligned = as_table(follow(layout.steps, restated(cells, styles)), state.columns, len(rows))
    overlaps = Overlaps(db, state)
    # As a plain frame, so that its invalid dates draw their warning.
    tables, total = Tables(aligned.set_axis(fresh), None, state.model.fields), sum(overlaps.sizes)
    keys = _store(db, state, tables, updated, total)
    weighed, sure = weigh_batch(db, state, tables, keys, overlaps)
    settled = resettle(db, state, overlaps, np.append(fresh, sure), weighed, stale=updated)
    if is_new:
        layout = with_matched(layout, settled, len(state.layouts) - 1)
        state = replace(state, layouts=state.layouts | {source: layout})
    else:
        doubts += doubt_cells(layout.profile, batch.cells, compared, name)
        doubts += doubt_matched(layout.profile, *_matched(settled), name)
    doubts += doubt_growth(state.rows, total - len(inserted), total)
    if state is not known:
        store.write(db, state)
    changes = commit(db, settled, "add", source, styles={source: styles})
    return replace(changes, doubts=[warned(DataWarning, text) for text in doubts])
