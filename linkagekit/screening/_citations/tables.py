"""Citations in a table, under any database's headers."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from linkagekit._columns.frames import as_records
from linkagekit._values.several import LISTS
from linkagekit._values.texts import as_text
from linkagekit.errors import MissingColumnError
from linkagekit.screening._citations.citation import (
    Citation,
    citation_frame,
    page_range,
    real_title,
)

TABLE = "table of papers"
# Our own name comes first. A column under one of these is replaced by ours.
_RENAMED = {
    "title": "title, article title, document title, primary title, ti",
    "abstract": "abstract, abstract note, abstract text, notes abstract, ab",
    "authors": "authors, author, author names, au",
    "journal": "journal, journal/book, source title, publication title, so",
    "year": "year, publication year, published year, py",
    "volume": "volume, vl",
    "issue": "issue, number, is",
    "pages": "pages",
    "doi": "doi, di",
    "pmid": "pmid, pubmed id, medline pmid, pm",
}
# A column under one of these is read and also kept, as programs may use it by its own name.
_COPIED = {
    "title": "item title, paper title, study title, t1, original title, translated title",
    "abstract": "abstracts, n2, brief summary",
    "authors": "author(s), author full names, contributors, creators, af, a1, group authors",
    "journal": "journal title, journal name, source publication, secondary title, pub title, "
    "publication, venue, book title, jn, jf, t2, source",
    "year": "pub year, year published, year of publication, yr, publication date, "
    "date of publication, date published, pub date, cover date, y1, date",
    "volume": "journal volume, vol, vo",
    "issue": "journal issue, ip",
    "pages": "pagination, page range, pg",
    "doi": "item doi, doi link, doi url, digital object identifier, do",
    "pmid": "pubmed",
    "keywords": "keywords, key words, keyword, author keywords, index keywords, keywords plus, "
    "mesh terms, mesh, manual tags, automatic tags, subjects, subject terms, ieee terms, de, kw",
    "urls": "urls, url, link, links, article url, document url, full text link, pdf link, ur",
    "reference_type": "reference type, type of reference, entry type, item type, document type, "
    "publication type, content type, ty, dt, pt",
    "start": "start page, page start, first page, bp, sp, article number, art. no., ar",
    "end": "end page, page end, last page, ep",
}
# These may be the database and the day of the search, so they are a last resort, beside a volume.
_VAGUE = ("source", "date")
_DATABASE = re.compile(
    r"\b(embase|medline|pubmed|ovid|ebsco(host)?|proquest|scopus|web of (science|knowledge)|wos"
    r"|cinahl|psyc?h?info|cochrane (library|central)|google scholar|ieee xplore|acm digital library"
    r"|openalex|lilacs|cnki)\b|^(cochrane|central|eric|dimensions)$",
    re.I,
)
_JOINED = ("keywords", "urls")


def _letters(header: Hashable) -> str:
    return "".join(filter(str.isalnum, str(header).casefold()))


def _under(table: pd.DataFrame, field: str, headers: dict[str, str]) -> list[Any]:
    """List the columns that hold a field, best first."""
    wanted = [_letters(header) for header in headers.get(field, "").split(", ") if header]
    found = [column for column in table.columns if _letters(column) in wanted]
    return sorted(found, key=lambda column: (column != field, wanted.index(_letters(column))))


def columns_named(table: pd.DataFrame, header: str) -> list[Any]:
    """List the columns with a header, in any letter case and spacing."""
    return _under(table, header, {header: header})


def _cell(value: Any) -> str:
    return "; ".join(map(as_text, value)) if isinstance(value, LISTS) else as_text(value)


def _texts(table: pd.DataFrame, column: Any) -> list[str]:
    texts = list(map(_cell, table[column]))
    if _letters(column) == "author":  # BibTeX's name, so perhaps its list
        return [t if ";" in t or "," not in t else re.sub(r"\s+and\s+", "; ", t) for t in texts]
    return texts


def _is_export(table: pd.DataFrame) -> bool:
    """Tell a database's own table from a log of searches, whose sources are databases."""
    sources = {
        text for c in columns_named(table, "source") if c != "source" for text in _texts(table, c)
    }
    return bool(_under(table, "volume", _RENAMED)) and not any(map(_DATABASE.search, sources))


def _field(table: pd.DataFrame, field: str) -> list[str]:
    """Take each row's value from the best column that has one."""
    columns = _under(table, field, _RENAMED) + _under(table, field, _COPIED)
    columns = [
        c for c in columns if _letters(c) not in _VAGUE or (c == columns[0] and _is_export(table))
    ]
    columns = [c for c in columns if c != "source"]  # where callers name the database
    if field in _JOINED and field in table:
        columns = [field]
    rows = zip(*(_texts(table, column) for column in columns), [""] * len(table), strict=True)
    if field == "title":
        return [real_title(*row) for row in rows]
    if field in _JOINED:
        return ["; ".join(filter(None, row)) for row in rows]
    return [next(filter(None, row), "") for row in rows]


def has_text(headers: Iterable[Hashable]) -> bool:
    known = (names[field] for field in ("title", "abstract") for names in (_RENAMED, _COPIED))
    return not set(map(_letters, ",".join(known).split(","))).isdisjoint(map(_letters, headers))


def from_table(table: pd.DataFrame, *, markup: bool = True) -> pd.DataFrame:
    """Give the standard columns, and then the table's others, on the table's index."""
    fields = {field: _field(table, field) for field in _COPIED}
    ranges = map(page_range, fields.pop("start"), fields.pop("end"))
    fields["pages"] = [a or b for a, b in zip(fields["pages"], ranges, strict=True)]
    rows = zip(*(fields[field] for field in Citation._fields), strict=True)
    papers = citation_frame(map(Citation._make, rows), markup=markup).set_axis(table.index)
    used = {column for field in _RENAMED for column in _under(table, field, _RENAMED)[:1]}
    others = [column for column in table.columns if column not in used and column not in papers]
    return pd.concat([papers, table[others]], axis=1) if others else papers


def with_own_columns(papers: pd.DataFrame, table: pd.DataFrame, *, text: bool) -> pd.DataFrame:
    """Put back the columns of ``table`` that only share a name with ours, whole or as text."""
    own = [field for field in Citation._fields if field not in _RENAMED and field in table]
    if text:
        return papers.assign(**{c: pd.Series(_texts(table, c), papers.index, object) for c in own})
    return papers.assign(**{c: table[c] for c in own})


def as_citations(papers: Any, *, markup: bool) -> pd.DataFrame:
    """Check a caller's table, and give it the standard columns."""
    table = as_records(papers, TABLE)
    if not has_text(table.columns):
        raise MissingColumnError(
            f"No column 'title' or 'abstract' in the {TABLE}, only {list(table.columns[:20])}. "
            "Rename one, or read the file with read_citations()."
        )
    return from_table(table, markup=markup)
