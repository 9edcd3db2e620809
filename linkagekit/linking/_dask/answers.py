"""Labels and decisions on a cluster. They are few, so every task gets them all."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.answers import answered_rows, as_answers
from linkagekit._pairs.clustering import check_consistent
from linkagekit._pairs.evidence import NO_ANSWERS, Answers
from linkagekit._pipeline.must_agree import Reading, bind_must_agree, check_decisions
from linkagekit._support import Ints
from linkagekit.linking._dask.messages import key_of
from linkagekit.linking._dask.partitions import Partition, rows_of
from linkagekit.linking._dask.tables import PartitionedTables
from linkagekit.records import PreparedTable


def _named(tables: PartitionedTables, side: int, ids: pd.Index) -> tuple[pd.DataFrame, pd.Index]:
    """Fetch the records that some ids name, and give those ids as the caller has them."""
    dtype = tables.frames[side]._meta["id"].dtype
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        ids = ids[[isinstance(id, numbers.Integral) and low <= int(id) <= high for id in ids]]
    rows = rows_of(ids.astype(dtype))
    stored = tables.sample(side, 0, rows)
    known = pd.Series(ids, rows)
    return stored, pd.Index(known[~known.index.duplicated()].loc[stored["row"].to_numpy()])


def answered(
    tables: PartitionedTables, answers: Any, name: str, must_agree: Mapping[str, Reading]
) -> Answers:
    """Give the answered pairs by their records' ``row``. Refuse decisions that can't all stand."""
    if answers is None or not len(given := as_answers(answers, name)):
        return NO_ANSWERS
    ends, within = [given.index.get_level_values(side) for side in (0, 1)], tables.layout.dedupe
    ends = [ends[0].append(ends[1])] if within else ends
    stored, ids = zip(
        *(_named(tables, side, own.unique()) for side, own in enumerate(ends)), strict=True
    )
    found = answered_rows(answers, name, ids[0], None if within else ids[1])
    if name == "decisions":
        if within:
            check_consistent(found.i, found.j, found.verdicts, ids[0])
        records = Partition(tables.layout, stored[0], None if within else stored[1])
        named = zip(records.prepared, ids, strict=True)
        records.prepared = [PreparedTable.of(table.frame.set_axis(own)) for table, own in named]
        check_decisions(bind_must_agree(records, must_agree), found, records)
    return Answers(
        stored[0]["row"].to_numpy()[found.i], stored[-1]["row"].to_numpy()[found.j], found.matches
    )


def places_among(answers: Answers, pairs: pd.DataFrame, within: bool) -> Ints:
    """Give each pair's place among the answers, or -1."""
    if not len(answers.i):
        return np.full(len(pairs), -1)
    i, j = pairs["i"].to_numpy(), pairs["j"].to_numpy()
    keys = key_of(np.minimum(i, j), np.maximum(i, j)) if within else key_of(i, j)
    return pd.Index(key_of(answers.i, answers.j)).get_indexer(pd.Index(keys))


def verdicts(decisions: Answers, pairs: pd.DataFrame, within: bool) -> Ints:
    """Give 1 for a decided match, -1 for a decided non-match, and else 0."""
    signs = np.append(decisions.verdicts, np.int8(0))
    return signs[places_among(decisions, pairs, within)]
