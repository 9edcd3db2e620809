"""The sampled records' candidates, as drawn and as stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import DEDUPE_NAMES, make_pairs, pair_keys
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints
from linkagekit.records import Tables
from linkagekit.review._records.checksums import Checksums, check_linked, checksums
from linkagekit.review._records.partners import partners
from linkagekit.review._records.search import search

_STEPS_KEPT = 20  # candidates are held in reserve, to follow an entity that the linker split
UNRANKED = 2**31 - 1


def search_depths(links: Ints, step: int) -> Ints:
    """Say how many candidates to keep for each record: at least twice as many as its links."""
    depths = np.full(len(links), _STEPS_KEPT * step)
    # Doubling leaves few distinct depths, and each takes a search of its own.
    while (shallow := depths < 2 * links).any():
        depths[shallow] *= 2
    return depths


def group_size(pairs: Floats | Ints) -> float:
    """Say how many pairs a random pair's record has, given the number that each record has."""
    sizes = pairs.astype(float)
    return float(sizes @ sizes / sizes.sum()) if sizes.any() else 1.0


@storable(
    "review.RecordDesign",
    learned="records population within linked_group step ids clusters owners others ranks linked "
    "checksums",
)
@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    records: pd.Index
    population: int
    within: bool
    linked_group: float  # the group_size of the whole table's links
    step: int
    ids: pd.Index  # of every record that may be shown beside a sampled one
    clusters: Ints  # for each of ids
    # The candidates, record by record: its links, and then the search's others, best first.
    owners: Ints  # places in records
    others: Ints  # places in ids
    ranks: Ints  # in the search
    linked: Bools
    checksums: list[Checksums]  # of records in the left table, and of ids in any right one

    def _check_loaded(self) -> None:
        shapes = {own.shape for own in (self.owners, self.others, self.ranks, self.linked)}
        if len(shapes) > 1 or self.linked.dtype != bool or len(self.clusters) != len(self.ids):
            raise ValueError("a record sample's columns don't fit together")
        ordered = (np.diff(self.owners, prepend=0, append=len(self.records) - 1) >= 0).all()
        known = ((self.others >= 0) & (self.others < len(self.ids))).all()
        if not (ordered and known) or self.step < 1:
            raise ValueError("a record sample's candidates don't fit its records")
        kinds = [type(own) for own in self.checksums]
        if kinds != [dict] * (1 if self.within else 2):
            raise ValueError("a record sample's checksums don't fit its tables")

    def count(self, owners: Ints) -> Ints:
        return np.bincount(owners, minlength=len(self.records))

    def pairs(self, owners: Ints, others: Ints) -> pd.MultiIndex:
        pairs = make_pairs(self.records, self.ids, owners, others)
        return pairs.set_names(DEDUPE_NAMES) if self.within else pairs


def draw(result: Any, tables: Tables, rows: Ints, step: int, progress: bool) -> Design:
    """Gather the links and the search's candidates of some left rows."""
    check_linked(result, tables)
    own_i, own_j, links, clusters = partners(result, tables, rows)
    i, j = search(tables, rows, search_depths(links[rows], step), progress)
    ranks = np.arange(len(i)) - np.searchsorted(i, i)
    places = pd.Index(pair_keys(i, j)).get_indexer(pd.Index(pair_keys(own_i, own_j)))
    other = ~np.isin(np.arange(len(i)), places)
    i, j = np.append(own_i, i[other]), np.append(own_j, j[other])
    ranks = np.append(np.append(ranks, UNRANKED)[places], ranks[other])
    # A match may bring its cluster along, unless that is larger than the search itself.
    small = np.bincount(clusters)[clusters] <= _STEPS_KEPT * step
    kept = np.union1d(j, np.flatnonzero(small & np.isin(clusters, clusters[j])))
    order = np.argsort(i, kind="stable")
    records, ids = tables.left.index[rows], tables.right.index[kept]
    frames = [table.frame for table in tables.prepared]
    return Design(
        records=records,
        population=len(tables.left),
        within=tables.dedupe,
        linked_group=group_size(links),
        step=step,
        ids=ids,
        clusters=np.where(small[kept], clusters[kept], -1 - kept),
        owners=i[order],
        others=np.searchsorted(kept, j[order]),
        ranks=ranks[order],
        linked=order < len(own_i),
        checksums=list(map(checksums, frames, [records, ids])),
    )
