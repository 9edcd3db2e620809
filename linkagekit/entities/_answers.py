"""People's answers about pairs of records: decisions, which stand, and labels, which teach."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.answers import answer_values, refuse_pairs
from linkagekit._pairs.clustering import components
from linkagekit._pairs.ids import DEDUPE_NAMES, unordered_keys, unpack_keys
from linkagekit._support import Ints, warn
from linkagekit.entities._sources.batches import stored_ids
from linkagekit.entities._sources.layout import Layout
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.rows import numbers_of
from linkagekit.errors import DataWarning, InputError

_WORDS = {1.0: "match", 0.0: "non-match"}


def _records(db: Database, layouts: Mapping[str, Layout], names: Sequence[Any]) -> Ints:
    """Number records that are named ``(source, id)`` or ``"source:id"``; 0 if there is none."""
    split = [name.split(":", 1) if isinstance(name, str) else name for name in names]
    for name, own in zip(names, split, strict=True):
        if not isinstance(own, tuple | list) or len(own) != 2 or own[0] not in layouts:
            raise InputError(
                f"{name!r} names no record. Write (source, id) or 'source:id', with a source among "
                f"{[*layouts]}."
            )
    sources, found = np.array([own[0] for own in split], object), np.zeros(len(split), np.int64)
    for source in set(sources):
        rows = np.flatnonzero(sources == source)
        ids = [split[row][1] for row in rows]
        stored = stored_ids(ids, layouts[source].whole_ids, f"source {source!r}", unique=False)
        found[rows] = numbers_of(db, source, stored)
    return found


def _answered(db: Database, layouts: Mapping[str, Layout], answers: Any, name: str) -> pd.DataFrame:
    """Give, on packed pairs, each ``answer`` (1, 0, or NaN for unsure) and its ``reviewer``."""
    refuse_pairs(answers, name)
    given = getattr(answers, "labels", answers)
    if not isinstance(given, pd.Series | Mapping):
        raise InputError(
            f"{name} must be a dict or a Series on pairs, or the decisions from a review."
        )
    keys = given.index if isinstance(given, pd.Series) else given
    pairs = [
        (key[:2], key[2:]) if isinstance(key, tuple) and len(key) == 4 else key for key in keys
    ]
    if odd := [pair for pair in pairs if not isinstance(pair, tuple) or len(pair) != 2]:
        raise InputError(f"{odd[0]!r} in {name} is no pair. Write (('a', 1), ('b', 7)): True.")
    values = pd.Series([value for _, value in given.items()], dtype=object)
    one, other = (_records(db, layouts, [pair[side] for pair in pairs]) for side in (0, 1))
    if (absent := (one == 0) | (other == 0)).any():
        warn(
            DataWarning,
            f"{absent.sum():,} of the {len(pairs):,} pairs in {name} name a record that is not in "
            f"the index, such as {pairs[absent.argmax()]}. They are ignored.",
        )
    reviewers: dict[Any, set[str]] = {}
    for pair, reviewer in getattr(answers, "answers", {"reviewer": {}})["reviewer"].items():
        reviewers.setdefault(pair, set()).add(reviewer)
    table: pd.DataFrame = pd.DataFrame(
        {
            "answer": answer_values(values, name),
            "reviewer": [
                ", ".join(sorted(filter(None, reviewers.get(pair, ())))) for pair in pairs
            ],
            "place": np.arange(len(pairs)),
        },
        unordered_keys(one, other),
    )[~absent & (one != other) & values.notna().to_numpy()]
    if (clash := table.groupby(level=0)["answer"].transform("nunique") > 1).any():
        pair = pairs[table["place"][clash].iloc[0]]
        raise InputError(f"In {name}, {pair} is both a match and a non-match. Keep one answer.")
    table = table.sort_values("answer", kind="stable")
    return table[~table.index.duplicated()]


def write_decisions(
    db: Database, layouts: Mapping[str, Layout], decisions: Any, change: int
) -> Ints:
    """Store the decisions that are new or other than they were, and give their records."""
    if decisions is None:
        return np.zeros(0, np.int64)
    table = _answered(db, layouts, decisions, "decisions")
    words = np.array([_WORDS.get(answer, "unsure") for answer in table["answer"]], object)
    known = dict(db.run("SELECT first << 32 | second, decision FROM decisions"))
    new = np.array(
        [known.get(key) != word for key, word in zip(table.index, words, strict=True)], bool
    )
    ends, reviewers = (
        unpack_keys(table.index.to_numpy()[new]),
        table["reviewer"].to_numpy(object)[new],
    )
    db.insert("decisions", *ends, words[new], reviewers, [change] * int(new.sum()), verb="REPLACE")
    return np.concatenate(ends)


def write_labels(db: Database, layouts: Mapping[str, Layout], labels: Any) -> None:
    if labels is not None:
        known = _answered(db, layouts, labels, "labels")["answer"].dropna()
        db.insert(
            "labels", *unpack_keys(known.index.to_numpy()), known.to_numpy(int), verb="REPLACE"
        )


def stored_labels(db: Database, names: pd.Series) -> pd.Series | None:
    """Give the labels on pairs of ``names``, which is a Series on record numbers."""
    *ends, matches = db.arrays("SELECT * FROM labels", types=[np.int64, np.int64, bool])
    pairs = pd.MultiIndex.from_arrays([names.loc[own] for own in ends], names=DEDUPE_NAMES)
    return pd.Series(matches, pairs) if len(matches) else None


def hand_over(db: Database, gone: Ints) -> Ints:
    """Pass removed records' decisions to a record that each was decided to match.

    So A and C stay together when B, through which they were matched, goes. Give all the records
    that had a decision with a removed one.
    """
    first, second, words, reviewers, changes = db.arrays(
        "SELECT * FROM decisions", types=[np.int64, np.int64, object, object, np.int64]
    )
    for table in ("decisions", "labels"):
        db.run(f"DELETE FROM {table} WHERE first IN {EACH} OR second IN {EACH}", gone, gone)
    records, rows = np.unique(np.stack([first, second]), return_inverse=True)
    rows, left = rows.reshape(2, -1), ~np.isin(records, gone)
    group = components(rows[0, words == "match"], rows[1, words == "match"], len(records))
    heirs = np.zeros(len(records), np.int64)
    heirs[group[left]] = records[left]
    lost = ~left[rows].all(axis=0)
    one, other = np.sort(np.where(left, records, heirs[group])[rows], axis=0)
    kept = lost & (one > 0) & (one != other) & (words != "unsure")
    db.insert(
        "decisions",
        one[kept],
        other[kept],
        words[kept],
        reviewers[kept],
        changes[kept],
        verb="REPLACE",
    )
    return np.append(first[lost], second[lost])
