"""An order of rows that depends on their contents alone."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import MIX
from linkagekit._support import Ints, Strings


def value_hashes(values: Strings) -> Ints:
    """Give each code a number that is the same in every table and process; 0 for missing."""
    return np.append(pd.util.hash_array(values[:-1], categorize=False), np.uint64(0))


def content_order(columns: Iterable[tuple[Ints, Strings]], ids: pd.Index) -> Ints:
    """Sort rows by a hash of their coded columns, and then of their ids."""
    total = np.zeros(len(ids), np.uint64)
    for codes, values in columns:
        total *= MIX
        total += value_hashes(values)[codes]
    order = np.argsort(total)
    tied = np.flatnonzero(np.diff(total[order]) == 0)
    tied = np.union1d(tied, tied + 1)
    of_id = pd.util.hash_array(ids.take(order[tied]).astype(str).to_numpy(object))
    order[tied] = order[tied][np.lexsort((of_id, total[order[tied]]))]
    return order.astype(np.int32)
