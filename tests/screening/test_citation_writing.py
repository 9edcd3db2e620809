import csv
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagekit.errors import DataWarning, FileFormatError, InputError
from linkagekit.screening import ActiveScreener, prisma_counts, read_citations, write_citations

FIXTURES = Path(__file__).parents[1] / "fixtures"
PAPERS = pd.DataFrame(
    {
        "title": ["β-blockers in <i> and x &amp; y", "=1+1", "A book"],
        "abstract": ["ER - ends nothing. TY - JOUR", "", "-5 is 'low'"],
        "authors": ["Lee, Ann; Food and Drug Group", "", "Roy B"],
        "journal": ["Heart", "", ""],
        "year": ["2020", "", "1999"],
        "volume": ["12", "", ""],
        "issue": ["3 Suppl", "", ""],
        "pages": ["e1-9", "", "5-7, 12-14"],
        "doi": ["10.1000/(SICI)1(19)1:2<3::AID-X>3.0.CO;2-#", "", ""],
        "pmid": ["123", "", ""],
        "keywords": ["Heart Failure, Systolic; Humans", "", ""],
        "urls": ["https://example.org/a;b=1; https://example.org/c", "", ""],
        "reference_type": ["JOUR", "GEN", "BOOK"],
    },
    dtype=object,
)
DECISIONS = pd.Series([True, None, False], dtype="boolean")


@pytest.fixture(params=["ris", "csv"])
def path(request, tmp_path):
    if request.param == "ris":
        pytest.importorskip("rispy")
    return tmp_path / f"papers.{request.param}"


def test_papers_and_decisions_come_back(path):
    before = PAPERS.copy()
    write_citations(PAPERS, path, decisions=pd.Series({2: False, 0: True}))
    back = read_citations(path)
    assert back.equals(PAPERS.assign(decision=DECISIONS))
    assert PAPERS.equals(before)
    write_citations(back, path)
    assert read_citations(path).equals(back)
    write_citations(PAPERS, path)
    assert read_citations(path).equals(PAPERS)
    write_citations(back, path, decisions=pd.Series(dtype="boolean"))
    assert read_citations(path)["decision"].isna().all()


def test_the_stored_samples_are_read(path):
    back = read_citations(FIXTURES / f"citations-v1{path.suffix}")
    assert back.equals(PAPERS.assign(decision=DECISIONS))


def test_a_later_version_is_refused(path):
    write_citations(PAPERS, path)
    path.write_bytes(path.read_bytes().replace(b"citations 1", b"citations 2"))
    with pytest.raises(FileFormatError, match="version 2.*Upgrade"):
        read_citations(path)


def test_every_real_export_survives(benchmark_data, path):
    pytest.importorskip("Bio")
    others = ("esearch", "BIOPYTHON", "pubmed3")
    files = [f for f in (benchmark_data / "exports").iterdir() if not f.name.startswith(others)]
    assert len(files) >= 15
    for file in files:
        papers = read_citations(file)
        decisions = pd.Series(papers.index % 2 == 0, dtype="boolean")
        write_citations(papers, path, decisions=decisions)
        if path.suffix == ".ris":  # which must give a type, and holds no other columns
            papers = papers[PAPERS.columns].replace({"reference_type": {"": "JOUR"}})
        assert read_citations(path).equals(papers.assign(decision=decisions)), file.name


def test_any_text_survives(path):
    awkward = st.sampled_from(["\n", "\r", "ER  - ", "TY  - ", "PMID- 1", "<b>", "&lt;", "'", "="])
    letters = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=5)

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(st.lists(awkward | letters, max_size=5).map("".join))
    def check(text):
        papers = pd.DataFrame({"title": [f"{text} x"], "abstract": [f"x {text}"]})
        write_citations(papers, path)
        back = read_citations(path)[["title", "abstract"]]
        assert back.iloc[0].tolist() == [" ".join(cell.split()) for cell in papers.iloc[0]]

    check()


def test_other_programs_read_our_files(tmp_path):
    rispy = pytest.importorskip("rispy")
    for name in ("a.ris", "a.csv"):
        write_citations(
            PAPERS.set_axis(["x", "y", "z"]), tmp_path / name, decisions=pd.Series({"x": 1})
        )
    entries = rispy.load(tmp_path / "a.ris", encoding="utf-8")
    assert [entry["type_of_reference"] for entry in entries] == ["JOUR", "GEN", "BOOK"]
    assert entries[0]["authors"] == ["Lee, Ann", "Food and Drug Group"]
    assert entries[0]["keywords"] == ["Heart Failure, Systolic", "Humans", "linkagekit:include"]
    assert (entries[0]["start_page"], entries[0]["end_page"]) == ("e1", "9")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["id"], row["title"][:2], row["decision"]) for row in csv.DictReader(file)]
    assert rows == [("x", "β-", "include"), ("y", "'=", ""), ("z", "A ", "")]


def test_decisions_survive_a_reference_manager(tmp_path):
    path = tmp_path / "zotero.csv"
    path.write_text(
        "Title,Manual Tags\nA,pain; linkagekit:exclude\nB,\nC,Linkagekit:include\n"
        "D,linkagekit:include; linkagekit:exclude\n"
    )
    with pytest.warns(DataWarning, match="both decisions: 1"):
        papers = read_citations(path)
    assert papers["decision"].equals(pd.Series([False, None, True, None], dtype="boolean"))
    assert papers["keywords"].tolist() == ["pain", "", "", ""]


def test_an_edited_decision_is_not_guessed(tmp_path):
    path = tmp_path / "a.csv"
    write_citations(PAPERS, path, decisions=DECISIONS)
    path.write_bytes(path.read_bytes().replace(b"decision,linkagekit_", b"Decision,Linkagekit "))
    assert read_citations(path)["decision"].equals(DECISIONS)
    path.write_bytes(path.read_bytes().replace(b"exclude", b"No"))
    assert read_citations(path)["decision"].equals(DECISIONS)
    path.write_bytes(path.read_bytes().replace(b",No,", b",later,"))
    with pytest.warns(DataWarning, match="left as text.*later"):
        papers = read_citations(path)
    assert papers["decision"].tolist()[::2] == ["include", "later"]
    with pytest.warns(DataWarning, match="left as text.*later"):
        assert prisma_counts(papers)["screened"] == 0


@pytest.mark.parametrize(
    "words", [["Include", "maybe", "no"], [1, "?", "0"], ["y", "Unsure", False]]
)
def test_every_function_reads_the_words_that_teach_does(path, words):
    screener = ActiveScreener(["The same words"] * 3)
    screener.teach(pd.Series(words))
    assert screener.labels.to_dict() == {0: True, 2: False}
    for papers, passed in [(PAPERS, pd.Series(words)), (PAPERS.assign(Decision=words), None)]:
        assert prisma_counts(papers, decisions=passed).tolist() == [3, 0, 3, 1, 2, 1, 1]
        write_citations(papers, path, decisions=passed)
        back = read_citations(path)["decision"]
        if path.suffix == ".ris":
            assert back.equals(DECISIONS)
        else:
            assert back.tolist() == ["include", "unsure", "exclude"]


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ([True, False, True], "must be a Series"),
        (pd.Series(["no", "later", "no"]), "on paper 1 is 'later'"),
        (pd.Series([0.2, 1, 0]), "is '0.2'"),
        (pd.Series({"0": True}), "not among the papers, such as '0'"),
        (pd.Series([True, False], [1, 1]), "more than once"),
    ],
)
def test_bad_decisions_are_refused(path, decisions, message):
    with pytest.raises(InputError, match=message):
        write_citations(PAPERS, path, decisions=decisions)
    with pytest.raises(InputError, match=message):
        prisma_counts(PAPERS, decisions=decisions)
    assert not path.exists()


def test_a_failed_write_leaves_the_older_file(path):
    write_citations(PAPERS, path)
    with pytest.raises(InputError, match="Remove it"):
        write_citations(PAPERS.assign(title=["a", "b", "c\0"]), path)
    with pytest.raises(InputError, match="End it in .ris"):
        write_citations(PAPERS, path.with_suffix(".bib"))
    assert read_citations(path).equals(PAPERS)


def test_prisma_counts_papers_and_not_their_copies():
    papers = pd.DataFrame({"source": [*"PPPEE", None, "E"]}, index=[*"abcdefg"])
    clusters = pd.Series({"g": 4, "a": 1, "b": 2, "c": 3, "d": 1, "e": 2, "f": 5})
    decisions = pd.Series({"a": False, "d": True, "b": None, "e": False, "f": False})
    counts = prisma_counts(papers, clusters=clusters, decisions=decisions)
    assert list(counts.items()) == [
        ("identified", 7),
        ("identified from P", 3),
        ("identified from E", 3),
        ("identified from an unknown source", 1),
        ("duplicates removed", 2),
        ("after duplicates", 5),
        ("not screened", 2),
        ("screened", 3),
        ("excluded", 2),
        ("included", 1),
    ]
    with pytest.raises(InputError, match="none for 1 of the papers, such as 'g'"):
        prisma_counts(papers, clusters=clusters[1:])


def test_prisma_counts_with_less_known():
    assert prisma_counts(PAPERS).tolist() == [3, 0, 3, 3, 0, 0, 0]
    assert prisma_counts(PAPERS.assign(decision=DECISIONS)).tolist() == [3, 0, 3, 1, 2, 1, 1]
    assert prisma_counts(PAPERS[:0]).tolist() == [0] * 7
