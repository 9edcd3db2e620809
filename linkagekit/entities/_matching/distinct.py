"""Taking each source to list a thing only once, as a shop's catalogue does.

A source's own texts resemble each other more than they do their matches elsewhere, by its style
alone. Nothing then shows a duplicate from a neighbour, and those pairs can mislead the whole fit.
"""

from typing import Any

import numpy as np

from linkagekit._pairs.candidates import Candidates, Listed, all_at_once
from linkagekit._stages.blocking import candidates_of
from linkagekit._stages.fitting import fit_stage
from linkagekit._support import Bools, Ints
from linkagekit.records import Tables


def between_sources(tables: Tables, sources: Ints, i: Ints, j: Ints) -> Bools:
    """Tell which pairs are of two sources, or are equal in every field."""
    codes = (tables.column(field).left for field in tables.fields)
    wanted: Bools = (sources[i] != sources[j]) | np.all([own[i] == own[j] for own in codes], axis=0)
    return wanted


class BetweenSources:
    """A blocker, for the fit alone, that drops the pairs within each source of a ``column``."""

    def __init__(self, blocker: Any, column: str):
        self.blocker, self.column = blocker, column

    def fit_prepared(self, tables: Tables) -> None:
        self.blocker = fit_stage(self.blocker, tables)

    def pairs_prepared(self, tables: Tables) -> Candidates:
        i, j = all_at_once(candidates_of(self.blocker, tables))
        sources = tables.left[self.column].to_numpy()
        return Listed(i[sources[i] != sources[j]], j[sources[i] != sources[j]], len(sources), True)

    def pairs(self, left: Any, right: Any = None) -> Any:
        tables = Tables(left, right)
        return tables.pairs(*all_at_once(self.pairs_prepared(tables)))
