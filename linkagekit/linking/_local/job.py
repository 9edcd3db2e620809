"""The tables of one run in this process, in an order that doesn't depend on how they were given."""

import os
from typing import Any

from scipy.special import expit

from linkagekit._columns.roles import are_people
from linkagekit._pairs.answers import answered_rows
from linkagekit._pairs.candidates import Candidates
from linkagekit._pairs.evidence import NO_ANSWERS, Answers
from linkagekit._pipeline.alignment.recipes import Alignment
from linkagekit._pipeline.doubts import CONFIDENT, warn_of_doubts
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.must_agree import (
    check_decisions,
    check_must_agree,
    doubt_vetoes,
    read_must_agree,
)
from linkagekit._pipeline.scoring import Comparison, weigh
from linkagekit._pipeline.self_check import Outcome, self_check
from linkagekit._stages.blocking import candidates_of
from linkagekit._stages.levels import statistics_of
from linkagekit._support import Ints
from linkagekit.blockers import Blocker
from linkagekit.errors import InputError
from linkagekit.linking._backend import Training
from linkagekit.linking._local.aligning import align
from linkagekit.linking._local.evidence import LocalEvidence
from linkagekit.linking._local.ordered import OrderedTables
from linkagekit.linking._local.resolving import Scores, resolve_clusters, resolve_links
from linkagekit.linking._mismatches import warn_if_zeros_lost
from linkagekit.linking._results import Deduplication, Linkage
from linkagekit.records import Tables
from linkagekit.resolvers import Resolver

_IF_DISTINCT = (
    " A source's own look-alikes may have misled the fit. If each source lists a thing only once, "
    "use link() for two, or EntityIndex.create() for more: they can learn between sources alone."
)


class LocalBackend:
    def __init__(self, tables: list[Any], decisions: Any = None, **options: object):
        """Refuse what makes sense only with a client."""
        for name, value in options.items():
            if value is not None:
                advice = " and call set_index() on each table" if name == "id" else ""
                raise InputError(
                    f"{name}= is for linking on a cluster. Pass client=, or leave it out{advice}."
                )
        for table in tables:
            if isinstance(table, str | os.PathLike) or hasattr(table, "__dask_graph__"):
                raise InputError(
                    "Without client=, a table must be a DataFrame in memory. Read a file with "
                    "linkagekit.read_table(), call compute() on a Dask frame, or pass client=."
                )
        self._tables, self.within = tables, len(tables) == 1
        self._decisions = decisions

    def open(self, settings: Settings, model: Model, *, fitted: bool) -> "LocalJob":
        must_agree = check_must_agree(settings.must_agree)
        aligned = align(self._tables, settings, model if fitted else None)
        tables, own, alignment, fields, set_aside = aligned
        ordered = OrderedTables(Tables(tables[0], tables[1] if tables[1:] else None, fields), own)
        warn_if_zeros_lost(ordered.tables)
        known = statistics_of(model.comparator) if fitted else {}
        ordered.must_agree = read_must_agree(ordered.tables, must_agree, settings.kinds, known)
        job = LocalJob(ordered, alignment, set_aside, settings)
        job.answers(self._decisions, "decisions")  # refuses a contradiction before the fit
        return job


class LocalJob:
    _candidates: Candidates

    def __init__(
        self,
        ordered: OrderedTables,
        alignment: Alignment | None,
        set_aside: dict[str, str],
        settings: Settings,
    ):
        self.ordered, self.tables, self.set_aside = ordered, ordered.tables, set_aside
        self.alignment = alignment
        self._settings = settings
        self._comparison: Comparison | None = None
        self._decided: tuple[Any, Answers] = None, NO_ANSWERS

    def answers(self, answers: Any, name: str) -> Answers:
        if answers is None:
            return NO_ANSWERS
        if name == "decisions" and answers is self._decided[0]:  # so that they warn only once
            return self._decided[1]
        left, right = self.tables.frames
        rows = answered_rows(answers, name, left.index, None if right is None else right.index)
        if name == "decisions":
            check_decisions(self.ordered.must_agree, rows, self.tables)
            self._decided = answers, rows
        return rows

    def without(self, columns: list[str], reason: str) -> "LocalJob":
        fields = {c: kind for c, kind in self.tables.fields.items() if c not in columns}
        alignment = self.alignment and self.alignment.only([*fields, *self.ordered.must_agree])
        set_aside = self.set_aside | dict.fromkeys(columns, reason)
        ordered, settings = self.ordered.with_fields(fields), self._settings
        named = list(self.ordered.must_agree)
        ordered.must_agree = read_must_agree(ordered.tables, named, settings.kinds, {})
        return LocalJob(ordered, alignment, set_aside, settings)

    def block(self, blocker: Blocker) -> None:
        self._candidates = candidates_of(blocker, self.tables)

    def training(self, model: Model, labels: Answers = NO_ANSWERS) -> Training:
        if self._comparison is None or self._comparison.comparator is not model.comparator:
            self._comparison = Comparison(model.comparator, self.tables)
        return Training(self._comparison, self._candidates, labels)

    def evidence(self, model: Model, decisions: Answers) -> LocalEvidence:
        constraints = self.ordered.constraints
        return LocalEvidence(
            model, *self.training(model)[:2], decisions, self._settings, constraints
        )

    def _sure_if_free(self, model: Model, decisions: Answers) -> tuple[Ints, Ints]:
        """Give the pairs that would be sure links, if nothing had to agree."""
        free = LocalEvidence(model, *self.training(model)[:2], decisions, self._settings)
        weigh(self._settings, model, free)
        sure = expit(free.final) > CONFIDENT
        return free.i[sure], free.j[sure]

    def resolve(
        self, model: Model, evidence: LocalEvidence, resolver: Resolver, set_aside: dict[str, str]
    ) -> Linkage | Deduplication:
        odds = evidence.outcome()
        scores = Scores.of(self.ordered, odds, self._settings.min_score)
        result: Linkage | Deduplication
        given = self.ordered, model, odds, scores.series, set_aside
        label = None
        if self.tables.dedupe:
            result = Deduplication(*given)
            result.clusters = resolve_clusters(scores, resolver, self.ordered)
            label = result.clusters.to_numpy()[self.ordered.orders[0]]
            outcome = Outcome.of_clusters(label, odds)
        else:
            result = Linkage(*given)
            result.links = resolve_links(scores, resolver, self.ordered)
            outcome = Outcome.of_links(*self.ordered.rows(result.links.index, "the links"), odds)
        findings, vetoes = list[str](), list[str]()
        if must_agree := self.ordered.must_agree:  # which leaves matches out on purpose
            sure = self._sure_if_free(model, evidence.decisions)
            vetoes += doubt_vetoes(must_agree, self.tables, *sure)
        else:
            comparison, settings = self.training(model).comparison, self._settings
            findings = self_check(comparison, model, outcome, settings, settings.source is not None)
            if findings and settings.source is not None and not are_people(model.fields):
                findings[-1] += _IF_DISTINCT
        result.doubts = warn_of_doubts(findings, self.tables, label, vetoes)
        return result
