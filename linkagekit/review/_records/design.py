"""The sampled records' candidates, and how far down them the review goes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.answers import as_answers
from linkagekit._pairs.ids import check_pairs
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints
from linkagekit.errors import InputError
from linkagekit.review._evidence import find_places

_STEPS_KEPT = 20  # candidates are held in reserve, to follow an entity that the linker split


def search_depths(links: Ints, step: int) -> Ints:
    """Say how many candidates to keep for each record: at least twice as many as its links."""
    least = _STEPS_KEPT * step
    depths: Ints = least << np.ceil(np.log2(np.maximum(2 * links / least, 1))).astype(np.int64)
    return depths


@storable("review.RecordDesign", learned="records population linked_group step pairs owners linked")
@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    records: pd.Index
    population: int
    linked_group: float  # the number of links of a random link's record, in the whole table
    step: int
    pairs: pd.MultiIndex  # record by record: its links, and then the search's others, best first
    owners: Ints  # each pair's place in records
    linked: Bools

    def _check_loaded(self) -> None:
        owners, shape = self.owners, (len(check_pairs(self.pairs)),)
        if owners.shape != shape or self.linked.shape != shape or self.linked.dtype != bool:
            raise ValueError("a record sample's columns don't fit its pairs")
        if (np.diff(owners, prepend=0, append=len(self.records) - 1) < 0).any() or self.step < 1:
            raise ValueError("a record sample's pairs don't fit its records")

    def count(self, chosen: Bools) -> Ints:
        """Count each record's chosen pairs."""
        return np.bincount(self.owners[chosen], minlength=len(self.records))

    def look_up(self, labels: Any, name: str) -> tuple[Bools, Floats]:
        """Tell which pairs were answered, and how: 1, 0, or NaN for unsure or unanswered."""
        if labels is None or not len(self.pairs):
            return np.zeros(len(self.pairs), bool), np.full(len(self.pairs), np.nan)
        answers = as_answers(labels.dropna() if isinstance(labels, pd.Series) else labels, name)
        places = find_places(self.pairs, answers.index, name) if len(answers) else None
        if places is None or (places < 0).all():
            raise InputError(
                f"No pair of this sample, such as {self.pairs[:1].tolist()[0]!r}, has an answer in "
                f"{name}. Review the pairs of review_set(), and pass what read_decisions() returns."
            )
        return places >= 0, np.append(answers.to_numpy(), np.nan)[places]

    @property
    def _spare(self) -> int:
        return (self.step + 1) // 2

    @property
    def _ranks(self) -> Ints:
        """Rank each record's other candidates from 0. Its links come before them, below 0."""
        first = np.searchsorted(self.owners, self.owners) + self.count(self.linked)[self.owners]
        return np.arange(len(self.owners)) - first

    def due(self, answers: Floats) -> Bools:
        """Tell which pairs the review takes in, given the answers so far.

        A first list has all of a record's links, and at least half a step of others. Its length is
        a multiple of the step, so that it doesn't count the links. While its last half step holds
        a match, the others are doubled.
        """
        links, ranks, found = self.count(self.linked), self._ranks, ~self.linked & (answers == 1)
        others = -(-(links + self._spare) // self.step) * self.step - links
        while True:
            ends = others[self.owners]
            going_on = self.count(found & (ranks < ends) & (ranks >= ends - self._spare)) > 0
            if not going_on.any():
                return ranks < ends
            others[going_on] *= 2

    def cut_short(self, answers: Floats) -> pd.Index:
        """List the records that were still matching where the search stopped keeping candidates."""
        others, links = self.count(~self.linked), self.count(self.linked)
        last = self._ranks >= others[self.owners] - self._spare
        matching = self.count(last & ~self.linked & self.due(answers) & (answers == 1)) > 0
        return self.records[matching & (others + links >= search_depths(links, self.step))]
