"""What a sample of records estimates, against the truth and against published intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import linkagekit as lk
from linkagekit.errors import DataWarning
from linkagekit.review import RecordSample
from linkagekit.review._records.estimates import _interval


@pytest.fixture(scope="module")
def people():
    left, right = lk.datasets.population(500, seed=1)
    truth = lk.metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    return left, right, truth


@pytest.fixture(scope="module")
def exact():
    """A sample of 100 records whose links are all right, and the answers that say so."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"title": ["".join(rng.choice(list("abcdef"), 30)) for _ in range(150)]})
    links = pd.MultiIndex.from_arrays([table.index, table.index])
    sample = RecordSample(links, table, table, size=100)
    pairs = sample.review_set(table, table, columns=["title"]).pairs
    return sample, pd.Series(np.where(pairs.isin(links), "match", "non-match"), pairs, object)


def answers_of(sample, tables, truth):
    answers, columns = None, list(tables[0].columns[:1])
    while len(pairs := sample.review_set(*tables, columns=columns, answered=answers).pairs):
        new = pd.Series(
            pairs.isin(truth) | (len(tables) == 1) & pairs.swaplevel().isin(truth), pairs
        )
        answers = new if answers is None else pd.concat([answers, new])
    return answers


def clopper_pearson(right, total):
    return pytest.approx(tuple(stats.binomtest(right, total).proportion_ci()))


def ends(table, measure):
    return tuple(table.loc[measure, ["low", "high"]])


def test_the_interval_covers_the_recall_that_a_blocker_lost(people):
    left, right, truth = people
    links = lk.link(left, right, blocker=lk.blockers.Exact("household")).links
    recall = lk.metrics.evaluate(links, truth).recall
    assert recall < 0.95
    found, tables = [], [table[["first_name", "last_name", "birth_date"]] for table in people[:2]]
    for seed in range(40):
        sample = RecordSample(links, *tables, size=150, seed=seed)
        found.append(sample.estimate(answers_of(sample, tables, truth)).loc["recall"])
    found = pd.DataFrame(found)
    assert ((found["low"] <= recall) & (recall <= found["high"])).mean() >= 0.9
    assert found["estimate"].mean() == pytest.approx(recall, abs=0.015)
    assert (found["high"] - found["low"]).mean() < 0.17


def test_a_review_of_every_record_gives_the_measures_of_the_clusters():
    rng = np.random.default_rng(0)
    entity = pd.Series(np.repeat(np.arange(30), rng.geometric(0.25, 30)))
    titles = np.array(["".join(rng.choice(list("abcdefgh"), 30)) for _ in range(30)])
    table = pd.DataFrame({"title": titles[entity]})
    clusters = entity.mask(rng.random(len(entity)) < 0.1, rng.integers(20, 50, len(entity)))
    sample = RecordSample(clusters, table)
    found = sample.estimate(answers_of(sample, [table], lk.metrics.true_pairs(entity)))["estimate"]
    expected = lk.metrics.evaluate_clusters(clusters, entity)
    for name in ("precision", "recall", "bcubed_precision", "bcubed_recall"):
        assert found[name] == pytest.approx(getattr(expected, name))
        assert found[name] < 1
    same = [(clusters == c).equals(entity == e) for c, e in zip(clusters, entity, strict=True)]
    assert found["cluster_accuracy"] == pytest.approx(np.mean(same))


def test_with_no_error_seen_the_interval_is_clopper_and_pearsons(exact):
    sample, answers = exact
    table = sample.estimate(answers)
    assert table["estimate"].tolist() == [1, 1, 1]
    for measure in table.index:
        assert ends(table, measure) == clopper_pearson(100, 100)


def test_unsure_pairs_count_against_each_end(exact):
    sample, answers = exact
    answers = answers.copy()
    links, others = (np.flatnonzero(answers == word) for word in ("match", "non-match"))
    answers.iloc[links[:3]], answers.iloc[others[-40::10]] = "unsure", "unsure"
    table = sample.estimate(answers)
    assert table["estimate"].tolist() == [1, 1, 1]
    assert table["high"].tolist() == [1, 1, 1]
    assert ends(table, "precision")[0] == pytest.approx(stats.beta.ppf(0.025, 97, 4))
    assert ends(table, "cluster_accuracy")[0] == pytest.approx(stats.beta.ppf(0.025, 93, 8))
    assert ends(table, "recall")[0] <= stats.beta.ppf(0.025, 97, 5)


def test_an_unfinished_review_warns_and_claims_no_more_than_it_has_seen(exact):
    sample, answers = exact
    with pytest.warns(DataWarning, match="250 of the records' candidates have no answer"):
        table = sample.estimate(answers.iloc[:250])
    assert table["records"].tolist() == [50, 50, 50]
    assert (table["low"] < 0.5).all()


def test_links_that_the_search_overlooks_lower_the_bound_on_recall():
    rng = np.random.default_rng(0)
    left = pd.DataFrame({"title": ["".join(rng.choice(list("abcdef"), 30)) for _ in range(100)]})
    right = left.assign(title=left["title"].mask(left.index < 20, "zzz"))
    links = pd.MultiIndex.from_arrays([left.index, left.index])
    sample = RecordSample(links, left, right)
    table = sample.estimate(answers_of(sample, [left, right], links))
    assert table.loc["recall", "estimate"] == 1
    assert table.loc["recall", "low"] < 100 / 120
    assert ends(table, "precision") == clopper_pearson(100, 100)


def test_a_large_false_cluster_outside_the_sample_is_allowed_for():
    rng = np.random.default_rng(0)
    titles = ["".join(rng.choice(list("abcdefgh"), 30)) for _ in range(1000)]
    entity = pd.Series(np.arange(2000) // 2)
    table = pd.DataFrame({"title": np.array(titles)[entity]})
    drawn = RecordSample(entity, table, size=40).records
    clusters = entity.mask(entity.isin(entity[~entity.isin(entity[drawn])].unique()[:20]), -1)
    sample = RecordSample(clusters, table, size=40)
    found = sample.estimate(answers_of(sample, [table], lk.metrics.true_pairs(entity)))
    assert found.loc["precision", "estimate"] == 1
    assert found.loc["precision", "low"] < lk.metrics.evaluate_clusters(clusters, entity).precision


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("rate", [0.002, 0.02, 0.2])
def test_the_interval_covers_when_records_have_many_pairs(rate, together):
    rng = np.random.default_rng(0)
    total = rng.geometric(0.2, 20_000) - 1
    right = total * (rng.random(20_000) > rate) if together else rng.binomial(total, 1 - rate)
    draws = rng.integers(0, 20_000, (400, 200))
    low, high = np.transpose([_interval(right[k], total[k], 1, 0.95) for k in draws])
    share = right.sum() / total.sum()
    assert ((low <= share) & (share <= high)).mean() >= 0.93
