"""Running any resolver on two tables, so that a person's decisions always stand."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import LINK_NAMES, pair_index
from linkagekit._pairs.sets import pairs_in
from linkagekit._pipeline.doubts import confident_score
from linkagekit._support import Ints
from linkagekit.errors import InputError
from linkagekit.resolvers import Resolver


def choose_links(
    resolver: Resolver,
    scores: pd.Series,
    settled: Ints,
    ids: tuple[pd.Index, pd.Index | None],
    permitted: Callable[[pd.Series], pd.Series] | None = None,
) -> tuple[pd.Series, int]:
    """Give the links, and count the confident pairs that were dropped to keep records single."""
    pairs, offered, once = pair_index(scores), settled == 0, getattr(resolver, "one_link_each", ())
    for codes, side in zip(pairs.codes, LINK_NAMES, strict=True):
        if side in once:  # a settled match has taken the record
            offered &= ~np.isin(codes, codes[settled > 0])
    links = resolver.resolve(scores if offered.all() else scores[offered], *ids)
    if not isinstance(links, pd.Series) or links.index.nlevels != 2:
        raise InputError(f"{resolver!r} must return the scores of its links: a Series on pairs.")
    links = permitted(links) if permitted else links
    if settled.any():
        links = links.loc[~pairs_in(pair_index(links), pairs[settled != 0], False)]
        links = pd.concat([links, scores[settled > 0]]) if len(links) else scores[settled > 0]
    if not once:
        return links, 0
    confident = pairs[offered & (scores.to_numpy() > confident_score(resolver))]
    return links, int((~pairs_in(confident, pair_index(links), False)).sum())
