"""Running any resolver on one table, so that decisions and constraints always stand."""

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.clustering import as_decided, check_consistent
from linkagekit._pairs.constraints import Constraints, constrained
from linkagekit._pairs.evidence import Odds
from linkagekit._pairs.ids import make_pairs
from linkagekit._parts import offers
from linkagekit._support import Bools, Ints
from linkagekit.errors import InputError
from linkagekit.resolvers import Resolver


def cluster_rows(
    resolver: Resolver,
    odds: Odds,
    ids: pd.Index,
    order: Ints,
    constraints: Constraints,
    *,
    merge: bool = False,
) -> Ints:
    """Label the rows, whose ids are ``ids[order]``.

    With ``merge``, a decided match joins its records' whole clusters, as far as that is allowed.
    """
    i, j, scores, settled = odds.i, odds.j, expit(odds.log_odds), odds.settled
    if settled.any():
        check_consistent(i, j, settled, ids[order])

    def cluster(offered: Bools) -> Ints:
        rows = slice(None) if offered.all() else offered
        pairs = i[rows], j[rows], scores[rows]
        if offers(resolver, "resolve_prepared", "resolve"):
            return np.asarray(resolver.resolve_prepared(*pairs, len(ids), settled[rows]))  # type: ignore[attr-defined]
        series = pd.Series(scores, make_pairs(ids, None, order[i], order[j]), name="score")
        clusters = resolver.resolve(series[offered & (settled >= 0)], ids, None)
        if not isinstance(clusters, pd.Series) or clusters.reindex(ids).hasnans:
            raise InputError(f"{resolver!r} must return a Series with a cluster for every id.")
        return as_decided(pd.factorize(clusters.reindex(ids))[0][order], *pairs, settled[rows])

    def merged(offered: Bools) -> Ints:
        apart = cluster(offered & (settled <= 0))
        return as_decided(apart, i[offered], j[offered], scores[offered], settled[offered])

    chosen = merged if merge and (settled > 0).any() else cluster
    # Log odds still rank the pairs whose scores have rounded to 1.
    return constrained(chosen, i, j, odds.log_odds, constraints)
