import numpy as np
import pandas as pd
import pytest

from linkagekit import corruptors as c
from linkagekit.errors import InputError, LinkagekitWarning

WEIGHTS = {
    "given_name_typo": 14, "nickname": 5, "surname_typo": 14, "marriage": 24, "suffix": 5,
    "name_swap": 5, "day_month_swap": 5, "month_change": 3, "day_typo": 6, "year_typo": 6,
    "missing": 5, "duplicate": 3, "twins": 5,
}  # fmt: skip


def families(size=3):
    rows = np.arange(200 * size)
    born = [f"1990-03-{1 + row % size:02}" for row in rows]
    return pd.DataFrame({"last_name": "Roy", "birth_date": born, "household": rows // size})


@pytest.mark.parametrize("rate", [0, 0.05, 0.6, 1])
def test_the_log_replays_to_the_records_at_the_exact_rate(people, rate):
    table = people.head(1000)
    untouched = table.copy()
    result = c.corrupt(table, rate=rate, seed=0)
    pd.testing.assert_frame_equal(table, untouched)
    cells = table.astype(object).fillna("").to_dict("index")
    for record, _, field, before, after in result.log.dropna(subset="field").itertuples(False):
        assert cells[record][field] == before != after
        cells[record][field] = "" if pd.isna(after) else after
    kept = result.records.head(1000).astype(object).fillna("")
    assert kept.to_dict("index") == cells
    assert (kept != table.astype(object).fillna("")).any(axis=1).mean() == result.rate == rate
    assert result.records.dtypes.equals(table.dtypes)


@pytest.mark.parametrize("rate", [0.3, 0.6])
def test_the_mix_follows_the_weights(people, rate):
    results = [c.corrupt(people, rate=rate, seed=seed) for seed in range(5)]
    assert all(set(result.shortfall) <= {"twins"} for result in results)
    made = pd.concat(
        r.log.drop_duplicates(["record", "kind"])["kind"] for r in results
    ).value_counts()
    assert set(made.index) == set(WEIGHTS)
    made, weights = made.drop("twins"), pd.Series(WEIGHTS).drop("twins")
    assert (made / made.sum() - weights / weights.sum()).abs().max() < 0.012


def test_half_the_day_typos_are_transpositions(people):
    log = c.corrupt(people, rate=0.2, seed=0, profile=[(c.DayTypo(), 1)]).log
    old, new = (pd.to_datetime(log[side]).dt.strftime("%d") for side in ("before", "after"))
    assert (old == new.str[::-1]).mean() == pytest.approx(0.5, abs=0.05)


def test_one_seed_gives_one_result_in_every_dtype(people, as_dtype):
    table = people.head(500).astype(str)
    expected = c.corrupt(table, rate=0.5, seed=3)
    result = c.corrupt(as_dtype(table), rate=0.5, seed=3)
    pd.testing.assert_frame_equal(result.log, expected.log)
    assert result.records.dtypes.map(str).equals(as_dtype(table).dtypes.map(str))
    assert not c.corrupt(table, rate=0.5, seed=4).log.equals(expected.log)


@pytest.mark.parametrize(
    "ids",
    [
        range(100),
        np.arange(28, 128, dtype="int8"),
        ["a" + "-copy" * n for n in range(100)],
        np.arange(100) / 2,
    ],
)
def test_duplicates_are_clean_originals_under_new_ids(people, ids):
    table = people.head(100).set_axis(pd.Index(ids, name="id")).assign(entity=range(100))
    profile = [(c.SurnameTypo(), 2), (c.Duplicate(), 1)]
    result = c.corrupt(table, rate=0.5, seed=0, profile=profile, fields={"last_name": "surname"})
    copies, origins = result.records.iloc[100:], result.origins.iloc[100:]
    assert len(copies) > 10
    assert result.records.index.is_unique
    assert result.records.index.name == "id"
    assert result.origins.index.equals(result.records.index)
    pd.testing.assert_frame_equal(
        copies.set_axis(range(len(copies))), table.loc[origins].reset_index(drop=True)
    )
    by_kind = result.log.groupby("kind")["record"].agg(set)
    assert set(origins) <= by_kind["surname_typo"]
    assert set(copies.index) == by_kind["duplicate"]


def test_duplicates_alone(people):
    result = c.corrupt(people.head(100), rate=0.2, seed=0, profile=[(c.Duplicate(), 1)])
    assert (len(result.records), result.rate) == (120, 0.2)


def test_twins_change_whole_groups():
    table = families()
    table.loc[0, "last_name"], table.loc[3, "birth_date"] = "Li", "1960-01-01"
    result = c.corrupt(table, rate=0.5, seed=0, profile=[(c.Twins(), 1)], as_of="2013-01-01")
    assert result.rate == pytest.approx(0.5, abs=0.002)
    assert set(result.records.iloc[6:].groupby("household")["birth_date"].nunique()) == {1, 3}
    assert not result.log["record"].isin([0, 3]).any()


def test_twins_come_before_errors_and_reach_duplicates():
    profile = [(c.Twins(), 1), (c.YearTypo(), 2), (c.Duplicate(), 2)]
    table = families(2)
    result = c.corrupt(table, rate=0.7, seed=0, profile=profile)
    twins = result.log[result.log["kind"] == "twins"].set_index("record")
    assert twins["before"].tolist() == table.loc[twins.index, "birth_date"].tolist()
    table.loc[twins.index, "birth_date"] = twins["after"]
    origins = result.origins.iloc[400:]
    assert origins.isin(twins.index).any()
    assert (
        result.records["birth_date"].iloc[400:].tolist()
        == table.loc[origins, "birth_date"].tolist()
    )


def test_as_of_reaches_the_age_rules():
    table = pd.DataFrame(
        {"surname": ["A", "B"] * 5, "sex": "F", "dob": ["1970-01-01", "1990-01-01"] * 5}
    )
    part = c.Marriage()
    log = c.corrupt(table, rate=0.5, seed=0, profile=[(part, 1)], as_of="2000-01-01").log
    assert set(log["before"]) == {"A"}
    assert vars(part) == vars(c.Marriage())


def test_kinds_without_columns_are_reported_and_their_weight_is_spread(people):
    result = c.corrupt(people.head(2000), rate=0.3, seed=0, fields={"first_name": "given_name"})
    assert result.rate == 0.3
    assert set(result.log["field"].dropna()) == {"first_name"}
    assert set(result.shortfall) == set(WEIGHTS) - {
        "given_name_typo",
        "nickname",
        "missing",
        "duplicate",
    }


def test_a_rate_that_cannot_be_met():
    table = pd.DataFrame({"first_name": ["Robert"] * 5 + ["Xq"] * 95})
    with pytest.warns(LinkagekitWarning, match="5.0%, not 10.0%"):
        result = c.corrupt(table, rate=0.1, seed=0, profile=[(c.Nickname(), 1)])
    assert (result.rate, result.shortfall) == (0.05, {"nickname": 5})


def test_an_empty_table(people):
    result = c.corrupt(people.head(0), rate=0.3, seed=0)
    assert (result.records.shape, result.log.shape, result.rate) == (
        (0, people.shape[1]),
        (0, 5),
        0,
    )


class MoveToCommonestYear:
    def fit(self, left, right=None, *, fields=None):
        self.year = left["born"].dt.year.mode()[0]

    def corrupt(self, records, rng):
        records["born"] = pd.to_datetime(records["born"].dt.strftime(f"{self.year}-%m-01"))
        return records.iloc[::-1]


class Lodger:
    kind = "moved_in"

    def corrupt_table(self, records, rng):
        return records.assign(household=np.roll(records["household"], 1))


def test_custom_corruptors():
    born = pd.to_datetime(["1980-01-31", "1980-02-02", "1975-06-02"] * 100)
    table = pd.DataFrame({"born": born, "household": range(300)})
    profile = [(MoveToCommonestYear(), 1), (Lodger(), 1), (c.Missing(), 1)]
    result = c.corrupt(table, rate=0.5, seed=0, profile=profile)
    log = dict(list(result.log.groupby("kind")))
    assert set(log) == {"move_to_commonest_year", "moved_in", "missing"}
    moved = log["move_to_commonest_year"]
    assert [day.replace(year=1980, day=1) for day in moved["before"]] == moved["after"].tolist()
    assert result.records.dtypes.equals(table.dtypes)
    assert result.rate == 0.5


def test_a_subclass_keeps_its_own_method(people):
    class Shout(c.Typo):
        def corrupt(self, records, rng):
            return records.assign(last_name="HEY")

    log = c.corrupt(people.head(50), rate=0.5, seed=0, profile=[(Shout(), 1)]).log
    assert set(log["after"]) == {"HEY"}


class Returns:
    def __init__(self, function):
        self.corrupt = lambda records, rng: function(records)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": 30}, "rate must"),
        ({"seed": -1}, "seed must"),
        ({"as_of": "2013"}, "as_of must"),
        ({"fields": {"surname": "surname"}}, "No column 'surname'"),
        ({"profile": []}, "no corruptor"),
        ({"profile": c.Typo()}, "pairs"),
        ({"profile": [c.Typo()]}, "pairs"),
        ({"profile": [(c.Typo, 1)]}, "not its class"),
        ({"profile": [(c.Typo(), float("nan"))]}, "weight"),
        ({"profile": [(Returns(lambda r: None), 1)]}, "must return a DataFrame"),
        ({"profile": [(Returns(lambda r: r.iloc[1:]), 1)]}, "same index"),
        ({"profile": [(Returns(lambda r: r[["sex"]]), 1)]}, "each column"),
        ({"profile": [(Returns(lambda r: r.assign(sx=1)), 1)]}, "Did you mean 'sex'"),
    ],
)
def test_bad_input(people, options, message):
    with pytest.raises(InputError, match=message):
        c.corrupt(people.head(50), **{"rate": 0.3, "seed": 0} | options)
