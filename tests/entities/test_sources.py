"""Sources with their own headers, and the options of a linker."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import linkagekit as lk
from linkagekit.errors import (
    DataWarning,
    FileFormatError,
    GuessWarning,
    InputError,
    MissingColumnError,
)


def create(folder, sources, **options):
    return lk.EntityIndex.create(folder / "new.db", sources, **options)


@pytest.mark.parametrize(
    "order", [("clinic", "register", "survey"), ("register", "survey", "clinic")]
)
def test_three_sources_are_aligned_in_any_order(tables, f1, tmp_path, order):
    index = create(tmp_path, {name: tables[name] for name in order})
    found = set(map(tuple, index.alignment[["clinic", "survey", "register"]].to_numpy()))
    assert found >= {
        ("Patient Name", "first_name", "FNAME"),
        ("Patient Name", "last_name", "LNAME"),
        ("DOB", "birth_date", "BIRTH_DT"),
        ("Sex", "sex", "gender"),
    }
    assert f1(index) > 0.98


def test_a_new_source_comes_later_with_its_own_order_of_dates(index, tables, f1):
    before = index.entities
    changes = index.add("register", tables["register"].assign(cause="=1+1"))
    assert len(changes.joins) > 0.95 * changes.inserted
    assert f1(index) > 0.98
    assert (index.entities.loc[before.index] == before).mean() > 0.99
    assert "=1+1" in set(index.merged().records["cause"])
    with pytest.raises(InputError, match="No column of the source 'odd' is like a field"):
        index.add("odd", pd.DataFrame({"colour": ["red", "blue", "green"]}))
    with pytest.raises(InputError, match="There is a source 'clinic'"):
        index.add("Clinic", tables["clinic"])
    with pytest.warns(DataWarning, match="taken as a new source"):
        index.add("clinics", tables["clinic"][-50:])


def test_a_later_source_in_parts_meets_a_whole_name(tables, f1, tmp_path):
    fields = {"Patient Name": "full_name", "DOB": "date", "household": "code"}
    index = create(tmp_path, {name: tables[name] for name in ("clinic", "survey")}, fields=fields)
    index.add("register", tables["register"])
    assert index.alignment.loc["Patient Name", "register"] == "FNAME, LNAME"
    assert f1(index) > 0.97


def test_a_batch_with_the_other_order_of_dates_is_read_so_even_after_a_refit(index, tables):
    batch = tables["clinic"][-50:]
    born = pd.to_datetime(batch["DOB"])
    with pytest.warns(GuessWarning, match="had the month first"):
        index.add("clinic", batch.assign(DOB=born.dt.strftime("%d/%m/%Y")))
    unclear = born.index[(born.dt.day <= 12) & (born.dt.day != born.dt.month)][:1]
    again = batch.assign(DOB=born.dt.strftime("%d/%m/%Y"), household="h0").loc[unclear]
    assert index.add("clinic", again).updated == 1
    index.refit()
    dates = index.merged(["clinic"]).records["DOB"][index.entities["clinic"][batch.index]]
    assert dates.tolist() == born.dt.strftime("%Y-%m-%d").tolist()


def test_a_new_source_ignores_a_column_for_itself_alone(index, tables):
    register = tables["register"].rename(columns={"gender": "Sex"})
    index.add("register", register, ignore=["Sex"])
    for _ in range(2):
        assert index.alignment.loc["Sex"].tolist() == ["sex", "Sex", "sex", ""]
        assert index.set_aside["Sex (register)"] == "ignored"
        assert not index.add("register", register, ignore=["Sex"])
        index.refit()
    with pytest.raises(InputError, match="aligned already"):
        index.add("register", register, ignore=["FNAME"])
    with pytest.raises(MissingColumnError, match="Did you mean 'surname'"):
        index.add("other", register, columns={"surnam": "LNAME"})


@pytest.mark.filterwarnings("ignore:must_agree forbids")
def test_an_ignored_column_must_agree_under_any_header(tables, tmp_path):
    sources = {
        name: tables[name].assign(**{header: np.resize(["north", "south"], len(tables[name]))})
        for name, header in (("clinic", "region"), ("survey", "REGION"), ("register", "Region"))
    }
    regions = pd.concat({name: table.iloc[:, -1] for name, table in sources.items()})
    later = sources.pop("register")
    index = create(tmp_path, sources, must_agree=["region"], ignore=["region"])
    index.add("register", later)
    assert regions.groupby(index.entities.to_numpy()).nunique().max() == 1
    assert index.entities.duplicated().sum() > 100


def test_a_blank_column_that_is_filled_and_a_source_that_is_emptied(tables, f1, tmp_path):
    clinic = tables["clinic"]
    index = create(
        tmp_path,
        {"clinic": clinic[:-5].assign(Sex=None), "survey": tables["survey"].drop(columns="sex")},
    )
    with pytest.warns(DataWarning, match=r"\['Sex'\] of the source 'clinic' were blank"):
        index.add("clinic", clinic[-5:])
    index.remove("clinic", clinic.index)
    index.refit()
    with pytest.warns(DataWarning, match="has 600 records, and .* were fitted on 300"):
        index.add("clinic", clinic)
    assert index.alignment.loc["last_name", "clinic"] == "Patient Name"
    assert f1(index) > 0.95


def test_dates_that_show_no_order_are_refused(index, tables):
    with pytest.raises(InputError, match="'03/04/1980', put the day or the month first"):
        index.add("survey", tables["survey"][:1].assign(birth_date="03/04/1980"))


@pytest.mark.filterwarnings("ignore:must_agree forbids")  # of two relatives
def test_options_name_columns_by_any_source_and_hold_for_batches(tables, world, tmp_path):
    truth = world[1]
    clinic = tables["clinic"].assign(entity=truth["clinic"].to_numpy(), card=None)
    survey = tables["survey"].assign(entity=truth["survey"].to_numpy(), permit=None)
    survey = survey.assign(
        permit=[f"P{k * 7919 % 10007:05}{k * 31 % 97:02}" for k in range(len(survey))]
    )
    options = {"ignore": ["entity"], "columns": {"card": "permit"}, "must_agree": ["permit"]}
    index = create(tmp_path, {"clinic": clinic, "survey": survey}, **options)
    assert "entity" not in index.alignment.index
    copies = survey[:1].iloc[[0, 0]].set_axis([1, 2]).assign(permit=["P0000000", "other"])
    index.add("survey", copies.drop(columns="entity"))
    own = index.entities["survey"]
    assert own[1000] == own[1] != own[2]
    found = index.search(copies.loc[2].to_dict(), source="survey")
    assert found["entity"].tolist() == [own[2]]
    with pytest.raises(InputError, match="must_agree forbids"):
        index.decide({("survey:1", "survey:2"): True})


class SameBirthday:
    def pairs(self, left, right=None):
        return lk.blockers.Exact("DOB").pairs(left, right)


def test_a_blocker_of_ones_own_and_a_supervised_classifier(tables, world, f1, tmp_path):
    sources = {"clinic": tables["clinic"][:-50], "survey": tables["survey"]}
    entity = world[1]
    partner = {value: id for id, value in entity["survey"].items()}
    labels = {}
    for k, id in enumerate(sources["clinic"].index[:80]):
        other = partner.get(entity["clinic", id], 1000) if k % 2 else 1000 + k
        labels[("clinic", id), ("survey", other)] = entity["clinic", id] == entity["survey", other]
    classifier = DecisionTreeClassifier(random_state=0)
    index = create(tmp_path, sources, labels=labels, blocker=SameBirthday(), classifier=classifier)
    index.add("clinic", tables["clinic"][-50:])
    assert f1(index) > 0.9
    with pytest.raises(FileFormatError, match=r"trusted=\[SameBirthday\]"):
        lk.EntityIndex.open(tmp_path / "new.db")
    again = lk.EntityIndex.open(tmp_path / "new.db", trusted=[SameBirthday])
    found = again.search(tables["clinic"].loc["c3"], source="clinic")
    assert found["entity"][0] == index.entities["clinic", "c3"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"ignore": ["househol"]}, MissingColumnError, "Did you mean 'household'"),
        ({"columns": {"DOB": "born"}}, MissingColumnError, "'born', which no source has"),
        ({"columns": {"clinix": {"a": "DOB"}}}, InputError, "Did you mean 'clinic'"),
        ({"source": "file"}, InputError, "a table for each source"),
        ({"threshold": 0.9}, InputError, "AverageLinkage"),
        ({"blocker": lk.blockers.Exact(lambda table: table["DOB"])}, InputError, "lambda"),
    ],
)
def test_bad_options_leave_no_file(tables, tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        create(tmp_path, tables, **options)
    assert not list(tmp_path.iterdir())


def test_more_sources_than_a_linker_takes(tables, tmp_path):
    survey = tables["survey"][:110]
    parts = {f"site {k}": survey[2 * k : 2 * k + 2] for k in range(52)}
    own = create(tmp_path, {"all": survey} | parts).entities
    assert np.mean([own["all", id] == entity for (_, id), entity in own.items()]) > 0.98


def test_two_catalogues_whose_own_entries_look_alike_in_real_corpora(benchmark_data, tmp_path):
    shops = {
        n: lk.read_table(benchmark_data / f"abt_buy/{n}.csv", id="id") for n in ("left", "right")
    }
    kept = set(shops["left"].sort_values("name")["entity"][-300:])
    shops = {name: table[table["entity"].isin(kept)] for name, table in shops.items()}
    truth = pd.concat({name: table["entity"] for name, table in shops.items()})
    with pytest.warns(lk.errors.DoubtfulFitWarning, match="joined only if they are equal"):
        found = create(tmp_path, shops, ignore=["entity"]).entities
    both = (own.reset_index(drop=True) for own in (found, truth))
    assert lk.metrics.evaluate_clusters(*both).f1 > 0.85
