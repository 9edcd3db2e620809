"""What cross-validation found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from linkagekit._intervals import mean_interval
from linkagekit._support import Bools, Floats, check_count
from linkagekit.metrics import Diagnostics
from linkagekit.screening._ranking import plot_recall, recall_curve, work_saved

_COUNTS = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
_DIAGNOSTICS = [
    "sensitivity",
    "specificity",
    "accuracy",
    "ppv",
    "npv",
    "positive_likelihood_ratio",
    "negative_likelihood_ratio",
    "odds_ratio",
]


def _measures(scores: Floats, relevant: Bools) -> dict[str, float]:
    cells = np.bincount(2 * relevant + (scores > 0), minlength=4).tolist()
    counts = dict(zip(_COUNTS, cells, strict=True))
    test = Diagnostics(**counts)
    ranking = {"auc": roc_auc_score(relevant, scores), "wss_95": work_saved(scores, relevant)}
    return counts | {name: getattr(test, name) for name in _DIAGNOSTICS} | ranking


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation:
    """The result of :func:`cross_validate`.

    Attributes
    ----------
    scores : DataFrame
        Each paper's log-odds from the fold that held it out, in a column for each repeat.
    relevant : Series
        The labels, as booleans.
    """

    scores: pd.DataFrame
    relevant: pd.Series

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a repeat, with its folds' summed confusion matrix, and every measure."""
        rows = [_measures(scores, self.relevant.to_numpy()) for scores in self.scores.to_numpy().T]
        return pd.DataFrame(rows, index=self.scores.columns)

    def summary(self, *, confidence: float = 0.95) -> pd.DataFrame:
        """Return each measure's ``mean`` over the repeats, and its interval, ``low`` to ``high``.

        The repeats share their papers, so the interval covers only the luck of the folds.
        """
        measures = self.table.drop(columns=_COUNTS)
        rows = [mean_interval(measures[name], confidence) for name in measures]
        return pd.DataFrame(rows, index=measures.columns, columns=["mean", "low", "high"])

    def misclassified(self, count: int = 100) -> pd.DataFrame:
        """List the papers that were most often misclassified, for a second look at their labels.

        The columns are ``relevant``, ``errors`` (a number of repeats) and the mean ``score``. Of
        papers with equally many errors, the most confidently wrong come first.
        """
        scores, relevant = self.scores.to_numpy(), self.relevant.to_numpy()
        errors, mean = ((scores > 0) != relevant[:, None]).sum(axis=1), scores.mean(axis=1)
        order = np.lexsort((np.where(relevant, mean, -mean), -errors))
        columns = {"relevant": relevant, "errors": errors, "score": mean}
        worst = order[errors[order] > 0][: check_count(count, "count")]
        table: pd.DataFrame = pd.DataFrame(columns, index=self.scores.index).iloc[worst]
        return table

    def plot(self) -> Any:
        """Draw each repeat's recall against the share of papers read; return the figure."""
        relevant = self.relevant.to_numpy()
        return plot_recall([recall_curve(scores, relevant) for scores in self.scores.to_numpy().T])

    def __repr__(self) -> str:
        return f"Means over the repeats, with 95% intervals:\n{self.summary().round(3)}"
