"""Removing records, so that the file keeps none of their values."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._stages.comparing import columns_read
from linkagekit._support import Bools, Strings, progress_bar, warn
from linkagekit._values.several import split_members
from linkagekit.entities._answers import hand_over
from linkagekit.entities._changes import Changes, no_changes
from linkagekit.entities._identity import commit
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.settling import resettle
from linkagekit.entities._sources.batches import stored_ids
from linkagekit.entities._state import State, StateStore
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.postings import sweep_keys
from linkagekit.entities._store.rows import all_records, numbers_of, read_aligned, read_members
from linkagekit.errors import DataWarning, InputError

_ROWS = 100_000

Forget = Callable[[Callable[[Strings], Bools]], None]


def _forgetters(part: Any, seen: set[int]) -> Iterator[Forget]:
    """Yield the method ``forget`` of each part that has one, however deep it lies."""
    if (
        isinstance(part, str | int | float | np.ndarray | pd.Index)
        or id(part) in seen
        or callable(part)
    ):
        return
    seen.add(id(part))
    if callable(getattr(part, "forget", None)):
        yield part.forget
    held = getattr(part, "__dict__", part if isinstance(part, Mapping | list | tuple) else ())
    for one in list(held.values() if isinstance(held, Mapping) else held):
        yield from _forgetters(one, seen)


def _forget_unheld(db: Database, state: State) -> None:
    """Take out of the model every value that no record has: it counts the commoner ones."""
    forgetters, unheld = list(_forgetters(state.linker, set())), set[str]()

    def note(values: Strings) -> Bools:
        unheld.update(values.tolist())
        return np.zeros(len(values), bool)

    for forget in forgetters:
        forget(note)
    read = columns_read(state.model.comparator) or state.model.fields.items()
    records = all_records(db)
    with progress_bar(len(records), "Erasing", state.linker.progress, "record") as bar:
        for chunk in (records[start : start + _ROWS] for start in range(0, len(records), _ROWS)):
            tables = state.tables(read_aligned(db, chunk, state.columns))
            for column, kind in read:
                values = tables.column(column, kind).values[:-1]
                unheld.difference_update(values.tolist(), split_members(values)[2].tolist())
            bar.update(len(chunk))
    for forget in forgetters:
        forget(lambda values: np.array([value in unheld for value in values.tolist()], bool))


def remove(db: Database, store: StateStore, source: str, ids: Any) -> Changes:
    state = store.load(db)
    if isinstance(ids, pd.DataFrame | Mapping):
        raise InputError("remove takes the records' ids, as in remove(source, frame.index).")
    listed = list(ids) if pd.api.types.is_list_like(ids) else [ids]
    stored = stored_ids(listed, state.layouts[source].whole_ids, f"source {source!r}", unique=False)
    records = numbers_of(db, source, stored)
    if (absent := records == 0).any():
        warn(
            DataWarning,
            f"{absent.sum():,} of the {len(records):,} ids to remove, such as "
            f"{stored[absent.argmax()]!r}, are not in the source {source!r}.",
        )
    if not len(gone := np.unique(records[~absent])):
        return no_changes()
    removed, decided = read_members(db, gone), hand_over(db, gone)
    db.run("UPDATE sources SET records = records - ? WHERE source = ?", len(gone), source)
    settled = resettle(db, state, Overlaps(db, state), np.append(gone, decided), gone=gone)
    for table in ("records", "aligned"):
        db.run(f"DELETE FROM {table} WHERE record IN {EACH}", gone)
    sweep_keys(db, gone)
    _forget_unheld(db, state)
    store.write(db, state)
    db.count("erasing", 1)
    return commit(db, settled, "remove", source, removed=removed)
