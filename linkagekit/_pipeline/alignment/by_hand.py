"""A linker's fitted stages, for callers who run them by hand on their own tables."""

from functools import partial
from typing import TypeVar

from linkagekit._pipeline.alignment.declared import right_names
from linkagekit._pipeline.alignment.recipes import Alignment, as_it_is
from linkagekit._stages.fitting import deriving
from linkagekit.records import Tables

T = TypeVar("T")


def _with_fields(alignment: Alignment, tables: Tables) -> Tables:
    """Align the tables only if one lacks a field. Doing so twice could swap columns back."""
    own = list(tables.prepared)
    if all(field in table.frame.columns for table in own for field in alignment.recipes):
        return tables
    if not tables.dedupe:
        pairs = {a: b for a, b in alignment.declared.items() if b in tables.right.columns}
        own[1] = own[1].renamed(right_names(tables.left, tables.right, pairs))
    own = alignment.apply(own, tables.names)
    return Tables(own[0], None if tables.dedupe else own[1], tables.declared)


def for_own_tables(stage: T, alignment: Alignment | None) -> T:
    if alignment is None or all(
        recipe == as_it_is(field) for field, both in alignment.recipes.items() for recipe in both
    ):
        return stage
    return deriving(stage, partial(_with_fields, alignment))
