"""Which pairs a review set holds, why, and in what order."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from linkagekit._pairs.clustering import components
from linkagekit._pairs.ids import LINK_NAMES, check_pairs, is_dedupe, pair_keys, unordered_keys
from linkagekit._pairs.labels import as_scores
from linkagekit._support import Floats, Ints, check_optional
from linkagekit.errors import InputError
from linkagekit.records import Tables
from linkagekit.review._band import Band

SAMPLE = "sample"
RECORD_SAMPLE = "record sample"


def check_scores(scores: object) -> tuple[pd.MultiIndex, Floats]:
    if not isinstance(scores, pd.Series):
        raise InputError(
            f"scores must be a Series on pairs, not {type(scores).__name__}. "
            "From the result of link() or dedupe(), take .scores."
        )
    return check_pairs(scores.index, "the index of scores"), as_scores(scores)


def positions(tables: Tables, pairs: pd.MultiIndex, name: str) -> tuple[Ints, Ints, Ints]:
    """Find the pairs' rows, and a key that is equal for equal pairs."""
    if tables.dedupe and tuple(pairs.names) == LINK_NAMES:
        raise InputError(f"The {name} link two tables (left, right). Give the right table too.")
    if not tables.dedupe and is_dedupe(pairs):
        raise InputError(f"The {name} lie within one table (first, second). Give only that table.")
    i, j = tables.positions(pairs, name)
    return i, j, unordered_keys(i, j) if tables.dedupe else pair_keys(i, j)


def _by_reason(pairs: object) -> list[tuple[str, pd.MultiIndex]]:
    """List the chosen pairs, the sample first so that a pair chosen twice stays in it."""
    if not isinstance(pairs, Mapping) or not all(isinstance(r, str) and r.strip() for r in pairs):
        raise InputError(
            "pairs must say why each was chosen, as in pairs={'sample': ...} for a random sample, "
            "pairs={'active': ...} for active learning, or with a reason of your own."
        )
    listed = []
    for reason in sorted(pairs, key=lambda reason: reason != SAMPLE):
        chosen = pairs[reason]
        if not isinstance(chosen, pd.Series | pd.DataFrame):
            chosen = getattr(chosen, "pairs", chosen)
        elif isinstance(chosen, pd.Series) and pd.api.types.is_bool_dtype(chosen):
            chosen = chosen.index[chosen.to_numpy(dtype=bool, na_value=False)]
        else:
            chosen = chosen.index
        listed.append((reason, check_pairs(chosen, f"pairs[{reason!r}]")))
    return listed


def _most_doubtful_score(scores: Floats, band: Band | None) -> float:
    known = scores[np.isfinite(scores)]
    if ((known >= 0) & (known <= 1)).all():
        return 0.5
    if band is not None and np.isfinite([band.lower, band.upper]).all():
        return (band.lower + band.upper) / 2
    return float(known.min() + known.max()) / 2


def _order(i: Ints, j: Ints, certainty: Floats, tables: Tables) -> Ints:
    """Sort groups of pairs that share records, and each record's pairs, by their most doubtful."""
    offset = 0 if tables.dedupe else len(tables.left)
    group = components(i, j + offset, offset + len(tables.right))[i]
    rank = np.argsort(np.lexsort((j, i, certainty)))
    best = [pd.Series(rank).groupby(by).transform("min").to_numpy() for by in (i, group)]
    return np.lexsort((rank, *best))


def make_queue(tables: Tables, scores: object, band: Band | None, pairs: object) -> pd.DataFrame:
    """Return the rows ``i`` and ``j``, ``score`` and ``reason`` of each pair to review."""
    scored, values = check_scores(scores)
    if band is None and pairs is None:
        raise InputError("Say which pairs to review, with band=, pairs= or both.")
    check_optional(band, "band", Band, "0.2, 0.9")
    chosen = _by_reason({} if pairs is None else pairs)
    if band is not None:
        chosen.append(("band", scored[(band.decide(values) == "review").to_numpy()]))
    chosen = chosen or [("", scored[:0])]
    scored_i, scored_j, scored_keys = positions(tables, scored, "scores")
    parts = [positions(tables, each, "pairs") for _, each in chosen]
    i, j, keys = (np.concatenate(part) for part in zip(*parts, strict=True))
    reasons = np.repeat([reason for reason, _ in chosen], [len(each) for _, each in chosen])
    first = ~pd.Index(keys).duplicated()
    i, j, keys, reasons = i[first], j[first], keys[first], reasons[first]

    place = pd.Index(keys).get_indexer(scored_keys)
    found, score = place >= 0, np.full(len(keys), np.nan)
    place = place[found]
    # Within one table a pair may be given either way round; the scores' way is kept.
    i[place], j[place], score[place] = scored_i[found], scored_j[found], values[found]
    queue = pd.DataFrame({"i": i, "j": j, "score": score, "reason": reasons.tolist()})
    # A sample of records keeps the order of its draw, so that any first part is a random sample.
    if (reasons != RECORD_SAMPLE).any():
        certainty = np.abs(score - _most_doubtful_score(values, band))
        queue = queue.iloc[_order(i, j, certainty, tables)]
    return queue.set_axis(pd.RangeIndex(1, len(queue) + 1))
