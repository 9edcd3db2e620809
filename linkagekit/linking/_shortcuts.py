"""Fitting and linking in one call, which reads and blocks the tables once."""

from typing import Any

from linkagekit.linking._linker import Linker, _require_two
from linkagekit.linking._results import Deduplication, Linkage


def _fit_and_run(
    left: Any, right: Any, labels: Any, decisions: Any, options: dict[str, Any]
) -> Any:
    linker = Linker(**options)
    job = linker._job_to_fit(left, right)
    return linker._run(job, linker._fit(job, labels), decisions)


def link(
    left: Any, right: Any, *, labels: Any = None, decisions: Any = None, **options: Any
) -> Linkage:
    """Link two tables: ``Linker(**options).fit(left, right).link(left, right)``, but faster.

    Every shared column is compared, so drop any that holds the truth. ``labels`` go to
    :meth:`Linker.fit` and ``decisions`` to :meth:`Linker.link`.
    """
    _require_two(right)
    result: Linkage = _fit_and_run(left, right, labels, decisions, options)
    return result


def dedupe(
    records: Any, *, labels: Any = None, decisions: Any = None, **options: Any
) -> Deduplication:
    """Cluster one table: ``Linker(**options).fit(records).dedupe(records)``, but faster."""
    result: Deduplication = _fit_and_run(records, None, labels, decisions, options)
    return result
