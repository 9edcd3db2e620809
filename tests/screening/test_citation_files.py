import gzip
import re
import subprocess
import sys

import pytest

from linkagekit.errors import FileFormatError, LinkagekitWarning, MissingExtraError
from linkagekit.screening import read_citations

COUNTS = {
    **dict.fromkeys(["pubmed4.xml", "pubmed6.xml", "book.xml", "pubmed_result1.txt"], 1),
    **dict.fromkeys(["pubmed1.xml", "pubmed2.xml"], 2),
    **{f"{name}.ris": 10 for name in ["embase", "endnote", "scopus", "webofscience", "zotero"]},
    "pubmed_result2.txt": 4,
    "pubmed.ris": 50,
    "cochrane_refman.ris": 3,
    "pubmed.csv": 10,
}
RIS = "TY  - JOUR\nTI  - A title\nAB  - One.\nAB  - Two\nand more.\nPY  - 2020///\nER  - \n"
MEDLINE = "PMID- 1\nTI  - A long\n      title\nAID - 10.1000/x [doi]\n"


def xml(article, doctype=""):
    return (
        f"{doctype}<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID>"
        f"<Article>{article}</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"
    )


@pytest.fixture
def extra():
    pytest.importorskip("Bio")
    pytest.importorskip("rispy")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "export.dat"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_citations(path, **options)

    return read


def letters(text):
    return re.sub("[^a-zA-Z]", "", re.sub(r"</?[a-zA-Z][^<>]*>|&#?\w+;", "", text))


@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_real_exports_are_read_whole(benchmark_data, extra, name, count):
    path = benchmark_data / "exports" / name
    papers, raw = read_citations(path), path.read_text(encoding="utf-8-sig")
    assert len(papers) == count
    if name.endswith(".csv"):
        assert all(f'"{title}"' in raw for title in papers["title"])
        return
    if name.endswith(".xml"):
        titles = re.findall(r"<ArticleTitle[^>]*>(.*?)</ArticleTitle>", raw, re.S)
        abstracts = re.findall(r"<Abstract>(.*?)(?:<CopyrightInf|</Abstract>)", raw, re.S)
        abstracts = [re.sub(r'<AbstractText Label="([^"]*)"[^>]*>', r"\1", a) for a in abstracts]
    else:
        field = r"^(?:{})  - (.*?)^(?=[A-Z][A-Z\d ]{{3}}-( |$))"
        titles, abstracts = (
            [text for text, _ in re.findall(field.format(tags), raw, re.S | re.M)]
            for tags in ("TI|T1", "AB|N2")
        )
    assert [*map(letters, papers["title"])] == [*map(letters, titles)]
    assert [letters(text) for text in papers["abstract"] if text] == [*map(letters, abstracts)]


@pytest.mark.parametrize("name", ["pubmed3.html", "esearch1.xml"])
def test_other_real_files_are_refused(benchmark_data, name):
    with pytest.raises(FileFormatError, match="not a citation file"):
        read_citations(benchmark_data / "exports" / name)


@pytest.mark.parametrize("pack", [str.encode, lambda t: gzip.compress(t.encode("utf-16"))])
def test_xml_keeps_sections_and_the_text_around_markup(read, pack):
    article = (
        "<ArticleTitle>H<sub>2</sub>O in <i>É. coli</i> cells</ArticleTitle><Abstract>"
        "<AbstractText Label='AIM'>Is a &lt;b&gt; c?</AbstractText>"
        "<AbstractText Label='UNLABELLED'>No.</AbstractText></Abstract>"
    )
    paper = read(pack(xml(article))).iloc[0]
    assert paper["title"] == "H2O in É. coli cells"
    assert paper["abstract"] == "AIM: Is a <b> c? No."


def test_xml_may_declare_its_encoding(read):
    text = xml("<ArticleTitle>é</ArticleTitle>", "<?xml version='1.0' encoding='ISO-8859-1'?>")
    assert read(text.encode("latin-1"))["title"].tolist() == ["é"]


def test_entities_and_dtds_are_never_loaded(read, tmp_path):
    (tmp_path / "other.txt").write_text("other")
    (tmp_path / "set.dtd").write_text('<!ENTITY x "other">')
    entity = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    dtd = f'<!DOCTYPE a SYSTEM "{(tmp_path / "set.dtd").as_uri()}">'
    for doctype, message in [(entity, "declares XML entities"), (dtd, "undefined entity")]:
        with pytest.raises(FileFormatError, match=message):
            read(xml("<ArticleTitle>&x;</ArticleTitle>", doctype))
    assert len(read(xml("<ArticleTitle>x</ArticleTitle>", dtd))) == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_tagged_files_may_be_joined_end_to_end(read, extra, end):
    ris = read(("\ufeff" + RIS).replace("\n", end) * 2)
    assert ris[["abstract", "year"]].to_numpy().tolist() == [["One. Two and more.", "2020"]] * 2
    medline = read(MEDLINE.replace("\n", end) * 2)
    assert medline[["title", "doi"]].to_numpy().tolist() == [["A long title", "10.1000/x"]] * 2


@pytest.mark.parametrize(
    "text",
    [
        f"<1>\n{RIS}\nLink to the full text\n\n<2>\n{RIS}",
        RIS.rstrip("\n") + RIS,
        RIS.rstrip() + "\ufeff" + RIS,
        RIS.replace("  -", " -") + RIS,
        RIS + RIS.replace("  -", " -"),
        RIS + "  " + RIS.replace("\n", "\n  "),
        RIS.replace("AB  - ", "AB\xa0\xa0-\xa0") + RIS.replace("AB  -", "AB  \u2013"),
    ],
)
def test_ris_is_read_however_it_is_spaced(read, extra, text):
    assert read(text).equals(read(RIS * 2))


def test_wrapped_text_is_not_taken_for_a_tag(read, extra):
    text = RIS.replace("and more.", "CI - 3 in\nER - negative cases")
    assert read(text)["abstract"].item() == "One. Two CI - 3 in ER - negative cases"
    assert read(MEDLINE.rstrip() + MEDLINE).equals(read(MEDLINE * 2))


def test_the_habits_of_databases_tables(read):
    scopus = read("Title,Abstract,PubMed ID\nOne,[No abstract available],12.0\n")
    assert scopus.loc[0, ["abstract", "pmid"]].tolist() == ["", "12"]
    science = read('PT\tAU\tTI\tAB\nJ\tA, B\t"Odd" title\tA 5" disc\t\n')
    assert science.loc[0, ["title", "abstract"]].tolist() == ['"Odd" title', 'A 5" disc']


def test_a_table_keeps_its_other_columns(read):
    papers = read("Document Title,DOI,label\na<b and c>d &amp; e,https://doi.org/10.1000/x,1\n")
    assert papers.loc[0, ["title", "doi", "label"]].tolist() == [
        "a<b and c>d & e",
        "10.1000/x",
        "1",
    ]
    with pytest.warns(LinkagekitWarning, match="neither title nor abstract: 1"):
        assert len(read("title,year\nOne,2020\n,2021\n")) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no citations"),
        ("<PubmedArticleSet/>", "no citations"),
        ("title,abstract\n", "no citations"),
        ("name,age\nAda,36\n", "no title or abstract column"),
        ('{"title": "x"}', "not PubMed XML"),
        (xml("")[:-9], "cut short"),
        (xml(""), "has a title or an abstract"),
        (RIS + RIS[:30], "starts in line 8"),
        (RIS.replace("ER  - \n", "") + RIS, "starts in line 1"),
        (RIS + RIS[11:], "no 'TY  -'"),
        (RIS + MEDLINE, "MEDLINE starts in line 8"),
        (MEDLINE + RIS, "RIS starts in line 5"),
        (MEDLINE + MEDLINE[8:], "Line 5 .* second title"),
        (MEDLINE + "a stray line\n", "Line 5"),
    ],
)
def test_nothing_is_lost_silently(read, extra, content, message):
    with pytest.raises(FileFormatError, match=message):
        read(content)


def test_the_size_limit_holds_after_decompression(read):
    with pytest.raises(FileFormatError, match="once decompressed"):
        read(gzip.compress(RIS.encode() * 1000), max_bytes=10_000)


def test_the_extra_is_named_and_not_loaded_on_import(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "rispy", None)
    with pytest.raises(MissingExtraError, match="screening"):
        read(RIS)
    code = "import sys, linkagekit; assert not {'Bio', 'rispy', 'matplotlib'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
