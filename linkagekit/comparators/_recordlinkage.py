"""recordlinkage's Compare objects as comparators."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._storage._registry import storable
from linkagekit._support import import_extra
from linkagekit.errors import InputError
from linkagekit.records._foreign import from_recordlinkage, plain_text, require_sides
from linkagekit.records._pairs import make_pairs
from linkagekit.records._tables import Tables


@storable("comparators.RecordlinkageCompare")
@dataclass
class RecordlinkageCompare:
    """A ``Compare``, or one of its features."""

    comparer: Any

    def _checked_copy(self, tables: Tables) -> Any:
        comparer = copy.deepcopy(self.comparer)  # it keeps a log of its uses
        if not from_recordlinkage(comparer, "BaseCompare"):
            comparer = import_extra("recordlinkage", "recordlinkage").Compare([comparer])
        if not comparer.features:
            raise InputError("This Compare has no features. Add one, as in exact('sex', 'sex').")
        for feature in comparer.features:
            if from_recordlinkage(feature, "Frequency"):
                raise InputError(
                    "recordlinkage's Frequency counts values among the pairs that it is given, so "
                    "it would differ from chunk to chunk. Use linkagekit.comparators.Frequency."
                )
            require_sides(tables, feature.labels_left, feature.labels_right)
        return comparer

    def compare(self, left: Any, right: Any, pairs: pd.MultiIndex) -> pd.DataFrame:
        tables = Tables(left, right)
        comparer, ends = self._checked_copy(tables), tables.positions(pairs)
        frames, codes = [], []
        for table, rows in zip((tables.left, tables.right), ends, strict=True):
            # It fails on no pairs, so one stands in to give the features' names.
            used, code = np.unique(rows if len(rows) else [0], return_inverse=True)
            table = table.take(used) if len(table) else table.reindex([0])
            frames.append(plain_text(table.reset_index(drop=True)))
            codes.append(code)
        numbered = make_pairs(frames[0].index, frames[1].index, *codes)
        features = comparer.compute(numbered, *frames)
        return features.iloc[: len(pairs)].set_axis(pairs).rename(columns=str)
