"""Fitting a linker to spread tables: counts come from all records, and weights from a sample."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from linkagekit._parts import check_part, clone_part
from linkagekit._support import check_count, worker_count
from linkagekit.blockers import Automatic
from linkagekit.blockers._base import MAX_PAIRS
from linkagekit.blockers._candidates import Listed
from linkagekit.blockers._union import as_blocker
from linkagekit.classifiers import LookAlike
from linkagekit.comparators import Levels
from linkagekit.errors import InputError, LinkagekitWarning
from linkagekit.linking._cluster._blocking import Blocks
from linkagekit.linking._cluster._frequencies import whole_statistics
from linkagekit.linking._cluster._parts import check_blocker, columns_named, kinds_read, within
from linkagekit.linking._cluster._tables import Piece, Spread, piece_of
from linkagekit.linking._cluster._tasks import Cluster, each
from linkagekit.linking._cluster._trials import choose_rules
from linkagekit.linking._job import Job
from linkagekit.linking._model import Model
from linkagekit.linking._scoring import Comparison
from linkagekit.linking._training import fit_label_free, is_label_free
from linkagekit.records._kinds import check_fields
from linkagekit.records._stage import fit_stage

if TYPE_CHECKING:
    from linkagekit.linking._linker import Linker

SURVEYED = 50_000
_MOST_ROWS, _MOST_PAIRS = 100_000, 1_000_000
_PAIRS_PER_RECORD = 100
FIT_HERE = (
    "Fit without client=, on a sample of the tables that fits in memory, then link with client=."
)


def _unfitted(linker: "Linker", seed: int) -> tuple[Any, Levels, Any]:
    blocker = clone_part(as_blocker(Automatic() if linker.blocker is None else linker.blocker))
    check_blocker(blocker)
    for part in within(blocker):
        if isinstance(part, Automatic):
            part.neighbours = 0
    comparator = Levels() if linker.comparator is None else linker.comparator
    if type(comparator) is not Levels:
        raise InputError(f"Only Levels can be fitted on a cluster, not {comparator!r}. {FIT_HERE}")
    classifier = LookAlike() if linker.classifier is None else linker.classifier
    check_part(classifier, "fit", "classifier")
    if not is_label_free(classifier):
        raise InputError(f"{classifier!r} needs labels, which a cluster can't use. {FIT_HERE}")
    return blocker, comparator, clone_part(classifier, seed)


def _fit_classifier(model: Model, spread: Spread, blocks: Blocks, linker: "Linker") -> None:
    """Learn from the candidates that a sample of left records has in the whole right table."""
    rows = min(_MOST_ROWS, spread.sizes[0] * _MOST_PAIRS / max(blocks.most, 1))
    joined, _ = spread.with_records(blocks.pairs(rows), 1)
    held = spread.cluster.hold(each(pd.DataFrame.copy, joined._meta, joined), "Sampling pairs")
    pairs, left = pd.concat(spread.cluster.collect(held, pd.DataFrame.copy)), spread.sample(0, rows)
    piece, i, j = piece_of(spread.layout, model.fields, pairs, left)
    del pairs, held
    none = np.zeros(0, np.int64)
    fit_label_free(
        model.classifier,
        Comparison(model.comparator, piece),
        model.comparator,
        Listed(i, j, len(left), False),
        (none, none, np.zeros(0, bool)),
        linker.compete,
        linker.seed or 0,
        worker_count(linker.n_jobs),
        spread.sizes[1],
    )


def fit_spread(
    linker: "Linker", cluster: Cluster, tables: tuple[Any, Any], id: str | None
) -> tuple[Spread, Blocks]:
    """Fit the linker. What is returned can be used to link the same tables."""
    seed = 0 if linker.seed is None else check_count(linker.seed, "seed", 0)
    blocker, comparator, classifier = _unfitted(linker, seed)
    named = [*check_fields(linker.fields), *check_fields(comparator.fields)]
    columns = None if linker.fields is None else [*named, *columns_named(blocker)]
    spread = Spread(cluster, tables, id, linker.columns, columns)
    if linker.blocker is None:  # the budget of pairs bounds the work, however large the tables
        blocker.max_pairs = max(MAX_PAIRS, _PAIRS_PER_RECORD * sum(spread.sizes))

    left, right = (spread.sample(side, SURVEYED) for side in (0, 1))
    Job.require_records(left, right)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LinkagekitWarning)  # the whole columns give them below
        job = Job(spread.layout.records(left), spread.layout.records(right), linker.fields, None)
    fields, set_aside = dict(job.tables.fields), job.set_aside
    del job
    if linker.fields is None:
        set_aside |= dict.fromkeys(spread.unshared, "in one table only")
    spread.read_formats(fields.items())
    sample = Piece(spread.layout, left, right, fields)
    blocker, comparator = fit_stage(blocker, sample, seed), fit_stage(comparator, sample, seed)
    spread.read_formats(kinds_read(blocker, comparator))
    for part in within(blocker):
        if isinstance(part, Automatic):
            choose_rules(part, spread, sample)
    del left, right, sample

    blocks = Blocks(spread, blocker)
    comparator.statistics_ = whole_statistics(spread, comparator.fields_)
    model = Model(fields, blocker, comparator, classifier)
    _fit_classifier(model, spread, blocks, linker)
    linker.model_, linker.set_aside_ = model, set_aside
    return spread, blocks
