from itertools import product

import jellyfish
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linkagekit as lk
from linkagekit.experiments._splits import deal

FIVE = ["first_name", "last_name", "birth_date", "sex", "race"]


def thirds(a, b):
    names = sum(3 * (jellyfish.jaro_winkler_similarity(a[k], b[k]) > 0.85) for k in (0, 1))
    x, y = a[2].split("-"), b[2].split("-")
    swapped = x[1] != x[2] and x[1:] == y[:0:-1]
    return names + swapped + sum(p == q for p, q in zip(x, y, strict=True))


@pytest.fixture(scope="module")
def tables():
    left, right = lk.datasets.population(250, seed=3)
    typos = [(lk.corruptors.GivenNameTypo(), 1), (lk.corruptors.DayMonthSwap(), 1)]
    left = lk.corruptors.corrupt(left, rate=0.2, seed=0, profile=typos).records
    truth = lk.metrics.true_pairs(left["entity"], right["entity"])
    return left[FIVE], right[FIVE], truth


def test_hard_pairs_equal_a_search_of_all_pairs(tables):
    left, right, truth = tables
    labels = lk.experiments.hard_pairs(left, right, truth)
    a, b = (
        {i: [lk.records.normalise([r[k]], "name")[0] for k in (0, 1)] + r[2:] for i, *r in rows}
        for rows in (left.itertuples(), right.itertuples())
    )
    true = set(truth)
    assert set(labels.index[labels]) == {(i, j) for i, j in true if a[i] != b[j]}
    scores = {
        (i, j): thirds(a[i], b[j])
        for i, j in product(a, b)
        if (i, j) not in true and any(a[i][k] == b[j][k] for k in range(3))
    }
    best = sorted(scores.values(), reverse=True)[: 4 * labels.sum()]
    assert sorted(map(scores.get, labels.index[~labels]), reverse=True) == best


def test_non_matches_stay_within_the_scope(tables):
    left, right, truth = tables
    labels = lk.experiments.hard_pairs(left, right, truth, scope="race")
    others = labels.index[~labels]
    assert len(others)
    assert all(left["race"][i] == right["race"][j] for i, j in others)


@given(st.lists(st.integers(0, 30), max_size=200), st.integers(1, 250))
def test_a_split_divides_no_group_and_drops_no_pair(groups, most):
    groups = np.array(groups, dtype=int)
    training, test, subset = deal(groups, most, np.random.default_rng(0))
    assert len({*training, *test}) == min(most, len(groups))
    assert not set(groups[training]) & set(groups[test])
    assert len(set(zip(groups[test], subset, strict=True))) == len(set(groups[test]))


def test_the_study_proportions():
    training, _, subset = deal(np.arange(40_000), 27_000, np.random.default_rng(0))
    assert len(training) == 10_000
    assert np.bincount(subset).tolist() == [1700] * 10
