"""How far to read a fixed ranking, when the screened papers are a random sample."""

import bisect
import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from linkagekit._columns.frames import check_ids
from linkagekit._support import Bools, Ints, check_count, warn
from linkagekit.errors import DataWarning, InputError, ShortfallWarning
from linkagekit.screening._answers import EXCLUDE, INCLUDE, answers_by_row
from linkagekit.screening._papers import as_papers
from linkagekit.screening._ranker import Ranker, count_terms
from linkagekit.screening._stopping import at_most, check_targets, exactly

_FALSE_ALARMS = 0.001


def cut_off(
    papers: Any,
    *,
    random_sample: Any,
    recall: float = 0.95,
    confidence: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """Rank the unread papers once, and mark how many must be read to reach a recall.

    Half of the sample trains the model. The other half's relevant papers rank as the unread
    relevant ones do, so the number missed below the lowest few has a known distribution, however
    poor the model. Recall counts all the relevant papers, those of the sample too.

    Parameters
    ----------
    papers
        All the papers, screened or not, as for :class:`ActiveScreener`.
    random_sample
        The decisions on a uniform random sample of them, as a Series or dict on ids. Every paper
        that was drawn needs one: a missing or ``"unsure"`` one is refused. The top of a ranking or
        of an export is no such sample: use :meth:`ActiveScreener.stopping` instead.
    recall, confidence
        The targets.
    seed
        Which half is which.

    Returns
    -------
    DataFrame
        The unread papers, best first, with ``score`` and ``read``. Every paper is to be read, with
        a warning, if the sample is too small or shows signs of having been chosen.

    Examples
    --------
    >>> texts = ["Mortality fell", "Serum levels rose"] * 300
    >>> sample = pd.Series([True, False] * 300).sample(300, random_state=0)
    >>> marked = cut_off(texts, random_sample=sample, recall=0.9)
    >>> bool(marked["read"].sum() < 160)
    True
    """
    (recall, confidence), table = check_targets(recall, confidence), as_papers(papers)
    check_ids(table.index, "table of papers")
    rows, relevant = _decided(random_sample, table.index)
    ranker, rng = (
        Ranker(*count_terms(table, None)),
        np.random.default_rng(check_count(seed, "seed", 0)),
    )
    half = rng.permutation(len(table)) % 2 == 0
    sampled = np.isin(np.arange(len(table)), rows)
    scores = ranker.scores(rows[half[rows]], relevant[half[rows]])
    order = np.lexsort((rng.random(len(table)), -scores))  # the argument needs ties to be random
    place, unread = np.argsort(order), order[~sampled[order]]
    markers = np.sort(place[rows[relevant & ~half[rows]]])[::-1]
    rank = _safe_rank(len(markers), int(relevant.sum()), len(unread), recall, confidence)
    if _stands_out(ranker, sampled, half) or (rank and relevant.all()):
        rank = 0
        sign = "are all included" if relevant.all() else "differ from the rest in their words"
        warn(
            DataWarning,
            f"The screened papers {sign}, as when they are chosen or top a ranking. So they are "
            "no random sample, and no paper can be left unread. Screen on in rounds.",
        )
    elif not rank and len(unread):
        warn(
            ShortfallWarning,
            f"The sample's {relevant.sum():,} relevant papers are too few for a recall of "
            f"{recall:g}, so no paper can be left unread. Screen a larger sample.",
        )
    read = place[unread] < (markers[rank - 1] if rank else len(table))
    return pd.DataFrame({"score": scores[unread], "read": read}, index=table.index[unread])


def _decided(sample: Any, ids: pd.Index) -> tuple[Ints, Bools]:
    """Doubtful papers tend to rank low, so without them the easy ones would set the cut."""
    answers = answers_by_row(sample, ids)
    if undecided := [row for row, answer in answers.items() if answer not in (INCLUDE, EXCLUDE)]:
        raise InputError(
            f"{len(undecided):,} of the sample's papers are unsure or have no decision, such as "
            f"{ids[undecided[:5]].tolist()}. Without them the rest are no random sample, so "
            "decide each, and include it if in doubt. Leave out only papers that were never drawn."
        )
    relevant = np.array([answer == INCLUDE for answer in answers.values()], dtype=bool)
    return np.array(list(answers), dtype=np.intp), relevant


def _safe_rank(markers: int, found: int, unread: int, recall: float, confidence: float) -> int:
    """Return the highest marker, counted from the bottom, at which to cut; 0 if none is safe."""
    target = exactly(recall)
    # The unread relevant papers may be any number. For each allowance of misses, most is worst.
    totals: Ints = np.arange(found + 1, found + unread + 1)
    too_many = np.array([total - math.ceil(target * int(total)) + 1 for total in totals], dtype=int)
    worst = (np.diff(too_many, append=-1) != 0) & (too_many <= totals - found)
    hidden, too_many = totals[worst] - found, too_many[worst]

    def unsafe(rank: int) -> bool:
        risks = at_most(rank - 1, markers + hidden, markers, too_many + rank - 1)
        return bool(risks.max(initial=0) > 1 - confidence)

    return bisect.bisect(range(1, markers + 1), False, key=unsafe)


def _stands_out(ranker: Ranker, sampled: Bools, half: Bools) -> bool:
    """Learn to tell the sample from the rest on half of the papers, and test on the other half."""
    ours, rest = sampled & ~half, ~sampled & ~half
    if not ours.any() or not rest.any():
        return False
    scores = ranker.scores(np.flatnonzero(half), sampled[half])
    test = mannwhitneyu(scores[ours], scores[rest], alternative="greater")
    return bool(test.pvalue < _FALSE_ALARMS)
