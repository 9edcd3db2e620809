"""Asking for the labels that teach a linker most."""

from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from linkagekit._pairs.answers import as_answers
from linkagekit._pairs.constraints import allowed
from linkagekit._pairs.evidence import NO_ANSWERS
from linkagekit._pairs.ids import pair_keys, unpack_keys
from linkagekit._parts import check_part, clone_part
from linkagekit._stages.classifying import gives_weights
from linkagekit._support import Ints, check_count
from linkagekit._threads import thread_limit
from linkagekit.errors import InputError
from linkagekit.linking import _workflow
from linkagekit.linking._linker import Linker
from linkagekit.linking._local.job import LocalBackend, LocalJob
from linkagekit.linking._results import Deduplication, Linkage
from linkagekit.linking._training import by_likeness

_FIRST, _NEAR_ZERO = 20, -3.0


class ActiveLearner:
    """Ask for the pairs that a linker is least sure of, learn from the answers, and repeat.

    The label-free model is fitted once, and each lesson refits a correction to it. If the answers
    refute that model, all its weights are learned anew from them, which takes longer. These
    pairs are not drawn at random, so their labels never count towards a guarantee.

    Parameters
    ----------
    left, right
        The tables; one for de-duplication.
    linker
        A :class:`Linker` with the settings to use. It is copied.

    Attributes
    ----------
    linker : Linker
        The copy, fitted and corrected by all the answers so far.

    Examples
    --------
    >>> from linkagekit import datasets, metrics
    >>> left, right = datasets.population(500, seed=0)
    >>> truth = metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    >>> learner = ActiveLearner(left, right)
    >>> for _ in range(3):
    ...     pairs = learner.ask(5)
    ...     learner.teach(pd.Series(pairs.isin(truth), pairs))
    >>> len(learner.labels)
    15
    """

    def __init__(self, left: Any, right: Any = None, *, linker: Linker | None = None):
        if linker is not None and not isinstance(linker, Linker):
            raise InputError(f"linker must be a Linker, not {linker!r}.")
        self.linker = linker = Linker() if linker is None else clone_part(linker)
        if linker.classifier is not None and not gives_weights(linker.classifier):
            raise InputError(
                "Active learning corrects LookAlike or FellegiSunter. Use one of them."
            )
        for method in ("correct", "shift") if linker.posterior is not None else ():
            check_part(linker.posterior, method, "posterior that learns from labels")
        job = linker._fit(LocalBackend([left] if right is None else [left, right]), None, True)
        self._job, self._model = cast(LocalJob, job), linker.model_
        self._odds = self._untaught = _workflow.score(linker, self._model, job, NO_ANSWERS)
        self._log_odds = self._odds.log_odds
        self._answers: dict[int, str] = {}

    def ask(self, size: int = 20) -> pd.MultiIndex:
        """Return pairs that have no answer yet; no two share a record.

        They are the most doubtful. But of the first 20, half test the model itself: they are spread
        over the pairs that look most alike and yet score near zero.
        """
        wanted, odds, answered = check_count(size, "size"), self._odds, list(self._answers)
        keys = pair_keys(odds.i, odds.j)
        doubtful = keys[np.argsort(np.abs(self._log_odds), kind="stable")]
        probes = min(wanted, max(_FIRST - len(answered), 0)) // 2
        unlikely: Ints = np.zeros(0, np.int64)
        if probes:
            unlikely = self._by_likeness[~np.isin(self._by_likeness, answered)]
            unlikely = unlikely[~np.isin(unlikely, keys[self._log_odds > _NEAR_ZERO])]
            # There can be as many missed matches as there are records.
            deepest = min(len(unlikely), *map(len, self._job.tables.prepared))
            ranks = np.geomspace(1, deepest, probes).astype(int) - 1 if deepest else []
            unlikely = unlikely[np.unique(ranks).astype(int)]
        keys = np.append(unlikely, doubtful[~np.isin(doubtful, answered)])
        (i, j), used, rows = unpack_keys(keys), set[int](), list[int]()
        ends = i, j + (0 if self._job.tables.dedupe else len(self._job.tables.left))
        for row in np.flatnonzero(allowed(self._job.ordered.constraints, i, j)):
            if used.isdisjoint(records := [end[row] for end in ends]):
                used.update(records)
                rows.append(int(row))
                if len(rows) == wanted:
                    break
        return self._job.ordered.pairs(i[rows], j[rows])

    @cached_property
    def _by_likeness(self) -> Ints:
        with thread_limit(self.linker.n_jobs):
            return by_likeness(self._job.training(self._model))

    def teach(self, labels: Any) -> None:
        """Add answers, in the form that :meth:`Linker.fit` takes. The latest for a pair counts."""
        given = as_answers(labels, "labels")
        i, j, matches = self._job.answers(given, "labels")
        unsure = self._job.answers(pd.Series(True, given.index[given.isna()]), "labels")
        self._answers |= dict.fromkeys(pair_keys(*unsure[:2]).tolist(), "unsure")
        words = np.where(matches, "match", "non-match").tolist()
        self._answers |= zip(pair_keys(i, j).tolist(), words, strict=True)
        answers = self._job.answers(self.labels, "labels")
        # Later questions lie where the new model is unsure, and would hide the old one's faults.
        anew = self._odds is not self._untaught and 0 < answers.matches.mean() < 1
        model, self._odds = _workflow.taught(
            self.linker, self._model, self._job, self._untaught, answers, anew
        )
        self._log_odds = self._odds.shifted(model.posterior.shift)
        self.linker.model_ = model

    @property
    def labels(self) -> pd.Series:
        """Every answer so far, as ``"match"``, ``"non-match"`` or ``"unsure"``."""
        pairs = self._job.ordered.pairs(*unpack_keys(np.array([*self._answers], np.int64)))
        return pd.Series([*self._answers.values()], pairs, object, "label")

    @property
    def reasons(self) -> pd.Series:
        """``"active"`` for each label, which keeps it out of guarantees."""
        return pd.Series("active", self.labels.index, object, "reason")

    def result(self) -> Linkage | Deduplication:
        """Link or cluster the tables with what has been learned. The answers stand as decisions."""
        result: Linkage | Deduplication = self.linker._run(self._job, self.labels)
        return result
