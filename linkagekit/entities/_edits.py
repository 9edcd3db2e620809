"""What a batch inserts or changes, and writing those records."""

import json
from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._support import Ints
from linkagekit.entities._sources.batches import Batch, has_whole_ids, stored_ids
from linkagekit.entities._sources.layout import Layout, as_columns, as_table
from linkagekit.entities._sources.styles import departures, restated_each, styles_of
from linkagekit.entities._state import State
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.rows import (
    as_objects,
    from_objects,
    numbers_of,
    write_records,
)
from linkagekit.errors import InputError

_MANY_REWRITTEN = 10


class Edits(NamedTuple):
    """The records that a batch wrote, of which the first were ``updated``, and their columns."""

    records: Ints
    updated: Ints
    columns: dict[str, pd.Series]
    doubts: list[str]


def _check_padding(db: Database, source: str, layout: Layout, ids: pd.Index) -> None:
    if layout.whole_ids or not len(ids) or not has_whole_ids(ids):
        return
    if padded := db.value("SELECT id FROM records WHERE source = ? AND id GLOB '0[0-9]*'", source):
        raise InputError(
            f"The ids of {source!r} are text, such as {padded!r}, and this batch's are numbers, "
            "which have lost any leading zeros. Read them as text."
        )


def _doubt_ids(ids: pd.Index, now: pd.DataFrame, then: pd.DataFrame, source: str) -> list[str]:
    """Catch ids that are only row numbers, or are used again for other records."""
    new, old = now.to_numpy(object), then.to_numpy(object)
    both = pd.notna(new) & pd.notna(old)
    rewritten = int((2 * (both & (new != old)).sum(axis=1) > both.sum(axis=1)).sum())
    if 2 * rewritten <= len(then):
        return []
    cause = (
        f"{rewritten:,} of the {len(then):,} records of {source!r} that this batch names get "
        "other values in most columns"
    )
    if ids.name is None and ids.dtype.kind in "iu":
        raise InputError(
            f"The batch's ids seem to be its row numbers, so it would overwrite others: {cause}. "
            "Name the column of ids with id=; or, if these are the ids, call rename_axis('id')."
        )
    if rewritten < _MANY_REWRITTEN:
        return []
    return [f"{cause}. Check that its ids were not used before for others."]


def _kept_styles(
    styles: Mapping[str, str], layout: Layout, now: pd.DataFrame, then: pd.DataFrame, departed: Any
) -> list[str | None]:
    """A cell that is sent again as it was keeps its reading, whatever its batch shows."""
    same = (now[[*styles]].to_numpy(object) == then[[*styles]].to_numpy(object)).tolist()
    found = []
    for unchanged, stored in zip(same, departed, strict=True):
        before = layout.styles | json.loads(stored or "{}")
        kept = {header: before[header] for header in compress(styles, unchanged)}
        found.append(departures({**styles, **kept}, layout.styles))
    return found


def write_edits(db: Database, state: State, source: str, batch: Batch, change: int) -> Edits:
    """Write the rows that are new or differ. A column that the batch lacks keeps its values."""
    layout, name = state.layouts[source], f"source {source!r}"
    _check_padding(db, source, layout, batch.ids)
    ids, compared = stored_ids(batch.ids, layout.whole_ids, name), layout.behind(state.compared)
    records = numbers_of(db, source, ids)
    known, inserted = np.flatnonzero(records), np.flatnonzero(records == 0)
    known = known[np.argsort(records[known])]
    sql = f"SELECT data, styles FROM records WHERE record IN {EACH} ORDER BY record"
    data, departed = db.arrays(sql, records[known], types=[object, object])
    then = from_objects(data, layout.headers)

    table = as_table(as_columns(batch.cells), layout.headers, len(ids)).to_numpy(object, copy=True)
    lacking = np.flatnonzero(~then.columns.isin(batch.cells.columns))
    table[np.ix_(known, lacking)] = then.to_numpy(object)[:, lacking]
    cells = pd.DataFrame(table, None, then.columns, object)
    differs = (table[known] != then.to_numpy(object)).any(axis=1)
    edited, updated = known[differs], records[known[differs]]
    if not len(edited) + len(inserted):
        return Edits(updated, updated, {}, [])
    doubts = _doubt_ids(batch.ids, cells.iloc[known][compared], then[compared], source)

    styles = styles_of(batch._replace(cells=cells), layout.styles, compared, name)
    own = _kept_styles(styles, layout, cells.iloc[edited], then[differs], departed[differs])
    usual = [departures(styles, layout.styles)] * len(inserted)
    sql = f"UPDATE records SET data = ?, styles = ?, change = {change} WHERE record = ?"
    db.for_each(sql, as_objects(cells.iloc[edited]), own, updated)
    new_ids = [ids[row] for row in inserted]
    new = write_records(db, source, new_ids, as_objects(cells.iloc[inserted]), usual, change)
    written = cells.iloc[np.append(edited, inserted)].reset_index(drop=True)
    columns = restated_each(written, layout.styles, own + usual)
    return Edits(np.append(updated, new), updated, columns, doubts)
