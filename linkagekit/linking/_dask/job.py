"""One run of a linker on Dask. All that can be refused is refused before any work."""

from pathlib import Path
from typing import Any

from linkagekit._pairs.candidates import Listed
from linkagekit._pairs.evidence import NO_ANSWERS, Answers
from linkagekit._parts import offers
from linkagekit._pipeline.alignment.learning import Plan, asks_for_alignment, learn
from linkagekit._pipeline.alignment.recipes import Alignment, describe
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.must_agree import check_must_agree
from linkagekit._pipeline.scoring import Comparison
from linkagekit._stages.blocking import MAX_PAIRS, blockers_in, key_columns
from linkagekit._stages.comparing import columns_read
from linkagekit._stages.fitting import fit_stage
from linkagekit._storage import PathLike
from linkagekit.blockers import Blocker
from linkagekit.errors import InputError
from linkagekit.fields import as_kind
from linkagekit.linking._backend import Training
from linkagekit.linking._dask.blocking import Blocks
from linkagekit.linking._dask.evidence import PartitionedEvidence
from linkagekit.linking._dask.partitions import partition_of
from linkagekit.linking._dask.refusals import (
    FIT_HERE,
    check_model,
    check_resolver,
    rules_of,
)
from linkagekit.linking._dask.resolving import kept_scores, resolve
from linkagekit.linking._dask.result import (
    DistributedDeduplication,
    DistributedLinkage,
    check_output,
    write_folder,
)
from linkagekit.linking._dask.sample import Sample
from linkagekit.linking._dask.tables import PartitionedTables, open_tables, samples_of
from linkagekit.linking._dask.tasks import Cluster
from linkagekit.linking._fields import choose_fields, compared_fields, kept_alignment
from linkagekit.linking._mismatches import warn_if_zeros_lost
from linkagekit.resolvers import Resolver

SURVEYED = 50_000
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
        labels: Any,
        decisions: Any,
    ):
        if labels is not None:
            raise InputError(f"labels= can't be learned from on a cluster. {FIT_HERE}")
        if decisions is not None:
            raise InputError(
                "decisions= can't be used on a cluster. Run without them, then apply the pairs "
                "that were accepted and rejected to the result."
            )
        self._tables, self._client, self._id, self._output = tables, client, id, output
        self.within = len(tables) == 1

    def open(self, settings: Settings, model: Model, *, fitted: bool) -> "DaskJob":
        if check_must_agree(settings.must_agree):
            raise InputError(
                "must_agree= can't be used on a cluster. Run without client=, or leave it out and "
                "drop the links whose values differ from the result."
            )
        if settings.source is not None:
            raise InputError(
                "source= can't be used on a cluster. Run without client=, or leave it out and "
                "name the column in ignore=."
            )
        check_resolver(settings.resolver, len(self._tables) == 1)
        check_model(model, fitted)
        cluster = Cluster(self._client, settings.progress)
        output = check_output(cluster, self._output)

        frames = open_tables(self._tables, self._id, settings.columns)

        def read(
            alignment: Alignment | None, columns: list[str], everything: bool
        ) -> PartitionedTables:
            return PartitionedTables(
                cluster, frames, self._id, alignment, columns, everything=everything
            )

        if fitted:
            compared = columns_read(model.comparator)
            blocked = (item for rule in rules_of(model.blocker) for item in rule.fields_.items())
            kinds = [*model.fields.items(), *blocked, *(compared or ())]
            whole = read(model.alignment, [column for column, _ in kinds], compared is None)
            whole.keep_styles()
            whole.prepare(kinds, typed=compared is None)
            none = [frame._meta for frame in whole.frames]
            return DaskJob(
                whole, Sample(whole, none, model.fields), model.alignment, {}, settings, output
            )
        says = offers(model.comparator, "columns_read", "compare_prepared", "compare")
        plan = learn(samples_of(cluster, frames, self._id, _wanted(frames, settings)), settings)
        named = [*_columns_named(model), *plan.alignment.recipes]
        whole = read(plan.alignment, named, settings.fields is None or not says)
        sample, alignment, set_aside = _survey(whole, settings, model, plan)
        return DaskJob(whole, sample, alignment, set_aside, settings, output)


def _wanted(frames: list[Any], settings: Settings) -> set[str] | None:
    """Name the only columns that an alignment can use; None if it may use any."""
    if settings.fields is None or asks_for_alignment(frames, settings):
        return None
    lists = (own for own in (settings.columns or {}).values() if isinstance(own, list | tuple))
    return {*settings.fields, *(column for own in lists for column in own)}


def _survey(
    whole: PartitionedTables, settings: Settings, model: Model, plan: Plan
) -> tuple[Sample, Alignment, dict[str, str]]:
    """Choose the fields from a sample, and have the workers prepare what the stages will read."""
    if settings.blocker is None:  # the budget of pairs bounds the work, however large the tables
        vars(model.blocker)["max_pairs"] = max(MAX_PAIRS, _PAIRS_PER_RECORD * sum(whole.lengths))
    rows = [whole.sample(side, SURVEYED) for side in range(len(whole.frames))]
    frames = [whole.layout.records(own, side) for side, own in enumerate(rows)]
    fields, set_aside = choose_fields(frames, whole.headers, settings, plan)
    whole.read_formats(fields.items())
    sample = Sample(whole, rows, fields)
    warn_if_zeros_lost(sample)
    # A rehearsal shows which columns the stages read, and as which kinds.
    blocker, comparator = fit_stage(model.blocker, sample), fit_stage(model.comparator, sample)
    blocked = [item for rule in rules_of(blocker) for item in rule.fields_.items()]
    compared = columns_read(comparator)
    whole.prepare([*fields.items(), *sample.asked, *blocked, *(compared or ())], compared is None)
    sample.widen()
    return sample, kept_alignment(plan, frames, fields, settings), set_aside


class DaskJob:
    _blocks: Blocks

    def __init__(
        self,
        whole: PartitionedTables,
        sample: Sample,
        alignment: Alignment | None,
        set_aside: dict[str, str],
        settings: Settings,
        output: Path | None,
    ):
        self.tables, self.alignment, self.set_aside = sample, alignment, set_aside
        self._whole, self._settings, self._output = whole, settings, output

    def answers(self, answers: Any, name: str) -> Answers:
        return NO_ANSWERS  # the back end has refused any

    def without(self, columns: list[str], reason: str) -> None:
        return None

    def block(self, blocker: Blocker) -> None:
        self.tables.release()
        self._blocks = Blocks(self._whole, blocker)

    def training(self, model: Model) -> Training:
        """Fetch the candidates that a sample of left records has in the whole right table."""
        whole, blocks = self._whole, self._blocks
        rows = max(min(_MOST_ROWS, whole.sizes[0] * _MOST_PAIRS / max(blocks.most, 1)), 1)
        joined, _ = whole.with_records(blocks.pairs(rows), whole.compared, by_right=True)
        pairs = whole.cluster.fetch(whole.cluster.hold(joined, "Sampling pairs"))
        left = whole.sample(0, rows)[["row", *whole.compared]]
        # The first rows of one table meet only later ones, as if those were another table.
        within = whole.layout.dedupe and len(left) == whole.sizes[0]
        partition, i, j = partition_of(whole.layout, model.fields, pairs, left, within=within)
        return Training(Comparison(model.comparator, partition), Listed(i, j, len(left), within))

    def evidence(self, model: Model, decisions: Answers) -> PartitionedEvidence:
        pairs = self._blocks.pairs(self._whole.sizes[0])
        self._blocks.release()
        return PartitionedEvidence(self._whole, model, pairs)

    def resolve(
        self,
        model: Model,
        evidence: PartitionedEvidence,
        resolver: Resolver,
        set_aside: dict[str, str],
    ) -> DistributedLinkage | DistributedDeduplication:
        cluster, (fields, set_aside) = self._whole.cluster, compared_fields(model, set_aside)
        scores = kept_scores(cluster, evidence.take(), self._settings.min_score)
        result = (DistributedDeduplication if self.tables.dedupe else DistributedLinkage)(
            **resolve(self._whole, scores, resolver),
            candidates=evidence.candidates,
            # By name, so that the folder loads without the definitions of a user's kinds.
            fields={column: as_kind(kind).name for column, kind in fields.items()},
            set_aside=set_aside,
            alignment=describe(model.alignment, fields),
        )
        return result if self._output is None else write_folder(cluster, result, self._output)
