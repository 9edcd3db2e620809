"""The ``fields`` argument: a kind, or a built-in kind's name, for each column."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias, cast

import pandas as pd

from linkagekit._support import DerivedName
from linkagekit.errors import InputError
from linkagekit.fields import Kind, as_kind, infer_kind

KindLike: TypeAlias = str | Kind
Fields: TypeAlias = Mapping[str, KindLike]


def check_fields(fields: Fields | None) -> dict[str, KindLike]:
    """Check the kinds, and spell their names alike: ``given name`` becomes ``given_name``."""
    if fields is not None and not isinstance(fields, Mapping):
        raise InputError(
            f"fields must map columns to kinds, as in {{'last_name': 'surname'}}; got {fields!r}."
        )
    return {
        column: kind if isinstance(kind, Kind) else as_kind(kind, column=column).name
        for column, kind in (fields or {}).items()
    }


def fields_for(frames: Sequence[pd.DataFrame], fields: Fields | None) -> dict[str, KindLike]:
    """Check the fields. Derived ones that the frames lack yield to the columns behind them."""
    found: dict[str, KindLike] = {}
    for field, kind in check_fields(fields).items():
        behind = []
        if isinstance(field, DerivedName) and not all(field in frame for frame in frames):
            behind = [c for c in field.columns if all(c in frame for frame in frames)]
        own = {c: infer_kind(*(frame[c] for frame in frames)) for c in behind if c not in found}
        found |= own if behind else {field: kind}
    return found


def kind_key(kind: KindLike) -> Hashable:
    """Identify a kind among its copies, even if it is a dataclass and so has no hash."""
    kind = as_kind(kind)
    return cast(Hashable, type(kind)), repr(vars(kind))


def stated_order(kind: KindLike) -> str | None:
    """Give the order of day and month that a kind of date states."""
    return getattr(as_kind(kind), "order", None)
