"""Records, as the file holds them."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._support import Ints
from linkagekit._values.several import SEPARATOR
from linkagekit.entities._store.database import EACH, Database

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def as_objects(cells: pd.DataFrame) -> list[str]:
    """Write each row as a JSON object of the cells that are filled."""
    headers = list(cells.columns)
    rows = cells.to_numpy(object).tolist()
    return [_encode({h: v for h, v in zip(headers, row, strict=True) if v}) for row in rows]


def as_arrays(cells: pd.DataFrame) -> list[str]:
    return list(map(_encode, cells.to_numpy(object).tolist()))


def _decoded(texts: Sequence[str]) -> list[Any]:
    rows: list[Any] = json.loads(f"[{','.join(texts)}]")
    return rows


def _frame(rows: list[list[Any]], columns: Sequence[str], index: Any = None) -> pd.DataFrame:
    table = np.array(rows, object).reshape(len(rows), len(columns))
    return pd.DataFrame(table, index, pd.Index([*columns], dtype=object), object, copy=False)


def from_objects(texts: Sequence[str], headers: Sequence[str]) -> pd.DataFrame:
    return _frame([[*map(row.get, headers)] for row in _decoded(texts)], headers)


def aligned_rows(db: Database, records: Ints) -> list[list[Any]]:
    """Read the aligned cells of some records, which must be distinct and in order."""
    found = db.run(f"SELECT cells FROM aligned WHERE record IN {EACH} ORDER BY record", records)
    return _decoded([cells for (cells,) in found])


def as_aligned(rows: list[list[Any]], columns: Sequence[str], index: Any) -> pd.DataFrame:
    """Rows from before a source brought more columns are shorter."""
    width = len(columns)
    return _frame(
        [r if len(r) == width else r + [None] * (width - len(r)) for r in rows], columns, index
    )


def read_aligned(db: Database, records: Ints, columns: Sequence[str]) -> pd.DataFrame:
    return as_aligned(aligned_rows(db, records), columns, records)


def readable(aligned: pd.DataFrame) -> pd.DataFrame:
    """Part the values of each cell by semicolons."""
    rows = aligned.to_numpy(object).tolist()
    parted = [
        [c.replace(SEPARATOR, "; ") if isinstance(c, str) else None for c in row] for row in rows
    ]
    return _frame(parted, [*aligned.columns], aligned.index)


def read_members(db: Database, records: Ints | None = None) -> pd.DataFrame:
    """Give the ``source``, ``id``, ``entity`` (0 for none yet) and ``change`` of some records."""
    where, given = ("", []) if records is None else (f"WHERE record IN {EACH}", [records])
    numbers, *columns = db.arrays(
        f"SELECT record, source, id, ifnull(entity, 0), change FROM records {where} ORDER BY 1",
        *given,
        types=[np.int64, object, object, np.int64, np.int64],
    )
    named = zip(("source", "id", "entity", "change"), columns, strict=True)
    return pd.DataFrame({name: pd.Series(own, numbers, own.dtype) for name, own in named})


def all_records(db: Database) -> Ints:
    records: Ints = db.arrays("SELECT record FROM aligned ORDER BY record", types=[np.int64])[0]
    return records


def in_entities(db: Database, entities: Ints) -> Ints:
    sql = f"SELECT record FROM records WHERE entity IN {EACH} ORDER BY record"
    records: Ints = db.arrays(sql, entities, types=[np.int64])[0]
    return records


def numbers_of(db: Database, source: str, ids: Sequence[Any]) -> Ints:
    """Give the record number of each of a source's ids, or 0."""
    records: Ints = db.arrays(
        "SELECT ifnull((SELECT record FROM records WHERE source = ? AND id = wanted.value), 0) "
        "FROM json_each(?) AS wanted ORDER BY wanted.key",
        source,
        list(ids),
        types=[np.int64],
    )[0]
    return records


def keys_of(members: pd.DataFrame) -> pd.MultiIndex:
    levels = (members[name].infer_objects().to_numpy() for name in ("source", "id"))
    return pd.MultiIndex.from_arrays([*levels], names=["source", "id"])


def names_of(members: pd.DataFrame) -> pd.Index:
    """Name each record ``source:id``, where one value must stand for it."""
    both = zip(members["source"].tolist(), members["id"].tolist(), strict=True)
    return pd.Index([f"{source}:{id}" for source, id in both], dtype=object)


def write_records(
    db: Database,
    source: str,
    ids: Sequence[Any],
    data: Sequence[str],
    styles: Sequence[str | None],
    change: int,
) -> Ints:
    """Insert new records, and give their numbers. No number is ever used again."""
    size = len(ids)
    records = np.arange(1 - size, 1) + db.count("last record", size)
    db.insert(
        "records", records, [source] * size, ids, [None] * size, [change] * size, data, styles
    )
    db.run("INSERT OR IGNORE INTO sources VALUES (?, 0)", source)
    db.run("UPDATE sources SET records = records + ? WHERE source = ?", size, source)
    return records


def source_sizes(db: Database) -> dict[str, int]:
    return dict(db.run("SELECT source, records FROM sources"))
