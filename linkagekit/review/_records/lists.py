"""Which of each record's candidates the review takes in, given the answers so far."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._pairs.answers import as_answers
from linkagekit._pairs.ids import expand_ranges, pair_keys, sorted_unique, unpack_keys
from linkagekit._pairs.sets import keys_in
from linkagekit._support import Bools, Floats, Ints
from linkagekit.errors import InputError
from linkagekit.review._evidence import find_places
from linkagekit.review._records.design import UNRANKED, Design, search_depths


class Lists(NamedTuple):
    pairs: pd.MultiIndex
    owners: Ints
    linked: Bools
    given: Bools  # whether the pair has an answer
    answers: Floats  # 1, 0, or NaN for unsure or unanswered
    overlooked: Bools  # whether the search ranks it below the end of the list
    cut_short: pd.Index  # the records that were still matching where the search stopped


def _look_up(pairs: pd.MultiIndex, answers: pd.Series | None, name: str) -> tuple[Bools, Floats]:
    if answers is None or not len(answers) or not len(pairs):
        return np.zeros(len(pairs), bool), np.full(len(pairs), np.nan)
    places = find_places(pairs, answers.index, name)
    return places >= 0, np.append(answers.to_numpy(), np.nan)[places]


def _down_the_search(design: Design, found: Bools) -> tuple[Bools, Bools]:
    """Tell which candidates are due, and which records' matches reach the last that was kept.

    A first list has all of a record's links, and spare others: half a step, or half as many as the
    links. Its length is a multiple of the step, so that it doesn't count the links. While the spare
    places at its end hold a match, the others are doubled.
    """
    owners, step = design.owners, design.step
    links, held = design.count(owners[design.linked]), design.count(owners)
    place = np.arange(len(owners)) - np.searchsorted(owners, owners) - links[owners]
    spare = (np.maximum(links, step) + 1) // 2
    others = -(-(links + spare) // step) * step - links

    def matching(ends: Ints) -> Bools:
        last = (place < np.minimum(ends, others)[owners]) & (place >= (ends - spare)[owners])
        return design.count(owners[found & last]) > 0

    while (going_on := matching(others)).any():
        others[going_on] *= 2
    return place < others[owners], matching(held - links) & (held >= search_depths(links, step))


def _cluster_mates(design: Design, found: Bools) -> Ints:
    """Pair each record with the whole cluster of each match that it was not linked to."""
    members = np.argsort(design.clusters, kind="stable")
    ordered, wanted = design.clusters[members], design.clusters[design.others[found]]
    starts, ends = np.searchsorted(ordered, wanted), np.searchsorted(ordered, wanted, "right")
    which, places = expand_ranges(starts, ends - starts)
    return sorted_unique(pair_keys(design.owners[found][which], members[places]))


def make_lists(design: Design, labels: Any, name: str) -> Lists:
    """Follow each record by its own answers alone, so that the records stay a random sample."""
    if labels is not None:
        labels = as_answers(labels.dropna() if isinstance(labels, pd.Series) else labels, name)
    every = design.pairs(design.owners, design.others)
    given, answers = _look_up(every, labels, name)
    if labels is not None and len(every) and not given.any():
        raise InputError(
            f"No pair of this sample, such as {every[:1].tolist()[0]!r}, has an answer in {name}. "
            "Review the pairs of review_set(), and pass what read_decisions() returns."
        )
    found = ~design.linked & (answers == 1)
    due, cut_short = _down_the_search(design, found)
    keys, mates = pair_keys(design.owners, design.others), _cluster_mates(design, found & due)
    chosen = np.append(keys[due], mates[~keys_in(mates, keys[due])])
    places, (owners, others) = pd.Index(keys).get_indexer(pd.Index(chosen)), unpack_keys(chosen)
    pairs, ends = design.pairs(owners, others), np.full(len(design.records), UNRANKED)
    np.minimum.at(ends, design.owners[~due], design.ranks[~due])
    return Lists(
        pairs,
        owners,
        np.append(design.linked, False)[places],
        *_look_up(pairs, labels, name),
        np.append(design.ranks, UNRANKED)[places] >= ends[owners],
        design.records[cut_short],
    )
