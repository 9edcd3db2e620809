"""The records that a linker put with the sampled ones."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.frames import check_ids
from linkagekit._pairs.ids import expand_ranges, is_dedupe, pair_keys, sorted_unique, unpack_keys
from linkagekit._pairs.sets import as_pairs
from linkagekit._support import Ints
from linkagekit._values.texts import entity_codes
from linkagekit.errors import InputError, TooManyPairsError
from linkagekit.records import Tables

MOST_LINKS = 1_000_000


def partners(result: Any, tables: Tables, rows: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """List the partners of some left rows, beside their places.

    Also gives each left row's number of partners, and each right row's cluster: for two tables,
    one of its own.
    """
    if not isinstance(result, pd.Series | pd.DataFrame | pd.Index):
        result = getattr(result, "clusters", getattr(result, "links", result))
    if tables.dedupe:
        labels = _clusters(result, tables.left.index)
        members: Ints = np.argsort(labels, kind="stable")
        sizes = np.bincount(labels)
        starts, counts = (np.cumsum(sizes) - sizes)[labels], sizes[labels]
    else:
        (left, members), labels = _links(result, tables), np.arange(len(tables.right))
        counts = np.bincount(left, minlength=len(tables.left))
        starts = np.cumsum(counts) - counts
    own = counts - tables.dedupe
    if (total := int(own[rows].sum())) > MOST_LINKS:
        raise TooManyPairsError(
            f"The sampled records have {total:,} links, over the limit of {MOST_LINKS:,}; one has "
            f"{own[rows].max():,}. Mend the largest clusters first, or lower size=."
        )
    i, places = expand_ranges(starts[rows], counts[rows])
    other = (members[places] != rows[i]) | (not tables.dedupe)
    return i[other], members[places][other], own, labels


def _clusters(clusters: object, ids: pd.Index) -> Ints:
    if not isinstance(clusters, pd.Series) or clusters.index.nlevels != 1:
        raise InputError(
            "For one table, give the result of dedupe(), or a Series with each record's cluster. "
            "For links between two tables, give the right table too."
        )
    check_ids(clusters.index, "cluster column")
    places = clusters.index.get_indexer(ids)
    if len(clusters) != len(ids) or (places < 0).any():
        odd = clusters.index.symmetric_difference(ids, sort=False).tolist()[0]
        raise InputError(
            f"The record {odd!r} is in only one of the clusters and the table. Give the whole "
            "table that was de-duplicated."
        )
    codes: Ints = entity_codes(clusters)[0][places]
    return codes


def _links(links: object, tables: Tables) -> tuple[Ints, Ints]:
    clusters = isinstance(links, pd.Series) and links.index.nlevels == 1
    if clusters or is_dedupe(pairs := as_pairs(links, "The links")):
        raise InputError(
            "For two tables, give the result of link(), or its linked pairs. For a "
            "de-duplication, give its clusters and only the one table."
        )
    return unpack_keys(sorted_unique(pair_keys(*tables.positions(pairs, "The links"))))
