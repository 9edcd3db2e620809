"""Tables in the order of work, beside the caller's own."""

import numpy as np
import pandas as pd

from linkagekit._columns.declared import Fields
from linkagekit._pairs.constraints import Constraints
from linkagekit._pairs.ids import make_pairs
from linkagekit._pipeline.must_agree import MustAgree
from linkagekit._support import Ints
from linkagekit.records import Tables


class OrderedTables:
    """``tables`` is in content order; ``ids``, :meth:`pairs` and the frames that are the
    tables' ``own``, as they were before any alignment, are in the caller's.
    """

    def __init__(self, given: Tables, own: list[pd.DataFrame]):
        self._given = given
        self.ids = given.left.index, None if given.dedupe else given.right.index
        self.tables, self.own = given.in_content_order(), own
        self.orders = [np.asarray(table.rows) for table in self.tables.prepared]
        self.must_agree: MustAgree = {}

    @property
    def constraints(self) -> Constraints:
        """All that forbids a link, on the rows of ``tables``."""
        return [*self.must_agree.values()]

    def with_fields(self, fields: Fields) -> "OrderedTables":
        left, *right = self._given.prepared
        return OrderedTables(Tables(left, right[0] if right else None, fields), self.own)

    def pairs(self, i: Ints, j: Ints) -> pd.MultiIndex:
        i, j = self.orders[0][i], self.orders[-1][j]
        if self.tables.dedupe:
            i, j = np.minimum(i, j), np.maximum(i, j)
        return make_pairs(*self.ids, i, j)
