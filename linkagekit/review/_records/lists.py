"""Which of each record's candidates the review takes in, given the answers so far."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._pairs.answers import as_answers
from linkagekit._pairs.ids import expand_ranges, pair_keys, sorted_unique, unpack_keys
from linkagekit._pairs.sets import keys_in, shared_keys
from linkagekit._support import Bools, Floats, Ints
from linkagekit.errors import InputError
from linkagekit.review._evidence import find_places
from linkagekit.review._records.design import UNRANKED, Design, search_depths


class Lists(NamedTuple):
    """The records' candidates, in the order of the draw, and each record's in the table's."""

    pairs: pd.MultiIndex
    owners: Ints
    linked: Bools
    first_round: Bools
    repeated: Bools  # whether an earlier record of the same table has the pair too
    given: Bools  # whether the pair has an answer
    answers: Floats  # 1, 0, or NaN for unsure or unanswered
    overlooked: Bools  # whether the search ranks it below the end of the list
    cut_short: pd.Index  # the records that were still matching where the search stopped


def _look_up(pairs: pd.MultiIndex, answers: pd.Series | None, name: str) -> tuple[Bools, Floats]:
    if answers is None or not len(answers) or not len(pairs):
        return np.zeros(len(pairs), bool), np.full(len(pairs), np.nan)
    places = find_places(pairs, answers.index, name)
    return places >= 0, np.append(answers.to_numpy(), np.nan)[places]


class _Reserve:
    """Each record's unlinked candidates, best first, of which the review takes in a first part."""

    def __init__(self, design: Design):
        self._design = design
        owners, step = design.owners, design.step
        links, held = design.count(owners[design.linked]), design.count(owners)
        # From 0 at a record's best unlinked candidate; its links come before, below 0.
        self._places = np.arange(len(owners)) - np.searchsorted(owners, owners) - links[owners]
        self._sizes = held - links
        self._full = held >= search_depths(links, step)
        # A match among this many last candidates suggests that more lie beyond them.
        self._tails = np.ceil(np.maximum(links, step) / 2).astype(np.int64)
        # A first list is a whole number of steps long, so that its length doesn't count the links.
        steps = np.ceil((links + self._tails) / step).astype(np.int64)
        self._first_lengths = steps * step - links

    def _before(self, ends: Ints) -> Bools:
        return self._places < ends[self._design.owners]

    def _match_in_tail(self, found: Bools, ends: Ints) -> Bools:
        tail = self._before(ends) & ~self._before(ends - self._tails)
        return self._design.count(self._design.owners[found & tail]) > 0

    def first_round(self) -> Bools:
        return self._before(self._first_lengths)

    def due(self, found: Bools) -> Bools:
        """Choose the candidates to review: a record's double while their tail holds a match."""
        lengths = self._first_lengths.copy()
        while (going_on := self._match_in_tail(found, lengths)).any():
            lengths[going_on] *= 2
        return self._before(lengths)

    def cut_short(self, found: Bools) -> Bools:
        """Tell which records were still matching where the search stopped."""
        return self._full & self._match_in_tail(found, self._sizes)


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
    reserve = _Reserve(design)
    due = reserve.due(found)
    keys = pair_keys(design.owners, design.others)
    chosen = sorted_unique(np.append(keys[due], _cluster_mates(design, found & due)))
    owners, others = unpack_keys(chosen)
    pairs = design.pairs(owners, others)
    given, answers = _look_up(pairs, labels, name)
    # A cluster mate may be none of the search's candidates.
    ranks = np.append(design.ranks, UNRANKED)[pd.Index(keys).get_indexer(pd.Index(chosen))]
    ends = np.full(len(design.records), UNRANKED)
    np.minimum.at(ends, design.owners[~due], design.ranks[~due])
    return Lists(
        pairs=pairs,
        owners=owners,
        linked=keys_in(chosen, keys[design.linked]),
        first_round=keys_in(chosen, keys[reserve.first_round()]),
        repeated=pd.Index(shared_keys(pairs, pairs[:0], design.within)[0]).duplicated(),
        given=given,
        answers=answers,
        overlooked=ranks >= ends[owners],
        cut_short=design.records[reserve.cut_short(found & due)],
    )


def count_reached(design: Design, lists: Lists) -> int:
    """Count the first records of the draw, up to the last that the reviewers finished.

    They are a random sample, which the finished records alone are not: people skip the hard pairs,
    and only a record with a missed match has later rounds to wait for.
    """
    waiting = design.count(lists.owners[lists.first_round & ~lists.given]) > 0
    # A record whose pairs all went out with earlier ones doesn't show how far the review got.
    sent = design.count(lists.owners[~lists.repeated]) > 0
    last = np.flatnonzero(sent & ~waiting).max(initial=-1)
    beyond = np.flatnonzero(waiting)
    return int(beyond[beyond > last].min(initial=len(design.records)))
