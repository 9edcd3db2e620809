"""Versioned files that hold no pickles, written whole or not at all."""

from linkagekit._storage._archive import (
    check_version,
    dump_object,
    load_object,
    read_object,
    save_object,
)
from linkagekit._storage._atomic import (
    PathLike,
    check_path,
    replacing,
    reporting_refusal,
    write_text,
    writing,
)
from linkagekit._storage._estimators import blaming_release
from linkagekit._storage._partial import clear_partials, partial_path
from linkagekit._storage._registry import schema_of, storable
from linkagekit._storage._tree_checks import check_tree

__all__ = [
    "PathLike",
    "blaming_release",
    "check_path",
    "check_tree",
    "check_version",
    "clear_partials",
    "dump_object",
    "load_object",
    "partial_path",
    "read_object",
    "replacing",
    "reporting_refusal",
    "save_object",
    "schema_of",
    "storable",
    "write_text",
    "writing",
]
