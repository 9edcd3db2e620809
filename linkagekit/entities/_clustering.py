"""Fitting on every record and clustering them all, with the checks of a linker's own result."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagekit._columns.roles import are_people
from linkagekit._pipeline.doubts import warn_of_doubts
from linkagekit._pipeline.must_agree import bind_must_agree, doubt_vetoes
from linkagekit._pipeline.self_check import Outcome, self_check
from linkagekit._support import Ints
from linkagekit.entities._answers import stored_labels
from linkagekit.entities._fitting import Source, fit
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.settling import Region, Settled, settle
from linkagekit.entities._matching.weighing import weigh_all
from linkagekit.entities._state import State
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.rows import (
    names_of,
)
from linkagekit.linking import Linker


class Attempt(NamedTuple):
    """A fit and its clusters. ``vetoed`` has the sure pairs that ``must_agree`` forbids."""

    state: State
    settled: Settled
    vetoed: Ints
    outcome: Outcome
    findings: list[str]


def _attempt(
    db: Database,
    options: Linker,
    sources: Mapping[str, Source],
    members: pd.DataFrame,
    distinct: bool,
) -> Attempt:
    names, order = names_of(members), np.argsort(members.index.to_numpy())
    labels = stored_labels(db, pd.Series(names, members.index))
    state, aligned = fit(options, sources, names, labels, distinct)
    region, overlaps = Region(db, state, members.iloc[order]), Overlaps(db, state)
    region.tables = state.tables(aligned.iloc[order])
    weighed, vetoed = weigh_all(state, region.tables, region.records, region.sources, overlaps)
    settled = settle(state, region, weighed, overlaps, overlaps.overlap)
    outcome = Outcome.of_clusters(settled.label, settled.odds)
    findings = self_check(region.comparison, state.model, outcome, state.linker, sourced=True)
    return Attempt(state, settled, vetoed, outcome, findings)


def best_attempt(
    db: Database, options: Linker, sources: Mapping[str, Source], members: pd.DataFrame
) -> Attempt:
    """If a fit on things doubts itself, try one that takes the sources as distinct."""
    first = _attempt(db, options, sources, members, False)
    if not first.findings or len(sources) == 1 or are_people(first.state.model.fields):
        return first
    second = _attempt(db, options, sources, members, True)
    return second if second.outcome.expected_f1 > first.outcome.expected_f1 else first


def doubts_of(attempt: Attempt) -> list[str]:
    """Run the checks that a linker's own result would."""
    state, (region, _, label, *_), vetoed, outcome, findings = attempt
    advice = [] if state.must_agree else [*findings]
    if state.distinct:
        advice.append(
            "The fields can't tell a source's own duplicates from its look-alikes. So two records "
            "of one source are joined only if they are equal, or through other sources."
        )
    sure = (
        np.append(*both) for both in zip((outcome.i, outcome.j), region.rows(vetoed), strict=True)
    )
    vetoes = doubt_vetoes(bind_must_agree(region.tables, state.must_agree), region.tables, *sure)
    ordered = region.tables.in_content_order()
    return warn_of_doubts(advice, ordered, label[ordered.prepared[0].rows], vetoes)
