import pandas as pd
import pytest
from pandas.testing import assert_series_equal

import linkagekit as lk
from linkagekit.errors import InputError


@pytest.fixture(scope="module")
def records(people):
    left, right, truth = people
    truth = truth[:300]
    first, second = left.loc[truth.get_level_values(0)], right.head(900)
    entity = [*truth.get_level_values(1), *second.index]
    table = pd.concat([first, second], ignore_index=True)
    return table, pd.Series(entity)


@pytest.fixture(scope="module")
def result(records):
    return lk.dedupe(records[0])


def test_clusters_are_accurate(records, result):
    assert result.clusters.index.equals(records[0].index)
    assert lk.metrics.evaluate_clusters(result.clusters, records[1]).f1 > 0.92
    assert (
        result.joined()["birth_date_first"] == result.joined()["birth_date_second"]
    ).mean() > 0.7


def test_cluster_labels_do_not_depend_on_row_order(records, result):
    shuffled = records[0].sample(frac=1, random_state=1)
    assert_series_equal(
        lk.dedupe(shuffled).clusters.sort_index(), result.clusters, check_index_type=False
    )
    renumbered = lk.dedupe(shuffled.reset_index(drop=True)).clusters
    assert renumbered.tolist() == result.clusters[shuffled.index].tolist()


@pytest.mark.parametrize("resolver", [None, lk.resolvers.ConnectedComponents()])
def test_decisions_split_and_join_clusters(records, result, resolver):
    (a, b), (c, _) = result.scores.nlargest(2).index
    decisions = pd.Series({(b, a): False, (a, c): True})
    clusters = lk.dedupe(records[0], decisions=decisions, resolver=resolver).clusters
    assert clusters[b] != clusters[a] == clusters[c]


def test_contradictory_decisions_are_named(records):
    decisions = pd.Series({(0, 1): True, (1, 2): True, (0, 2): False})
    with pytest.raises(InputError, match="contradict"):
        lk.dedupe(records[0].head(200), decisions=decisions)
