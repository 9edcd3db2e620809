"""The table of blocking keys.

A batch's keys would fall on every page of one large tree. So they go to a small tree of ``recent``
keys, which is merged into the large one only now and then.
"""

import numpy as np

from linkagekit._support import Ints
from linkagekit.entities._store.database import EACH, Database

_RECENT_SHARE = 0.1


def write_keys(db: Database, keys: Ints, records: Ints, *, recent: bool) -> None:
    order = np.argsort(keys, kind="stable")
    tree = np.full(len(keys), recent, np.int8)
    db.insert("keys", tree, keys[order], records[order], verb="INSERT OR IGNORE")


def merge_recent(db: Database, added: int, total: int) -> None:
    if db.count("recent records", added) > _RECENT_SHARE * total:
        db.run("UPDATE OR REPLACE keys SET recent = 0 WHERE recent = 1")
        db.set_count("recent records", 0)


def delete_keys(db: Database, keys: Ints, records: Ints) -> None:
    db.for_each("DELETE FROM keys WHERE recent IN (0, 1) AND key = ? AND record = ?", keys, records)


def sweep_keys(db: Database, records: Ints) -> None:
    """Delete all of some records' keys, even those that another release would not make."""
    db.run(f"DELETE FROM keys WHERE record IN {EACH}", records)


def read_blocks(db: Database, keys: Ints, most: int) -> tuple[Ints, Ints]:
    """Give the number of each key's records, up to ``most``, and all those records in a row."""
    blocks = [
        block or ""
        for (block,) in db.run(
            "SELECT (SELECT group_concat(record) || ',' FROM (SELECT record FROM keys "
            "WHERE recent IN (0, 1) AND key = wanted.value LIMIT ?)) "
            "FROM json_each(?) AS wanted ORDER BY wanted.key",
            most,
            keys,
        )
    ]
    sizes = np.array([block.count(",") for block in blocks], np.int64)
    return sizes, np.fromstring("".join(blocks)[:-1], np.int64, sep=",")
