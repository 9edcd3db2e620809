import zlib

import numpy as np
import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.errors import InputError, MissingColumnError


@pytest.fixture(scope="module")
def result():
    people = lk.datasets.population(150, seed=0)[0].drop(columns="entity").assign(file="old")
    zoe = pd.DataFrame(
        {
            "first_name": ["ZOE", "Zoe", "Zoe", "Zoey"],
            "last_name": "Quillfeather",
            "birth_date": "1961-03-17",
            "household": ["h9001", "h9001", "h9002", None],
            "file": ["old", "new", "old", "new"],
            "seen": ["30/01/2020", "01/02/2021 1:30 PM", "01/02/2021 9:30", "13/06/2019"],
            "visits": [3, 1, 2, None],
        },
        [*"abcd"],
    )
    decisions = pd.Series(True, pd.MultiIndex.from_tuples(zip("abc", "bcd", strict=True)))
    records = pd.concat([people, zoe])
    return lk.dedupe(records, source="file", ignore=["seen", "visits"], decisions=decisions)


@pytest.mark.parametrize(
    ("rules", "date", "expected"),
    [
        ("commonest", None, {"first_name": ("Zoe", "c"), "household": ("h9001", "b")}),
        ("latest", None, {"first_name": ("Zoey", "d"), "household": ("h9002", "c")}),
        ("latest", "seen", {"household": ("h9001", "b"), "visits": (1, "b")}),
        ({"visits": ["new"], "first_name": ["new", "old"]}, None, {"visits": (1, "b")}),
        (["old"], "seen", {"household": ("h9002", "c")}),
    ],
)
def test_each_rule_takes_its_value_and_names_its_origin(result, rules, date, expected):
    records, origins = result.merged(rules, date=date)
    zoe = result.clusters["a"]
    assert {c: (records.loc[zoe, c], origins.loc[zoe, c]) for c in expected} == expected
    assert records.index.tolist() == sorted(set(result.clusters))
    assert pd.isna(records.loc[zoe, "sex"])
    assert origins.loc[zoe, "sex"] is None


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"rules": "newest"}, InputError, "'commonest', 'latest' or a list"),
        ({"rules": ["olde"]}, InputError, "Did you mean 'old'"),
        ({"rules": {"visit": "latest"}}, MissingColumnError, "Did you mean 'visits'"),
        ({"date": "file"}, InputError, "holds no dates"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*are not valid")
def test_a_bad_rule_names_its_cause(result, arguments, error, message):
    with pytest.raises(error, match=message):
        result.merged(**arguments)


def test_placeholders_are_passed_over_in_joined_columns_too(tmp_path):
    a, b = (table.drop(columns="entity") for table in lk.datasets.population(150, seed=0))
    records = pd.concat([a, b])
    phones = [f"617{zlib.crc32(text.encode()) % 10**7:07}" for text in records["birth_date"]]
    records["phone_1"] = np.where(np.arange(300) < 150, phones, "000-000-0000")
    records["phone_2"] = np.where(np.arange(300) < 150, None, phones)
    index = lk.EntityIndex.create(tmp_path / "one.db", {"all": records})
    for merged, column in ((lk.dedupe(records), "phone_1"), (index, "phone")):
        phones = merged.merged("latest").records[column].dropna()
        assert len(phones) > 140
        assert not phones.str.contains("000-").any()


def test_an_index_merges_across_headers_and_takes_the_last_written_as_latest(index, visit):
    zoe = "QUILLFEATHER, ZOE", "03/04/1961"
    index.add("clinic", visit(("x", *zoe, "h9001"), ("y", *zoe, "h9001")))
    index.add("clinic", visit(("x", *zoe, "h9003")))
    entity = index.entities["clinic", "x"]
    records, origins = index.merged({"household": "latest"}, entities=[entity])
    assert records[["surname", "DOB", "household"]].to_numpy().tolist() == [
        ["QUILLFEATHER", "1961-03-04", "h9003"]
    ]
    assert origins.loc[entity, "household"] == ("clinic", "x")
    assert len(index.merged().records) == index.entities.nunique()
