"""The linker as users call it, in one process or on a cluster."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, overload

import pandas as pd

from linkagekit._pipeline.alignment.by_hand import for_own_tables
from linkagekit._pipeline.alignment.recipes import describe, with_sources
from linkagekit._pipeline.model import Model, Settings
from linkagekit._stages.foreign import from_keras
from linkagekit._storage import PathLike, load_object, save_object, storable
from linkagekit._threads import within_n_jobs
from linkagekit.blockers import Blocker
from linkagekit.classifiers import KerasClassifier
from linkagekit.comparators import Comparator
from linkagekit.errors import FileFormatError, InputError, NotFittedError
from linkagekit.fields import Kind
from linkagekit.linking import _workflow
from linkagekit.linking._backend import Backend, Job
from linkagekit.linking._dask.job import DaskBackend
from linkagekit.linking._dask.result import DistributedDeduplication, DistributedLinkage
from linkagekit.linking._local.aligning import align
from linkagekit.linking._local.job import LocalBackend
from linkagekit.linking._results import Deduplication, Linkage

_VERSION = 2


def backend_for(
    tables: list[Any],
    client: Any,
    id: str | None,
    output: PathLike | None = None,
    *,
    decisions: Any = None,
) -> Backend:
    if client is None:
        return LocalBackend(tables, decisions, id=id, output=output)
    return DaskBackend(tables, client, id, output)


@storable(
    "linking.Linker",
    settings="fields columns blocker comparator classifier resolver compete min_score seed "
    "n_jobs progress",
    later="kinds posterior ignore must_agree source",
    learned="model_ set_aside_",
)
@dataclass(kw_only=True)
class Linker(Settings):
    """Block, compare, classify and resolve. With no arguments it needs no labels or settings.

    Parameters
    ----------
    fields
        The columns to compare, and their kinds: names, or :class:`~linkagekit.fields.Kind` objects.
        By default they are inferred. The fields of an earlier result will do, derived ones too.
    kinds
        Kinds of your own, which that inference tries first.
    columns
        A dict from left names to right names, or to lists of them. Other columns are aligned by
        their headers and values, unless ``fields`` is given.
    ignore
        Columns of either table that are not to be compared.
    must_agree
        Columns, compared or not, in which records never link or share a cluster if their values
        are present and differ.
    source
        For one table, the column that names each record's source. It is not compared, and
        candidates compete within each source.
    blocker
        A blocker or a list of them; by default :class:`~linkagekit.blockers.Automatic`.
    comparator
        A comparator or a list of them; by default :class:`~linkagekit.comparators.Levels`.
    classifier
        By default :class:`~linkagekit.classifiers.LookAlike`. A supervised one needs labels.
    posterior
        What turns a label-free classifier's match weights into probabilities. By default,
        :class:`~linkagekit.resolvers.Posterior` with this linker's ``compete`` and ``min_score``.
        Those of a posterior that you pass hold for the whole linker.
    resolver
        By default, :class:`~linkagekit.resolvers.ManyToMany` for two tables and
        :class:`~linkagekit.resolvers.AverageLinkage` for one.
    compete
        Whether a label-free model lowers the scores of pairs whose records have better partners.
        How much depends on the duplicates that it finds, so clean tables link one to one.
    min_score
        Pairs that score less are not kept, and so never linked.
    seed
        Seeds the parts that have no seed of their own. None is 0, unless an experiment seeds it.
    n_jobs
        The most threads to use, those of the stages and of BLAS among them; -1 is one a core.
    progress
        Show a bar if the work takes long.

    Attributes
    ----------
    set_aside_ : dict
        After ``fit``, the reason why each column outside :attr:`fields_` is not used.

    Examples
    --------
    >>> from linkagekit import datasets, metrics
    >>> left, right = datasets.population(500, seed=0)
    >>> truth = metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    >>> links = Linker().fit(left, right).link(left, right).links
    >>> metrics.evaluate(links, truth).f1 > 0.98
    True
    """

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
            The tables: frames, or :class:`~linkagekit.records.PreparedTable`.
        labels
            Answers for some pairs: a Series of booleans, or the decisions from a review. They
            adjust a label-free classifier, or train a supervised one.
        client, id
            As for :meth:`link`.
        """
        tables = [left] if right is None else [left, right]
        self._fit(backend_for(tables, client, id), labels)
        return self

    def _fit(self, backend: Backend, labels: Any, to_be_taught: bool = False) -> Job:
        vars(self).pop("model_", None)
        self.model_, job = _workflow.fit(self, backend, labels, to_be_taught)
        self.set_aside_ = job.set_aside
        return job

    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This Linker is not fitted yet. Call fit first.")
        return _workflow.as_set(self.model_, self)

    def _run(self, job: Job, decisions: Any) -> Any:
        return _workflow.run(self, self._model(), job, decisions, self.set_aside_)

    @property
    def fields_(self) -> dict[str, str | Kind]:
        """The columns that are compared, and their kinds."""
        return with_sources(self._model().alignment, self._model().fields)

    @property
    def alignment_(self) -> pd.DataFrame:
        """Each field's ``left`` and ``right`` columns, its ``kind``, and ``how`` it was found."""
        return describe(self._model().alignment, self._model().fields)

    @property
    def blocker_(self) -> Blocker:
        """The fitted blocker. A built-in one derives the fields that a table lacks."""
        model = self._model()
        return for_own_tables(model.blocker, model.alignment)

    @property
    def comparator_(self) -> Comparator:
        """The fitted comparator. A built-in one derives the fields that a table lacks."""
        model = self._model()
        return for_own_tables(model.comparator, model.alignment)

    @property
    def classifier_(self) -> Any:
        """The fitted classifier."""
        return self._model().classifier

    @property
    def posterior_(self) -> Any:
        """The fitted posterior; None if the classifier gives only probabilities."""
        return self._model().posterior

    @overload
    def align(self, left: Any, right: None = None) -> pd.DataFrame: ...
    @overload
    def align(self, left: Any, right: Any) -> tuple[pd.DataFrame, pd.DataFrame]: ...
    @within_n_jobs
    def align(self, left: Any, right: Any = None) -> Any:
        """Give copies of two tables, or of one, with a column for each field.

        They are what the stages see. A fitted linker applies the alignment that it has learned;
        any other learns one from these tables, and does not keep it.
        """
        given = [left] if right is None else [left, right]
        tables = align(given, self, getattr(self, "model_", None)).tables
        frames = tuple(table.frame.copy() for table in tables)
        return frames[0] if right is None else frames

    @overload
    def link(self, left: Any, right: Any, *, decisions: Any = None) -> Linkage: ...
    @overload
    def link(
        self,
        left: Any,
        right: Any,
        *,
        client: Any,
        decisions: Any = None,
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
            The tables: frames, or :class:`~linkagekit.records.PreparedTable`.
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
        result: Linkage | DistributedLinkage = self._use(
            [left, right], decisions, client, id, output
        )
        return result

    @overload
    def dedupe(self, records: Any, *, decisions: Any = None) -> Deduplication: ...
    @overload
    def dedupe(
        self,
        records: Any,
        *,
        client: Any,
        decisions: Any = None,
        id: str | None = None,
        output: PathLike | None = None,
    ) -> DistributedDeduplication: ...
    def dedupe(
        self,
        records: Any,
        *,
        decisions: Any = None,
        client: Any = None,
        id: str | None = None,
        output: PathLike | None = None,
    ) -> Deduplication | DistributedDeduplication:
        """Cluster one table. The options are as for :meth:`link`."""
        result: Deduplication | DistributedDeduplication = self._use(
            [records], decisions, client, id, output
        )
        return result

    def _use(self, tables: list[Any], decisions: Any, client: Any, id: Any, output: Any) -> Any:
        backend = backend_for(tables, client, id, output, decisions=decisions)
        return self._run(_workflow.reopen(self, self._model(), backend), decisions)

    def __getstate__(self) -> dict[str, Any]:
        # A bare Keras model can't always be copied or sent to a worker; its wrapper can.
        if from_keras(self.classifier):
            return vars(self) | {"classifier": KerasClassifier(self.classifier)}
        return vars(self)

    def save(self, path: PathLike) -> None:
        """Write one versioned file. It holds names and other values from the data."""
        if from_keras(self.classifier) or isinstance(self.classifier, KerasClassifier):
            raise InputError(
                "Can't save a linker with a Keras model, as loading one can run stored code. Use "
                "NeuralNet, which is saved as plain arrays, or fit again with the same seed."
            )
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
