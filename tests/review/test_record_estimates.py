"""What a sample of records estimates, against the truth and against published intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import linkagekit as lk
from linkagekit.errors import DataWarning, UndefinedMeasureWarning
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
    with pytest.warns(DataWarning, match="7 of the answers are unsure"):
        table = sample.estimate(answers)
    assert table["records"].tolist() == [97, 97, 93]
    assert table["estimate"].tolist() == [1, 1, 1]
    assert table["high"].tolist() == [1, 1, 1]
    assert ends(table, "precision")[0] == pytest.approx(stats.beta.ppf(0.025, 97, 4))
    assert ends(table, "cluster_accuracy")[0] == pytest.approx(stats.beta.ppf(0.025, 93, 8))
    assert ends(table, "recall")[0] <= stats.beta.ppf(0.025, 97, 5)


@pytest.fixture(scope="module")
def half_linked():
    """A table of twins, in which only the first half's are linked."""
    rng = np.random.default_rng(0)
    titles = np.array(["".join(rng.choice(list("abcdef"), 30)) for _ in range(200)])
    entity = pd.Series(np.arange(400) // 2)
    clusters = entity.where(entity < 100, -entity.index.to_series())
    return pd.DataFrame({"title": titles[entity]}), clusters, lk.metrics.true_pairs(entity)


def test_a_record_with_an_unsure_pair_is_no_success(half_linked):
    table, clusters, truth = half_linked
    sample = RecordSample(clusters, table)
    answers = answers_of(sample, [table], truth)
    # Of the 200 records that are right, 100 have an unsure link.
    doubted = answers & (answers.index.get_level_values(0) < 100)
    with pytest.warns(DataWarning, match="50 of the answers are unsure"):
        found = sample.estimate(answers.astype(object).mask(doubted, "unsure"))
    assert found["records"].tolist() == [100, 300, 300, 300, 300]
    assert found["estimate"].tolist() == pytest.approx([1, 1 / 3, 1 / 3, 1, 2 / 3])
    with (
        pytest.warns(UndefinedMeasureWarning, match="cluster_accuracy"),
        pytest.warns(DataWarning, match="200 of the answers are unsure"),
    ):
        found = sample.estimate(answers.astype(object).mask(answers, "unsure"))
    assert found["estimate"].isna().all()


def test_missed_matches_that_are_all_unsure_draw_a_warning(half_linked):
    table, clusters, truth = half_linked
    sample = RecordSample(clusters, table)
    answers = answers_of(sample, [table], truth)
    missed = answers & (answers.index.get_level_values(0) >= 200)
    with pytest.warns(DataWarning, match="100 of the answers are unsure.*too high"):
        found = sample.estimate(answers.astype(object).mask(missed, "unsure"))
    assert found.loc["cluster_accuracy", "records"] == 200
    assert found.loc["recall", "low"] < 0.5


@pytest.mark.parametrize("within", [False, True])
def test_a_review_that_stops_early_is_that_of_a_smaller_sample(half_linked, within):
    table, clusters, truth = half_linked
    tables, result = [table], clusters
    if not within:
        truth = truth.set_names(["left", "right"])
        tables, result = [table[::2], table[1::2]], truth[truth.get_level_values(0) < 200]
    sample, smaller = (RecordSample(result, *tables, size=size) for size in (200, 60))
    pairs = sample.review_set(*tables, columns=["title"]).pairs
    # The reviewer stops within the next record.
    pairs = pairs[: len(smaller.review_set(*tables, columns=["title"])) + 1]
    answers = pd.Series(pairs.isin(truth) | pairs.swaplevel().isin(truth), pairs)
    with pytest.warns(DataWarning, match="only the first 60 of the 200 records"):
        found = sample.estimate(answers)
    pd.testing.assert_frame_equal(found, smaller.estimate(answers_of(smaller, tables, truth)))
    assert found.loc["recall", "estimate"] == (smaller.records < 200).mean()
    assert ends(found, "recall") == clopper_pearson(int((smaller.records < 200).sum()), 60)


def test_skipped_pairs_count_against_the_interval_and_do_not_end_the_sample(exact):
    sample, answers = exact
    skipped = answers.index[answers == "match"][:10]
    with (
        pytest.warns(DataWarning, match="only the first 50 of the 100"),
        pytest.warns(DataWarning, match="10 of the reviewed records' candidates have no answer"),
    ):
        table = sample.estimate(answers.iloc[:250].drop(skipped))
    assert table["records"].tolist() == [40, 40, 40]
    assert ends(table, "precision")[0] == pytest.approx(stats.beta.ppf(0.025, 40, 11))


def test_records_that_wait_for_a_later_round_still_count_as_failures():
    rng = np.random.default_rng(0)
    titles = np.array(["".join(rng.choice(list("abcdef"), 30)) for _ in range(21)])
    entity = pd.Series([*[20] * 10, *np.arange(40) // 2])
    table = pd.DataFrame({"title": titles[entity]})
    sample = RecordSample(entity.mask(entity == 20, -1 - entity.index.to_series()), table)
    pairs = sample.review_set(table, columns=["title"]).pairs
    with pytest.warns(DataWarning, match="no answer yet"):
        found = sample.estimate(pd.Series([entity[a] == entity[b] for a, b in pairs], pairs))
    assert found.loc["cluster_accuracy", ["estimate", "records"]].tolist() == [0.8, 50]


def test_a_late_record_that_earlier_ones_finish_does_not_lengthen_the_sample():
    # Twins share no trigram with other records, so the first twin's one pair finishes both.
    entity = pd.Series(np.arange(52) // 2)
    table = pd.DataFrame({"title": [chr(97 + k) * 6 for k in entity]})
    sample = RecordSample(entity, table)
    pairs = sample.review_set(table, columns=["title"]).pairs
    assert len(pairs) == 26
    reached = sample.records.get_loc(pairs[10][0])
    with pytest.warns(DataWarning, match=f"only the first {reached} of"):
        found = sample.estimate(pd.Series(True, pairs[:10]))
    assert ends(found, "cluster_accuracy") == clopper_pearson(reached, reached)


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
