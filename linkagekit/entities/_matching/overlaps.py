"""How many matches each two sources have, which sets their prior. It is kept up batch by batch."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from linkagekit._pairs.competition import Contest, ContestWithin
from linkagekit._pairs.overlap import Counts, Overlap, by_sources
from linkagekit._support import Floats, Ints
from linkagekit.entities._state import State
from linkagekit.entities._store.database import Database
from linkagekit.entities._store.rows import source_sizes

_MARGIN = 2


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

    def priors(self, added: int | None = None) -> tuple[Floats, Floats]:
        """Give the log prior of each two sources, and a bound on what a batch can make of it."""
        size = len(self.names)
        priors, bounds = np.zeros((size, size)), np.zeros((size, size))
        for a, b in combinations_with_replacement(range(size), 2):
            now = self.overlap(a, b)
            most = replace(now, matches=now.matches + (added or 0))
            prior, bound = (max(own.plain_prior, own.competing[0]) for own in (now, most))
            priors[a, b] = priors[b, a] = prior
            unknown = added is None or (a, b) not in self._totals
            bounds[a, b] = bounds[b, a] = max(
                _MARGIN * max(prior, bound), unknown * now.highest_prior
            )
        return np.log(priors), np.log(bounds)

    def add(self, sources: Ints, i: Ints, j: Ints, scores: Floats, sign: int = 1) -> None:
        """Count the pairs of a region, or take them away."""
        for (a, b), rows, (left, right) in by_sources(sources, i, j):
            own = scores[rows]
            extra = (ContestWithin if a == b else Contest)(left, right).extra_partners(own)
            self._totals[a, b] = self._totals.get((a, b), 0) + sign * np.array([own.sum(), *extra])

    def write(self, db: Database) -> None:
        for (a, b), counts in self._totals.items():
            sql = "REPLACE INTO overlaps VALUES (?, ?, ?, ?, ?)"
            db.run(sql, self.names[a], self.names[b], *counts.clip(0).tolist())
