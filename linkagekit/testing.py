"""Checks that a part of your own keeps the rules on which the workflows rely.

Each check works on copies of the part, and raises ``AssertionError`` for the first rule that is
broken. Its default tables come from :func:`~linkagekit.datasets.population`, with some values
missing. If the part needs other columns, pass a few hundred rows of your own.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._parts import check_part, clone_part, fit_part
from linkagekit.blockers import Automatic
from linkagekit.blockers._union import as_blocker
from linkagekit.classifiers import Context
from linkagekit.classifiers._protocol import as_classifier, match_probabilities
from linkagekit.comparators import Exact
from linkagekit.comparators._base import _read_features, as_comparator
from linkagekit.corruptors._sources import checked_rows, source_rows
from linkagekit.datasets import population
from linkagekit.errors import InputError
from linkagekit.metrics import true_pairs
from linkagekit.records._pairs import make_pairs, pair_keys
from linkagekit.records._tables import Tables

__all__ = [
    "check_blocker",
    "check_classifier",
    "check_comparator",
    "check_corruptor",
    "check_label_free_classifier",
    "check_resolver",
    "check_table_corruptor",
]

_Fields = Mapping[str, str] | None
_SEEDED = "give the same result each time, taking any randomness from rng, seed or random_state"


@contextmanager
def _must(part: object, rule: str) -> Iterator[None]:
    """Report any failure inside the block as a breach of one rule."""
    try:
        yield
    except Exception as error:
        cause = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
        raise AssertionError(f"{part!r} must {rule}. {cause}{error}".strip()) from error


def _require(holds: object, detail: str = "") -> None:
    if not holds:
        raise AssertionError(detail)


def _same(a: Any, b: Any) -> None:
    if isinstance(a, np.ndarray):  # sums in another order, or in single precision, differ a little
        np.testing.assert_allclose(a, b, rtol=1e-5, atol=1e-5)
    else:
        _require(a.equals(b) and list(getattr(a, "names", ())) == list(getattr(b, "names", ())))


def _run(part: object, rule: str, call: Callable[..., Any], *inputs: Any) -> Any:
    """Make a call twice, on copies of the inputs, and return its result."""
    copies = [None if given is None else given.copy() for given in inputs]
    with _must(part, rule):
        result = call(*copies)
    with _must(part, "leave its input unchanged"):
        for given, copy in zip(inputs, copies, strict=True):
            if given is not None:
                _same(given, copy)
    with _must(part, _SEEDED):
        _same(result, call(*copies))
    return result


def _people() -> tuple[pd.DataFrame, pd.DataFrame, pd.MultiIndex]:
    rng, tables = np.random.default_rng(0), population(200, seed=0)
    left, right = (table.sort_values("entity") for table in tables)
    truth = true_pairs(left.pop("entity"), right.pop("entity"))
    left, right = (table.mask(rng.random(table.shape) < 0.04) for table in (left, right))
    for row, born in enumerate(("1980-03-04", "1980-05-06")):  # two who could be twins
        left.loc[left.index[row], ["last_name", "household", "birth_date"]] = "Okoro", "h", born
    return left, right, truth


def _tables(left: Any, right: Any, fields: _Fields) -> list[Tables]:
    """List the cases to try: two tables and then one, or only the one that was given."""
    if left is None and right is None:
        left, right, _ = _people()
    cases = [Tables(left, right, fields)] + [Tables(left, None, fields)] * (right is not None)
    if min(len(cases[0].left), len(cases[0].right)) < 4:
        raise InputError("A check needs at least 4 records in each table. Pass a few hundred.")
    return cases


def _stage(part: Any, tables: Tables, rule: str, use: Callable[..., Any]) -> tuple[Any, Any]:
    """Check what corruptors, blockers and comparators share; return a fitted one and its result."""

    def fit_and_use(*frames: Any) -> Any:
        return use(fit_part(part, frames[0], frames[1], tables.declared, 0), *frames)

    result = _run(part, rule, fit_and_use, *tables.frames)
    fitted = clone_part(part, 0)
    if hasattr(fitted, "fit"):
        with _must(part, "forget an earlier fit"):
            halves = (None if t is None else t.iloc[len(t) // 2 :] for t in tables.frames)
            fitted.fit(*halves, fields=tables.declared)
            fitted.fit(*tables.frames, fields=tables.declared)
            _same(result, use(fitted, *tables.frames))
    with _must(part, "give the same result when it is used again"):
        for _ in range(2):
            _same(result, use(fitted, *tables.frames))
    return fitted, result


def check_corruptor(corruptor: Any, records: Any = None, *, fields: _Fields = None) -> None:
    """Check that a corruptor returns the rows it was given, changed only as ``rng`` decides.

    Examples
    --------
    >>> class Forgetful:
    ...     def corrupt(self, records, rng):
    ...         return records.dropna()
    >>> check_corruptor(Forgetful())
    Traceback (most recent call last):
    AssertionError: ... must return the rows that it is given, with the same index and columns.
    """
    check_part(corruptor, "corrupt", "corruptor")
    tables = _tables(records, None, fields)[-1]

    def use(part: Any, rows: pd.DataFrame, _: None = None) -> pd.DataFrame:
        result = checked_rows(part, part.corrupt(rows, np.random.default_rng(0)), rows)
        _require(result.index.equals(rows.index))
        return result

    rule = "return the rows that it is given, with the same index and columns"
    fitted, result = _stage(corruptor, tables, rule, use)
    with _must(corruptor, "change some record. If it can't change these, pass records="):
        _require(not result.astype(object).equals(tables.left.astype(object)))
    with _must(corruptor, "work on any of the rows, even one or none"):
        for rows in (slice(None, None, -3), slice(1), slice(0)):
            use(fitted, tables.left.iloc[rows].copy())


def check_table_corruptor(corruptor: Any, records: Any = None, *, fields: _Fields = None) -> None:
    """Check that a table corruptor offers whole rows, each under the id that it came from."""
    check_part(corruptor, "corrupt_table", "table corruptor")
    tables = _tables(records, None, fields)[-1]

    def use(part: Any, table: pd.DataFrame, _: None) -> pd.DataFrame:
        offer = checked_rows(part, part.corrupt_table(table, np.random.default_rng(0)), table)
        source_rows(part, offer, table)
        return offer

    offer = _stage(corruptor, tables, "offer whole rows, under their ids", use)[1]
    with _must(corruptor, "offer some row. If it can't change these, pass records="):
        _require(len(offer))
    with _must(corruptor, "offer each record once, unless it has adds_records = True"):
        adds = getattr(corruptor, "adds_records", False)
        _require(adds or offer.index.get_level_values(-1).is_unique)


def check_blocker(
    blocker: Any, left: Any = None, right: Any = None, *, fields: _Fields = None
) -> None:
    """Check that a blocker gives each pair of ids once, between two tables and within one.

    If it has ``count`` or ``chunks``, they must agree with ``pairs``.
    """
    blocker = as_blocker(blocker)
    for tables in _tables(left, right, fields):

        def use(part: Any, *frames: Any) -> Any:
            pairs = part.pairs(*frames)
            Tables(*frames).positions(pairs)
            return pairs

        rule = "return a MultiIndex of ids" + " when right is None" * tables.dedupe
        fitted, pairs = _stage(blocker, tables, rule, use)
        i, j = np.sort(tables.positions(pairs), 0) if tables.dedupe else tables.positions(pairs)
        with _must(blocker, "give each pair once, and never pair a record with itself"):
            _require(pd.Index(pair_keys(i, j)).is_unique and not (tables.dedupe and (i == j).any()))
        with _must(blocker, "count and yield the same pairs that it returns"):
            if hasattr(fitted, "count"):
                _require(fitted.count(*tables.frames) == len(pairs))
            if hasattr(fitted, "chunks"):
                chunks = [pair for chunk in fitted.chunks(*tables.frames) for pair in chunk]
                _require(len(chunks) == len(pairs) and set(chunks) == set(pairs))
        with _must(blocker, "return no pairs for an empty table"):
            _require(not len(use(fitted, tables.left.iloc[:0], tables.frames[1])))


def check_comparator(
    comparator: Any, left: Any = None, right: Any = None, *, fields: _Fields = None
) -> None:
    """Check that a comparator gives each pair numbers that don't depend on the other pairs."""
    comparator = as_comparator(comparator)
    for tables in _tables(left, right, fields):
        _check_features(comparator, tables)


def _check_features(comparator: Any, tables: Tables) -> None:
    i, j = np.indices((min(len(tables.left), 20), min(len(tables.right), 20))).reshape(2, -1)
    pairs = tables.pairs(i[i < j], j[i < j]) if tables.dedupe else tables.pairs(i, j)

    def use(part: Any, left: Any, right: Any, some: pd.MultiIndex = pairs) -> pd.DataFrame:
        frame = part.compare(left, left if right is None else right, some)
        features = pd.DataFrame(_read_features(frame, some, part), some)
        _require(features.shape[1] and not np.isinf(features.to_numpy()).any())
        return features

    rule = "return named features for each pair: finite numbers, or NaN for missing"
    fitted, features = _stage(comparator, tables, rule, use)
    for rule, some in {
        "find records by their ids, not by the index's codes": pd.MultiIndex.from_tuples(
            pairs.tolist(), names=pairs.names
        ),
        "give a pair the same features whichever other pairs are passed": pairs[::-7],
        "give a pair the same features when it is passed alone": pairs[1:2],
        "return the same columns when there are no pairs": pairs[:0],
    }.items():
        with _must(comparator, rule):
            found = use(fitted, tables.left, tables.frames[1], some)
            _same(found.columns, features.columns)
            _same(found.to_numpy(), features.reindex(some).to_numpy())


def _check_model(classifier: Any, comparator: Any, label_free: bool) -> None:
    classifier, (left, right, truth) = as_classifier(classifier), _people()
    default = [Exact(column) for column in left.columns]
    comparator = fit_part(as_comparator(comparator or default), left, right, None, 0)
    pairs = Automatic(neighbours=0, pairs_per_record=2).pairs(left, right)
    X, y = comparator.compare(left, right, pairs), pd.Series(pairs.isin(truth), pairs)
    i, j = np.divmod(
        np.random.default_rng(0).choice(len(left) * len(right), 2000, False), len(right)
    )
    random = comparator.compare(left, right, make_pairs(left.index, right.index, i, j))
    context = Context(len(left), len(right), comparator=comparator, random_features=random)

    def fit(model: Any, X: pd.DataFrame, y: pd.Series) -> Any:
        model.fit(X, None, context=context) if label_free else model.fit(X, y)
        return model

    def use(X: pd.DataFrame, y: pd.Series) -> Any:
        return match_probabilities(fit(clone_part(classifier, 0), X, y), X)

    call = "fit(X, None, context=...)" if label_free else "fit(X, y)"
    scores = _run(classifier, f"take {call} with NaN in X, and give probabilities", use, X, y)
    with _must(classifier, "score matches above non-matches, in the second column"):
        _require(scores[y.to_numpy()].mean() > scores[~y.to_numpy()].mean())
    with _must(classifier, "forget an earlier fit"):
        model = fit(fit(clone_part(classifier, 0), X.iloc[::2], ~y.iloc[::2]), X, y)
        _same(scores, match_probabilities(model, X))
    with _must(classifier, "give two probabilities that sum to 1"):
        both = np.asarray(model.predict_proba(X), dtype=float)
        _require(both.ndim == 1 or np.allclose(both.sum(axis=1), 1))
    with _must(classifier, "score each row on its own"):
        for rows in (slice(None, None, -7), slice(1), scores < scores.max()):
            _same(scores[rows], match_probabilities(model, X.iloc[rows]))
    if label_free:
        with _must(classifier, "also fit with no context, and with labels for only some pairs"):
            model.fit(X)
            model.fit(X, y.iloc[::9], context=context)


def check_classifier(classifier: Any, *, comparator: Any = None) -> None:
    """Check that a classifier learns from labels, accepts NaN, and scores each row on its own.

    ``comparator`` makes the features from the default tables; by default, ``Exact`` on each column.
    """
    _check_model(classifier, comparator, False)


def check_label_free_classifier(classifier: Any, *, comparator: Any = None) -> None:
    """Check as :func:`check_classifier` does, but with ``fit(X, y=None, *, context=None)``."""
    _check_model(classifier, comparator, True)


def check_resolver(resolver: Any, *, dedupe: bool = False) -> None:
    """Check that a resolver picks among the scored pairs or, if ``dedupe``, clusters every id."""
    check_part(resolver, "resolve", "resolver")
    rng = np.random.default_rng(0)
    left, right = pd.Index(rng.permutation(40) * 2), pd.Index(rng.permutation(50))
    other = None if dedupe else right
    i, j = np.nonzero(np.triu(rng.random((30, 30)) < 0.15, 1))  # the last ids have no pair
    scores = pd.Series(rng.choice([0, 0.2, 0.7, 0.95, 1], len(i)), make_pairs(left, other, i, j))

    def use(scores: pd.Series) -> pd.Series:
        result = clone_part(resolver, 0).resolve(scores, left, other)
        _require(isinstance(result, pd.Series) and result.index.is_unique)
        if dedupe:
            _require(len(result) == len(left) and not result.reindex(left).hasnans)
        else:
            _require(result.index.nlevels == 2)
            _same(result.to_numpy(float), scores.reindex(result.index).to_numpy())
        return result

    rule = (
        "return a cluster for every id" if dedupe else "return the scores of its links, each once"
    )
    result = _run(resolver, rule, use, scores)
    with _must(resolver, "find records by their ids, not by the index's codes"):
        recoded = pd.MultiIndex.from_tuples(scores.index.tolist(), names=scores.index.names)
        _same(result, use(scores.set_axis(recoded)))
    with _must(resolver, "link nothing when there are no scores"):
        nothing = use(scores.iloc[:0])
        _require(nothing.is_unique if dedupe else nothing.empty)
