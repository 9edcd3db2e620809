"""Repeated cross-validation and sweeps, which read the text only once."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

from linkagekit._learning.settings import candidates
from linkagekit._parts import clone_part
from linkagekit._support import Bools, Floats, Ints, check_count, progress_bar, suggest, warn
from linkagekit._threads import in_threads, thread_limit
from linkagekit.errors import DataWarning, InputError
from linkagekit.screening._papers import as_papers, read_labels, side_values, titles_and_abstracts
from linkagekit.screening._recipe import Recipe, title_mask
from linkagekit.screening._results import Validation
from linkagekit.screening._screener import Screener
from linkagekit.screening._words import Words

_LONG_ABSTRACT = 200  # characters; shorter ones may be alike by chance, or be stock phrases
_TOLERATED_COPIES = 0.01


def cross_validate(
    screener: Screener,
    papers: Any,
    labels: Any,
    *,
    folds: int = 10,
    repeats: int = 10,
    seed: int = 0,
    n_jobs: int | None = 1,
    progress: bool = True,
) -> Validation:
    """Score every paper with a screener that was fitted without it, several times over.

    Terms are selected, weighted and learned inside each training fold. Remove duplicates first,
    or a paper's copy will give its label away.

    Parameters
    ----------
    screener
        The settings to test. It is not changed.
    papers, labels
        As for :meth:`Screener.fit`.
    folds, repeats, seed
        The folds are those of scikit-learn's ``RepeatedStratifiedKFold`` with these arguments.
        ``seed`` also goes to a screener that has none.
    n_jobs
        Threads; -1 is every core. The result does not depend on it.
    progress
        Show a bar if the work is long.

    Examples
    --------
    >>> texts, labels = ["Mortality fell", "Serum levels rose"] * 10, [True, False] * 10
    >>> cross_validate(Screener(), texts, labels, repeats=2).table["auc"].tolist()
    [1.0, 1.0]
    """
    run = _Run(papers, labels, folds, repeats, seed)
    recipe = run.recipe(screener, {})
    ((_, scores),) = run.scores([recipe], n_jobs, progress)
    return run.result(scores + recipe.shift)


def sweep(
    screener: Screener,
    papers: Any,
    labels: Any,
    grid: Mapping[str, Sequence[Any]],
    *,
    folds: int = 10,
    repeats: int = 10,
    seed: int = 0,
    n_jobs: int | None = 1,
    progress: bool = True,
) -> pd.DataFrame:
    """Cross-validate every combination of some settings, in the same folds.

    The text is read once, and all values of ``cost`` share their fits unless they reweight. The
    best row flatters its settings, since the same papers chose them.

    Parameters
    ----------
    screener, papers, labels, folds, repeats, seed, n_jobs, progress
        As in :func:`cross_validate`.
    grid
        The values to try for each of some arguments of :class:`Screener`.

    Returns
    -------
    DataFrame
        A row a combination: its settings, then each measure's mean and 95% interval, as in
        ``auc``, ``auc_low`` and ``auc_high``.

    Examples
    --------
    >>> texts, labels = ["Mortality fell", "Serum levels rose"] * 10, [True, False] * 10
    >>> sweep(Screener.study(), texts, labels, {"ngrams": [1, 2]}, repeats=2)[["ngrams", "auc"]]
       ngrams  auc
    0       1  1.0
    1       2  1.0
    """
    if not isinstance(grid, Mapping):
        raise InputError("grid must map settings to values, as in {'ngrams': [1, 2]}.")
    run = _Run(papers, labels, folds, repeats, seed)
    options = {name: candidates(values, name) for name, values in grid.items()}
    options["cost"] = options.pop("cost", [None])  # it varies fastest
    settings = [dict(zip(options, values, strict=True)) for values in product(*options.values())]
    settings = [{name: chosen[name] for name in grid} for chosen in settings]
    recipes = [run.recipe(screener, changes) for changes in settings]
    sharing: dict[tuple[int, float], list[int]] = {}
    for place, recipe in enumerate(recipes):
        sharing.setdefault((place // len(options["cost"]), recipe.weight), []).append(place)
    groups = list(sharing.values())
    rows: dict[int, dict[str, Any]] = {}
    for group, scores in run.scores([recipes[first] for first, *_ in groups], n_jobs, progress):
        for place in groups[group]:
            row = rows[place] = dict(settings[place])
            summary = run.result(scores + recipes[place].shift).summary()
            for name, mean, low, high in summary.itertuples():
                row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    ordered = [rows[key] for key in sorted(rows)]
    table = pd.DataFrame(ordered)
    for name in grid:
        if table[name].hasnans:  # stem=[None, 5] must not become NaN and 5.0
            table[name] = pd.Series([row[name] for row in ordered], dtype=object)
    return table


class _Run:
    """Labelled papers and their folds."""

    def __init__(self, papers: Any, labels: Any, folds: int, repeats: int, seed: int) -> None:
        self.papers, self.y = as_papers(papers), read_labels(papers, labels)[1]
        self.folds, self.repeats = check_count(folds, "folds", 2), check_count(repeats, "repeats")
        self.seed = check_count(seed, "seed", 0) % 2**32
        if (rarer := int(np.bincount(self.y).min())) < folds:
            raise InputError(
                f"{folds} folds need {folds} papers of each class, but one class has {rarer}. "
                "Label more papers, or lower folds=."
            )
        long = [text for text in titles_and_abstracts(self.papers)[1] if len(text) > _LONG_ABSTRACT]
        if (copies := len(long) - len(set(long))) > _TOLERATED_COPIES * len(self.y):
            warn(
                DataWarning,
                f"{copies:,} of the {len(self.y):,} papers repeat another's abstract. A copy in "
                "the training folds gives its label away, so remove duplicates first.",
            )

    def recipe(self, screener: Screener, changes: dict[str, Any]) -> Recipe:
        if not isinstance(screener, Screener):
            raise InputError(
                "The first argument must be a Screener, such as Screener() or "
                f"Screener(classifier=yours); got a {type(screener).__name__}."
            )
        known = screener.get_params()
        for name in changes:
            if name not in known:
                raise InputError(f"A Screener has no setting {name!r}. {suggest(name, known)}")
        return Recipe.of(clone_part(clone_part(screener).set_params(**changes), self.seed))

    def scores(
        self, recipes: list[Recipe], n_jobs: int | None, progress: bool
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each recipe's position and held-out log-odds, before any shift for the cost."""
        sides = {
            columns: side_values(self.papers, columns)
            for columns in dict.fromkeys(recipe.side_columns for recipe in recipes)
        }
        splitter = RepeatedStratifiedKFold(
            n_splits=self.folds, n_repeats=self.repeats, random_state=self.seed
        )
        splits, words = list(splitter.split(self.y, self.y)), Words.of(self.papers)
        # A term that is too rare in all the papers is too rare in any fold, so this leaks nothing.
        least = min(recipe.minimums.min_documents for recipe in recipes)
        order = sorted(enumerate(recipes), key=lambda item: repr(item[1].terms))
        with progress_bar(len(recipes) * len(splits), "Validating", progress, "fold") as bar:
            for terms, group in groupby(order, key=lambda item: item[1].terms):
                counts, names = terms.count(words, least)
                in_title = title_mask(names)
                for place, recipe in group:
                    data = (recipe, counts, in_title, sides[recipe.side_columns], self.y)
                    scores = np.empty((len(self.y), self.repeats))
                    with thread_limit(n_jobs):
                        fits = in_threads(partial(_held_out, *data), splits)
                        for number, held_out in enumerate(fits):
                            scores[splits[number][1], number // self.folds] = held_out
                            bar.update()
                    yield place, scores

    def result(self, scores: Floats) -> Validation:
        index, repeats = self.papers.index, pd.RangeIndex(self.repeats, name="repeat")
        relevant = pd.Series(self.y == 1, index=index, name="relevant")
        return Validation(scores=pd.DataFrame(scores, index, repeats), relevant=relevant)


def _held_out(
    recipe: Recipe, counts: Any, in_title: Bools, side: Floats, y: Ints, split: tuple[Ints, Ints]
) -> Floats:
    train, test = split
    kept, learned = recipe.learn(counts[train], in_title, side[train], y[train])
    return learned.log_odds(counts[test][:, kept], in_title[kept], side[test])
