"""Screening in rounds, with a model that learns from each."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from linkagekit._columns.frames import check_ids
from linkagekit._files.sheets import reading_options
from linkagekit._storage import PathLike
from linkagekit._support import Bools, Floats, Ints, check_count
from linkagekit.errors import InputError
from linkagekit.screening import _rounds, _sheets
from linkagekit.screening._answers import EXCLUDE, INCLUDE, answers_by_row
from linkagekit.screening._papers import as_papers
from linkagekit.screening._ranker import Ranker, count_terms
from linkagekit.screening._state import UNDECIDED, State
from linkagekit.screening._stopping import Stopping, check_targets, stopping_rule


class ActiveScreener:
    """Screen in rounds: ask for the likeliest papers, teach their decisions, and repeat.

    The text is read once. To start from papers that you know, teach them first. With no topic and
    no relevant paper yet, the order is random.

    Parameters
    ----------
    papers
        A table with ``title`` and ``abstract``, whose index holds the ids, or a list of texts.
        Remove duplicates first. No other column reaches the model.
    topic
        Words that describe what is relevant, or the abstract of a paper from elsewhere. They
        count as one relevant paper.
    recall, confidence
        The targets of :meth:`stopping`. They are saved and can't be changed, as the rule assumes
        that they were chosen before the reading.
    batch_size
        The papers in a round.
    seed
        The order of papers with equal scores.

    Examples
    --------
    >>> texts = ["Serum levels", "Mortality fell", "Serum markers", "Lower mortality at home"]
    >>> screener = ActiveScreener(texts, topic="mortality")
    >>> screener.ask(2).tolist()
    [1, 3]
    >>> screener.teach({1: "include", 3: "exclude"})
    >>> screener.stopping().stop
    False
    """

    def __init__(
        self,
        papers: Any,
        *,
        topic: str | None = None,
        recall: float = 0.95,
        confidence: float = 0.95,
        batch_size: int = 10,
        seed: int = 0,
    ) -> None:
        recall, confidence = check_targets(recall, confidence)
        size = check_count(batch_size, "batch_size")
        papers = as_papers(papers).copy()
        check_ids(papers.index, "table of papers")
        if not len(papers):
            raise InputError("There are no papers to screen. Check the files that were read.")
        if not isinstance(topic, str | None):
            raise InputError(f"topic must be text, such as 'pain after surgery'; got {topic!r}.")
        ties = np.random.default_rng(check_count(seed, "seed", 0)).permutation(len(papers))
        plan = {"recall": recall, "confidence": confidence, "batch_size": size}
        counts, in_title = count_terms(papers, topic)
        self._begin(State.new(papers, topic, counts, in_title, ties, **plan))

    def _begin(self, state: State) -> None:
        self._state, self._ranker = state, Ranker(state.counts, state.in_title)

    @property
    def papers(self) -> pd.DataFrame:
        """A copy of the table of papers."""
        return self._state.papers.copy()

    @property
    def batch_size(self) -> int:
        """The papers in a round. It is saved, and may be changed at any time."""
        return self._state.batch_size

    @batch_size.setter
    def batch_size(self, size: int) -> None:
        self._state.batch_size = check_count(size, "batch_size")

    @property
    def labels(self) -> pd.Series:
        """True or False for each decided paper, in the order in which they were asked or taught."""
        rows = self._state.decided()
        return self._series(self._state.decisions[rows] == 1, rows, "relevant")

    @property
    def ranking(self) -> pd.Series:
        """The undecided papers' scores, best first. They are not calibrated."""
        rows = self._ranked(self._state.decisions == UNDECIDED)
        return self._series(self._scores()[rows], rows, "score")

    def _series(self, values: Any, rows: Ints, name: str) -> pd.Series:
        return pd.Series(values, index=self._state.papers.index[rows], name=name)

    def _scores(self) -> Floats:
        state = self._state
        if state.scores is None:
            rows = np.flatnonzero(state.decisions != UNDECIDED)
            state.scores = self._ranker.scores(rows, state.decisions[rows] == 1)
        return state.scores

    def _ranked(self, among: Bools) -> Ints:
        rows = self._state.ties[among[self._state.ties]]
        return rows[np.argsort(-self._scores()[rows], kind="stable")]

    def _next(self, size: int | None) -> Ints:
        size = self.batch_size if size is None else check_count(size, "size")
        waiting = self._state.waiting()
        if len(waiting) >= size or not (fresh := self._state.unseen()).any():
            return waiting[:size]
        return np.append(waiting, self._ranked(fresh)[: size - len(waiting)])

    def ask(self, size: int | None = None) -> pd.Index:
        """Return the ids of the next papers to read, a batch by default; none once all are decided.

        Papers that were asked for before and still have no decision come first.
        """
        rows = self._next(size)
        self._state.enter(rows, asked=True)
        return self._state.papers.index[rows]

    def teach(self, labels: Any) -> None:
        """Take decisions, as a Series or dict on ids.

        A decision is a boolean, 1 or 0, or a word such as ``"include"`` or ``"no"``. A new one
        replaces an old one, ``"unsure"`` withdraws it, and a missing one is skipped. Papers that
        were not asked for train the model and count as found, but are no evidence for stopping.
        """
        self._state.decide(answers_by_row(labels, self._state.papers.index))

    def stopping(self) -> Stopping:
        """Test whether the share ``recall`` of all the relevant papers has been found.

        Test as often as you like. The test assumes that the decisions are right, and that each
        paper that was asked for was at least as likely to be relevant as one drawn at random from
        those then unread.
        """
        state = self._state
        targets = state.recall, state.confidence
        undecided = state.decisions[state.order] == UNDECIDED
        # A reader who skips the hard papers has chosen the rest.
        drawn = state.asked & (undecided.cumsum() == 0)
        relevant = state.decisions[state.decided()] == 1
        waiting = int(undecided.sum())
        return stopping_rule(relevant, drawn[~undecided], len(state.papers), *targets, waiting)

    def write_sheet(self, path: PathLike, *, size: int | None = None) -> Path:
        """Ask for papers, write them to a ``.csv`` or ``.xlsx`` sheet, and return its path.

        If ``path`` is a folder, the sheet is the next of ``batch-001.csv``, ``batch-002.csv``, ...
        in it. Call :meth:`save` afterwards, so that the papers count as asked for when the sheet
        comes back. A sheet that holds answers or notes is never overwritten.
        """
        path = _rounds.destination(path)
        _sheets.write_sheet(self._state.papers, self._next(size), path)
        self.ask(size)
        return path

    def read_sheets(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        encoding: str | None = None,
        separator: str | None = None,
        header_row: int | None = None,
        sheet: str | None = None,
    ) -> pd.Series:
        """Teach the decisions of one sheet or several, and return them. An error teaches nothing.

        A folder stands for its sheets whose names start with ``batch-``. A sheet may be partly
        filled, sorted, cut down or saved in another format, as long as it keeps its columns
        ``decision`` and ``paper``. Where the sheets disagree the paper is included, with a warning.
        ``unsure`` withdraws an earlier decision, unless another of these sheets decides the paper.
        The options are those of :func:`~linkagekit.records.read_table`.
        """
        options = reading_options(encoding, separator, header_row, sheet)
        answers = _rounds.gather(paths, self._state, **options)
        self._state.decide(answers)
        rows = np.array([row for row in answers if answers[row] in (INCLUDE, EXCLUDE)], np.intp)
        return self._series(self._state.decisions[rows] == 1, rows, "relevant")

    def save(self, path: PathLike) -> None:
        """Write the papers, their terms, the targets and the rounds to one versioned file."""
        self._scores()
        self._state.save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Resume from what :meth:`save` wrote."""
        screener = cls.__new__(cls)
        screener._begin(State.load(path))
        return screener

    def __repr__(self) -> str:
        labels, state = self.labels, self._state
        return (
            f"<ActiveScreener: {len(labels):,} of {len(state.papers):,} papers decided, "
            f"{labels.sum():,} included; {len(state.waiting()):,} waiting>"
        )
