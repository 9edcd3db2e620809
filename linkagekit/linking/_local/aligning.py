"""From the caller's tables to aligned ones, with their fields."""

from typing import Any, NamedTuple

import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._pipeline.alignment.declared import check_source, right_names
from linkagekit._pipeline.alignment.learning import learn
from linkagekit._pipeline.alignment.recipes import Alignment
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.must_agree import check_must_agree
from linkagekit.linking._fields import choose_fields, kept_alignment
from linkagekit.records import PreparedTable


class Aligned(NamedTuple):
    """``own`` has the frames as they were given."""

    tables: list[PreparedTable]
    own: list[pd.DataFrame]
    alignment: Alignment | None
    fields: dict[str, KindLike]
    set_aside: dict[str, str]


def align(given: list[Any], settings: Settings, fitted: Model | None) -> Aligned:
    """Apply a fitted model's alignment, or else learn one."""
    check_must_agree(settings.must_agree)
    names = ["table"] if len(given) == 1 else ["left table", "right table"]
    tables = [*map(PreparedTable.of, given, names)]
    own = [table.frame for table in tables]
    check_source(own, settings.source)
    if len(tables) == 2 and settings.columns:
        tables[1] = tables[1].renamed(right_names(own[0], own[1], settings.columns))
    if fitted is not None:
        known = fitted.alignment
        tables = known.apply(tables, names) if known else tables
        return Aligned(tables, own, known, fitted.fields, {})
    headers = [table.frame.columns for table in tables]
    plan = learn([table.frame for table in tables], settings)
    tables = plan.alignment.apply(tables, names)
    frames = [table.frame for table in tables]
    fields, set_aside = choose_fields(frames, headers, settings, plan)
    return Aligned(tables, own, kept_alignment(plan, frames, fields, settings), fields, set_aside)
