"""Choosing the fields to compare, among aligned columns."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from linkagekit._columns.declared import KindLike, check_fields
from linkagekit._columns.survey import survey_columns
from linkagekit._pipeline.alignment.learning import Plan, sample_of
from linkagekit._pipeline.alignment.recipes import Alignment, columns_of
from linkagekit._pipeline.alignment.styles import style_of
from linkagekit._pipeline.model import Model, Settings
from linkagekit._stages.comparing import columns_read
from linkagekit.errors import InputError
from linkagekit.fields import infer_kind
from linkagekit.linking._mismatches import warn_if_unpaired


def choose_fields(
    frames: Sequence[pd.DataFrame], headers: Sequence[pd.Index], settings: Settings, plan: Plan
) -> tuple[dict[str, KindLike], dict[str, str]]:
    """Return the fields of aligned frames, and why each other of their own ``headers`` is not."""
    if not all(map(len, frames)):
        raise InputError("A table is empty, so there is nothing to learn from. Check its file.")
    recipes, reasons = plan.alignment.recipes, dict[str, str]()
    if settings.fields is None:
        compared = (field for field in recipes if field not in plan.uncompared)
        columns = {field: [frame[field] for frame in frames] for field in compared}
        fields, reasons = survey_columns(columns, settings.kinds, plan.kinds)
        for field in (f for f in columns if f in plan.named and "copy" in reasons.get(f, "")):
            fields[field] = plan.kinds.get(field) or infer_kind(
                *columns[field], kinds=settings.kinds
            )
            del reasons[field]
        reasons |= dict.fromkeys(plan.uncompared, "ignored")
        if fields:
            warn_if_unpaired(plan.unpaired)
    else:
        declared = check_fields(settings.fields).items()
        fields = {c: plan.kinds.get(c, kind) for c, kind in declared if c not in plan.excluded}
    set_aside = {}
    for side, own in enumerate(headers):
        used = {*columns_of(recipes[field][side] for field in fields if field in recipes)}
        why = {c: reasons[field] for field in reasons for c in columns_of([recipes[field][side]])}
        for column in own:
            if column in used or (column in fields and column not in recipes):
                continue
            otherwise = "in one table only" if settings.fields is None else "not in fields="
            if settings.fields is None and all(column in other for other in headers):
                otherwise = "not aligned"
            set_aside[column] = plan.excluded.get(column) or why.get(column, otherwise)
    if not fields:
        raise InputError(
            f"There is no column to compare; set aside: {set_aside}. If the tables name "
            "their columns differently, map them, as in columns={'last_name': 'surname'}."
        )
    if nested := [column for column in fields if isinstance(column, tuple)]:
        raise InputError(f"The column {nested[0]!r} has several levels. Give each one name.")
    return fields, set_aside


def kept_alignment(
    plan: Plan, frames: Sequence[pd.DataFrame], fields: dict[str, KindLike], settings: Settings
) -> Alignment:
    """Keep what later batches need: the recipes in use, and the styles of these aligned frames."""
    alignment, styles = plan.alignment.only([*fields, *settings.must_agree]), {}
    samples = [*map(sample_of, frames)]
    for field in alignment.recipes:
        columns = [sample[field] for sample in samples]
        kind = fields.get(field) or infer_kind(*columns, kinds=settings.kinds)
        if any(shown := tuple(style_of(column, kind) for column in columns)):
            styles[field] = shown
    return replace(alignment, styles=styles)


def compared_fields(
    model: Model, set_aside: dict[str, str]
) -> tuple[dict[str, KindLike], dict[str, str]]:
    """Return the fields that the comparator reads, and why each other column is not compared."""
    read = columns_read(model.comparator)
    fields = {c: kind for c, kind in model.fields.items() if read is None or c in dict(read)}
    return fields, set_aside | {c: "no comparator" for c in model.fields if c not in fields}
