import pandas as pd
import pytest

from linkagekit.errors import DataWarning, FileFormatError, InputError
from linkagekit.screening import ActiveScreener

ANSWERS = ["Include", " no ", "1", "", "not sure", "EXCLUDED"]


@pytest.fixture
def screener(papers):
    ids = [f"{k:03}" for k in range(120)]
    return ActiveScreener(papers.assign(title="=Étude " + papers["title"]).set_axis(ids))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "batch.csv"


@pytest.fixture
def filled(screener, path):
    screener.write_sheet(path, size=6)
    return pd.read_csv(path, dtype=str, keep_default_na=False).assign(decision=ANSWERS)


def expected(filled):
    return dict(zip(filled["id"][[0, 1, 2, 5]], [True, False, True, False], strict=True))


def test_a_sheet_shows_no_label_and_runs_no_formula(filled):
    assert list(filled) == ["number", "decision", "title", "abstract", "note", "id", "paper"]
    assert filled["title"].str.startswith("'=Étude").all()


@pytest.mark.filterwarnings("ignore::linkagekit.errors.GuessWarning")
@pytest.mark.parametrize(
    "save",
    [
        lambda rows: rows.to_csv().encode(),
        lambda rows: rows.to_csv(sep=";", index=False).encode("cp1252"),
        lambda rows: rows.to_csv(sep="\t", index=False).encode("utf-16"),
        lambda rows: rows.sort_values("decision").assign(id=7).to_csv(index=False).encode(),
        lambda rows: rows[["paper", "decision"]].to_csv(index=False).upper().encode(),
        lambda rows: f"Round 1\n\n{rows.to_csv(index=False)},,,,,,\nTotal,4,,,,,\n".encode(),
    ],
)
def test_a_sheet_as_people_save_it(screener, filled, path, save):
    path.write_bytes(save(filled))
    assert screener.read_sheets(path).to_dict() == expected(filled)
    assert list(screener.labels.items()) == list(expected(filled).items())
    assert screener.ask(2).tolist() == filled["id"][[3, 4]].tolist()


def test_a_workbook(screener, tmp_path):
    openpyxl, path = pytest.importorskip("openpyxl"), tmp_path / "batch.xlsx"
    screener.write_sheet(path, size=3)
    first, second = screener.ask(2)
    book = openpyxl.load_workbook(path)
    assert book.active["C2"].data_type == "s"
    assert book.active["D2"].alignment.wrap_text
    book.active["B2"], book.active["B3"] = True, 0
    book.save(path)
    assert screener.read_sheets(path).to_dict() == {first: True, second: False}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: {"decision": ["yes", "later", "", "", "", ""]}, "row 3 .* is 'later'"),
        (lambda rows: {"paper": rows["paper"].str[:-1]}, "names none of these papers"),
        (lambda rows: {"paper": rows["paper"].str.replace("lkp1", "lkp2")}, "Upgrade"),
        (lambda rows: {"number": rows["number"].to_numpy()[::-1]}, "only some columns"),
        (lambda rows: {"title": rows["title"].to_numpy()[::-1]}, "only some columns"),
        (lambda rows: {"Decision": "no"}, "Keep one of them"),
    ],
)
def test_a_doubtful_sheet_teaches_nothing(screener, filled, path, change, message):
    filled.assign(**change(filled)).to_csv(path, index=False)
    with pytest.raises(FileFormatError, match=message):
        screener.read_sheets(path)
    assert screener.labels.empty


def test_a_web_page_is_no_sheet(screener, path):
    path.write_text("<!DOCTYPE html><table></table>")
    with pytest.raises(FileFormatError, match="is a page, not a sheet"):
        screener.read_sheets(path)


def test_another_reviews_sheet(papers, filled, path):
    filled.to_csv(path, index=False)
    with pytest.raises(FileFormatError, match="from this review"):
        ActiveScreener(papers).read_sheets(path)


def test_disagreements_are_told(screener, filled, path, tmp_path):
    filled.to_csv(path, index=False)
    filled.assign(decision="no").to_csv(tmp_path / "other.csv", index=False)
    with pytest.warns(DataWarning, match="2 of the papers were both included and excluded"):
        assert screener.read_sheets([path, tmp_path / "other.csv"]).sum() == 2
    with pytest.warns(DataWarning, match="2 of the papers had the opposite decision"):
        screener.read_sheets(tmp_path / "other.csv")
    assert not screener.labels.any()


def test_a_sheet_withdraws_a_decision_by_unsure_and_not_by_a_blank(screener, filled, path):
    filled.assign(decision="exclude").to_csv(path, index=False)
    screener.read_sheets(path)
    filled.assign(decision=["unsure", *["exclude"] * 5]).to_csv(path, index=False)
    with pytest.warns(DataWarning, match="1 of the papers are now unsure"):
        screener.read_sheets(path)
    assert screener.labels.index.tolist() == filled["id"][1:].tolist()
    assert screener.ask(1).tolist() == [filled["id"][0]]
    filled.assign(decision=["unsure", "", *["exclude"] * 4]).to_csv(path, index=False)
    with pytest.warns(DataWarning, match="1 of the papers are blank, but keep"):
        screener.read_sheets(path)
    assert len(screener.labels) == 5


def test_a_folder_of_rounds(screener, tmp_path):
    with pytest.warns(DataWarning, match="holds no sheet"):
        assert screener.read_sheets(tmp_path).empty
    assert screener.write_sheet(tmp_path) == screener.write_sheet(tmp_path)
    for number, answer in enumerate(["unsure", "unsure", "include"], 1):
        path = screener.write_sheet(tmp_path, size=3)
        assert path == tmp_path / f"batch-00{number}.csv"
        pd.read_csv(path).assign(decision=answer).to_csv(path, index=False)
        screener.read_sheets(tmp_path)
    assert screener.labels.tolist() == [True] * 3
    path = screener.write_sheet(tmp_path, size=3)
    pd.read_csv(path).assign(decision="no").to_csv(tmp_path / "Batch-004 (Ann).CSV", index=False)
    assert len(screener.read_sheets(tmp_path)) == 6
    assert screener.write_sheet(tmp_path).name == "batch-005.csv"


def test_work_is_never_overwritten(screener, filled, path):
    with pytest.warns(DataWarning, match="holds no decisions"):
        screener.read_sheets(path)
    assert (
        pd.read_csv(screener.write_sheet(path, size=6))["paper"].tolist()
        == filled["paper"].tolist()
    )
    filled.to_csv(path, index=False)
    with pytest.raises(InputError, match="would erase"):
        screener.write_sheet(path, size=50)
    assert screener.stopping().waiting == 6
