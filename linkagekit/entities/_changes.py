"""What one call changed."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from linkagekit.entities._store.rows import keys_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Changes:
    """What a call to an :class:`EntityIndex` changed. It is false if nothing did.

    Attributes
    ----------
    number : int or None
        Its row in :attr:`EntityIndex.history`.
    inserted, updated, removed : int
        The records that were new, had other values, or were taken out.
    moves : DataFrame
        On ``(source, id)``, each record whose entity is not what it was: ``before`` and ``after``.
        The first is missing for a new record, and the second for a removed one.
    new : Index
        The entities that are made of new records alone.
    joins : Series
        On ``(source, id)``, the entity of each record that entered one that existed.
    merges : Series
        For each id that was retired, its successor; missing if all its records were removed.
    splits : Series
        For each entity that was split off, the id that most of its records had.
    doubts : list
        The text of each warning about the batch or the fit.
    """

    number: int | None = None
    inserted: int = 0
    updated: int = 0
    removed: int = 0
    moves: pd.DataFrame
    new: pd.Index
    joins: pd.Series
    merges: pd.Series
    splits: pd.Series
    doubts: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.number is not None

    def __repr__(self) -> str:
        if not self:
            return "<Changes: none>"
        return (
            f"<Changes: {self.inserted:,} inserted, {self.updated:,} updated, {self.removed:,} "
            f"removed; {len(self.new):,} new entities, {len(self.joins):,} joins, "
            f"{self.merges.count():,} merges, {len(self.splits):,} splits>"
        )


def _ids(values: object) -> pd.arrays.IntegerArray:
    ids = np.asarray(values, np.int64)
    return pd.arrays.IntegerArray(ids, ids == 0)


def summarise(moved: pd.DataFrame, last_entity: int, successors: dict[int, int]) -> Changes:
    """``moved`` has each record's ``source``, ``id``, old ``entity`` and ``after``; 0 for none."""
    before, after, keys = moved["entity"].to_numpy(), moved["after"].to_numpy(), keys_of(moved)
    born, entered = after > last_entity, (after > 0) & (after <= last_entity)
    parted = pd.DataFrame({"entity": after, "from": before})[born & (before > 0)].value_counts()
    splits = parted.reset_index().sort_values(
        ["entity", "count", "from"], ascending=[True, False, True]
    )
    origins = splits.drop_duplicates("entity").set_index("entity")["from"]
    retired = pd.Index([*successors], dtype=np.int64, name="entity")
    return Changes(
        moves=pd.DataFrame({"before": _ids(before), "after": _ids(after)}, keys),
        new=pd.Index(np.setdiff1d(after[born], origins.index), dtype=np.int64, name="entity"),
        joins=pd.Series(after[entered], keys[entered], np.int64, "entity"),
        merges=pd.Series(_ids([*successors.values()]), retired, name="successor"),
        splits=origins,
    )


def no_changes() -> Changes:
    columns = {"source": object, "id": object, "entity": np.int64, "after": np.int64}
    return summarise(
        pd.DataFrame({name: pd.Series(dtype=own) for name, own in columns.items()}), 0, {}
    )
