import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkagekit.datasets import add_birth_dates
from linkagekit.errors import InputError, LinkagekitWarning, MissingColumnError

AS_OF = ("2013-04-01", "2017-03-01")


def ages(table, day):
    day = str(day)
    born = table["birth_date"]
    return int(day[:4]) - born.str[:4].astype(int) - (born.str[5:] > day[5:]).astype(int)


def people(*years):
    return pd.DataFrame({"entity": range(len(years)), "age": list(years)})


@given(st.dates(datetime.date(1700, 1, 1), datetime.date(2100, 1, 1)), st.integers(0, 150))
def test_dates_fit_the_age(day, age):
    left, _ = add_birth_dates(people(*[age] * 50), people(), entity="entity", as_of=(day, day))
    assert (ages(left, day) == age).all()


@pytest.mark.parametrize(
    ("day", "first", "last"),
    [("2020-02-29", "2018-03-01", "2019-02-28"), ("2021-02-28", "2019-03-01", "2020-02-28")],
)
def test_every_fitting_day_is_used(day, first, last):
    left, _ = add_birth_dates(people(*[1] * 6000), people(), entity="entity", as_of=(day, day))
    assert set(left["birth_date"]) == set(pd.date_range(first, last).strftime("%Y-%m-%d"))


def test_both_ages_hold_unless_they_contradict():
    left, right = add_birth_dates(
        people(30, 30, 30), people(33, 34, 70), entity="entity", as_of=AS_OF
    )
    assert left["birth_date"].equals(right["birth_date"])
    assert ages(left, AS_OF[0]).tolist() == [30, 30, 30]
    assert ages(right, AS_OF[1]).tolist()[:2] == [33, 34]


def test_missing_and_unreadable_ages():
    with pytest.warns(LinkagekitWarning, match="2 of the ages in the left table.*'old'"):
        left, _ = add_birth_dates(
            people(None, " ", "old", "999"), people(40), entity="entity", as_of=AS_OF
        )
    assert left["birth_date"].notna().tolist() == [True, False, False, False]


def test_dtypes_agree_and_the_input_is_untouched(as_dtype):
    plain = pd.DataFrame({"entity": ["a", None, None], "age": ["30", "41", "75"]})
    table = as_dtype(plain)
    found, _ = add_birth_dates(table, table, entity="entity", as_of=AS_OF)
    expected, _ = add_birth_dates(plain, plain, entity="entity", as_of=AS_OF)
    assert found["birth_date"].tolist() == expected["birth_date"].tolist()
    assert ages(found, AS_OF[0]).tolist() == [30, 41, 75]
    assert table.equals(as_dtype(plain))


def test_empty_tables():
    left, _ = add_birth_dates(people(), people(), entity="entity", as_of=AS_OF)
    assert left.shape == (0, 3)


def test_bad_arguments():
    table = people(30)
    for as_of in ("2013-04-01", ("2013-04-01", "soon"), None):
        with pytest.raises(InputError, match="as_of"):
            add_birth_dates(table, table, entity="entity", as_of=as_of)
    with pytest.raises(MissingColumnError, match="'entity'"):
        add_birth_dates(table, table, entity="entty", as_of=AS_OF)
    with pytest.raises(InputError, match="already has"):
        add_birth_dates(table, table.assign(birth_date=""), entity="entity", as_of=AS_OF)


def test_voters(benchmark_data):
    tables = [pd.read_csv(benchmark_data / "voters" / f"{s}.csv") for s in ("left", "right")]
    left, right = add_birth_dates(*tables, entity="entity", as_of=AS_OF)
    assert left.drop(columns="birth_date").equals(tables[0])
    both = left.merge(right, on="entity")
    assert both["birth_date_x"].equals(both["birth_date_y"])
    assert (ages(left, AS_OF[0]) == left["age"]).all()
    contradictions = (~(both["age_y"] - both["age_x"]).isin([3, 4])).sum()
    assert (ages(right, AS_OF[1]) != right["age"]).sum() == contradictions


def test_days_are_read_as_everywhere_else():
    table = people(30, 40)
    expected, _ = add_birth_dates(table, table, entity="entity", as_of=("2013-04-01", "2013-04-01"))
    days = ("2013/04/01", pd.Timestamp("2013-04-01"))
    assert add_birth_dates(table, table, entity="entity", as_of=days)[0].equals(expected)
    with pytest.raises(InputError, match="date of each table"):
        add_birth_dates(table, table, entity="entity", as_of=("2013-04-01", None))
