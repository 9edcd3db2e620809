"""Choosing links between two tables."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from linkagekit._pairs.competition import Contest
from linkagekit._pairs.ids import is_dedupe, pair_index
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints, check_share
from linkagekit.errors import InputError
from linkagekit.resolvers._base import ranked_pairs, read_scores

_STEPS = 10**9


@storable("resolvers.ManyToMany", settings="threshold")
@dataclass(kw_only=True)
class ManyToMany:
    """Link every pair whose score reaches ``threshold``."""

    threshold: float = 0.5
    resolves_by: ClassVar[str] = "left"
    one_link_each: ClassVar[tuple[str, ...]] = ()

    def resolve(
        self, scores: pd.Series, left: pd.Index, right: pd.Index | None = None
    ) -> pd.Series:
        """Return the scores of the linked pairs."""
        if right is None:
            raise InputError(f"{self!r} links two tables. To cluster one, use AverageLinkage().")
        above = read_scores(scores) >= check_share(self.threshold, "threshold")
        return self._choose(scores[above], left, right)

    def _choose(self, scores: pd.Series, left: pd.Index, right: pd.Index) -> pd.Series:
        return scores


@storable("resolvers.ManyToOne", settings="threshold")
@dataclass(kw_only=True)
class ManyToOne(ManyToMany):
    """Link each left record to its best right record that reaches ``threshold``.

    Several left records may share a right one. A tie goes to the lowest id.
    """

    one_link_each = ("left",)

    def _choose(self, scores: pd.Series, left: pd.Index, right: pd.Index) -> pd.Series:
        i, j = ranked_pairs(scores, left, right)
        order = np.lexsort((j, -scores.to_numpy(float), i))
        return scores.iloc[np.sort(order[np.unique(i[order], return_index=True)[1]])]


def _assignment(i: Ints, j: Ints, scores: Floats) -> Bools:
    i, j = (np.unique(end, return_inverse=True)[1] for end in (i, j))
    rows, columns = np.arange(i.max() + 1), j.max() + 1
    # Each left record gets a column of its own for staying unlinked. The costs are whole
    # numbers because the solver can cycle for ever on rounding errors.
    costs = np.append(_STEPS + 1 - np.round(scores * _STEPS), np.full(len(rows), _STEPS + 2))
    graph = sparse.csr_matrix((costs, (np.append(i, rows), np.append(j, columns + rows))))
    chosen: Bools = min_weight_full_bipartite_matching(graph)[1][i] == j
    return chosen


@storable("resolvers.OneToOne", settings="threshold")
@dataclass(kw_only=True)
class OneToOne(ManyToMany):
    """Give each record at most one link, so that the sum of the links' scores is greatest.

    That sum is the expected number of right links, so two good links beat one better link that
    would exclude both. Only pairs that reach ``threshold`` count. Ties fall the same way whatever
    the order of the rows.

    Examples
    --------
    >>> scores = pd.Series({("a1", "b1"): 0.96, ("a2", "b1"): 0.92, ("a1", "b2"): 0.88})
    >>> OneToOne().resolve(scores, pd.Index(["a1", "a2"]), pd.Index(["b1", "b2"])).index.tolist()
    [('a2', 'b1'), ('a1', 'b2')]
    """

    resolves_by = "component"
    one_link_each = ("left", "right")

    def _choose(self, scores: pd.Series, left: pd.Index, right: pd.Index) -> pd.Series:
        i, j = ranked_pairs(scores, left, right)
        kept = (np.bincount(i)[i] == 1) & (np.bincount(j)[j] == 1)
        if not kept.all():
            kept[~kept] = _assignment(i[~kept], j[~kept], scores.to_numpy(float)[~kept])
        links: pd.Series = scores[kept]
        return links


def compete(scores: pd.Series) -> pd.Series:
    """Lower the scores of pairs with rivals, for two tables that have no duplicates of their own.

    This is 20 rounds of belief propagation. A linker's label-free model does it by itself, and
    allows for the duplicates that it finds.

    Examples
    --------
    >>> compete(pd.Series({("a", "x"): 0.9, ("a", "y"): 0.9})).round(2).tolist()
    [0.47, 0.47]
    """
    values = read_scores(scores).clip(0, 1 - 1e-15)
    pairs = pair_index(scores)
    if is_dedupe(pairs):
        raise InputError("compete is for two tables. To cluster one, use AverageLinkage().")
    i, j = (np.asarray(codes, dtype=np.int64) for codes in pairs.codes)
    odds = Contest(i, j).run(values / (1 - values))
    return pd.Series(odds / (1 + odds), scores.index, name=scores.name)
