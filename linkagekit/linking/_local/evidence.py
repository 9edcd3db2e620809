"""The candidates of a job in this process, weighed in chunks."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._columns.sources import source_codes
from linkagekit._pairs.candidates import Candidates, spans
from linkagekit._pairs.constraints import Constraints, allowed
from linkagekit._pairs.evidence import BITS, PRIOR, Answers, HeldEvidence, Odds
from linkagekit._pairs.ids import pair_keys, unordered_keys
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.scoring import Comparison, score_pairs
from linkagekit._stages.classifying import has_ceiling, reconciled
from linkagekit._support import Floats, Ints, progress_bar
from linkagekit._threads import in_threads
from linkagekit.errors import InputError

T = TypeVar("T")


class LocalEvidence(HeldEvidence):
    def __init__(
        self,
        model: Model,
        comparison: Comparison,
        candidates: Candidates,
        decisions: Answers,
        settings: Settings,
        constraints: Constraints = (),
    ):
        weights = partial(comparison.weights, model.classifier)
        super().__init__(comparison.tables.sizes, weights, decisions)
        self._model, self._comparison, self._candidates = model, comparison, candidates
        self._sources = comparison.sources(settings.source)
        if self._sources is not None:
            self.sources = source_codes(self._sources, comparison.tables.left.index)
        self._settings, self._constraints, self._count = settings, constraints, 0

    def _each_chunk(self, function: Callable[[Ints, Ints], T]) -> list[T]:
        def work(span: tuple[int, int]) -> tuple[T, int]:
            i, j = self._candidates.rows(*span)
            # Forbidden pairs go before they compete, so that they take no one's partner.
            kept = allowed(self._constraints, i, j) if self._constraints else slice(None)
            return function(i[kept], j[kept]), len(i)

        chunks, parts = spans(self._candidates), []
        safe = self._comparison.thread_safe and has_ceiling(self._model.classifier)
        with progress_bar(len(chunks), "Scoring", self._settings.progress, "chunk") as bar:
            for part in in_threads(work, chunks, None if safe else 1):
                parts.append(part)
                bar.update()
        self._count = sum(count for _, count in parts)
        return [found for found, _ in parts]

    def above(self, floor: float) -> tuple[Ints, Floats]:
        def score(i: Ints, j: Ints) -> tuple[Ints, Floats]:
            i, j, scores = score_pairs(self._comparison, self._model, i, j, floor)
            return pair_keys(i, j), scores

        keys, scores = zip(*self._each_chunk(score), strict=True)
        return np.concatenate(keys), np.concatenate(scores)

    def _keys(self, pairs: object) -> pd.Index:
        tables = self._comparison.tables
        i, j = tables.positions(pairs, "the posterior's pairs")
        return pd.Index(unordered_keys(i, j) if tables.dedupe else pair_keys(i, j))

    def predict_with(self, posterior: Any) -> None:
        """Hand every candidate's weights to a posterior that has only the plain methods."""
        (left, right), (i, j, matches) = self._comparison.tables.frames, self.decisions
        given = pd.concat(self._each_chunk(self.weights)), left.index, getattr(right, "index", None)
        decisions = pd.Series(matches, self._comparison.tables.pairs(i, j))
        options = {"decisions": decisions} if len(decisions) else {}
        options |= {} if self._sources is None else {"sources": self._sources}
        scores = posterior.predict(*given, **options)
        if not isinstance(scores, pd.Series) or not scores.between(0, 1).all():
            raise InputError(f"{posterior!r} must return probabilities: a Series on pairs.")
        keys, known = self._keys(scores.index), pd.Series(dtype=float)
        if hasattr(posterior, "explain") and len(table := posterior.explain(*given, **options)):
            known = pd.Series(table.to_numpy(float).sum(axis=1) / BITS, self._keys(table.index))
            self.prior = float(2 ** table[PRIOR].iloc[0])
        log_odds = reconciled(known.reindex(keys).to_numpy(), scores.to_numpy(float))
        # The pairs under min_score can still be explained, and learned from.
        low = known[~known.index.isin(keys) & (expit(known) < self._settings.min_score)]
        self.hold(np.append(keys, low.index).astype(np.int64), np.append(log_odds, low))

    def outcome(self) -> Odds:
        return Odds(self.i, self.j, self.final, self.settled, self.prior, self._count)
