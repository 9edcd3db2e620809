"""One run of a linker on Dask. All that can be refused is refused before any work."""

from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._pairs.candidates import Listed
from linkagekit._pairs.evidence import NO_ANSWERS, Answers
from linkagekit._parts import offers
from linkagekit._pipeline.alignment.declared import check_source
from linkagekit._pipeline.alignment.learning import Plan, asks_for_alignment, learn
from linkagekit._pipeline.alignment.recipes import Alignment, describe
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.must_agree import Reading, check_must_agree, learn_must_agree
from linkagekit._pipeline.scoring import Comparison
from linkagekit._stages.blocking import MAX_PAIRS, blockers_in, key_columns
from linkagekit._stages.comparing import columns_read
from linkagekit._stages.fitting import fit_stage
from linkagekit._stages.levels import statistics_of
from linkagekit._storage import PathLike
from linkagekit.blockers import Blocker
from linkagekit.fields import as_kind, infer_kind
from linkagekit.linking._backend import Training
from linkagekit.linking._dask.answers import answered
from linkagekit.linking._dask.blocking import Blocks
from linkagekit.linking._dask.evidence import PartitionedEvidence, Rules
from linkagekit.linking._dask.joining import right_records
from linkagekit.linking._dask.partitions import partition_of
from linkagekit.linking._dask.reading import open_tables, samples_of
from linkagekit.linking._dask.refusals import (
    blocked_on,
    check_model,
    check_resolver,
    rules_of,
)
from linkagekit.linking._dask.resolving import resolve
from linkagekit.linking._dask.result import (
    DistributedDeduplication,
    DistributedLinkage,
    check_output,
    write_folder,
)
from linkagekit.linking._dask.sample import Sample
from linkagekit.linking._dask.sources import source_sizes
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.linking._dask.tasks import Cluster
from linkagekit.linking._fields import choose_fields, compared_fields, kept_alignment
from linkagekit.linking._mismatches import warn_if_zeros_lost
from linkagekit.resolvers import Resolver

SURVEYED, _CHECKED, _REHEARSED = 50_000, 5000, 1000
_MOST_ROWS, _MOST_PAIRS = 100_000, 1_000_000
_PAIRS_PER_RECORD = 100


def _columns_named(model: Model) -> list[str]:
    """List the columns that stages name before they are fitted."""
    keys = [key for rule in rules_of(model.blocker) for key in rule.keys]
    parts = [*blockers_in(model.blocker), model.comparator]
    named = (getattr(part, name, None) for part in parts for name in ("columns", "fields"))
    listed = (own for own in named if isinstance(own, list | tuple | dict))
    return [*model.fields, *key_columns(keys), *(column for own in listed for column in own)]


class DaskBackend:
    def __init__(
        self,
        tables: list[Any],
        client: Any,
        id: str | None,
        output: PathLike | None,
    ):
        self._tables, self._client, self._id, self._output = tables, client, id, output
        self.within = len(tables) == 1

    def open(self, settings: Settings, model: Model, *, fitted: bool) -> "DaskJob":
        must_agree, source = check_must_agree(settings.must_agree), settings.source
        check_resolver(settings.resolver, len(self._tables) == 1)
        check_model(model, fitted)
        cluster = Cluster(self._client, settings.progress)
        output = check_output(cluster, self._output)

        says = offers(model.comparator, "columns_read", "compare_prepared", "compare")
        compared = columns_read(model.comparator) if fitted else None
        # A comparator that reads the records as typed may rely on their dtypes.
        as_arrow = compared is not None if fitted else says
        frames = open_tables(self._tables, self._id, settings.columns, as_arrow)
        check_source([frame._meta for frame in frames], source)

        def read(
            alignment: Alignment | None, columns: list[str], everything: bool
        ) -> PartitionedTables:
            columns = [*columns, *must_agree, *([] if source is None else [source])]
            return PartitionedTables(
                cluster, frames, self._id, alignment, columns, everything=everything, source=source
            )

        if fitted:
            kinds = [*model.fields.items(), *blocked_on(model.blocker), *(compared or ())]
            whole = read(model.alignment, [column for column, _ in kinds], compared is None)
            whole.keep_styles()
            size = SURVEYED if must_agree else _CHECKED
            rows = [whole.sample(side, size) for side in range(len(frames))]
            sample, known = Sample(whole, rows, model.fields), statistics_of(model.comparator)
            warn_if_zeros_lost(sample)
            readings = _prepared(whole, sample, kinds, compared is None, settings, known)
            return DaskJob(whole, sample, model.alignment, {}, readings, settings, model, output)
        plan = learn(samples_of(cluster, frames, self._id, _wanted(frames, settings)), settings)
        named = [*_columns_named(model), *plan.alignment.recipes]
        whole = read(plan.alignment, named, settings.fields is None or not says)
        return DaskJob(whole, *_survey(whole, settings, model, plan), settings, model, output)


def _prepared(
    whole: PartitionedTables,
    sample: Sample,
    kinds: list[tuple[str, KindLike]],
    typed: bool,
    settings: Settings,
    known: Mapping[str, Any],
) -> dict[str, Reading]:
    """Have the workers normalise the columns. Say how to read those that must agree."""
    agreeing = {
        column: sample.fields.get(column)
        or infer_kind(*(own.frame[column] for own in sample.prepared), kinds=settings.kinds)
        for column in settings.must_agree
    }
    whole.prepare([*kinds, *agreeing.items()], typed)
    sample.widen()
    return learn_must_agree(sample.with_fields(agreeing), [*agreeing], settings.kinds, known)


def _rehearse(sample: Sample, model: Model) -> tuple[list[tuple[str, KindLike]], bool]:
    """Fit on a few rows, to see which columns are read as which kinds, and if any as typed."""
    few = sample.head(_REHEARSED)
    blocker, comparator = fit_stage(model.blocker, few), fit_stage(model.comparator, few)
    sample.to_count = few.to_count
    compared = columns_read(comparator)
    kinds = [*sample.fields.items(), *few.asked, *blocked_on(blocker), *(compared or ())]
    return kinds, compared is None


def _wanted(frames: list[Any], settings: Settings) -> set[str] | None:
    """Name the only columns that an alignment can use; None if it may use any."""
    if settings.fields is None or asks_for_alignment(frames, settings):
        return None
    lists = (own for own in (settings.columns or {}).values() if isinstance(own, list | tuple))
    return {*settings.fields, *settings.must_agree, *(column for own in lists for column in own)}


def _survey(
    whole: PartitionedTables, settings: Settings, model: Model, plan: Plan
) -> tuple[Sample, Alignment, dict[str, str], dict[str, Reading]]:
    """Choose the fields from a sample, and have the workers prepare what the stages will read."""
    if settings.blocker is None:  # the budget of pairs bounds the work, however large the tables
        vars(model.blocker)["max_pairs"] = max(MAX_PAIRS, _PAIRS_PER_RECORD * sum(whole.lengths))
    rows = [whole.sample(side, SURVEYED) for side in range(len(whole.frames))]
    frames = [whole.layout.records(own, side) for side, own in enumerate(rows)]
    fields, set_aside = choose_fields(frames, whole.headers, settings, plan)
    whole.read_formats(fields.items())
    sample = Sample(whole, rows, fields)
    warn_if_zeros_lost(sample)
    readings = _prepared(whole, sample, *_rehearse(sample, model), settings, {})
    return sample, kept_alignment(plan, frames, fields, settings), set_aside, readings


class DaskJob:
    _blocks: Blocks

    def __init__(
        self,
        whole: PartitionedTables,
        sample: Sample,
        alignment: Alignment | None,
        set_aside: dict[str, str],
        must_agree: dict[str, Reading],
        settings: Settings,
        model: Model,
        output: Path | None,
    ):
        self.tables, self.alignment, self.set_aside = sample, alignment, set_aside
        self._whole, self._settings, self._output = whole, settings, output
        self._must_agree, self._sources = must_agree, source_sizes(whole)
        self._model = model

    def answers(self, answers: Any, name: str) -> Answers:
        return answered(self._whole, answers, name, self._must_agree)

    def without(self, columns: list[str], reason: str) -> "DaskJob":
        narrower = copy(self)
        fields = {c: kind for c, kind in self.tables.fields.items() if c not in columns}
        narrower.tables, narrower.set_aside = (
            self.tables.with_fields(fields),
            self.set_aside | dict.fromkeys(columns, reason),
        )
        narrower.alignment = self.alignment and self.alignment.only([*fields, *self._must_agree])
        # With fewer fields the stages may read the others differently, as words for example.
        self._whole.prepare_too(_rehearse(narrower.tables, self._model)[0])
        return narrower

    def block(self, blocker: Blocker) -> None:
        self.tables.release()
        self._blocks = Blocks(self._whole, blocker, self.tables)

    def training(self, model: Model, labels: Answers = NO_ANSWERS) -> Training:
        """Fetch the candidates that a sample of left records has in the whole right table.

        The sample takes in the left records of the labelled pairs.
        """
        whole, blocks, also = self._whole, self._blocks, labels.i.astype(np.uint64)
        rows = max(min(_MOST_ROWS, whole.sizes[0] * _MOST_PAIRS / max(blocks.most, 1)), 1)
        pairs = blocks.pairs_of(rows, also)
        right = right_records(whole, pairs, whole.compared)
        pairs, right = map(
            whole.cluster.fetch, (pairs, whole.cluster.hold(right, "Sampling pairs"))
        )
        left, found = whole.sample(0, rows, also)[["row", *whole.compared]], len(pairs)
        if len(also):
            answers = pd.DataFrame({"i": labels.i, "j": labels.j})
            pairs = pd.concat([pairs, answers], ignore_index=True)
            right = pd.concat([right, whole.fetch_records(answers)[1]])
        right = right.take(np.unique(right["row"].to_numpy(), return_index=True)[1])
        # The first rows of one table meet only later ones, as if those were another table.
        within = whole.layout.dedupe and len(left) == whole.sizes[0]
        partition, i, j = partition_of(
            whole.layout, model.fields, pairs, left, right, within=within
        )
        candidates = Listed(i[:found], j[:found], len(left), within)
        comparison = Comparison(model.comparator, partition)
        return Training(comparison, candidates, Answers(i[found:], j[found:], labels.matches))

    def evidence(self, model: Model, decisions: Answers) -> PartitionedEvidence:
        pairs = self._blocks.all_pairs()
        return PartitionedEvidence(
            self._whole, model, pairs, Rules(self._must_agree, decisions), self._sources
        )

    def resolve(
        self,
        model: Model,
        evidence: PartitionedEvidence,
        resolver: Resolver,
        set_aside: dict[str, str],
    ) -> DistributedLinkage | DistributedDeduplication:
        del self._blocks  # the workers can free the pairs
        cluster, (fields, set_aside) = self._whole.cluster, compared_fields(model, set_aside)
        result = (DistributedDeduplication if self.tables.dedupe else DistributedLinkage)(
            **resolve(self._whole, evidence, resolver, self._settings.min_score),
            candidates=evidence.candidates,
            # By name, so that the folder loads without the definitions of a user's kinds.
            fields={column: as_kind(kind).name for column, kind in fields.items()},
            set_aside=set_aside,
            alignment=describe(model.alignment, fields),
        )
        return result if self._output is None else write_folder(cluster, result, self._output)
