import pandas as pd
import pytest

from linkagekit.datasets import population, split
from linkagekit.errors import InputError, LinkagekitWarning, MissingColumnError


@pytest.fixture(scope="module")
def records():
    return population(2000)[0].drop(columns="entity")


@pytest.mark.parametrize("overlap", [0, 0.2, 0.8, 1])
def test_overlap_is_met_and_households_stay_whole(records, overlap):
    left, right = split(records, overlap=overlap)
    assert set(left["entity"]) | set(right["entity"]) == set(records.index)
    for table, other in ((left, right), (right, left)):
        assert table["entity"].isin(other["entity"]).mean() == pytest.approx(overlap, abs=0.01)
        whole = records[records["household"].isin(table["household"])]
        assert table.set_index("entity").sort_index().equals(whole.sort_index())
    assert "entity" not in records


def test_ids_and_order_do_not_reveal_the_entity(records):
    left, right = split(records, overlap=1)
    assert (left["entity"].to_numpy() == right["entity"].to_numpy()).mean() < 0.01
    assert left.equals(split(records, overlap=1)[0])
    assert not left.equals(split(records, overlap=1, seed=1)[0])


def test_an_existing_entity_is_kept_whole():
    left, right = split(pd.concat(population(500)), overlap=0)
    assert not set(left["entity"]) & set(right["entity"])
    assert not set(left["household"]) & set(right["household"])


def test_blank_households_are_not_one_household(as_dtype):
    left, right = split(as_dtype(pd.DataFrame({"household": ["", None] * 50})), overlap=0)
    assert len(left) == len(right) == 50


def test_a_giant_household_is_reported(records):
    crowded = records.assign(household="unknown")
    with pytest.warns(LinkagekitWarning, match="2,000 records had to stay whole"):
        split(crowded)
    assert len(split(crowded, overlap=0, household=False)[0]) == 1000


def test_empty_and_bad_input(records):
    assert [table.shape for table in split(records[:0])] == [(0, 7), (0, 7)]
    with pytest.raises(MissingColumnError, match="'household'"):
        split(records, household="houshold")
    with pytest.raises(InputError, match="blank 'entity'"):
        split(records.assign(entity=None))
