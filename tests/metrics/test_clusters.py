import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.cluster import pair_confusion_matrix

from linkagekit.errors import InputError, LinkagekitWarning
from linkagekit.metrics import evaluate_clusters


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=5))
def test_equals_scikit_learn_and_the_definition(rows):
    found, true = zip(*rows, strict=True)
    result = evaluate_clusters(pd.Series(found), pd.Series(true)[::-1])
    (_, wrong), (missed, hits) = pair_confusion_matrix(true, found) // 2
    assert (result.true_positives, result.false_positives) == (hits, wrong)
    assert result.false_negatives == missed
    precision = sum(rows.count(row) / found.count(row[0]) for row in rows) / len(rows)
    recall = sum(rows.count(row) / true.count(row[1]) for row in rows) / len(rows)
    assert (result.bcubed_precision, result.bcubed_recall) == pytest.approx((precision, recall))
    assert result.bcubed_f1 == pytest.approx(2 / (1 / precision + 1 / recall))


def test_a_huge_cluster_is_only_counted():
    one = pd.Series(0, index=range(100_000))
    assert evaluate_clusters(one, one).true_positives == 4_999_950_000


def test_blanks_stand_alone():
    with pytest.warns(LinkagekitWarning, match="precision is NaN"):
        result = evaluate_clusters(pd.Series([None, None]), pd.Series([1, 1]))
    assert (result.recall, result.bcubed_recall) == (0, 0.5)


def test_ids_must_agree():
    with pytest.raises(InputError, match="record 'b' is in only one"):
        evaluate_clusters(pd.Series({"a": 1}), pd.Series({"a": 1, "b": 1}))
