import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from linkagekit.datasets import population
from linkagekit.errors import InputError

FIELDS = ["first_name", "last_name", "birth_date", "sex", "race"]


@pytest.fixture(scope="module")
def tables():
    return population(20_000, seed=1)


@pytest.mark.parametrize(("size", "overlap"), [(1, 1), (1, 0), (2, 0.5), (200, 0), (200, 0.3)])
def test_sizes_and_overlap_are_exact(size, overlap):
    left, right = population(size, overlap=overlap)
    assert len(left) == len(right) == size
    assert left["entity"].isin(right["entity"]).sum() == round(size * overlap)


def test_tables_are_complete_text_about_adults(tables):
    for table in tables:
        assert list(table) == [*FIELDS, "household", "entity"]
        assert table.index.is_unique
        assert table["entity"].is_unique
        assert table.map(lambda value: isinstance(value, str) and value != "").all(axis=None)
    born = pd.to_datetime(tables[1]["birth_date"], format="%Y-%m-%d")
    assert born.between("1915-01-01", "2002-01-01").all()


def test_ids_and_order_do_not_reveal_the_entity(tables):
    both = tables[0].reset_index().merge(tables[1].reset_index(), on="entity")
    numbers = both[["id_x", "id_y", "entity"]].map(lambda text: int(text[1:]))
    assert np.abs(numbers.corr().to_numpy() - np.eye(3)).max() < 0.03


def test_names_are_skewed_with_a_tail_that_grows(tables):
    counts = tables[0]["last_name"].value_counts()
    assert 0.006 < counts["Smith"] / counts.sum() < 0.012  # 0.88% in the 2000 US census
    assert (counts == 1).mean() > 0.3
    assert len(counts) > 3 * population(2000)[0]["last_name"].nunique() > 2000


def test_a_few_matches_differ_and_women_change_surname(tables):
    left, right = (table.set_index("entity") for table in tables)
    shared = left.index.intersection(right.index)
    differs = left.loc[shared] != right.loc[shared]
    assert differs.any().all()
    assert 0.03 < differs[FIELDS].any(axis=1).mean() < 0.06
    assert 0.1 < differs["household"].mean() < 0.3
    by_sex = differs["last_name"].groupby(right["sex"]).mean()
    assert by_sex["F"] > 4 * by_sex["M"]


def test_households_hold_twins_and_juniors(tables):
    left = tables[0]
    assert left.duplicated(["household", "last_name", "birth_date"]).sum() > 30
    assert not left.duplicated([*FIELDS, "household"]).any()
    juniors = left[left["last_name"].str.endswith(" Jr")]
    juniors = juniors.assign(last_name=juniors["last_name"].str.removesuffix(" Jr"))
    fathers = juniors.merge(left, on=["household", "first_name", "last_name"])
    assert len(fathers) > 30
    assert (fathers["birth_date_y"] < fathers["birth_date_x"]).all()


def test_the_seed_alone_decides():
    code = "from linkagekit.datasets import population as p; print(p(300)[1].to_json())"
    env = {**os.environ, "PYTHONHASHSEED": "7"}
    other = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert other.stdout.strip() == population(300)[1].to_json()
    assert not population(300, seed=1)[1].equals(population(300)[1])


@pytest.mark.parametrize(
    "options", [{"size": 0}, {"size": 2.5}, {"size": 10**10}, {"overlap": 85}, {"seed": -1}]
)
def test_bad_arguments_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        population(**{"size": 10, **options})
