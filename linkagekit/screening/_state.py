"""All that an active screener knows, and its file."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from linkagekit._storage import PathLike, load_object, save_object, storable
from linkagekit._support import Bools, Floats, Ints, check_count
from linkagekit.errors import FileFormatError
from linkagekit.screening._answers import BLANK, EXCLUDE, INCLUDE, UNSURE
from linkagekit.screening._stopping import check_targets

UNDECIDED = -1
CODES = {INCLUDE: 1, EXCLUDE: 0, UNSURE: UNDECIDED}
_FORMAT, _VERSION = "active screener", 1


@storable(
    "screening.State",
    settings="recall confidence batch_size",
    learned="papers topic counts in_title ties order asked decisions scores",
)
@dataclass(eq=False, repr=False)
class State:
    """Papers are named by their rows.

    ``order`` lists those that were asked for or taught, as they first came up, and ``asked`` says
    which of the two. So the order in which a batch is answered changes nothing.
    """

    papers: pd.DataFrame
    topic: str | None
    counts: Any
    in_title: Bools
    ties: Ints
    order: Ints
    asked: Bools
    decisions: Ints
    scores: Floats | None
    recall: float
    confidence: float
    batch_size: int

    @classmethod
    def new(
        cls,
        papers: pd.DataFrame,
        topic: str | None,
        counts: Any,
        in_title: Bools,
        ties: Ints,
        **plan: Any,
    ) -> Self:
        order, asked = np.zeros(0, dtype=np.int64), np.zeros(0, dtype=bool)
        decisions = np.full(len(papers), UNDECIDED, dtype=np.int8)
        return cls(papers, topic, counts, in_title, ties, order, asked, decisions, None, **plan)

    def decided(self) -> Ints:
        return np.extract(self.decisions[self.order] != UNDECIDED, self.order)

    def waiting(self) -> Ints:
        return np.extract(self.decisions[self.order] == UNDECIDED, self.order)

    def unseen(self) -> Bools:
        return np.asarray(np.bincount(self.order, minlength=len(self.papers)) == 0)

    def enter(self, rows: Ints, *, asked: bool) -> None:
        new = rows[self.unseen()[rows]]
        self.order = np.append(self.order, new)
        self.asked = np.append(self.asked, np.full(len(new), asked))

    def decide(self, answers: dict[int, str]) -> None:
        """A blank changes nothing. Unsure withdraws a decision, and the paper then waits."""
        given = {row: CODES[answer] for row, answer in answers.items() if answer != BLANK}
        rows, codes = np.array(list(given), np.intp), np.array(list(given.values()), np.int8)
        self.enter(rows[codes != UNDECIDED], asked=False)
        if (self.decisions[rows] != codes).any():
            self.decisions, self.scores = self.decisions.copy(), None
            self.decisions[rows] = codes

    def save(self, path: PathLike) -> None:
        save_object(self, path, format=_FORMAT, version=_VERSION)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        state = load_object(path, format=_FORMAT, version=_VERSION)
        if not isinstance(state, cls):
            raise FileFormatError(f"Can't load {path}: it holds no ActiveScreener. Save it again.")
        return state

    def _check_loaded(self) -> None:
        check_targets(self.recall, self.confidence)
        check_count(self.batch_size, "batch_size")
        size = len(self.papers)
        self.counts.check_format(full_check=True)
        if not (
            self.counts.shape == (size + 1, len(self.in_title))
            and np.array_equal(np.sort(self.ties), np.arange(size))
            and self.decisions.shape == np.shape(self.scores) == self.unseen().shape == (size,)  # type: ignore[arg-type]
            and len(self.asked) == len(self.order) == size - self.unseen().sum()
            and np.isin(self.decisions, (UNDECIDED, 0, 1)).all()
            and (self.decisions[self.unseen()] == UNDECIDED).all()
        ):
            raise ValueError("its rounds don't fit its papers")
