"""Replaying a finished review, to see what active screening would have saved."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._support import check_share, progress_bar
from linkagekit.errors import InputError
from linkagekit.screening._active import ActiveScreener
from linkagekit.screening._answers import rows_of
from linkagekit.screening._papers import as_papers, read_labels
from linkagekit.screening._ranking import plot_recall, recall_curve

_BATCH, _ROUNDS = 10, 200


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation:
    """The result of :func:`simulate`.

    Attributes
    ----------
    labels : Series
        Every paper's label, as a boolean, in the order read.
    stopped_at : int
        How many papers were read when the rule first said stop; all of them, if it never did.
    """

    labels: pd.Series
    stopped_at: int

    @property
    def order(self) -> pd.Index:
        """Every paper's id, in the order read. Reading goes on past the stop."""
        return self.labels.index

    @property
    def curve(self) -> pd.DataFrame:
        """After each paper: the papers ``read`` and ``found``, ``share_read`` and ``recall``."""
        curve = recall_curve(-np.arange(len(self.labels)), self.labels.to_numpy())
        return curve.drop(columns="score").set_axis(self.order)

    @property
    def recall(self) -> float:
        """The share of the relevant papers that had been found at the stop."""
        return float(self.labels.iloc[: self.stopped_at].sum() / self.labels.sum())

    def read_to(self, recall: float = 0.95) -> int:
        """Return how many papers were read when this recall was reached, as hindsight shows."""
        reached = np.append(0, self.curve["recall"]) >= check_share(recall, "recall")
        return int(reached.argmax())

    def plot(self) -> Any:
        """Draw recall against the share of papers read, and mark the stop; return the figure."""
        return plot_recall([self.curve], stop=self.stopped_at / len(self.labels))

    def __repr__(self) -> str:
        return (
            f"<Simulation: stopped after {self.stopped_at:,} of {len(self.labels):,} papers, "
            f"at a recall of {self.recall:.3f}>"
        )


def simulate(
    papers: Any,
    labels: Any,
    *,
    recall: float = 0.95,
    confidence: float = 0.95,
    seed: int = 0,
    topic: str | None = None,
    known: Iterable[Any] = (),
    batch_size: int | None = None,
    progress: bool = True,
) -> Simulation:
    """Screen labelled papers with an :class:`ActiveScreener`, which sees a label only by asking.

    Parameters
    ----------
    papers, labels
        As for :meth:`Screener.fit`.
    recall, confidence
        The targets of :meth:`ActiveScreener.stopping`, which is tried after each batch.
    seed, topic
        As for :class:`ActiveScreener`.
    known
        The ids of papers to start from. They count as read. By default there are none.
    batch_size
        The papers in a round. The default is 10, or a 200th of the papers if that is more.
    progress
        Show a bar if the work is long.

    Examples
    --------
    >>> texts = ["Mortality fell"] * 40 + ["Serum levels rose"] * 360
    >>> run = simulate(texts, [True] * 40 + [False] * 360, topic="mortality")
    >>> run.read_to(0.95), run.stopped_at, run.recall
    (38, 310, 1.0)
    """
    table = as_papers(papers)
    truth = pd.Series(read_labels(papers, labels)[1] == 1, index=table.index)
    if batch_size is None:
        batch_size = max(_BATCH, len(table) // _ROUNDS)
    if not pd.api.types.is_list_like(known):
        raise InputError(f"known must be a list of the papers' ids; got {known!r}.")
    screener = ActiveScreener(
        table, topic=topic, recall=recall, confidence=confidence, batch_size=batch_size, seed=seed
    )
    stopped_at = len(table)
    screener.teach(truth.iloc[rows_of(list(known), table.index)])
    with progress_bar(len(table), "Screening", progress, "paper") as bar:
        bar.update(len(screener.labels))
        while len(batch := screener.ask()):
            screener.teach(truth.iloc[rows_of(batch, table.index)])
            bar.update(len(batch))
            if stopped_at == len(table) and screener.stopping():
                stopped_at = len(screener.labels)
    return Simulation(labels=screener.labels, stopped_at=stopped_at)
