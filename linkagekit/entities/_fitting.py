"""Aligning whole sources and fitting a linker on them, for a new index or a refit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._columns.declared import check_fields
from linkagekit._columns.sources import MOST_SOURCES
from linkagekit._columns.survey import why_useless
from linkagekit._parts import offers
from linkagekit._pipeline.alignment.declared import excluded
from linkagekit._pipeline.alignment.learning import identifying, sample_of
from linkagekit._pipeline.alignment.named import names_in
from linkagekit._pipeline.alignment.recipes import as_it_is, columns_of
from linkagekit._pipeline.must_agree import check_must_agree, learn_must_agree
from linkagekit._stages.comparing import whole_tables
from linkagekit._stages.levels import statistics_of
from linkagekit._support import warn
from linkagekit._values.several import holds_several
from linkagekit.blockers import Automatic, as_blocker
from linkagekit.entities._matching.distinct import BetweenSources
from linkagekit.entities._sources.folding import check_columns, fold_all
from linkagekit.entities._sources.layout import Columns, Layout, follow, stacked
from linkagekit.entities._state import State
from linkagekit.errors import DataWarning, InputError
from linkagekit.fields import Several
from linkagekit.linking import Linker

_SOURCE = "(source)"


class Source(NamedTuple):
    """A source's restated columns, and its layout, which lacks only its steps."""

    columns: Columns
    layout: Layout

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))


def check_options(options: Linker, headers: Mapping[str, list[str]]) -> None:
    """Refuse what an index can't do, or what names no column, before any work."""
    if options.source is not None:
        raise InputError(
            "An index takes a table for each source, and no source=. To part one table, pass "
            "dict(list(table.groupby(column)))."
        )
    if options.posterior is not None and not offers(
        options.posterior, "predict_prepared", "predict"
    ):
        raise InputError(
            f"{options.posterior!r} needs every pair at once, and an index settles only those that "
            "a batch touches. Use resolvers.Posterior, or give it the method predict_prepared."
        )
    check_must_agree(options.must_agree)
    check_fields(options.fields)
    check_columns(options.columns, headers)
    every = [*dict.fromkeys(header for own in headers.values() for header in own)]
    every += [name for name in options.columns or () if name not in every]
    excluded([pd.DataFrame(columns=every)], replace(options, columns=None))


def _pooled(sizes: list[int]) -> Any:
    """Number each record's source. The fit takes only so many, so the smallest count as one."""
    ranks = np.argsort(np.argsort(np.negative(sizes), kind="stable"))
    return np.repeat(ranks.clip(max=MOST_SOURCES - 1), sizes)


def _useless(tables: list[Columns]) -> list[str]:
    """List the columns that number the rows or name the source, which a stack would hide."""
    reasons: dict[str, set[str | None]] = {}
    for table in tables:
        for name, column in table.items():
            reasons.setdefault(name, set()).add(why_useless([column]))
    return [
        name
        for name, own in reasons.items()
        if own <= {"row numbers", "constant", "empty"} and own != {"empty"}
    ]


def _linker_for(options: Linker, stack: pd.DataFrame, tables: list[Columns]) -> Linker:
    ignore = [column for column in options.ignore or () if column in stack.columns]
    fields = options.fields and {
        name: Several(kind) if name in stack.columns and holds_several(stack[name]) else kind
        for name, kind in check_fields(options.fields).items()
    }
    if len(tables) == 1:
        return replace(options, columns=None, ignore=ignore, fields=fields)
    large = [table for table in tables if len(next(iter(table.values()))) > 2]
    useless = [] if fields else _useless(large)
    return replace(options, columns=None, ignore=[*ignore, *useless], fields=fields, source=_SOURCE)


def _check_shared(state: State, sources: Mapping[str, Source]) -> None:
    """Refuse a source that has no field of the others, and point out what may be one field."""
    has = {
        name: [field for field in state.model.fields if layout.behind([field])]
        for name, layout in state.layouts.items()
    }
    alone = {}
    for name, layout in state.layouts.items() if len(has) > 1 else ():
        theirs = {field for other, own in has.items() if other != name for field in own}
        if theirs.isdisjoint(has[name]):
            raise InputError(
                f"No column of the source {name!r} is like one of the others, so nothing could "
                "link them. If some are, say which, as in columns={'last_name': 'surname'}."
            )
        shared = layout.behind([field for field in has[name] if field in theirs])
        lone = [h for h in layout.behind(has[name]) if h not in shared]
        if found := identifying(pd.DataFrame({h: sources[name].columns[h] for h in lone})):
            alone[name] = found
    if len(alone) > 1 and not state.options.fields:
        (_, one), (_, other) = [*alone.items()][:2]
        listed = " and ".join(f"{own} of {name!r}" for name, own in alone.items())
        warn(
            DataWarning,
            f"The columns {listed} could identify records, but each is compared only within its "
            f"source. If two are one field, say so, as in columns={ {one[0]: other[0]} }.",
        )


def _fit_linker(linker: Linker, stack: pd.DataFrame, labels: Any, distinct: bool) -> None:
    if not distinct:
        linker.fit(stack, labels=labels)
        return
    given = linker.blocker
    linker.blocker = BetweenSources(Automatic() if given is None else as_blocker(given), _SOURCE)
    model = linker.fit(stack, labels=labels).model_
    linker.blocker, linker.model_ = given, replace(model, blocker=model.blocker.blocker)  # type: ignore[attr-defined]


def fit(
    options: Linker,
    sources: Mapping[str, Source],
    names: pd.Index,
    labels: pd.Series | None,
    distinct: bool,
) -> tuple[State, pd.DataFrame]:
    """Give the state, and every record's aligned cells. Both sides of ``labels`` are ``names``."""
    options = replace(options, ignore=[] if options.ignore is None else list(options.ignore))
    samples = {
        name: {
            header: sample_of(own).reset_index(drop=True) for header, own in source.columns.items()
        }
        for name, source in sources.items()
    }
    declared = [*check_fields(options.fields)]
    named = [*declared, *options.must_agree, *sorted(names_in(options.blocker, options.comparator))]
    steps = fold_all(samples, options, [*declared, *options.must_agree], named)
    tables = [follow(steps[name], source.columns) for name, source in sources.items()]
    stack = stacked(tables).set_axis(names)
    linker = _linker_for(options, stack, tables)
    sizes = [source.rows for source in sources.values()]
    _fit_linker(
        linker,
        stack.assign(**{_SOURCE: _pooled(sizes)}) if linker.source else stack,
        labels,
        distinct,
    )
    model = linker.model_
    if whole_tables(model.comparator) == "always":
        raise InputError(
            f"{model.comparator!r} needs every record at once, and an index compares only a "
            "batch's candidates. Use another, such as comparators.Levels."
        )
    # The linker may have split or joined columns too, which is each source's last step.
    own = (
        {field: both[0] for field, both in model.alignment.recipes.items()}
        if model.alignment
        else {}
    )
    used = columns_of(own.values())
    last = own | {c: as_it_is(c) for c in stack.columns if c not in used and c not in own}
    aligned = stacked([follow([last], table) for table in tables])[[*last]].set_axis(names)
    layouts = {
        name: replace(own.layout, steps=[*steps[name], last]) for name, own in sources.items()
    }
    state = State(options, linker, [*last], layouts, {}, len(aligned), distinct)
    known = statistics_of(model.comparator)
    readings = learn_must_agree(state.tables(aligned), options.must_agree, options.kinds, known)
    if not distinct:
        _check_shared(state, sources)
    return replace(state, must_agree=readings), aligned
