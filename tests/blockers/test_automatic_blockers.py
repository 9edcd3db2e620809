import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import linkagekit as lk
from linkagekit.blockers import Automatic, Exact, NearestNeighbours


@pytest.fixture(scope="module")
def people():
    left, right = lk.datasets.population(2000, seed=0)
    left = lk.corruptors.corrupt(left, rate=0.5, seed=0).records
    truth = lk.metrics.true_pairs(left["entity"], right["entity"])
    columns = ["first_name", "last_name", "birth_date"]
    return left[columns], right[columns], truth


@pytest.mark.parametrize("budget", [2, 10])
def test_automatic_keeps_to_its_budget_and_finds_the_matches(people, budget):
    left, right, truth = people
    pairs = Automatic(pairs_per_record=budget, neighbours=0).pairs(left, right)
    assert 0.6 < len(pairs) / (budget * (len(left) + len(right))) < 1.15
    assert lk.metrics.evaluate_blocking(pairs, truth, left, right).recall > 0.97


def test_a_value_that_fills_a_column_makes_no_runaway_block(people):
    left, right = (table.assign(birth_date="1900-01-01") for table in people[:2])
    assert Automatic(neighbours=0).count(left, right) < 35 * (len(left) + len(right))


def test_max_block_skips_only_the_common_keys():
    left, right = pd.DataFrame({"x": list("abbc")}), pd.DataFrame({"x": list("abccc")})
    assert Exact("x", max_block=2).pairs(left, right).tolist() == [(0, 0), (1, 1), (2, 1)]


def test_neighbours_agree_with_scikit_learn(people):
    left, right = (t.head(400).fillna("").agg(" ".join, axis=1).to_frame("x") for t in people[:2])
    texts = [lk.records.normalise(table["x"], "text") for table in (left, right)]
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit(pd.concat(texts))
    nearest = np.argmax(cosine_similarity(*map(tfidf.transform, texts)), axis=1)
    expected = pd.MultiIndex.from_arrays([left.index, right.index[nearest]])
    found = NearestNeighbours(k=5).fit(left, right, fields={"x": "text"}).pairs(left, right)
    assert len(found) <= 5 * 800
    assert expected.isin(found).mean() > 0.97


def test_entities_larger_than_the_cap_keep_their_blocks(people):
    customers = people[1].dropna()
    copies = np.repeat(np.arange(len(customers)), [60, 50] + [1] * (len(customers) - 2))
    orders = customers.take(copies).reset_index(drop=True)
    entity, blocker = pd.Series(copies), Automatic(pairs_per_record=2, neighbours=0)
    assert lk.metrics.evaluate(blocker.pairs(orders), lk.metrics.true_pairs(entity)).recall == 1
    assert blocker.count(orders) < 2 * 2 * len(orders)
    truth = lk.metrics.true_pairs(entity, pd.Series(range(len(customers)), customers.index))
    assert lk.metrics.evaluate(blocker.pairs(orders, customers), truth).recall == 1


@pytest.mark.parametrize("row", range(3))
def test_a_large_entity_need_not_be_among_the_sampled_rows(people, row, monkeypatch):
    monkeypatch.setattr("linkagekit._pairs.blocks.SAMPLED_ROWS", 200)
    customers = people[1].dropna()
    orders = pd.concat([customers, customers.iloc[[row] * 99]], ignore_index=True)
    pairs = Automatic(pairs_per_record=2, neighbours=0).pairs(customers, orders)
    assert pairs.isin(customers.index[[row]], level=0).sum() >= 100


def test_two_columns_that_go_together_get_no_second_budget(people):
    records = people[1].assign(street=[f"s{k}" for k in range(len(people[1]))])
    records.iloc[:60, -1] = "home"
    records["postcode"] = records["street"]
    blocker = Automatic("street", "postcode", "last_name", pairs_per_record=1, neighbours=0)
    pairs, residents = blocker.pairs(records), records.index[:60]
    assert (pairs.isin(residents, level=0) & pairs.isin(residents, level=1)).sum() < 60


@pytest.fixture(scope="module")
def stock_phrases():
    """Each word is in about 100 rows, and the right table lacks one of each row's."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("bdfgklmnprstaeiou"), 7)) for _ in range(150)])
    rows = words[rng.random((3000, 150)).argsort(axis=1)[:, :5]]
    return [pd.DataFrame({"title": [*map(" ".join, own)]}) for own in (rows, rows[:, :0:-1])]


def test_neighbours_are_found_where_every_word_is_too_common_for_the_effort(stock_phrases):
    left, right = stock_phrases
    pairs = NearestNeighbours(k=3, effort=50, words=True).pairs(left, right)
    assert sum(a == b for a, b in pairs) > 0.99 * len(left)


def test_a_blocker_saved_before_word_pairs_keeps_its_search(stock_phrases, tmp_path):
    blocker = NearestNeighbours(k=3, effort=50, words=True)
    linker = lk.Linker(blocker=blocker, progress=False).fit(*stock_phrases)
    linker.save(tmp_path / "new.lk")
    del linker.model_.blocker.word_pairs_
    linker.save(tmp_path / "old.lk")
    new, old = (lk.Linker.load(tmp_path / name).blocker_ for name in ("new.lk", "old.lk"))
    found = [sum(a == b for a, b in own.pairs(*stock_phrases)) for own in (old, new)]
    assert found[0] < 0.5 * found[1]


def test_a_large_table_of_things_keeps_its_neighbours(stock_phrases, monkeypatch):
    monkeypatch.setattr("linkagekit.blockers._automatic._LARGE", 1000)
    codes = {name: [f"{name}{k % 700}" for k in range(3000)] for name in ("shelf", "batch")}
    tables = [table.assign(**codes) for table in stock_phrases]
    assert "NearestNeighbours" in repr(Automatic().fit(*tables).blocker_)


def test_a_refit_without_words_forgets_their_pairs(stock_phrases):
    table = stock_phrases[0][:300]
    blocker = NearestNeighbours(k=2, effort=5, words=True).fit(table)
    blocker.words = False
    assert blocker.fit(table).pairs(table).equals(NearestNeighbours(k=2, effort=5).pairs(table))
