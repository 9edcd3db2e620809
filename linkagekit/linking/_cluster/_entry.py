"""Where a linker hands over to a cluster. All that can be refused is refused before any work."""

import os
from typing import TYPE_CHECKING, Any

from linkagekit._storage._atomic import PathLike
from linkagekit._support import check_share
from linkagekit.errors import InputError
from linkagekit.linking._cluster._fitting import FIT_HERE, fit_spread
from linkagekit.linking._cluster._linking import link_spread, spread_to_link
from linkagekit.linking._cluster._parts import check_resolver
from linkagekit.linking._cluster._result import DistributedLinkage, check_output
from linkagekit.linking._cluster._tasks import Cluster

if TYPE_CHECKING:
    from linkagekit.linking._linker import Linker

NO_DEDUPE = (
    "De-duplication can't run on a cluster, as clustering needs all the pairs at once. Leave out "
    "client=; if the table is too large, split it by a column that duplicates share."
)


def check_local(tables: tuple[Any, Any], **options: object) -> None:
    """Refuse what makes sense only with a client."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}= is for linking on a cluster. Pass client=, or leave it out.")
    for table in tables:
        if isinstance(table, str | os.PathLike) or hasattr(table, "__dask_graph__"):
            raise InputError(
                "Without client=, a table must be a DataFrame in memory. Read a file with "
                "linkagekit.read_table(), call compute() on a Dask frame, or pass client=."
            )


def _cluster(linker: "Linker", client: Any, right: Any, labels: Any, decisions: Any) -> Cluster:
    if right is None:
        raise InputError(NO_DEDUPE)
    if labels is not None:
        raise InputError(f"labels= can't be learned from on a cluster. {FIT_HERE}")
    if decisions is not None:
        raise InputError(
            "decisions= can't be used on a cluster. Link without them, then add the pairs that "
            "were accepted to the links and drop those that were rejected."
        )
    check_share(linker.min_score, "min_score")
    check_resolver(linker.resolver)
    return Cluster(client, linker.progress)


def fit_on(linker: "Linker", client: Any, tables: tuple[Any, Any], id: Any, labels: Any) -> None:
    vars(linker).pop("model_", None)
    fit_spread(linker, _cluster(linker, client, tables[1], labels, None), tables, id)


def link_on(
    linker: "Linker",
    client: Any,
    tables: tuple[Any, Any],
    id: str | None,
    output: PathLike | None,
    decisions: Any,
    *,
    fit: bool = False,
    labels: Any = None,
) -> DistributedLinkage:
    cluster = _cluster(linker, client, tables[1], labels, decisions)
    path = check_output(cluster, output)
    spread, blocks = (fit_spread if fit else spread_to_link)(linker, cluster, tables, id)
    return link_spread(linker, spread, blocks, path)
