"""Fitting a linker's classifier, with or without labels."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.roles import are_people, strong_columns
from linkagekit._pairs.candidates import CHUNK, spans
from linkagekit._pairs.ids import pair_keys, ranks_within, sorted_unique, unpack_keys
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.scoring import Comparison
from linkagekit._stages.classifying import explaining_nan, gives_weights
from linkagekit._stages.comparing import Features
from linkagekit._stages.levels import (
    CHANCE,
    LEVEL,
    WORDS,
    level_codes,
    likelihood_ratios,
    statistics_of,
)
from linkagekit._support import Floats, Ints, NeedsLabelsError, NoCandidatesError
from linkagekit._threads import in_threads, threads_allowed
from linkagekit.classifiers import Context
from linkagekit.linking._backend import Training

_WHOLE_UP_TO = 8_000_000
_MOST_PAIRS, _SAMPLE_PAIRS = 600_000, 50_000
_SMALLEST_ODDS = 1e-3
_RANDOM_PAIRS = 50_000
_BEST = 10


def _starting_log_ratios(comparison: Comparison, features: Features) -> Floats:
    """Weigh pairs by the m that their levels state, before any field has proved to be noise."""
    known = statistics_of(comparison.comparator)
    total: Any = np.float32(0)
    sure = strong_columns({column: field.kind for column, field in known.items()})
    for column, field in known.items():
        m = np.array([*field.scale.m.values()])
        level = level_codes(features[f"{column}{LEVEL}"], len(m))
        ratios = likelihood_ratios(level, m, features[f"{column}{CHANCE}"])
        total = total + np.log(ratios if column in sure else (ratios + 1) / 2)
    return np.asarray(total)


def _sample(training: Training, prune: bool, workers: int) -> tuple[Ints, int]:
    """Take the plausible pairs of as many left rows as are needed; return them and that number."""
    (comparison, candidates, _), tables = training, training.comparison.tables
    people = are_people({c: own.kind for c, own in statistics_of(comparison.comparator).items()})
    floor = np.log(_SMALLEST_ODDS * max(map(len, tables.prepared))) - 1e-3

    def plausible(span: tuple[int, int]) -> tuple[Ints, int]:
        i, j = candidates.rows(*span)
        if not prune:
            return pair_keys(i, j), span[1]
        features = comparison.features(i, j)
        weights = _starting_log_ratios(comparison, features)
        kept = weights >= floor
        if not people and (
            WORDS[0] in features or not tables.dedupe
        ):  # the stated m may be far off, so each record's best are plausible too
            kept |= ranks_within(i, features.get(WORDS[0], weights)) < _BEST
        return pair_keys(i[kept], j[kept]), span[1]

    whole = (
        candidates.sizes().sum(dtype="int64") <= _WHOLE_UP_TO or len(tables.prepared[0]) <= 100_000
    )
    found, rows, runs = [], 0, spans(candidates, CHUNK if whole else _SAMPLE_PAIRS)
    for keys, rows in in_threads(plausible, runs, workers):  # noqa: B007
        found.append(keys)
        if sum(map(len, found)) >= (_MOST_PAIRS if whole else _SAMPLE_PAIRS):
            break
    keys = np.concatenate(found)
    if not len(keys) and prune:  # nothing resembles a match, which is worth learning too
        return _sample(training, False, workers)
    return keys, rows


def by_likeness(training: Training) -> Ints:
    """List the plausible pairs, the most alike first, by a measure that owes nothing to the fit."""
    comparison = training.comparison
    keys = _sample(training, comparison.levelled, 1)[0]
    if not comparison.levelled or not len(keys):
        return keys[:0]
    features = comparison.features(*unpack_keys(keys))
    likeness = features.get(WORDS[0], _starting_log_ratios(comparison, features))
    return keys[np.argsort(-likeness, kind="stable")]


def fit_label_free(
    model: Model,
    training: Training,
    sizes: tuple[int, int | None],
    settings: Settings,
    seed: int,
    refuted: bool = False,
) -> None:
    """``sizes`` are those of the whole tables, of which ``training`` may hold only a part."""
    comparison, compete = training.comparison, settings.compete
    workers = threads_allowed() if comparison.thread_safe else 1
    keys, rows = _sample(training, gives_weights(model.classifier) and comparison.levelled, workers)
    if not len(keys):
        raise NoCandidatesError(
            "The blocker found no pairs, so there is nothing to learn from. If you expect "
            "matches, check the columns, or pass a looser blocker=."
        )
    i, j, answers = training.labels
    keys, right = sorted_unique(np.append(keys, pair_keys(i, j)[i < rows])), sizes[1]
    if right is None and rows < sizes[0]:
        # The first rows meet only later ones, and their clusters are not all in view.
        right, compete = sizes[0] - rows // 2, False
    random = _random_features(comparison, seed)
    context = Context(
        rows,
        right,
        comparator=model.comparator,
        random_features=random,
        compete=compete,
        sources=comparison.sources(settings.source),
        refuted=refuted,
    )
    known = pd.Series(answers, comparison.tables.pairs(i, j)) if len(i) else None
    model.classifier.fit(comparison.frame(*unpack_keys(keys)), known, context=context)


def _random_features(comparison: Comparison, seed: int) -> pd.DataFrame | None:
    tables, rng = comparison.tables, np.random.default_rng(seed)
    if comparison.levelled:
        return None
    i, j = (rng.integers(len(table), size=_RANDOM_PAIRS) for table in (tables.left, tables.right))
    if tables.dedupe:
        i, j = np.minimum(i, j)[i != j], np.maximum(i, j)[i != j]
    return comparison.frame(*unpack_keys(sorted_unique(pair_keys(i, j))))


def fit_supervised(classifier: Any, training: Training) -> None:
    comparison, _, (i, j, answers) = training
    if answers.all() or not answers.any():
        raise NeedsLabelsError(
            f"{classifier!r} needs labels= with both matches and non-matches. Give them, or use a "
            "label-free classifier, such as LookAlike()."
        )
    features = comparison.frame(i, j)
    with explaining_nan(classifier, features):
        classifier.fit(features, pd.Series(answers, features.index))
