"""Fitting and linking in one call, which reads and blocks the tables once."""

from typing import Any, overload

from linkagekit._pipeline.model import check_option_names
from linkagekit._storage import PathLike
from linkagekit.linking._dask.result import DistributedDeduplication, DistributedLinkage
from linkagekit.linking._linker import Linker, _require_two, backend_for
from linkagekit.linking._results import Deduplication, Linkage


def _fit_and_run(
    tables: list[Any],
    labels: Any,
    decisions: Any,
    client: Any,
    id: str | None,
    output: PathLike | None,
    options: dict[str, Any],
) -> Any:
    call = "dedupe" if len(tables) == 1 else "link"
    check_option_names(options, call, ["labels", "decisions", "client", "id", "output"])
    linker = Linker(**options)
    backend = backend_for(tables, client, id, output, decisions=decisions)
    return linker._run(linker._fit(backend, labels), decisions)


@overload
def link(
    left: Any,
    right: Any,
    *,
    labels: Any = None,
    decisions: Any = None,
    client: None = None,
    **options: Any,
) -> Linkage: ...
@overload
def link(
    left: Any,
    right: Any,
    *,
    client: Any,
    labels: Any = None,
    decisions: Any = None,
    id: str | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> DistributedLinkage: ...
def link(
    left: Any,
    right: Any,
    *,
    labels: Any = None,
    decisions: Any = None,
    client: Any = None,
    id: str | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Linkage | DistributedLinkage:
    """Link two tables: ``Linker(**options).fit(left, right).link(left, right)``, but faster.

    Parameters
    ----------
    left, right
        The tables. Every shared column is compared, so drop any that holds the truth.
    labels
        Answers to learn from, as for :meth:`Linker.fit`.
    decisions, client, id, output
        As for :meth:`Linker.link`.
    **options
        Those of :class:`Linker`: ``fields``, ``kinds``, ``columns``, ``ignore``, ``must_agree``,
        ``source``, ``blocker``, ``comparator``, ``classifier``, ``posterior``, ``resolver``,
        ``compete``, ``min_score``, ``seed``, ``n_jobs`` and ``progress``.
    """
    _require_two(right)
    result: Linkage | DistributedLinkage = _fit_and_run(
        [left, right], labels, decisions, client, id, output, options
    )
    return result


@overload
def dedupe(
    records: Any, *, labels: Any = None, decisions: Any = None, client: None = None, **options: Any
) -> Deduplication: ...
@overload
def dedupe(
    records: Any,
    *,
    client: Any,
    labels: Any = None,
    decisions: Any = None,
    id: str | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> DistributedDeduplication: ...
def dedupe(
    records: Any,
    *,
    labels: Any = None,
    decisions: Any = None,
    client: Any = None,
    id: str | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Deduplication | DistributedDeduplication:
    """Cluster one table: ``Linker(**options).fit(records).dedupe(records)``, but faster.

    The other arguments are as for :func:`link`.
    """
    result: Deduplication | DistributedDeduplication = _fit_and_run(
        [records], labels, decisions, client, id, output, options
    )
    return result
