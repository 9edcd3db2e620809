import numpy as np
import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.errors import DataWarning, InputError, MissingColumnError


def test_a_record_is_found_under_any_headers_with_fields_absent(index, path, tables):
    stored, entity = path.read_bytes(), index.entities["survey", 1003]
    person = tables["survey"].loc[1003]
    name = f"{person['last_name']}, {person['first_name']}"
    born = pd.Timestamp(person["birth_date"])
    for record, source in [
        (person, "survey"),
        ({"Patient Name": name, "DOB": f"{born:%m/%d/%Y}", "Sex": None}, "clinic"),
        ({"patient_name": name + "x", "dob": born}, None),
        ({"given_name": person["first_name"], "DOB": person["birth_date"]}, None),
    ]:
        found = index.search(record, source=source)
        assert found.columns.tolist() == ["entity", "score"]
        assert found["entity"][0] == entity
        assert found["score"][0] > 0.5
    assert path.read_bytes() == stored


def test_namesakes_share_the_probability_and_an_explanation_sums_to_it(index, visit):
    rows = ("x", "QUILL, ZOE", "03/17/1961", "h9001"), ("y", "QUILL, ZOE", "08/29/1999", "h9002")
    index.add("clinic", visit(*rows))
    index.decide({("clinic:x", "clinic:y"): False})
    record = {"Patient Name": "Zoe Quill"}
    found = index.search(record, source="clinic")
    assert set(found["entity"]) == set(index.entities["clinic"][["x", "y"]])
    assert found["score"].tolist() == pytest.approx([0.5, 0.5], abs=0.05)
    table = index.explain(record, found["entity"][0], source="clinic")
    score = found["score"][0]
    assert table["weight"].sum() == pytest.approx(np.log2(score / (1 - score)), abs=1e-3)
    assert table.loc["surname"].iloc[:3].to_dict() == {
        "record": "Quill",
        "clinic:x": "QUILL",
        "level": "equal",
    }
    assert index.explain(record, 1, source="clinic")["weight"].sum() < -7


def test_a_stranger_is_not_found_and_a_vague_record_draws_a_warning(index):
    found = index.search({"Patient Name": "XYLOPHONE, QUETZAL", "DOB": "01/31/1850"})
    assert found.empty
    assert found.dtypes.tolist() == [np.int64, np.float64]
    with pytest.warns(DataWarning, match="too few or too common"):
        index.search({"Sex": "F"}, source="clinic")


@pytest.mark.parametrize(
    ("record", "source", "error", "message"),
    [
        ({"Patient Nam": "LEE"}, "clinic", MissingColumnError, "Did you mean 'Patient Name'"),
        ({"DOB": None}, "clinic", InputError, "no value that is compared"),
        ("LEE, ANN", None, InputError, "as a dict"),
        ({"DOB": "01/31/1980"}, "clinik", InputError, "Did you mean 'clinic'"),
    ],
)
def test_a_bad_search_names_its_cause(index, record, source, error, message):
    with pytest.raises(error, match=message):
        index.search(record, source=source)


def test_text_is_found_by_its_words_and_letters(tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"bdfgklmnprstaeiou"], 8)) for _ in range(400)]
    titles = pd.DataFrame({"title": [" ".join(rng.choice(words, 5)) for _ in range(150)]})
    shorter = titles.assign(title=titles["title"].str[:-3]).rename_axis("id")
    index = lk.EntityIndex.create(tmp_path / "t.db", {"a": titles, "b": shorter[:120]})
    index.add("b", shorter[120:])
    own = index.entities
    assert (own["a"] == own["b"]).mean() > 0.95
    misspelt = " ".join(word[:-1] for word in titles["title"][7].split())
    assert index.search({"title": misspelt}, min_score=0)["entity"][0] == own["a", 7]
