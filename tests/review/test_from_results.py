"""Sets that a linker's result makes, with its aligned columns together."""

import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.review import Band, ReviewSet


@pytest.fixture(scope="module")
def people():
    return [table.drop(columns="entity") for table in lk.datasets.population(150, seed=0)]


def test_a_whole_name_is_shown_beside_its_parts(people):
    left, right = (table[["first_name", "last_name", "birth_date"]] for table in people)
    whole = left["last_name"] + ", " + left["first_name"]
    left = pd.DataFrame({"Patient Name": whole, "DOB": left["birth_date"], "private": "x"})
    result = lk.link(left, right, ignore=["private"], progress=False)
    table = result.review(pairs={"links": result.links}).table
    assert [c for c in table if c.endswith("(left)")] == ["Patient Name (left)", "DOB (left)"]
    (one, other), row = next(table.iterrows())
    assert row["Patient Name (left)"] == whole[one]
    assert row["Patient Name (right)"] == " ".join(right.loc[other, ["first_name", "last_name"]])
    assert len(result.review()) == result.scores.between(0.1, 0.9, inclusive="neither").sum()
    chosen = result.review(band=Band(0, 2), columns=[("DOB", "birth_date")])
    assert chosen.table.shape == (len(result.scores), 4)


def test_one_table_gives_pairs_and_clusters(people):
    records = pd.concat(people, ignore_index=True)[::-1]
    result = lk.dedupe(records, progress=False)
    review = result.review_clusters()
    assert review.clusters.to_dict() == result.clusters[result.clusters.duplicated(False)].to_dict()
    assert review.table["last_name"].tolist() == records["last_name"][review.table.index].tolist()
    pairs = result.review(band=Band(0, 2))
    assert [f"{column} (left)" for column in review.table] == list(pairs.table)[:-2:2]


def test_a_column_that_is_listed_twice_is_shown_against_both():
    left, right = pd.DataFrame({"name": ["Ann Lee"]}), pd.DataFrame({"a": ["Ann"], "b": ["Li"]})
    columns = [("name", "a"), ("name", "b"), (None, ["b", "a"])]
    review = ReviewSet(pd.Series({(0, 0): 0.5}), left, right, columns=columns, band=Band(0, 1))
    assert review.table.iloc[0, :4].tolist() == ["Ann Lee", "Ann Li", "", "Li Ann"]
