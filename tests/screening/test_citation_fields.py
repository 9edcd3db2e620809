"""Each field is found wherever a format or a database puts it."""

import os
import subprocess
import sys
from itertools import permutations

import pandas as pd
import pytest

from linkagekit import read_table
from linkagekit.errors import DataWarning, FileFormatError
from linkagekit.screening import read_citations, write_citations

for module in ("Bio", "bibtexparser", "rispy"):
    pytest.importorskip(module)

PAPER = {
    "title": "Aspirin & β-blockers in 5% of DNA trials",
    "abstract": "It cost $5 or 10% less.",
    "authors": "Müller, Ann; Roy, Ben; Heart and Lung Group",
    "journal": "Heart",
    "year": "2020",
    "volume": "12",
    "issue": "3",
    "pages": "101-109",
    "doi": "10.1000/a_b",
    "pmid": "123",
    "keywords": "Stroke; Blood Pressure",
    "reference_type": "JOUR",
}
EXPORTS = {
    "web of science": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Muller, A
   Roy, B
AF Müller, Ann
   Roy, Ben
CA Heart and Lung Group
TI Aspirin & β-blockers in
   5% of DNA trials
SO Heart
DE Stroke; Blood
   Pressure
ID Stroke
AB It cost $5
or 10% less.
CR Other A, 1999, DOI 10.1000/other
PY 2020
VL 12
IS 3
BP 101
EP 109
DI 10.1000/a_b
PM 123
ER

EF
""",
    "bibtex": r"""% Encoding: UTF-8
@string{h = "Hea"}
@comment{nothing}
@Article{key,
  Title = {Aspirin \& $\beta$-blockers in
           5\% of {DNA} \emph{trials}},
  author = "M{\"u}ller, Ann and Roy, Ben and {Heart and Lung Group} and others",
  abstract = {It cost $5 or 10% less.},
  journal = h # "rt", year = 2020, month = jan, volume = {12}, number = {{3}},
  pages = {101--109}, doi = {10.1000/a\_b}, pmid = {123},
  keywords = {Stroke}, keywords = {Blood Pressure},
}
""",
    "endnote": """<?xml version="1.0" encoding="UTF-8"?><xml><records><record>
<ref-type name="Journal Article">17</ref-type><contributors><authors>
<author><style>Müller, Ann</style></author><author>Roy, Ben</author>
<author>Heart and Lung Group</author></authors>
<secondary-authors><author>Editor, E</author></secondary-authors></contributors>
<titles><title><style>Aspirin &amp; </style><style>β-blockers in 5% of DNA trials</style></title>
<secondary-title>Heart</secondary-title></titles><pages>101-109</pages><volume>12</volume>
<number>3</number><keywords><keyword>Stroke</keyword><keyword>Blood Pressure</keyword></keywords>
<dates><year>2020</year></dates><accession-num>123</accession-num>
<abstract>It cost $5 or 10% less.</abstract>
<electronic-resource-num>DOI 10.1000/a_b</electronic-resource-num>
<remote-database-provider>NLM</remote-database-provider></record></records></xml>""",
    "sorted ris": """1.
A1  - Müller, Ann
A1  - Roy, Ben
A1  - Heart and Lung Group
DB  - Ovid MEDLINE(R)
EP  - 109
AN  - 123
ID  - 4
IS  - 3
JF  - Heart
KW  - Stroke
Blood Pressure
L3  - 10.1000/a_b
N2  - It cost $5 or 10% less.
SP  - 101
T1  - Aspirin & β-blockers in 5% of DNA trials
TY  - JOUR
VL  - 12
Y1  - 2020//
ER  -
""",
    "medline": """Results of the search

PMID- 123
TI  - Aspirin & β-blockers in 5% of DNA trials
AB  - It cost $5 or 10% less.
FAU - Müller, Ann
AU  - Müller A
FAU - Roy, Ben
AU  - Roy B
CN  - Heart and
      Lung Group
JT  - Heart
DP  - 2020 Jan
VI  - 12
IP  - 3
PG  - 101-109
LID - 10.1000/a_b
      [doi]
MH  - *Stroke/drug therapy
OT  - Blood
      Pressure
""",
}
HEADERS = {
    "scopus": "Title,Abstract,Authors,Source title,Year,Volume,Issue,Page start,Page end,DOI,"
    "PubMed ID,Author Keywords,Document Type",
    "ieee": "Document Title,Abstract,Authors,Publication Title,Publication Year,Volume,Issue,"
    "Start Page,End Page,DOI,PMID,IEEE Terms,Content Type",
    "springer": "Item Title,Abstract,Author(s),Publication Title,Publication Year,Journal Volume,"
    "Journal Issue,First Page,Last Page,Item DOI,PMID,Keywords,Content Type",
    "cochrane": "TITLE,ABSTRACT,Author(s),Source,Date of Publication,Volume,Issue,start_page,"
    "end_page,DOI,PubMed ID,Keywords,Publication Type",
    "tags": "TI,AB,AF,SO,PY,VL,IS,BP,EP,DI,PM,DE,DT",
}
ROW = ",".join(f'"{value}"' for value in PAPER.values()).replace("101-109", '101","109')
EXPORTS |= {name: f"{own}\n{ROW.replace('JOUR', 'Article')}\n" for name, own in HEADERS.items()}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "export").write_bytes(text.encode())
        return read_citations(tmp_path / "export")

    return read


def ris(lines):
    return f"TY  - JOUR\nT1  - A title\n{lines}\nER  - \n"


def article(inner, data=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>7</PMID><Article>{inner}</Article>"
        f"</MedlineCitation><PubmedData>{data}</PubmedData></PubmedArticle>"
    )


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_same_paper(read, name, end, capsys):
    assert read(EXPORTS[name].replace("\n", end))[list(PAPER)].to_dict("records") == [PAPER]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["web of science", "bibtex", "sorted ris"])
def test_joined_files_lose_nothing_and_cut_ones_are_refused(read, name):
    text = EXPORTS[name]
    assert read(f"{text}\ufeff{text}")[list(PAPER)].to_dict("records") == [PAPER] * 2
    for damaged in text + text[:-30], text[:-30] + "\n" + text:
        with pytest.raises(FileFormatError, match="cut short"):
            read(damaged)


@pytest.mark.parametrize(
    ("lines", "doi"),
    [
        ("DO  - doi: 10.1000/a(1)2.", "10.1000/a(1)2"),
        ("DO  - (10.1000/a(1));", "10.1000/a(1)"),
        ('DO  - "10.1000/a",', "10.1000/a"),
        ("DO  - <https://doi.org/10.1000/a>", "10.1000/a"),
        ("DO  - 10.1000/a [doi]", "10.1000/a"),
        ("DO  - 10.1000/a;10.1000/b", "10.1000/a"),
        ("DO  - 10.1000%2Fa%281%29", "10.1000/a(1)"),
        ("DO  - 10.1000/1:2&lt;3&gt;3.0.CO;2-#", "10.1000/1:2<3>3.0.CO;2-#"),
        ("DO  - https://doi.org/10.1000/1:2<3>3.0.CO;2-#", "10.1000/1:2<3>3.0.CO;2-#"),
        ("DO  - n/a\nL3  - 10.1000/a", "10.1000/a"),
        ("M3  - https://dx.doi.org/10.1000/a", "10.1000/a"),
        ("UR  - https://example.org/1\nUR  - https://doi.org/10.1000%2fa?via=x", "10.1000/a"),
        ("UR  - https://example.org/r?eid=2&doi=10.1000%2fa&md5=1", "10.1000/a"),
        ("UR  - https://example.org/doi/abs/10.1000/a/full", "10.1000/a"),
        ("UR  - https://link.example.org/article/10.1000/a", "10.1000/a"),
        ("UR  - https://doi-org.proxy.example.org/10.1000/a", "10.1000/a"),
        ("UR  - https://example.org/doi/10.1002/central/CN-1/full", ""),
        ("UR  - https://example.org/store/10.1000/a/asset/1.pdf", ""),
        ("UR  - https://example.org/content/10.1101/2020.123456v2.full", "10.1101/2020.123456"),
        ("N1  - Comment on: doi:10.1000/other", ""),
        ("DO  - 10.1000/a\nUR  - https://doi.org/10.1000/b", "10.1000/a"),
    ],
)
def test_the_doi_is_found(read, lines, doi):
    assert read(ris(lines))["doi"].item() == doi


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        ("DB  - Ovid MEDLINE(R) ALL\nAN  - 123\nID  - 4", "123"),
        ("DB  - MEDLINE\nDP  - Ovid Technologies\nID  - 1234567", "1234567"),
        ("DB  - MEDLINE\nDP  - Ovid Technologies\nID  - 123", ""),
        ("DB  - Ovid MEDLINE(R)\nID  - 12", ""),
        ("DB  - MEDLINE\nID  - 31234567", "31234567"),
        ("DB  - PubMed\nID  - 4", ""),
        ("DB  - Embase\nDP  - Ovid Technologies\nAN  - 61234567\nID  - 61234567", ""),
        ("DB  - Embase\nDB  - Medline\nAN  - 6123\nC5  - 123", "123"),
        ("DB  - PubMed Central\nAN  - 7026692", ""),
        ("DB  - PubMed\nAN  - PMC7026692", ""),
        ("DB  - PMC\nDP  - NLM\nAN  - 7026692", ""),
        ("AN  - 123\nID  - 123", ""),
        ("AN  - MEDLINE:123", "123"),
        ("C3  - PUBMED 123,EMBASE 456", "123"),
        ("C3  - EMBASE 456,PUBMED 123", "123"),
        ("UR  - https://pubmed.ncbi.nlm.nih.gov/123/", "123"),
        ("UR  - https://www.ncbi.nlm.nih.gov/pmc/articles/PMC123/", ""),
    ],
)
def test_the_pmid_is_found(read, lines, pmid):
    assert read(ris(lines))["pmid"].item() == pmid


def test_tables_hide_identifiers_too(read):
    with pytest.warns(DataWarning, match="not PMIDs: 1, such as 'PMC123'"):
        papers = read("Title,URL,PMID\nA,https://doi.org/10.1000%2Fa.,PMC123\nB,,PMID: 5\n")
    assert papers[["doi", "pmid"]].to_numpy().tolist() == [["10.1000/a", ""], ["", "5"]]
    assert papers["urls"][0] == papers["URL"][0]


def test_the_database_and_the_day_of_a_search_are_no_journal_and_year(read):
    papers = read("Title,Source,Date\nA,PubMed,2024-01-31\n")
    assert papers.loc[0, ["journal", "year", "Source"]].tolist() == ["", "", "PubMed"]


def test_a_log_of_searches_has_no_journals_even_beside_volumes(read):
    papers = read("Title,Source,Date,Volume\nA,Embase (Ovid),2024-01-31,3\nB,By hand,2024,4\n")
    assert papers[["journal", "year"]].to_numpy().tolist() == [["", ""]] * 2
    journals = ["Cochrane Database of Systematic Reviews", "Central European Journal"]
    papers = read("Title,Source,Volume\n" + "".join(f"A,{name},3\n" for name in journals))
    assert papers["journal"].tolist() == journals


def test_a_pmid_may_be_formatted_as_a_number(read):
    cells = ["30,922,926", "30.922.926", "30 922 926", "30'922'926", "30,922,926.00", "30922926.0"]
    papers = read("Title,PMID\n" + "".join(f'A,"{cell}"\n' for cell in [*cells, "n/a"]))
    assert papers["pmid"].tolist() == ["30922926"] * len(cells) + [""]


@pytest.mark.parametrize("cell", ["3.09E+07", "30922926, 30922927"])
def test_a_pmid_that_cannot_be_read_is_named(read, cell):
    with pytest.warns(DataWarning, match="not PMIDs: 1, such as '3"):
        assert read(f'Title,PMID\nA,"{cell}"\n')["pmid"].item() == ""


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        ("It cost $3/day, and $10k overall", None),
        ("US$5.2 million, or $5-$10 (US$) each, or 7$ in all", None),
        (r"From $3/day, 50\% of $10k", "From $3/day, 50% of $10k"),
        (r"$5 for $\beta$ and $2 \times 3$ for \$6", "$5 for β and 2 \xd7 3 for $6"),
        (r"$p$ $<$0.05 in $5$ of them", "p <0.05 in 5 of them"),
    ],
)
def test_prices_are_no_formulas(read, latex, text):
    papers = read(f"@article{{a, title = {{{latex} -- so}}}}")
    assert papers["title"].item() == f"{text or latex} \u2013 so"


@pytest.mark.parametrize("seam", ["\n", "\r\n\ufeff", ""])
@pytest.mark.parametrize(
    "names", list(permutations(["sorted ris", "bibtex", "web of science", "medline", "endnote"], 2))
)
def test_two_formats_in_one_file_are_refused(read, names, seam):
    seam = seam or "\n" * (names[0] == "medline")  # whose last value would run on
    with pytest.raises(FileFormatError):
        read(seam.join(EXPORTS[name].strip() for name in names))


def test_a_users_own_columns_stay_as_they_are(read, tmp_path):
    text = 'Title,keywords,urls,reference_type\nA,b;b; <c>,"shelf 4, top;",my own\nB,,,Book\n'
    papers = read(text)
    own = ["keywords", "urls", "reference_type"]
    assert papers.loc[0, own].tolist() == ["b;b; <c>", "shelf 4, top;", "my own"]
    pd.testing.assert_frame_equal(papers[own], read_table(tmp_path / "export")[own])
    write_citations(papers, tmp_path / "own.csv")
    back = read_citations(tmp_path / "own.csv")
    assert back[own].to_numpy().tolist() == papers[own].fillna("").to_numpy().tolist()
    write_citations(papers, tmp_path / "own.ris")
    assert read_citations(tmp_path / "own.ris")["reference_type"].tolist() == ["GEN", "BOOK"]


def test_decisions_in_a_tables_keywords_are_still_found(read):
    papers = read("Title,keywords\nA,pain; linkagekit:include\nB,\n")
    assert papers[["keywords", "decision"]].to_numpy().tolist() == [["pain", True], ["", pd.NA]]


def test_what_pubmed_marks_as_wrong_is_left_out(read):
    inner = """<ArticleTitle>[Not Available].</ArticleTitle>
    <Pagination><StartPage>5</StartPage><EndPage>9</EndPage></Pagination>
    <ELocationID EIdType="doi" ValidYN="N">10.1000/wrong</ELocationID>
    <ELocationID EIdType="doi">10.1000/right</ELocationID>
    <AuthorList><Author ValidYN="N"><LastName>Le</LastName></Author>
    <Author><LastName>Lee</LastName><Initials>A</Initials></Author></AuthorList>
    <VernacularTitle>Le titre</VernacularTitle>"""
    listed = '<ArticleIdList><ArticleId IdType="doi">10.1000/wrong</ArticleId></ArticleIdList>'
    paper = read(article(inner, listed)).loc[0, ["title", "pages", "doi", "authors"]]
    assert paper.tolist() == ["Le titre", "5-9", "10.1000/right", "Lee, A"]


def test_editors_stand_in_only_for_a_whole_book_with_no_authors(read):
    def names(role, name):
        return (
            f'<AuthorList Type="{role}"><Author><LastName>{name}</LastName></Author></AuthorList>'
        )

    def book(own, chapter=""):
        inner = f"<Book><BookTitle>B</BookTitle>{names('editors', 'Ed')}{own}</Book>{chapter}"
        return f"<PubmedBookArticle><BookDocument>{inner}</BookDocument></PubmedBookArticle>"

    chapter = "<ArticleTitle>C</ArticleTitle>"
    cases = {
        book(names("authors", "Au")): ["Au", "BOOK"],
        book("", chapter + names("editors", "Ed") + names("authors", "Au")): ["Au", "CHAP"],
        book("", chapter): ["", "CHAP"],
        book(""): ["Ed", "BOOK"],  # as it is cited
        "PMID- 1\nTI  - C\nBTI - B\nFED - Ed\n": ["", "CHAP"],
        "PMID- 1\nBTI - B\nFED - Ed\nCN  - Au\n": ["Au", "BOOK"],
        "TY  - CHAP\nTI  - C\nA2  - Ed\nER  - \n": ["", "CHAP"],
        "@incollection{k, title={C}, editor={Ed}}": ["", "CHAP"],
    }
    for text, expected in cases.items():
        assert read(text).loc[0, ["authors", "reference_type"]].tolist() == expected


def test_a_group_keeps_its_place_among_the_authors(read):
    text = "PMID- 1\nTI  - T\nCN  - A long\n      name\nAU  - Lee A\nCN  - Another\n"
    assert read(text)["authors"].item() == "A long name; Lee A; Another"
    assert read('Title,Authors\nT,"Lee A, de Roy BC Jr; Group."\n')["authors"].item() == (
        "Lee A; de Roy BC Jr; Group."
    )


@pytest.mark.parametrize(
    "text",
    [
        "PMID- 1\nTI  - [Not Available].\nTT  - Le titre\n",
        "PMC - PMC1\nTI  - [In Process Citation].\nTT  - Le titre\n",
        "TY  - JOUR\nTI  - [No title available]\nTT  - Le titre\nER  - \n",
        "Title,Original Title\nNot available,Le titre\n",
    ],
)
def test_a_stand_in_gives_way_to_the_real_title(read, text):
    assert read(text)["title"].tolist() == ["Le titre"]


@pytest.mark.parametrize("text", ["Title,Abstract\n,Text\n", "Titel,Abstract\nEins,Text\n"])
def test_an_empty_title_column_draws_a_warning(read, text):
    with pytest.warns(DataWarning, match="no title"):
        assert read(text)["abstract"].tolist() == ["Text"]


def test_bibtex_takes_what_it_lacks_from_a_cross_reference(read):
    papers = read(
        "@inproceedings{a, title={A ~5 km walk}, crossref={p}, url={https://example.org/~a\\_b}}\n"
        "@proceedings{p, title={Meeting}, date={2019-05}}"
    )
    assert papers.loc[0, ["title", "journal", "year", "urls", "reference_type"]].tolist() == [
        *("A ~5 km walk", "Meeting", "2019", "https://example.org/~a_b", "CONF")
    ]


def test_a_comment_or_a_missing_comma_hides_no_bibtex_field(read):
    assert read("@misc{a, title={T}, % a remark\n year={2020}}")["year"].item() == "2020"
    with pytest.raises(FileFormatError, match="line 2 .* commas"):
        read("\n@misc{a, title={T}\n year={2020}}")


@pytest.mark.parametrize("name", ["web of science", "bibtex", "sorted ris", "medline"])
def test_spaces_may_be_unbreakable(read, name):
    assert read(EXPORTS[name].replace(" ", "\xa0"))[list(PAPER)].to_dict("records") == [PAPER]


def test_keywords_links_and_types_of_real_exports(benchmark_data):
    def first(name):
        return read_citations(benchmark_data / "exports" / name).iloc[0]

    assert first("endnote.ris")["keywords"].startswith("article; biostratigraphy; Colorado")
    assert first("endnote.ris")["urls"].endswith("export; http://dx.doi.org/10.1002/ar.25520")
    assert first("pubmed.ris")["keywords"].startswith("Animals; ")
    assert [first(name)["reference_type"] for name in ("book.xml", "scopus.ris")] == [
        "CHAP",
        "JOUR",
    ]


def test_messages_reach_a_windows_1252_console(tmp_path):
    (tmp_path / "β.csv").write_text("title,abstract\nβ,\n,β\n", encoding="utf-8")
    (tmp_path / "other.csv").write_text("β,year\nβ,2020\n", encoding="utf-8")
    code = "import sys, linkagekit as lk; [*map(lk.screening.read_citations, sys.argv[1:])]"
    run = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "β.csv", tmp_path / "other.csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        encoding="cp1252",
    )
    assert r"\u03b2.csv' has citations with an abstract" in run.stderr
    assert r"only ['\u03b2', 'year']" in run.stderr.splitlines()[-1]
    assert "UnicodeEncodeError" not in run.stderr
