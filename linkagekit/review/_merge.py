"""Final links and clusters, from scores and the labels that overrule them."""

import numpy as np
import pandas as pd

from linkagekit._columns.frames import check_ids
from linkagekit._pairs.clustering import THRESHOLD, average_linkage, check_consistent
from linkagekit._pairs.ids import (
    DEDUPE_NAMES,
    LINK_NAMES,
    is_dedupe,
    pair_index,
    row_positions,
    unpack_keys,
)
from linkagekit._pairs.sets import check_comparable, keys_in, shared_keys
from linkagekit._support import Bools, Floats, Ints, check_optional, warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.review._band import Band
from linkagekit.review._queue import check_scores


def _accepted(values: Floats, band: Band | None) -> Bools:
    check_optional(band, "band", Band, "0.2, 0.9")
    if band is not None:
        return values >= band.upper
    if ((values < 0) | (values > 1)).any():
        raise InputError("These scores are not probabilities. Say which are matches with band=.")
    return values >= 0.5


def _combined(scores: object, labels: pd.Series) -> tuple[pd.MultiIndex, Floats, Ints, Ints]:
    """List the scored pairs and the decided ones, with each one's score, verdict and key.

    A verdict is 1 for a match, -1 for a non-match, and 0 where reviewers settled nothing.
    """
    pairs, values = check_scores(scores)
    labels = labels[labels != "unsure"]
    decided = pair_index(labels)
    within = is_dedupe(decided)
    if len(labels) and tuple(pairs.names) == (LINK_NAMES if within else DEDUPE_NAMES):
        raise InputError(
            "Of the scores and the decisions, one links two tables and the other lies within one. "
            "Pass the scores that the review set was made from."
        )
    check_comparable(decided, pairs, within)
    keys, decided_keys, _ = shared_keys(pairs, decided, within)
    unscored = ~keys_in(decided_keys, keys)
    if unscored.any():
        pairs = pairs.append(decided[unscored].set_names(pairs.names))
        keys = np.append(keys, decided_keys[unscored])
        values = np.append(values, np.full(unscored.sum(), np.nan))
    verdicts = np.append(np.where(labels == "match", 1, -1), 0).astype(np.int8)
    places = pd.Index(decided_keys).get_indexer(pd.Index(keys, copy=False))
    return pairs, values, verdicts[places], keys


def merge_links(
    scores: object, labels: pd.Series, band: Band | None, one_to_one: bool
) -> pd.Series:
    pairs, values, verdicts, keys = _combined(scores, labels)
    confirmed, automatic = verdicts > 0, (verdicts == 0) & _accepted(values, band)
    if one_to_one:
        if is_dedupe(pairs) or (len(labels) and is_dedupe(pair_index(labels))):
            raise InputError("one_to_one is for two tables. Within one, ask for .clusters().")
        sides = unpack_keys(keys)
        for records in sides:
            automatic &= ~np.isin(records, records[confirmed])
        kept = np.flatnonzero(confirmed | automatic)
        shared = np.any([pd.Index(side[kept]).duplicated(keep=False) for side in sides], axis=0)
        if shared.any():
            warn(
                DataWarning,
                f"{shared.sum():,} links share a record, such as "
                f"{pairs[kept[shared]].tolist()[:2]}, and all were kept. Review them, or resolve "
                "the result to one link a record.",
            )
    merged = pd.Series(np.where(confirmed, 1.0, values), index=pairs, name="score")
    links: pd.Series = merged[confirmed | automatic]
    return links


def merge_clusters(scores: object, labels: pd.Series, ids: object, band: Band | None) -> pd.Series:
    if not isinstance(ids, pd.Index):
        raise InputError(f"ids must be the table's index, not {type(ids).__name__}.")
    check_ids(ids, "table")
    pairs, values, verdicts, keys = _combined(scores, labels)
    if tuple(pairs.names) == LINK_NAMES or (len(labels) and not is_dedupe(pair_index(labels))):
        raise InputError("Clusters are for pairs within one table. For two, ask for .links().")
    accepted = _accepted(values, band)
    if band is not None:
        # Each accepted pair is a vote, and its rank only decides which clusters join first.
        ranks: Floats = pd.Series(-values).rank(pct=True).to_numpy()
        values = (1 - 1e-9 * ranks) * accepted
    once = ~pd.Index(keys).duplicated()
    pairs, values, verdicts = pairs[once], np.nan_to_num(values[once]), verdicts[once]
    i, j = (row_positions(ids, pairs, level, "table") for level in (0, 1))
    check_consistent(i, j, verdicts, ids)
    first = average_linkage(
        i, j, values, len(ids), THRESHOLD if band is None else 0.5, settled=verdicts
    )
    return pd.Series(pd.factorize(first)[0], index=ids, name="cluster")
