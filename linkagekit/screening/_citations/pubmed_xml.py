"""PubMed's XML. Bio.Entrez.read refuses a file that names no DTD."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from linkagekit.screening._citations.citation import Citation, page_range, real_title
from linkagekit.screening._citations.xml import text_at, texts

_RECORDS = ("PubmedArticle", "PubmedBookArticle")
PUBMED_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS)
_MATHML = "{http://www.w3.org/1998/Math/MathML}math"


def parse_pubmed(events: Iterator[tuple[str, Element]]) -> Iterator[Citation]:
    for event, element in events:
        if event == "end" and element.tag in _RECORDS:
            for formula in list(element.iter(_MATHML)):  # its indentation is not text
                formula.text = "".join("".join(formula.itertext()).split())
                del formula[:]
            yield _article(element) if element.tag == "PubmedArticle" else _book(element)
            element.clear()


def _abstract(record: Element, *paths: str) -> str:
    sections = []
    for section in next(filter(None, map(record.findall, paths)), []):
        label, text = section.get("Label", ""), text_at(section, ".")
        sections.append(text if label in ("", "UNLABELLED") else f"{label}: {text}")
    return " ".join(sections)


def _valid(record: Element, path: str) -> list[Element]:
    """PubMed keeps a name or DOI that was published in error, and marks it so."""
    return [found for found in record.iterfind(path) if found.get("ValidYN") != "N"]


def _names(record: Element, path: str, role: str = "authors") -> str:
    lists = (found for found in record.iterfind(path) if found.get("Type", "authors") == role)
    names = []
    for author in (author for found in lists for author in _valid(found, "Author")):
        parts = (
            text_at(author, "LastName", "CollectiveName"),
            text_at(author, "ForeName", "Initials"),
        )
        names.append(", ".join(filter(None, parts)))
    return "; ".join(names)


def _pages(record: Element, path: str) -> str:
    start, end = text_at(record, path + "StartPage"), text_at(record, path + "EndPage")
    return text_at(record, path + "MedlinePgn") or page_range(start, end)


def _doi(record: Element, listed: str, located: str) -> str:
    located += "ELocationID[@EIdType='doi']"
    wrong = texts(record, located + "[@ValidYN='N']")
    found = texts(record, listed + "ArticleIdList/ArticleId[@IdType='doi']", located)
    return next((doi for doi in found if doi not in wrong), "")


def _article(record: Element) -> Citation:
    citation, article = "MedlineCitation/", "MedlineCitation/Article/"
    issue = article + "Journal/JournalIssue/"
    headings = citation + "MeshHeadingList/MeshHeading/DescriptorName"
    return Citation(
        title=real_title(*texts(record, article + "ArticleTitle", article + "VernacularTitle")),
        abstract=_abstract(
            record, article + "Abstract/AbstractText", citation + "OtherAbstract[1]/AbstractText"
        ),
        authors=_names(record, article + "AuthorList"),
        journal=text_at(record, article + "Journal/Title", article + "Journal/ISOAbbreviation"),
        year=text_at(record, issue + "PubDate/Year", issue + "PubDate/MedlineDate"),
        volume=text_at(record, issue + "Volume"),
        issue=text_at(record, issue + "Issue"),
        pages=_pages(record, article + "Pagination/"),
        doi=_doi(record, "PubmedData/", article),
        pmid=text_at(record, citation + "PMID"),
        keywords="; ".join(texts(record, headings, citation + "KeywordList/Keyword")),
        reference_type="JOUR",
    )


def _book(record: Element) -> Citation:
    chapter, book = "BookDocument/", "BookDocument/Book/"
    own = texts(record, chapter + "ArticleTitle", chapter + "VernacularTitle")
    lists = chapter + "AuthorList", book + "AuthorList"
    # Editors stand in for the authors of a whole book, but they did not write a chapter.
    roles = ["authors"] if own else ["authors", "editors"]
    bylines = (_names(record, path, role) for role in roles for path in lists)
    return Citation(
        title=real_title(*own, text_at(record, book + "BookTitle")),
        abstract=_abstract(record, chapter + "Abstract/AbstractText"),
        authors=next(filter(None, bylines), ""),
        journal=text_at(record, book + "BookTitle"),
        year=text_at(record, book + "PubDate/Year", book + "PubDate/MedlineDate"),
        volume=text_at(record, book + "Volume"),
        pages=_pages(record, chapter + "Pagination/"),
        doi=_doi(record, "*/", chapter if own else book),
        pmid=text_at(record, chapter + "PMID"),
        keywords="; ".join(texts(record, chapter + "KeywordList/Keyword")),
        reference_type="CHAP" if own else "BOOK",
    )
