"""Tables that hold the same fields in different columns."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import linkagekit as lk
from linkagekit._pipeline.alignment.addresses import split_address
from linkagekit.errors import DataWarning, InputError, MissingColumnError

NAMES = ["first_name", "last_name"]
PLAIN = [*NAMES, "birth_date", "sex"]
TOWNS = ["Ashby", "Lake Mark", "Corby", "Dunmore", "Elgin", "Fairview", "Galena", "Port Hope"]


@pytest.fixture(scope="module")
def world():
    """Two tables of people with the same headers, and their true pairs."""
    left, right = lk.datasets.population(400, seed=1)
    entities = pd.unique(pd.concat([left["entity"], right["entity"]]))
    rng, size = np.random.default_rng(0), len(entities)
    streets = rng.choice(["Heron", "Mill", "Oak", "Quarry", "Station", "Union", "Vine"], size)
    numbers = rng.integers(1, 900, size)
    more = {
        "phone": [f"617{n}" for n in rng.integers(2_000_000, 9_999_999, size)],
        "ssn": [str(n) for n in rng.integers(10**8, 8 * 10**8, size)],
        "street": [f"{n} {name} Avenue" for n, name in zip(numbers, streets, strict=True)],
        "unit": rng.choice(["", "", "Apt 1", "Apt 2"], size),
        "city": rng.choice(TOWNS, size),
        "zip": [f"0{n}" for n in rng.integers(2100, 2160, size)],
        "birth_town": rng.choice(TOWNS, size),
        "grade": rng.integers(1, 6, size),
    }
    left, right = (t.join(pd.DataFrame(more, entities), on="entity") for t in (left, right))
    left, right = (t.assign(birth_date=t["birth_date"].astype(str)) for t in (left, right))
    return left, right, lk.metrics.true_pairs(left.pop("entity"), right.pop("entity"))


def tables(world, *more):
    return (table[[*PLAIN, *more]].copy() for table in world[:2])


def pairs_of(result):
    return set(zip(result.alignment["left"], result.alignment["right"], strict=True))


def f1(result, world):
    return lk.metrics.evaluate(result.links, world[2]).f1


def as_good(result, world, *more):
    return f1(result, world) >= f1(lk.link(*tables(world, *more)), world) - 0.01


@pytest.mark.parametrize(
    "headers",
    [
        "FIRST_NAME LAST_NAME BIRTH_DATE SEX PHONE ZIP CITY",
        "forename surname DOB gender tel postcode town",
        "Vorname Nachname Geburtsdatum Geschlecht Telefon PLZ Ort",
        "etunimi sukunimi syntymäaika sukupuoli puhelin postinumero kunta",
        "v1 v2 v3 v4 v5 v6 v7",
    ],
)
def test_other_headers_link_as_equal_ones_do(world, headers):
    left, right = tables(world, "phone", "zip", "city")
    renamed = right.set_axis(headers.split(), axis=1)
    result = lk.link(left, renamed.iloc[:, ::-1])
    assert pairs_of(result) == set(zip(left, renamed, strict=True))
    assert_series_equal(result.links, lk.link(left, right).links)


def test_the_header_that_says_more_gives_the_kind(world):
    left, right = tables(world)
    result = lk.link(left.set_axis([*"abcd"], axis=1), right)
    assert result.alignment["kind"].tolist() == ["given_name", "surname", "date", "sex"]


def test_columns_with_the_same_values_are_paired_only_if_matching_rows_agree(world):
    left, right = tables(world)
    rng = np.random.default_rng(0)
    left = left.assign(a=world[0]["city"], b=world[0]["grade"], c=rng.integers(1, 6, len(left)))
    right = right.assign(x=world[1]["birth_town"], y=rng.integers(1, 6, len(right)))
    left["line"], right["number"] = range(len(left)), range(len(right))
    result = lk.link(left, right.assign(z=world[1]["grade"]))
    assert pairs_of(result) == {*zip(PLAIN, PLAIN, strict=True), ("b", "z")}


def test_small_codes_and_row_numbers_are_not_paired_on_overlap():
    rng = np.random.default_rng(0)
    left, right = (
        pd.DataFrame(rng.integers(1, 9, (300, 6)), columns=[*names]).assign(**{row: range(300)})
        for names, row in (("abcdef", "g"), ("tuvwxy", "z"))
    )
    with pytest.raises(InputError, match="columns="):
        lk.link(left, right)


@pytest.mark.parametrize("side", [0, 1])
def test_values_overrule_headers_that_are_swapped(world, side):
    both = [*tables(world)]
    both[side] = both[side].rename(columns=dict(zip(NAMES, NAMES[::-1], strict=True)))
    result = lk.link(*both)
    assert {tuple(NAMES), tuple(NAMES[::-1])} <= pairs_of(result)
    assert result.alignment["kind"].tolist()[:2] == ["given_name", "surname"]
    assert as_good(result, world)
    shown = result.joined()
    own = both[1]["last_name"].loc[shown.index.get_level_values(1)]
    assert shown["last_name_right"].tolist() == own.tolist()


def test_an_identifying_column_with_no_counterpart_draws_a_warning(world):
    left, right = tables(world)
    left["ssn"], right["token"] = world[0]["ssn"], [f"t{hash((k,)):x}" for k in range(len(right))]
    with pytest.warns(DataWarning, match=r"columns=\{'ssn': 'token'\}"):
        assert "ssn" not in lk.link(left, right).fields
    result = lk.link(left, right, ignore=["ssn", "token"])
    assert result.set_aside == {"ssn": "ignored", "token": "ignored"}


@pytest.mark.parametrize("header", ["Patient Name", "v1"])
@pytest.mark.parametrize("form", ["{1}, {0}", "{0} {1}", "{1} {0}"])
def test_a_whole_name_against_its_parts(world, form, header):
    left, right = tables(world)
    left[header] = [form.format(*name).upper() for name in left[NAMES].to_numpy()]
    result = lk.link(left.drop(columns=NAMES), right)
    assert result.alignment.loc[["given_name", "surname"], "right"].tolist() == NAMES
    assert as_good(result, world)
    assert {f"{header}_left", "first_name_right"} <= set(result.joined())
    assert "surname_left" not in result.joined()
    assert "," not in result.explain(result.links.index[0]).loc["surname", "left"]


def test_whole_names_are_split_only_beside_a_date_of_birth(world):
    left, _ = tables(world, "phone")
    left = left.assign(name=left["first_name"] + " " + left["last_name"]).drop(columns=NAMES)
    records = pd.concat([left, left[:50]], ignore_index=True)
    assert {"given_name", "surname"} <= set(lk.dedupe(records).fields)
    assert "name" in lk.dedupe(records.drop(columns="birth_date")).fields


def test_a_name_that_both_tables_hold_is_not_split_against_other_names(world):
    left, right = (t.assign(name=t["street"].str.lstrip("0123456789 ")) for t in world[:2])
    shared = ["name", "phone", "zip"]
    with pytest.warns(DataWarning, match="first_name"):
        assert [*lk.link(left[shared], right[[*shared, *NAMES]]).fields] == shared


def in_parts(table, names=("birth_year", "birth_month", "birth_day")):
    parts = table["birth_date"].str.split("-", expand=True).astype(int).set_axis(names, axis=1)
    return table.drop(columns="birth_date").join(parts)


def test_a_date_against_its_parts(world):
    left, right = tables(world)
    assert_series_equal(lk.link(left, in_parts(right)).links, lk.link(left, right).links)
    assert lk.link(in_parts(left), right).fields["birth_date"] == "date"
    assert "birth_month" in lk.link(in_parts(left), in_parts(right)).fields
    stated = lk.link(left, in_parts(right, [*"abc"]), columns={"birth_date": [*"abc"]})
    assert_series_equal(stated.links, lk.link(left, right).links)
    year = in_parts(right).drop(columns=["birth_month", "birth_day"])
    assert ("birth_date", "birth_year") in pairs_of(lk.link(left, year))


@pytest.mark.parametrize("form", ["{} {}, {}, MA {}", "{} {} {} MA {}", "{0} {1}, {3} {2}"])
def test_an_address_against_its_parts(world, form):
    parts = ["street", "unit", "city", "zip"]
    left, right = tables(world, *parts)
    left["Address"] = [" ".join(form.format(*row).split()) for row in left[parts].to_numpy()]
    result = lk.link(left.drop(columns=parts), right)
    assert {("Address", own) for own in ("street, unit", "city", "zip")} <= pairs_of(result)
    shown = result.explain(world[2][0]).loc[["address", "town", "postcode"]]
    assert shown["left"].tolist() == shown["right"].tolist()


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("6 Queen Street, Leeds, LS1 2TW", ("6 Queen Street", "Leeds", "LS1 2TW")),
        ("9 Elm St, Suite 1200", ("9 Elm St, Suite 1200", "", "")),
        ("9 Elm St, Apt B", ("9 Elm St, Apt B", "", "")),
        ("PO Box 12345", ("PO Box 12345", "", "")),
        ("Flat 2, 1054 Brennan Dr", ("Flat 2, 1054 Brennan Dr", "", "")),
        ("9 Elm St\nSalem, OR 97301-1234, USA", ("9 Elm St", "Salem", "97301-1234")),
        ("", ("", "", "")),
    ],
)
def test_lines_of_addresses(line, parts):
    assert split_address(line) == parts


def test_any_value_may_agree_with_any(world):
    left, right = tables(world, "phone")
    odd = np.arange(len(right)) % 2 == 1
    phone = "+1" + right.pop("phone")
    right["phone_1"], right["phone_2"] = phone.where(odd), phone.where(~odd, "+12125550142")
    right["phone_2"] = right["phone_2"].where(~odd | (np.arange(len(right)) < 5))
    right["maiden_name"] = right["last_name"].where(odd)
    right["last_name"] = right["last_name"].where(~odd, right["last_name"].to_numpy()[::-1])
    result = lk.link(left, right)
    assert {("phone", "phone_1, phone_2"), ("last_name", "last_name, maiden_name")} <= pairs_of(
        result
    )
    assert as_good(result, world, "phone")
    right = right.rename(columns={"phone_1": "a", "phone_2": "b"})
    assert_series_equal(lk.link(left, right, columns={"phone": ["a", "b"]}).links, result.links)
    assert ("a, b", "phone") in pairs_of(lk.link(right, left, columns={"phone": ["a", "b"]}))


@pytest.mark.parametrize("fields", [None, {"first_name": "given_name", "phone": "phone"}])
def test_a_list_in_a_cell(world, fields):
    left, right = tables(world, "phone")
    right["phone"] = [[own[::-1], own] if k % 9 else [] for k, own in enumerate(right["phone"])]
    result = lk.link(left, right, fields=fields)
    assert isinstance(result.fields["phone"], lk.fields.Several)
    assert f1(result, world) > 0.9


def test_masked_identifiers_align_with_whole_ones(world):
    left, right = tables(world, "ssn")
    right["v9"] = "XXX-XX-" + right.pop("ssn").str[-4:]
    assert lk.link(left, right).alignment.loc["ssn"].tolist()[1:3] == ["v9", "identifier"]


def test_coordinates_are_one_place(world):
    left, right = tables(world)
    for table, own, names in zip(
        (left, right), world, ("lat lon", "Latitude Longitude"), strict=False
    ):
        point = own["ssn"].astype(int)
        table[names.split()] = np.c_[42 + point % 997 / 997, -71 - point % 991 / 991]
    row = lk.link(left, right).alignment.loc["place"]
    assert row.tolist()[:3] == ["lat, lon", "Latitude, Longitude", "place"]


def test_lost_zeros_are_restored(world):
    left, right = tables(world, "zip")
    result = lk.link(left, right.assign(zip=right["zip"].astype(int)))
    assert_series_equal(result.scores, lk.link(left, right).scores)
    assert "zeros restored" in result.alignment.loc["zip", "how"]


def test_copies_and_recodings_are_set_aside(world):
    left, right = (
        t.assign(again=t["last_name"].str.upper(), code=t["city"].map(TOWNS.index))
        for t in tables(world, "city", "phone", "ssn")
    )
    assert lk.link(left, right).set_aside == {"again": "copy of last_name", "code": "copy of city"}
    assert "again" in lk.link(left, right.assign(again=right["last_name"].to_numpy()[::-1])).fields


def test_ignore_and_source(world):
    left, right = tables(world, "city")
    assert_series_equal(lk.link(left, right, ignore=["city"]).links, lk.link(*tables(world)).links)
    with pytest.raises(InputError, match=r"\['city'\]"):
        lk.link(left, right, ignore="city")
    with pytest.raises(MissingColumnError, match="Did you mean 'city'"):
        lk.link(left, right, ignore=["citty"])
    records = pd.concat([left.assign(file="a"), right.assign(file="b")], ignore_index=True)
    assert lk.dedupe(records, source="file").set_aside == {"file": "source"}


def unlike(world):
    left, right = tables(world, "phone")
    left["Name"] = left["last_name"] + ", " + left["first_name"]
    return left.drop(columns=NAMES), in_parts(right).rename(columns={"phone": "tel"})


def test_a_saved_alignment_serves_new_batches(world, tmp_path):
    left, right = unlike(world)
    before, linker = left.copy(), lk.Linker().fit(left, right)
    linker.save(tmp_path / "linker.lk")
    loaded, register = lk.Linker.load(tmp_path / "linker.lk"), lk.records.PreparedTable(right)
    assert_frame_equal(loaded.alignment_, linker.alignment_)
    first, second = (loaded.link(left[:rows], register) for rows in (1, 100))
    assert first._job.tables.prepared[1] is second._job.tables.prepared[1]
    assert_series_equal(second.scores, linker.link(left[:100], right).scores)
    assert len(loaded.link(right, left[:100]).links) == len(second.links)
    assert loaded.link(left[:0], right).links.empty
    assert_frame_equal(left, before)
    with pytest.raises(MissingColumnError, match="'Name' in the left table"):
        loaded.link(left.drop(columns="Name"), right)


def test_dask_aligns_each_partition(world, tmp_path):
    distributed = pytest.importorskip("dask.distributed")
    frames = pytest.importorskip("dask.dataframe")
    left, right = unlike(world)
    with (
        distributed.LocalCluster(
            n_workers=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        parts = frames.from_pandas(left, 3), frames.from_pandas(right, 2)
        result = lk.link(*parts, client=client, output=tmp_path / "out")
        local = lk.Linker(blocker=lk.blockers.Automatic(neighbours=0)).fit(left, right)
        assert_frame_equal(result.alignment, local.alignment_)
        assert len(result.links) >= 0.97 * len(world[2])
        assert len(local.link(*parts, client=client).links) == len(local.link(left, right).links)
