"""Fitting and linking in one call, which reads and blocks the tables once."""

from typing import Any, overload

from linkagekit._storage._atomic import PathLike
from linkagekit.errors import InputError
from linkagekit.linking._cluster._entry import NO_DEDUPE, check_local, link_on
from linkagekit.linking._cluster._result import DistributedLinkage
from linkagekit.linking._linker import Linker, _require_two
from linkagekit.linking._results import Deduplication, Linkage


def _fit_and_run(
    left: Any, right: Any, labels: Any, decisions: Any, options: dict[str, Any]
) -> Any:
    linker = Linker(**options)
    job = linker._job_to_fit(left, right)
    return linker._run(job, linker._fit(job, labels), decisions)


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

    Every shared column is compared, so drop any that holds the truth. ``labels`` go to
    :meth:`Linker.fit`; ``decisions``, ``client``, ``id`` and ``output`` are as for
    :meth:`Linker.link`.
    """
    _require_two(right)
    if client is not None:
        linker = Linker(**options)
        return link_on(
            linker, client, (left, right), id, output, decisions, fit=True, labels=labels
        )
    check_local((left, right), id=id, output=output)
    result: Linkage = _fit_and_run(left, right, labels, decisions, options)
    return result


def dedupe(
    records: Any, *, labels: Any = None, decisions: Any = None, **options: Any
) -> Deduplication:
    """Cluster one table: ``Linker(**options).fit(records).dedupe(records)``, but faster."""
    if options.pop("client", None) is not None:
        raise InputError(NO_DEDUPE)
    result: Deduplication = _fit_and_run(records, None, labels, decisions, options)
    return result
