"""The columns that a caller's own stages ask for, which must reach them as they stand."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from linkagekit._pipeline.model import Settings
from linkagekit._stages.levels import LEVEL
from linkagekit.fields import Several

_DEPTH = 5  # a list of groups of parts, whose settings are lists


def _names(part: Any, depth: int) -> Iterator[str]:
    """Yield the texts among a part's settings. No protocol tells them before a fit."""
    if isinstance(part, str):
        yield part.removesuffix(LEVEL)
    elif isinstance(part, Mapping):  # a field of several values may be ours, fed back
        yield from _names([k for k, v in part.items() if not isinstance(v, Several)], depth)
    elif isinstance(part, list | tuple):
        yield from (name for one in part if depth for name in _names(one, depth - 1))
    elif depth and hasattr(part, "__dict__"):
        own = [v for k, v in vars(part).items() if not (k.startswith("_") or k.endswith("_"))]
        yield from _names(own, depth)


def names_in(*parts: Any) -> set[str]:
    """Give every text among the settings of some parts, as any may name a column."""
    return set(_names(parts, _DEPTH))


def named_columns(frames: Sequence[pd.DataFrame], settings: Settings) -> set[str]:
    """Give the columns of every table that the comparator or the classifier names."""
    names = names_in(settings.comparator, settings.classifier)
    return {name for name in names if all(name in frame.columns for frame in frames)}
