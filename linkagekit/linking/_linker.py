"""The stages of a linkage, composed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, overload

from linkagekit._parts import check_part, clone_part
from linkagekit._storage._archive import load_object, save_object
from linkagekit._storage._atomic import PathLike
from linkagekit._storage._registry import storable
from linkagekit._support import check_count, check_share, worker_count
from linkagekit.blockers import Automatic, Blocker
from linkagekit.blockers._union import as_blocker
from linkagekit.classifiers import LookAlike
from linkagekit.classifiers._protocol import as_classifier
from linkagekit.comparators import Comparator, Levels
from linkagekit.comparators._base import as_comparator
from linkagekit.errors import FileFormatError, InputError, NotFittedError
from linkagekit.linking._cluster._entry import check_local, fit_on, link_on
from linkagekit.linking._cluster._result import DistributedLinkage
from linkagekit.linking._job import Job
from linkagekit.linking._model import Model, Odds
from linkagekit.linking._resolving import Scores, resolve_clusters, resolve_links
from linkagekit.linking._results import Deduplication, Linkage
from linkagekit.linking._scoring import Comparison, weighs_evidence
from linkagekit.linking._training import fit_label_free, fit_supervised, is_label_free
from linkagekit.records._stage import fit_stage
from linkagekit.resolvers import AverageLinkage, ManyToMany, Resolver

_VERSION = 1


@storable("linking.Linker")
@dataclass(kw_only=True)
class Linker:
    """Block, compare, classify and resolve. With no arguments it needs no labels or settings.

    Parameters
    ----------
    fields
        The columns to compare, and their kinds. By default they are inferred.
    columns
        For tables whose columns are named differently, a dict from left names to right names.
    blocker
        A blocker or a list of them; by default :class:`~linkagekit.blockers.Automatic`.
    comparator
        A comparator or a list of them; by default :class:`~linkagekit.comparators.Levels`.
    classifier
        By default :class:`~linkagekit.classifiers.LookAlike`. A supervised one needs labels.
    resolver
        By default, :class:`~linkagekit.resolvers.ManyToMany` for two tables and
        :class:`~linkagekit.resolvers.AverageLinkage` for one.
    compete
        Whether a label-free model lowers the scores of pairs whose records have better partners.
        How much depends on the duplicates that it finds, so clean tables link one to one.
    min_score
        Pairs that score less are not kept.
    seed
        Seeds the parts that have no seed of their own.
    n_jobs
        The number of threads; -1 is one for each core.
    progress
        Show a bar if the work takes long.

    Examples
    --------
    >>> from linkagekit import datasets, metrics
    >>> left, right = datasets.population(500, seed=0)
    >>> truth = metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    >>> links = Linker().fit(left, right).link(left, right).links
    >>> metrics.evaluate(links, truth).f1 > 0.98
    True
    """

    fields: Mapping[str, str] | None = None
    columns: Mapping[str, str] | None = None
    blocker: Blocker | Sequence[Blocker] | None = None
    comparator: Comparator | Sequence[Comparator] | None = None
    classifier: Any = None
    resolver: Resolver | None = None
    compete: bool = True
    min_score: float = 0.01
    seed: int | None = None
    n_jobs: int | None = -1
    progress: bool = True

    def fit(
        self,
        left: Any,
        right: Any = None,
        *,
        labels: Any = None,
        client: Any = None,
        id: str | None = None,
    ) -> Self:
        """Learn from two tables, or from one for de-duplication.

        Parameters
        ----------
        left, right
            The tables.
        labels
            Answers for some pairs: a Series of booleans, or the decisions from a review. They
            adjust a label-free classifier, or train a supervised one.
        client, id
            As for :meth:`link`.
        """
        if client is not None:
            fit_on(self, client, (left, right), id, labels)
        else:
            check_local((left, right), id=id)
            self._fit(self._job_to_fit(left, right), labels)
        return self

    def _job_to_fit(self, left: Any, right: Any) -> Job:
        check_share(self.min_score, "min_score")
        if self.classifier is not None:
            as_classifier(self.classifier)  # refuses what is none, before any work
        if self.resolver is not None:
            check_part(self.resolver, "resolve", "resolver")
        return Job(left, right, self.fields, self.columns)

    def _fit(self, job: Job, labels: Any) -> Comparison:
        vars(self).pop("model_", None)
        job.require_records(*job.tables.frames)
        seed = 0 if self.seed is None else check_count(self.seed, "seed", 0)
        tables, answers = job.tables, job.answers(labels, "labels")
        blocker = fit_stage(
            as_blocker(Automatic() if self.blocker is None else self.blocker), tables, seed
        )
        candidates = job.candidates(blocker)  # refuses a runaway block before any other work
        comparator = Levels() if self.comparator is None else as_comparator(self.comparator)
        comparator = fit_stage(comparator, tables, seed)
        classifier = LookAlike() if self.classifier is None else as_classifier(self.classifier)
        classifier = clone_part(classifier, seed)
        comparison = Comparison(comparator, tables)
        if is_label_free(classifier):
            workers = worker_count(self.n_jobs)
            fit_label_free(
                classifier, comparison, comparator, candidates, answers, self.compete, seed, workers
            )
        else:
            fit_supervised(classifier, comparison, answers)
        model = Model(dict(tables.fields), blocker, comparator, classifier)
        if len(answers[0]) and weighs_evidence(classifier):
            model = model.adjusted(comparison, self._odds(model, job, comparison, None), answers)
        self.model_, self.set_aside_ = model, job.set_aside
        return comparison

    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This Linker is not fitted yet. Call fit first.")
        return self.model_

    @property
    def fields_(self) -> dict[str, str]:
        """The columns that are compared, and their kinds."""
        return dict(self._model().fields)

    @property
    def blocker_(self) -> Blocker:
        """The fitted blocker."""
        return self._model().blocker

    @property
    def comparator_(self) -> Comparator:
        """The fitted comparator."""
        return self._model().comparator

    @property
    def classifier_(self) -> Any:
        """The fitted classifier."""
        return self._model().classifier

    def _odds(self, model: Model, job: Job, comparison: Comparison, decisions: Any) -> Odds:
        return model.odds(
            job,
            comparison,
            job.answers(decisions, "decisions"),
            min_score=check_share(self.min_score, "min_score"),
            compete=self.compete,
            workers=worker_count(self.n_jobs),
            progress=self.progress,
        )

    def _run(self, job: Job, comparison: Comparison | None, decisions: Any) -> Any:
        model, (left, right) = self._model(), job.ids
        odds = self._odds(
            model, job, comparison or Comparison(model.comparator, job.tables), decisions
        )
        job.release()
        scores = Scores.of(job, odds, self.min_score)
        default = AverageLinkage() if right is None else ManyToMany()
        resolver: Resolver = default if self.resolver is None else self.resolver
        if right is None:
            clustered = Deduplication(job, model, odds, scores.series, self.set_aside_)
            clustered.clusters = resolve_clusters(scores, resolver, job)
            return clustered
        linked = Linkage(job, model, odds, scores.series, self.set_aside_)
        linked.links = resolve_links(scores, resolver, left, right)
        return linked

    @overload
    def link(self, left: Any, right: Any, *, decisions: Any = None) -> Linkage: ...
    @overload
    def link(
        self,
        left: Any,
        right: Any,
        *,
        client: Any,
        id: str | None = None,
        output: PathLike | None = None,
    ) -> DistributedLinkage: ...
    def link(
        self,
        left: Any,
        right: Any,
        *,
        decisions: Any = None,
        client: Any = None,
        id: str | None = None,
        output: PathLike | None = None,
    ) -> Linkage | DistributedLinkage:
        """Link two tables, which need not be those of the fit.

        Parameters
        ----------
        left, right
            The tables.
        decisions
            Pairs that a person has settled, in the form of ``labels``. They stand, whatever the
            blocker and the model say.
        client
            A ``dask.distributed.Client``, whose workers then do the work. The tables may also be
            Dask DataFrames or paths to Parquet. :doc:`/scaling` lists the parts that can be used.
        id
            With a client, the column that holds the record ids. By default the index does.
        output
            With a client, a new folder for the result, as Parquet. By default it stays on the
            workers.
        """
        _require_two(right)
        if client is not None:
            return link_on(self, client, (left, right), id, output, decisions)
        check_local((left, right), id=id, output=output)
        result: Linkage = self._run(Job(left, right, self.fields_, self.columns), None, decisions)
        return result

    def dedupe(self, records: Any, *, decisions: Any = None) -> Deduplication:
        """Cluster one table. ``decisions`` are as for :meth:`link`."""
        result: Deduplication = self._run(Job(records, None, self.fields_, None), None, decisions)
        return result

    def save(self, path: PathLike) -> None:
        """Write one versioned file. It holds names and other values from the data."""
        save_object(self, path, format="linker", version=_VERSION)

    @classmethod
    def load(cls, path: PathLike, *, trusted: Iterable[Any] = ()) -> "Linker":
        """Read what :meth:`save` wrote. ``trusted`` lists any classes or functions of your own."""
        linker = load_object(path, format="linker", version=_VERSION, trusted=trusted)
        if not isinstance(linker, cls):
            raise FileFormatError(f"Can't load {path}: it holds no linker. Save it again.")
        return linker


def _require_two(right: Any) -> None:
    if right is None:
        raise InputError("link needs two tables. For one, use dedupe.")
