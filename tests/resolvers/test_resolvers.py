from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment

from linkagekit import resolvers
from linkagekit._pairs.competition import Contest
from linkagekit._threads import thread_limit
from linkagekit.errors import InputError

IDS = pd.RangeIndex(6)
scored = st.dictionaries(
    st.tuples(st.integers(0, 5), st.integers(0, 5)),
    st.sampled_from([0.2, 0.5, 0.6, 0.75, 0.9, 1.0]),
    min_size=1,
).map(pd.Series)


@given(scored)
def test_one_to_one_is_the_optimal_assignment_in_any_order(scores):
    links = resolvers.OneToOne().resolve(scores, IDS, IDS)
    dense = scores.where(scores >= 0.5).unstack().fillna(0).to_numpy()
    assert links.sum() == pytest.approx(dense[linear_sum_assignment(dense, maximize=True)].sum())
    assert all(links.index.get_level_values(side).is_unique for side in (0, 1))
    again = resolvers.OneToOne().resolve(scores[::-1], IDS[::-1], IDS[::-1])
    assert set(again.index) == set(links.index)


@given(scored)
def test_many_to_one_takes_each_left_records_best(scores):
    links = resolvers.ManyToOne().resolve(scores, IDS, IDS)
    assert set(links.index) == set(scores[scores >= 0.5].sort_index().groupby(level=0).idxmax())


def test_thresholds_of_zero_and_one():
    scores = pd.Series({(0, 1): 0.0, (2, 3): 1.0})
    for kind in (resolvers.ManyToMany, resolvers.ManyToOne, resolvers.OneToOne):
        assert [len(kind(threshold=t).resolve(scores, IDS, IDS)) for t in (0, 1)] == [2, 1]
    for kind in (resolvers.AverageLinkage, resolvers.ConnectedComponents):
        assert [kind(threshold=t).resolve(scores, IDS).nunique() for t in (0, 1)] == [4, 5]


@given(st.integers(0, 10_000), st.sampled_from([0.3, 0.5]))
def test_clusters_equal_scipy(seed, threshold):
    rng, ids = np.random.default_rng(seed), pd.RangeIndex(12)
    values = rng.random(66) * (rng.random(66) < 0.6)
    scores = pd.Series(values, pd.MultiIndex.from_tuples(combinations(ids, 2)))[values > 0]
    kinds = {"average": resolvers.AverageLinkage, "single": resolvers.ConnectedComponents}
    for method, kind in kinds.items():
        expected = fcluster(linkage(1 - values, method), 1 - threshold, "distance")
        clusters = kind(threshold=threshold).resolve(scores, ids[::-1]).sort_index()
        assert clusters.tolist() == pd.factorize(expected)[0].tolist()


@pytest.mark.parametrize("tolerances", [(0, 0), (0.1, 0), (0.3, 0.01), (1, 1)])
def test_competition_on_a_tree_is_exact(tolerances):
    i, j = np.array([0, 0, 1, 2, 2, 2]), np.array([0, 1, 1, 1, 2, 3])
    odds = np.array([9, 4, 0.5, 30, 2, 1e20])
    worlds = np.array([*product([0, 1], repeat=6)])
    weights = np.where(worlds, odds, 1).prod(axis=1)
    for ends, tolerance in zip((i, j), tolerances, strict=True):
        extra = [(np.bincount(ends, world) - 1).clip(0).sum() for world in worlds]
        weights *= float(tolerance) ** np.array(extra)
    exact = (weights @ worlds) / (weights @ (1 - worlds))
    np.testing.assert_allclose(Contest(i, j).run(odds, tolerances=tolerances), exact, rtol=1e-6)


def test_bad_scores_are_refused():
    with pytest.raises(InputError, match="scored twice"):
        resolvers.AverageLinkage().resolve(pd.Series({(0, 1): 0.9, (1, 0): 0.2}), IDS)
    with pytest.raises(InputError, match="probabilities"):
        resolvers.OneToOne().resolve(pd.Series({(0, 1): 7.0}), IDS, IDS)
    with pytest.raises(InputError, match="use AverageLinkage"):
        resolvers.OneToOne().resolve(pd.Series({(0, 1): 0.7}), IDS)


def test_many_separate_contests_each_end_as_one_alone_does():
    # Enough pairs for several batches, with records that would straddle their edges.
    i, j = np.array([0, 0, 1, 2, 2, 2, 3]), np.array([0, 1, 1, 1, 2, 3, 4])
    odds, copies = np.array([9, 4, 0.5, 30, 2, 1e20, 3]), 30_000
    order, shift = np.random.default_rng(0).permutation(7 * copies), np.arange(copies)[:, None] * 5
    many = Contest((i + shift).ravel()[order], (j + shift).ravel()[order])
    with thread_limit(2):
        found = many.run(np.tile(odds, copies)[order], 3)
    np.testing.assert_allclose(found, np.tile(Contest(i, j).run(odds, 3), copies)[order])
