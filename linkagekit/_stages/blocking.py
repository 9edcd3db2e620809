"""Getting the candidates of any blocker."""

import inspect
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from linkagekit._pairs.candidates import Candidates, Listed
from linkagekit._parts import offers
from linkagekit._support import check_count
from linkagekit.errors import InputError, TooManyPairsError
from linkagekit.fields import Prefix
from linkagekit.records import Tables

MAX_PAIRS = 200_000_000


def too_many(blocker: object, count: int, limit: int, cause: str = "") -> TooManyPairsError:
    return TooManyPairsError(
        f"{blocker!r} would make {count:,} pairs, and the limit is {limit:,}. "
        f"{cause}Block on more columns, or raise max_pairs."
    )


def candidates_of(blocker: Any, tables: Tables, limit: int = MAX_PAIRS) -> Candidates:
    """Run any fitted blocker. ``limit`` is for one that can count but has no ``max_pairs``."""

    def can(method: str) -> bool:
        """A blocker may have a helper of such a name, so its arguments must be ours too."""
        found = getattr(blocker, method) if offers(blocker, method, "pairs") else None
        return callable(found) and "right" in inspect.signature(found).parameters

    if offers(blocker, "pairs_prepared", "pairs"):
        found: Candidates = blocker.pairs_prepared(tables)
        return found
    if can("count"):
        limit = check_count(getattr(blocker, "max_pairs", limit), "max_pairs", 0)
        if (count := blocker.count(*tables.frames)) > limit:
            raise too_many(blocker, count, limit)
    chunks = blocker.chunks(*tables.frames) if can("chunks") else [blocker.pairs(*tables.frames)]
    none = np.zeros(0, np.int64)
    rows = [tables.positions(chunk, f"the pairs from {blocker!r}") for chunk in chunks]
    i, j = map(np.concatenate, zip((none, none), *rows, strict=True))
    return Listed(i, j, len(tables.left), tables.dedupe)


def _members(blocker: Any) -> list[Any]:
    divided = offers(blocker, "exact_rules", "pairs", "pairs_prepared")
    return list(blocker.exact_rules()) if divided else [blocker]


def blockers_in(blocker: Any) -> Iterator[Any]:
    """Yield a blocker and all those that it is the union of."""
    yield blocker
    for member in _members(blocker):
        if member is not blocker:
            yield from blockers_in(member)


def members_of(blocker: Any) -> list[Any]:
    """List the exact rules and other blockers that together give a blocker's pairs."""
    return [one for one in blockers_in(blocker) if any(own is one for own in _members(one))]


def key_columns(keys: Sequence[Any]) -> list[str]:
    """List the columns that keys are known to read, and refuse what is no key."""
    columns = []
    for key in keys:
        if isinstance(key, Prefix):
            check_count(key.length, "A prefix's length")
        if isinstance(key, list | tuple | set):
            raise InputError(f"Pass the keys one by one, as in Exact('a', 'b'), not as {key!r}.")
        if not isinstance(key, Hashable) and not callable(key):
            raise InputError(
                f"{key!r} is no blocking key. Give a column's name, blockers.Soundex, "
                "blockers.Prefix or a function."
            )
        if hasattr(key, "derive"):
            columns.append(key.column)
        elif not callable(key):
            columns.append(key)
    return columns
