"""A sample of records: what it shows, what it refuses, and how it is kept."""

import dataclasses
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.errors import DataWarning, FileFormatError, InputError, TooManyPairsError
from linkagekit.review import RecordSample, Sample, estimate_accuracy, read_decisions

FIXTURES = Path(__file__).parents[1] / "fixtures"
NAMES = ["first_name", "last_name"]


@pytest.fixture(scope="module")
def people():
    """Two tables, their true pairs, and links that lack every fifth of those."""
    left, right = lk.datasets.population(200, seed=0)
    truth = lk.metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    return left, right, truth, truth[np.arange(len(truth)) % 5 > 0]


@pytest.fixture(scope="module")
def sample(people):
    left, right, _, links = people
    return RecordSample(links, left, right, size=60)


def copies(*sizes):
    """Make a table in which each entity has a title of its own, in several records."""
    rng = np.random.default_rng(0)
    titles = ["".join(rng.choice(list("abcdefgh "), 40)) for _ in sizes]
    entity = pd.Series(np.repeat(np.arange(len(sizes)), sizes))
    return pd.DataFrame({"title": [titles[k] for k in entity]}), entity


def review_by_truth(sample, table, entity):
    answers, rounds = None, 0
    while len(pairs := sample.review_set(table, columns=["title"], answered=answers).pairs):
        new = pd.Series([entity[a] == entity[b] for a, b in pairs], pairs)
        answers, rounds = new if answers is None else pd.concat([answers, new]), rounds + 1
    return answers, rounds


def test_a_seed_fixes_the_draw_and_a_larger_one_begins_with_it(people, sample):
    left, right, _, links = people
    before = left.copy()
    assert RecordSample(links, left, right, size=90).records[:60].equals(sample.records)
    assert not RecordSample(links, left, right, size=60, seed=1).records.equals(sample.records)
    assert sample.records.is_unique
    assert repr(sample) == "<RecordSample: 60 of 200 records>"
    pd.testing.assert_frame_equal(left, before)


def test_the_review_is_the_same_whichever_candidate_was_linked(people, sample, tmp_path):
    left, right, _, links = people
    review = sample.review_set(left, right, columns=NAMES)
    wrong = review.table.groupby(level=0).tail(1).index
    assert not wrong.isin(links).all()
    written = set()
    for own in (links, wrong, links[:0]):
        other = RecordSample(own, left, right, size=60).review_set(left, right, columns=NAMES)
        for path in (tmp_path / "review.csv", tmp_path / "review.html"):
            other.write(path)
            written.add(path.read_bytes())
    assert len(written) == 2


def test_a_link_that_the_search_would_not_find_is_shown_in_a_list_of_the_usual_length(people):
    left, right, *_ = people
    links = pd.MultiIndex.from_arrays([left.index, right.index])
    sample = RecordSample(links, left, right, size=30)
    pairs = sample.review_set(left, right, columns=NAMES).pairs
    assert pairs.isin(links).sum() == 30
    owners = pairs.get_level_values(0).to_numpy().reshape(30, 5)
    assert (owners == owners[:, :1]).all()


@pytest.mark.parametrize("aligned", [False, True])
def test_tables_with_other_headers_and_spellings_are_searched(people, aligned):
    left, right, truth, links = people
    right = pd.DataFrame(
        {
            "Patient": (right["last_name"] + ", " + right["first_name"]).str.upper(),
            "DOB": pd.to_datetime(right["birth_date"]).dt.strftime("%m/%d/%Y"),
        }
    )
    left = left[[*NAMES, "birth_date"]]
    tables = lk.Linker().align(left, right) if aligned else (left, right)
    sample = RecordSample(links[:0], *tables)
    shown = sample.review_set(left, right, columns=[("last_name", "Patient")]).pairs
    assert truth.isin(shown).mean() > 0.98


def test_a_person_who_moved_is_found_beyond_a_crowded_old_address(people):
    _, right, *_ = people
    home = {
        "address": "Saint Bartholomew Residence, 4471 Kingfisher Boulevard",
        "phone": "617 555 0142",
        "email": "frontdesk@bartholomew.example",
    }
    right = right[[*NAMES, "birth_date"]].assign(
        address=[f"{k} Elm St" for k in range(200)],
        phone=[f"781 224 {k:04}" for k in range(200)],
        email=[f"user{k}@mail.example" for k in range(200)],
    )
    left = right.iloc[[0]].assign(**home)
    right.loc[right.index[1:9], list(home)] = list(home.values())
    none = pd.MultiIndex.from_arrays([[], []])
    shown = RecordSample(none, left, right).review_set(left, right, columns=NAMES).pairs
    assert (left.index[0], right.index[0]) in shown


def test_answers_come_back_through_a_sheet(people, sample, tmp_path):
    left, right, truth, links = people
    review, path = sample.review_set(left, right, columns=NAMES), tmp_path / "review.csv"
    review.write(path)
    answers = np.where(review.pairs.isin(truth), "match", "non-match")
    pd.read_csv(path, dtype=str).assign(decision=answers).to_csv(path, index=False)
    decisions = read_decisions(path)
    assert not len(sample.review_set(left, right, columns=NAMES, answered=decisions))
    own = truth[truth.get_level_values(0).isin(sample.records)]
    assert sample.estimate(decisions).loc["recall", "estimate"] == own.isin(links).mean()
    # They are no uniform sample of pairs.
    with pytest.raises(InputError, match="reason 'sample'"):
        estimate_accuracy(pd.Series(0.9, review.pairs), decisions, links=0.5)
    with pytest.raises(InputError, match=r"its own estimate\(\)"):
        estimate_accuracy(pd.Series(0.9, review.pairs), decisions, links=0.5, design=sample)


def test_only_unanswered_pairs_go_out_again(people, sample):
    left, right, *_ = people
    pairs = sample.review_set(left, right, columns=NAMES).pairs
    answers = pd.Series(["unsure", None, "non-match"], pairs[:3])
    again = sample.review_set(left, right, columns=NAMES, answered=answers).pairs
    assert set(again) == {pairs[1], *pairs[3:]}


def test_a_large_entity_that_was_split_is_followed_to_its_end():
    table, entity = copies(40, 12, *[1] * 30)
    sample = RecordSample(pd.Series(table.index), table)
    answers, rounds = review_by_truth(sample, table, entity)
    assert rounds > 1
    assert answers.sum() == len(lk.metrics.true_pairs(entity))
    first = answers.iloc[: len(sample.review_set(table, columns=["title"]))]
    with pytest.warns(DataWarning, match="no answer yet"):
        RecordSample(entity.mask(entity == 0, -1 - np.arange(82)), table).estimate(first)


def test_a_found_match_brings_its_cluster_though_the_search_misses_it():
    table, entity = copies(2, *[1] * 30)
    table.loc[32], entity.loc[32] = "zzz", 0
    clusters = entity.mask(table.index == 0, -1)
    sample = RecordSample(clusters, table)
    assert (0, 32) not in sample.review_set(table, columns=["title"]).pairs
    answers, _ = review_by_truth(sample, table, entity)
    assert answers[0, 32]


def test_an_entity_larger_than_the_search_draws_a_warning():
    table, entity = copies(30, 1, 1)
    sample = RecordSample(entity.index.to_series(), table, size=5, candidates=1)
    answers, _ = review_by_truth(sample, table, entity)
    with (
        pytest.warns(lk.errors.UndefinedMeasureWarning, match="precision"),
        pytest.warns(DataWarning, match="more candidates="),
    ):
        sample.estimate(answers)


def test_a_linkers_result_serves_as_its_links_or_clusters(people):
    left, right, *_ = people
    stacked = pd.concat([left, right])
    for tables, run, part in (
        ([left, right], lk.link, "links"),
        ([stacked], lk.dedupe, "clusters"),
    ):
        result = run(*tables)
        whole, own = (RecordSample(r, *tables, size=20) for r in (result, getattr(result, part)))
        pairs = whole.review_set(*tables, columns=NAMES).pairs
        answers = pd.Series(False, pairs)
        with pytest.warns(lk.errors.UndefinedMeasureWarning):
            found, expected = whole.estimate(answers), own.estimate(answers)
        assert found.equals(expected)
        assert found.loc["precision", "records"] > 10


def test_records_go_out_in_the_order_of_the_draw(people, sample):
    left, right, *_ = people
    pairs = sample.review_set(left, right, columns=NAMES).pairs
    assert pairs.get_level_values(0).tolist() == sample.records.repeat(5).tolist()
    rows = right.index.get_indexer(pairs.get_level_values(1)).reshape(60, 5)
    assert (np.diff(rows) > 0).all()


@pytest.fixture(scope="module")
def numbered(people):
    """Two tables with the same ids, and their linkage."""
    left, right = (table[:150].reset_index(drop=True) for table in people[:2])
    right = right.rename(columns={"last_name": "Surname"})
    return left, right, lk.link(left, right)


def test_swapped_tables_are_refused(numbered, tmp_path):
    left, right, result = numbered
    for tables in [(right, left), (right[["Surname"]], left[["last_name"]])]:
        with pytest.raises(InputError, match=r"other way round.*link again"):
            RecordSample(result, *tables)
    RecordSample(result.links, left, right, size=20).save(tmp_path / "sample.lk")
    with pytest.raises(InputError, match="other way round"):
        RecordSample.load(tmp_path / "sample.lk").review_set(right, left, columns=["first_name"])


def test_tables_other_than_the_linked_ones_are_noticed(numbered):
    left, right, result = numbered
    with pytest.raises(InputError, match="whole tables"):
        RecordSample(result, left, right.loc[result.links.index.unique(1)])
    renumbered = right.sort_values("Surname", ignore_index=True)
    with pytest.warns(DataWarning, match="right table has the values that were linked"):
        RecordSample(result, left, renumbered, size=20)
    with pytest.warns(DataWarning, match="right table has the values that were sampled"):
        RecordSample(result, left, right).review_set(left, renumbered, columns=["first_name"])
    with pytest.warns(DataWarning, match="the table has the values that were linked"):
        RecordSample(lk.dedupe(right), renumbered, size=20)


def test_the_linked_tables_may_be_sorted_narrowed_or_aligned(numbered):
    left, right, result = numbered
    for tables in [
        (left[::-1], right.sort_values("Surname")),
        (left[NAMES], right[["Surname"]]),
        lk.Linker().align(left, right),
    ]:
        sample = RecordSample(result, *tables)
        shown = sample.review_set(left, right, columns=["first_name"]).pairs
        assert result.links.index.isin(shown).all()


def test_a_nested_column_that_is_not_shown_does_no_harm(people, sample):
    left, right, *_ = people
    nested = left.assign(raw=[{"row": k} for k in range(len(left))])
    assert len(sample.review_set(nested, right, columns=NAMES)) == 300


def test_records_with_nothing_in_common_have_no_candidates():
    table = pd.DataFrame({"title": ["aaaa", "bbbb", None]})
    sample = RecordSample(pd.Series([0, 1, 2]), table)
    assert not len(sample.review_set(table, columns=["title"]))


def test_bad_input_is_refused(people, sample):
    left, right, _, links = people
    clusters = pd.Series(0, left.index)
    for arguments, options, cause in [
        ((links, left), {}, "give the right table too"),
        ((clusters, left, right), {}, "only the one table"),
        ((clusters[1:], left), {}, "in only one of"),
        ((links, right, left), {}, "order of the tables"),
        ((links[:0], left[:0], right), {}, "no records"),
        ((clusters, left[[]].assign(same="x")), {}, "no column to search"),
        ((links, left, right), {"size": 0}, "size"),
        ((links, left, right), {"candidates": 2.5}, "candidates"),
    ]:
        with pytest.raises(InputError, match=cause):
            RecordSample(*arguments, **options)
    for labels, cause in [
        (pd.Series({("x", "y"): True}), "No pair of this sample"),
        (pd.Series([], dtype=bool), "No pair of this sample"),
        (links, "True or False for each pair"),
        ([True], "Series on pairs"),
        (None, "Series on pairs"),
    ]:
        with pytest.raises(InputError, match=cause):
            sample.estimate(labels)
    with pytest.raises(TooManyPairsError, match="largest clusters"):
        RecordSample(pd.Series(np.zeros(3000)), pd.DataFrame({"a": range(3000)}))


def kept_table():
    titles = ["on linkage", "on lnkage", "on linkage 2", "gene maps", "gene map", "linkage maps"]
    return pd.DataFrame({"title": titles}, [*"abcdef"])


def test_a_saved_design_gives_the_same_review_and_estimates(tmp_path):
    table = kept_table()
    entity = pd.Series([0, 0, 0, 1, 1, 2], table.index)
    RecordSample(pd.Series([0, 0, 3, 1, 1, 1], table.index), table).save(tmp_path / "sample.lk")
    for path in (tmp_path / "sample.lk", FIXTURES / "record-sample-v1.lk"):
        sample = RecordSample.load(path)
        assert set(sample.records) == set("abcdef")
        found = sample.estimate(review_by_truth(sample, table, entity)[0])["estimate"]
        assert found.tolist() == pytest.approx([2 / 4, 2 / 4, 0, 7 / 9, 7 / 9])


def test_another_kind_of_file_or_a_damaged_design_is_refused(sample, tmp_path):
    with pytest.raises(FileFormatError):
        RecordSample.load(FIXTURES / "sample-v1.lk")
    with pytest.raises(FileFormatError):
        Sample.load(FIXTURES / "record-sample-v1.lk")
    broken = object.__new__(RecordSample)
    broken._design = dataclasses.replace(sample._design, others=sample._design.others + 200)
    broken.save(tmp_path / "broken.lk")
    with pytest.raises(FileFormatError, match="don't fit"):
        RecordSample.load(tmp_path / "broken.lk")


def test_any_result_that_has_its_tables_is_checked(numbered):
    left, right, result = numbered
    for own, given in zip(result.tables, (left, right), strict=True):
        pd.testing.assert_frame_equal(own, given)
    theirs = SimpleNamespace(links=result.links, tables=(left, right))
    with pytest.raises(InputError, match="other way round"):
        RecordSample(theirs, right, left)
