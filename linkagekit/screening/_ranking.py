"""How much reading a ranking saves."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.labels import as_scores
from linkagekit._plotting import COLOURS, new_figure, tidy
from linkagekit._support import Floats, Ints, check_share
from linkagekit.errors import InputError
from linkagekit.screening._papers import read_labels


def _reading(scores: object, labels: object) -> tuple[Floats, Ints, Ints]:
    """Return the distinct scores from the top, and the papers read and found down to each."""
    values = as_scores(scores)
    if not np.isfinite(values).all():
        raise InputError("Some scores are missing or infinite. Leave those papers out.")
    relevant = read_labels(scores, labels)[1] == 1
    distinct, group = np.unique(-values, return_inverse=True)
    found = np.bincount(group[relevant], minlength=len(distinct))
    return -distinct, np.bincount(group).cumsum(), found.cumsum()


def recall_curve(scores: object, labels: object) -> pd.DataFrame:
    """Follow a reader down a ranking. Papers with equal scores are read together.

    Parameters
    ----------
    scores : Series or array
        Higher for papers that are likelier to be relevant.
    labels : Series or array
        Two values, the greater for relevant. Two Series are matched by index.

    Returns
    -------
    DataFrame
        A row for each distinct ``score``, from the top: the papers ``read`` and ``found`` so far,
        and the same as ``share_read`` and ``recall``.

    Examples
    --------
    >>> recall_curve([0.9, 0.5, 0.5, 0.1], [1, 1, 0, 0])
       score  read  found  share_read  recall
    0    0.9     1      1        0.25     0.5
    1    0.5     3      2        0.75     1.0
    2    0.1     4      2        1.00     1.0
    """
    score, read, found = _reading(scores, labels)
    counts = pd.DataFrame({"score": score, "read": read, "found": found})
    return counts.assign(share_read=read / read[-1], recall=found / found[-1])


def work_saved(scores: object, labels: object, *, recall: float = 0.95) -> float:
    """Return the work saved over sampling (WSS) at a recall.

    Reading in random order takes a share ``recall`` of the papers. This is that share, less the
    share that the ranking takes. Papers with equal scores are read together.

    Parameters
    ----------
    scores, labels
        As in :func:`recall_curve`.
    recall
        The share of relevant papers to find.

    Examples
    --------
    >>> work_saved([0.9, 0.7, 0.5, 0.1], [1, 1, 0, 0], recall=1)
    0.5
    """
    target = check_share(recall, "recall")
    _, read, found = _reading(scores, labels)
    needed = read[np.argmax(found / found[-1] >= target)] if target else 0
    return float(target - needed / read[-1])


def plot_recall(curves: list[pd.DataFrame], stop: float | None = None) -> Any:
    """Draw recall curves beside random order, and the share read at the stop."""
    figure = new_figure(5.5, 4)
    axes = figure.subplots()
    for curve in curves:
        x, y = (100 * np.append(0, curve[name]) for name in ("share_read", "recall"))
        (ranked,) = axes.plot(x, y, color=COLOURS[0], linewidth=1)
    (chance,) = axes.plot([0, 100], [0, 100], color="grey", linestyle="--", linewidth=1)
    lines = {"Ranked": ranked, "Random order": chance}
    if stop is not None:
        lines["Stop"] = axes.axvline(100 * stop, color=COLOURS[1], linewidth=1)
    axes.legend(lines.values(), lines, frameon=False, loc="lower right")
    axes.set(xlabel="Papers read (%)", ylabel="Relevant papers found (%)")
    tidy(axes)
    return figure
