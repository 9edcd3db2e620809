"""Clusters of rows from scored pairs of row positions."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from linkagekit._pairs.ids import unordered_keys, unpack_keys
from linkagekit._support import Floats, Ints
from linkagekit.errors import InputError

# Under a half, so that a record that is sure of one member of a pair joins the pair.
THRESHOLD = 0.4


def components(i: Ints, j: Ints, rows: int) -> Ints:
    graph = sparse.coo_array((np.ones(len(i), bool), (i, j)), (rows, rows))
    labels: Ints = connected_components(graph, directed=False)[1]
    return labels


def check_consistent(i: Ints, j: Ints, verdicts: Ints, ids: pd.Index) -> None:
    """Refuse a non-match (-1) between records that a chain of matches (1) joins."""
    group = components(i[verdicts > 0], j[verdicts > 0], len(ids))
    if len(clashes := np.flatnonzero((verdicts < 0) & (group[i] == group[j]))):
        one, other = ids[[i[clashes[0]], j[clashes[0]]]].tolist()
        raise InputError(
            f"The decisions contradict each other on {len(clashes):,} of the pairs: {one!r} and "
            f"{other!r} were called a non-match, but a chain of matches joins "
            f"{ids[group == group[i[clashes[0]]]].tolist()[:10]}. Correct one of those answers, "
            "or change it to unsure."
        )


def average_linkage(
    i: Ints, j: Ints, scores: Floats, rows: int, threshold: float, settled: Ints | None = None
) -> Ints:
    """Merge clusters while their mean score, with unscored pairs as 0, reaches the threshold.

    ``settled`` is 1 for pairs that must join, -1 for those that must stay apart, and else 0.
    Clusters that are each other's best merge at once, which gives the same tree as merging the
    best pair alone, in far fewer steps. Each row is labelled with its cluster's first row.
    """
    total, label = scores.astype(float), np.arange(rows)
    if settled is not None:
        group = components(i[settled > 0], j[settled > 0], rows)
        label = np.unique(group, return_index=True)[1][group]
        i, j, total = label[i], label[j], np.where(settled < 0, -np.inf, total)
    size, strong = np.bincount(label, minlength=rows).astype(float), total >= threshold
    group = components(i[strong], j[strong], rows)
    inside = (group[i] == group[j]) & (i != j)
    i, j, total = i[inside], j[inside], total[inside]
    while len(i):
        codes, keys = pd.factorize(unordered_keys(i, j))
        (i, j), total = unpack_keys(keys), np.bincount(codes, total)
        mean = total / (size[i] * size[j])
        good = np.flatnonzero(mean >= threshold)
        if not len(good):
            break
        # A hash breaks ties: in order of position, a large tie would merge one pair at a time.
        good = good[np.lexsort((pd.util.hash_array(keys[good]), mean[good]))]
        rank, best = np.arange(len(good)), np.full(rows, -1)
        np.maximum.at(best, i[good], rank)
        np.maximum.at(best, j[good], rank)
        mutual = good[(best[i[good]] == rank) & (best[j[good]] == rank)]
        merged = np.arange(rows)
        merged[j[mutual]] = i[mutual]
        size[i[mutual]] += size[j[mutual]]
        label, i, j = merged[label], merged[i], merged[j]
        i, j, total = i[i != j], j[i != j], total[i != j]
    return label


def as_decided(label: Ints, i: Ints, j: Ints, scores: Floats, settled: Ints) -> Ints:
    """Rebuild some clusters, best pairs first, as far as the decisions allow."""
    if not settled.any():
        return label
    _, first, label = np.unique(label, return_index=True, return_inverse=True)
    kept, none = (label[i] == label[j]) | (settled != 0), np.zeros(len(label), np.int8)
    i, j = np.append(i[kept], first[label]), np.append(j[kept], np.arange(len(label)))
    weights, verdicts = np.append(scores[kept], none), np.append(settled[kept], none)
    return average_linkage(i, j, weights, len(label), 0, verdicts)
