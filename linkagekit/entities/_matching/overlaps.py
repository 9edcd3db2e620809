"""How many matches each two sources have, which sets their prior. It is kept up batch by batch."""

import numpy as np

from linkagekit._pairs.overlap import Counts, Overlap, by_sources, extra_partners
from linkagekit._support import Floats, Ints
from linkagekit.entities._state import State
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.rows import source_sizes

_MARGIN = 4  # a batch that adds under a tenth to its source is not expected to move a prior more
_SMALL_BATCH = 0.1


class Overlaps:
    """Sources go by their places in the state, and each two by the lower first."""

    def __init__(self, db: Database, state: State):
        self.names, sizes = list(state.layouts), source_sizes(db)
        self.places = {name: place for place, name in enumerate(self.names)}
        self.sizes = [sizes.get(name, 0) for name in self.names]
        self._totals = {
            (self.places[source], self.places[other]): np.array(counts)
            for source, other, *counts in db.run("SELECT * FROM overlaps")
        }

    def counts(self, a: int, b: int) -> Counts | None:
        """Give the totals, or None if the two have had no pair yet."""
        if (a, b) not in self._totals:
            return None
        matches, *extra = self._totals[a, b].clip(0).tolist()
        return matches, (extra[0], extra[1])

    def overlap(self, a: int, b: int) -> Overlap:
        guess = Overlap.guess(self.sizes[a], None if a == b else self.sizes[b])
        return guess if (counts := self.counts(a, b)) is None else guess.updated(*counts)

    def priors(self, source: int | None = None, added: int = 0) -> tuple[Floats, Floats]:
        """Give the log prior of each two sources, and a bound on what a batch can make of it."""
        size = len(self.names)
        priors, bounds = np.zeros((size, size)), np.zeros((size, size))
        small = source is not None and added <= _SMALL_BATCH * self.sizes[source]
        for a, b in zip(*(own.tolist() for own in np.triu_indices(size)), strict=True):
            overlap = self.overlap(a, b)
            priors[a, b] = priors[b, a] = prior = max(overlap.plain_prior, overlap.competing[0])
            guessed = Overlap.guess(overlap.left, overlap.right).competing[0]
            bound = _MARGIN * max(prior, guessed) if small else max(prior, overlap.highest_prior)
            bounds[a, b] = bounds[b, a] = bound
        return np.log(priors), np.log(bounds)

    def add(self, sources: Ints, i: Ints, j: Ints, scores: Floats) -> None:
        """Count all the pairs of some records; or take them away, with ``scores`` negated."""
        for (a, b), rows, (left, right) in by_sources(sources, i, j):
            own, sign = np.abs(scores[rows]), -1 if (scores[rows] < 0).any() else 1
            if a == b:
                extra = extra_partners(np.append(left, right), np.tile(own, 2)), 0.0
            else:
                extra = extra_partners(left, own), extra_partners(right, own)
            self._totals[a, b] = self._totals.get((a, b), 0) + sign * np.array([own.sum(), *extra])

    def write(self, db: Database) -> None:
        for (a, b), counts in self._totals.items():
            sql = "REPLACE INTO overlaps VALUES (?, ?, ?, ?, ?)"
            db.run(sql, self.names[a], self.names[b], *counts.clip(0).tolist())
