"""Tables in the order of work, beside the caller's own."""

import numpy as np
import pandas as pd

from linkagekit._columns.declared import Fields
from linkagekit._pairs.constraints import Constraints
from linkagekit._pairs.ids import check_pairs, make_pairs, row_positions
from linkagekit._pipeline.must_agree import MustAgree
from linkagekit._support import Ints
from linkagekit.records import Tables


class OrderedTables:
    """``tables`` is in content order; ``ids``, :meth:`pairs` and the frames that are the
    tables' ``own``, as they were before any alignment, are in the caller's.
    """

    def __init__(self, given: Tables, own: list[pd.DataFrame]):
        self.ids = given.left.index, None if given.dedupe else given.right.index
        self.tables, self.own = given.in_content_order(), own
        self.orders = [np.asarray(table.rows) for table in self.tables.prepared]
        self.must_agree: MustAgree = {}

    @property
    def constraints(self) -> Constraints:
        """All that forbids a link, on the rows of ``tables``."""
        return [*self.must_agree.values()]

    def with_fields(self, fields: Fields) -> "OrderedTables":
        left, *right = self.tables.prepared
        fewer = OrderedTables(Tables(left, right[0] if right else None, fields), self.own)
        fewer.ids = self.ids
        fewer.orders = [old[new] for old, new in zip(self.orders, fewer.orders, strict=True)]
        return fewer

    def rows(self, pairs: pd.Index, name: str) -> tuple[Ints, Ints]:
        """Undo :meth:`pairs` between two tables, without hashing their ids."""
        checked, found = check_pairs(pairs, name), []
        for side, (ids, order) in enumerate(zip(self.ids, self.orders, strict=True)):
            assert ids is not None
            place = np.empty_like(order)
            place[order] = np.arange(len(order))
            found.append(place[row_positions(ids, checked, side, self.tables.names[side])])
        return found[0], found[1]

    def pairs(self, i: Ints, j: Ints) -> pd.MultiIndex:
        i, j = self.orders[0][i], self.orders[-1][j]
        if self.tables.dedupe:
            i, j = np.minimum(i, j), np.maximum(i, j)
        return make_pairs(*self.ids, i, j)
