"""Numbering texts by their values."""

import numpy as np
import pandas as pd

from linkagekit._support import Ints, Strings

_MANY = 50_000


def number_texts(texts: Strings) -> tuple[Ints, Strings]:
    """Give codes in order of appearance, or -1 for None, and the distinct texts followed by None.

    Many texts are told apart by sorting their hashes. Where few repeat, that is quicker than
    ``pandas.factorize``, which remains for the case that two hashes collide.
    """
    if len(texts) >= _MANY:
        hashes = np.fromiter(map(hash, texts), np.int64, len(texts))
        order = np.argsort(hashes)
        starts = np.flatnonzero(np.diff(hashes.take(order), prepend=hashes.min() ^ 1))
        first = np.empty_like(order)
        first[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(order)))
        new = first == np.arange(len(first))
        again, blank = np.flatnonzero(~new), np.flatnonzero(hashes == hash(None))
        if (texts[again] == texts[first[again]]).all() and pd.isna(texts[blank]).all():
            new[blank] = False
            codes = np.cumsum(new, dtype=np.int32).take(first) - 1
            codes[blank] = -1
            distinct = texts.take(np.append(np.flatnonzero(new), 0))
            distinct[-1] = None
            return codes, distinct
    numbers, distinct = pd.factorize(texts)
    return numbers.astype(np.int32), np.append(distinct, [None])
