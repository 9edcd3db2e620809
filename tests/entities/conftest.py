import shutil

import pandas as pd
import pytest

import linkagekit as lk


def as_clinic(people):
    """Lay generated people out with a whole name, and dates with the month first."""
    return pd.DataFrame(
        {
            "Patient Name": (people["last_name"] + ", " + people["first_name"]).str.upper(),
            "DOB": pd.to_datetime(people["birth_date"]).dt.strftime("%m/%d/%Y"),
            "Sex": people["sex"],
            "household": people["household"],
        }
    )


def as_register(people):
    """Lay them out with other headers, and dates with the day first."""
    return pd.DataFrame(
        {
            "FNAME": people["first_name"],
            "LNAME": people["last_name"],
            "BIRTH_DT": pd.to_datetime(people["birth_date"]).dt.strftime("%d/%m/%Y"),
            "gender": people["sex"],
        }
    )


@pytest.fixture(scope="session")
def world():
    """Three sources with their own headers and kinds of id, and each record's true entity."""
    a, b = lk.datasets.population(300, seed=0)
    a = a.set_axis([f"c{k}" for k in range(len(a))])
    b = b.set_axis(pd.Index(range(1000, 1000 + len(b)), name="id"))
    c = b.iloc[::2].set_axis([f"r{k}" for k in range(len(b.iloc[::2]))])
    tables = {
        "clinic": as_clinic(a),
        "survey": b.drop(columns="entity"),
        "register": as_register(c),
    }
    truth = pd.concat({"clinic": a["entity"], "survey": b["entity"], "register": c["entity"]})
    return tables, truth


@pytest.fixture(scope="session")
def tables(world):
    return world[0]


@pytest.fixture(scope="session")
def f1(world):
    def measure(index):
        found = index.entities
        true = pd.Series(world[1].to_dict()).loc[found.index.tolist()]
        return lk.metrics.evaluate_clusters(*(s.reset_index(drop=True) for s in (found, true))).f1

    return measure


@pytest.fixture(scope="session")
def built(tables, tmp_path_factory):
    """A file with the survey, and the clinic less its last 50 records."""
    path = tmp_path_factory.mktemp("index") / "built.db"
    lk.EntityIndex.create(path, {"clinic": tables["clinic"][:-50], "survey": tables["survey"]})
    return path


@pytest.fixture
def path(built, tmp_path):
    return shutil.copy(built, tmp_path / "people.db")


@pytest.fixture
def index(path):
    return lk.EntityIndex.open(path)


@pytest.fixture
def visit():
    """Make a batch for the clinic from (id, name, date of birth, household) rows."""

    def make(*rows):
        table = pd.DataFrame(rows, columns=["id", "Patient Name", "DOB", "household"])
        return table.set_index("id").assign(Sex="F")

    return make
