"""Lasting ids: which cluster keeps which, and where a retired one leads."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import pair_keys, unpack_keys
from linkagekit._support import Floats, Ints
from linkagekit._values.texts import as_text
from linkagekit.entities._changes import Changes, summarise
from linkagekit.entities._matching.settling import Settled
from linkagekit.entities._store.database import EACH, Database
from linkagekit.errors import InputError

_EDITED = 0.5  # a record that was just rewritten has less claim to its id than one that was not
_HEIR = """
SELECT entity FROM moves JOIN records USING (record) WHERE old_entity = ? AND moves.change = ?
GROUP BY entity ORDER BY count(*) DESC, entity LIMIT 1
"""


def inherited(before: Ints, label: Ints, claims: Floats) -> Ints:
    """Give each cluster an old id, or 0: the largest shares of records first, then the oldest ids.

    An id is retired only if every cluster with one of its records has taken another.
    """
    had = np.flatnonzero(before > 0)
    keys, codes = np.unique(pair_keys(before[had], label[had]), return_inverse=True)
    (ids, clusters), shared = unpack_keys(keys), np.bincount(codes, claims[had], len(keys))
    found = np.zeros(label.max(initial=-1) + 1, np.int64)
    contested = pd.Index(ids).duplicated(keep=False) | pd.Index(clusters).duplicated(keep=False)
    found[clusters[~contested]] = ids[~contested]
    rows, taken = np.flatnonzero(contested), set()
    for row in rows[np.argsort(-shared[rows], kind="stable")]:
        if not found[clusters[row]] and ids[row] not in taken:
            found[clusters[row]] = ids[row]
            taken.add(ids[row])
    return found


def next_change(db: Database) -> int:
    return int(db.value("SELECT ifnull(max(change), 0) + 1 FROM changes"))


def successors_of(db: Database, entities: Sequence[Any]) -> list[int | None]:
    """Give each id's own or its successor's; None if all its records were removed."""
    last, texts = db.count("last entity"), [*map(as_text, entities)]
    for text in texts:
        if not (text.isascii() and text.isdigit() and len(text) < 20 and 0 < int(text) <= last):
            raise InputError(f"{text!r:.60} was never an entity here. Ids run from 1 to {last:,}.")
    ids = [*map(int, texts)]
    retired = dict(db.run(f"SELECT entity, successor FROM retired WHERE entity IN {EACH}", ids))
    return [retired.get(entity, entity) for entity in ids]


def _lead_on(db: Database, change: int, retired: Ints, left: Ints) -> dict[int, int]:
    """Point retired ids at the entities that now hold the records that they last had.

    Those that lead to an entity that some records have ``left`` may have to follow them.
    """
    older = db.run(f"SELECT * FROM retired WHERE successor IN {EACH}", left).fetchall()
    heirs = {entity: db.value(_HEIR, entity, change) for entity in retired.tolist()}
    db.insert("retired", retired, [change] * len(retired), [*heirs.values()])
    for entity, when, successor in older:
        heir = db.value(_HEIR, entity, when) or heirs.get(successor, successor)
        db.run("UPDATE retired SET successor = ? WHERE entity = ?", heir, entity)
    return {entity: heir or 0 for entity, heir in heirs.items()}


def commit(
    db: Database,
    settled: Settled,
    action: str,
    source: str | None = None,
    *,
    removed: pd.DataFrame | None = None,
) -> Changes:
    """Give a settled region's clusters their ids, and write the history."""
    members, change, last = settled.region.members, next_change(db), db.count("last entity")
    before, edited = members["entity"].to_numpy(), members["change"].to_numpy() == change
    ids = inherited(before, settled.label, np.where(edited, _EDITED, 1))
    born = int((ids == 0).sum())
    ids[ids == 0] = np.arange(born) + last + 1
    after = ids[settled.label]
    moved = members.assign(after=after)[after != before]
    db.for_each(
        "UPDATE records SET entity = ? WHERE record = ?",
        moved["after"].to_numpy(),
        moved.index.to_numpy(),
    )
    if removed is not None:
        moved = (
            pd.concat([moved, removed.assign(after=0)]) if len(moved) else removed.assign(after=0)
        )
    old, new = (moved[name].to_numpy() for name in ("entity", "after"))
    if action != "create":  # the first ids need no history
        ends = (np.where(own == 0, None, own) for own in (old, new))
        db.insert("moves", [change] * len(moved), moved.index.to_numpy(), *ends)
    left = np.unique(old[old > 0])
    successors = _lead_on(db, change, np.setdiff1d(left, ids), left)
    db.count("last entity", born)
    db.count("entities", born - len(successors))
    counts = int((before == 0).sum()), int((edited & (before > 0)).sum()), int((new == 0).sum())
    time = datetime.now(UTC).isoformat(timespec="seconds")
    db.run(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)",
        change,
        time,
        action,
        source,
        *counts,
    )
    changes = summarise(moved, last, successors)
    return replace(changes, number=change, inserted=counts[0], updated=counts[1], removed=counts[2])
