"""EndNote's XML, which Zotero and Mendeley write too."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from linkagekit.screening._citations.citation import Citation, real_title
from linkagekit.screening._citations.identifiers import pmid_in_tags
from linkagekit.screening._citations.reference_types import reference_type
from linkagekit.screening._citations.xml import text_at, texts

ENDNOTE_ROOTS = ("xml", "records")
_AS_RIS = {"AN": "accession-num", "C2": "custom2", "C3": "custom3", "C5": "custom5", "N1": "notes"}


def parse_endnote(events: Iterator[tuple[str, Element]]) -> Iterator[Citation]:
    for event, element in events:
        if event == "end" and element.tag == "record":
            yield _citation(element)
            element.clear()


def _citation(record: Element) -> Citation:
    named = record.find("ref-type")
    kind = reference_type("" if named is None else named.get("name", ""))
    editors = texts(record, "contributors/secondary-authors/author") if kind == "BOOK" else []
    titles = (f"titles/{tag}" for tag in ("title", "translated-title", "short-title"))
    database = "; ".join(texts(record, "remote-database-name", "remote-database-provider"))
    return Citation(
        title=real_title(*texts(record, *titles)),
        abstract=text_at(record, "abstract"),
        authors="; ".join(texts(record, "contributors/authors/author") or editors),
        journal=text_at(record, "titles/secondary-title", "periodical/*", "titles/alt-title"),
        year=text_at(record, "dates/year", "dates/pub-dates/date"),
        volume=text_at(record, "volume"),
        issue=text_at(record, "number", "issue"),
        pages=text_at(record, "pages"),
        doi=text_at(record, "electronic-resource-num"),
        pmid=pmid_in_tags(database, {tag: text_at(record, at) for tag, at in _AS_RIS.items()}),
        keywords="; ".join(texts(record, "keywords/keyword")),
        urls="; ".join(texts(record, "urls/related-urls/url", "urls/web-urls/url")),
        reference_type=kind,
    )
