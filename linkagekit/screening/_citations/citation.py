"""The columns that every citation format is read into."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from linkagekit._support import warn
from linkagekit.errors import DataWarning
from linkagekit.screening._citations.identifiers import (
    clean_doi,
    clean_pmid,
    doi_in_links,
    pmid_in_links,
)
from linkagekit.screening._citations.reference_types import reference_type
from linkagekit.screening._markup import one_line, strip_markup

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d")
_NO_ABSTRACT = re.compile(r"\W*(no abstract( is)?( available)?|abstract not available)\W*", re.I)
_NO_TITLE = re.compile(
    r"\W*((title )?not available|no title( available)?|untitled|in process citation)?\W*", re.I
)
_INITIALS_LAST = re.compile(
    r"\S.* (?:[A-Z][.-]{0,2}){1,4}(?: (?:Jr|Sr|\d(?:nd|rd|th)))?\.?|et al\.?"
)
# A semicolon may be part of an address, as in old DOIs.
_BETWEEN_LINKS = re.compile(r";\s+|;$|[;,\s]\s*(?=https?://)")


class Citation(NamedTuple):
    """Authors, keywords and URLs are lists, with ``"; "`` between their members."""

    title: str = ""
    abstract: str = ""
    authors: str = ""
    journal: str = ""
    year: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    pmid: str = ""
    keywords: str = ""
    urls: str = ""
    reference_type: str = ""


def members(text: str) -> list[str]:
    return [member for member in map(str.strip, text.split(";")) if member]


def links(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, _BETWEEN_LINKS.split(text)))))


def real_title(*titles: str) -> str:
    """Return the first title that is no stand-in, such as PubMed's ``[Not Available].``"""
    return next((title for title in titles if not _NO_TITLE.fullmatch(title)), "")


def page_range(start: str, end: str) -> str:
    return start if "-" in start else "-".join(filter(None, [start, end]))


def _authors(text: str) -> Iterable[str]:
    for member in members(text):
        names = member.split(", ")
        listed = len(names) > 1 and all(map(_INITIALS_LAST.fullmatch, names))  # Lee K, Roy AB.
        yield from names if listed else [member]


def _tidied(citation: Citation, markup: bool) -> Citation:
    if markup:
        texts = ("title", "abstract", "authors", "keywords")
        citation = citation._replace(**{k: strip_markup(getattr(citation, k)) for k in texts})
    citation = Citation._make(map(one_line, citation))
    year, urls = _YEAR.search(citation.year), links(citation.urls)
    return citation._replace(
        title=real_title(citation.title),
        abstract="" if _NO_ABSTRACT.fullmatch(citation.abstract) else citation.abstract,
        authors="; ".join(_authors(citation.authors)),
        year=year[0] if year else "",
        doi=clean_doi(citation.doi) or doi_in_links(urls),
        pmid=clean_pmid(citation.pmid) or pmid_in_links(urls),
        keywords="; ".join(dict.fromkeys(members(citation.keywords))),
        urls="; ".join(urls),
        reference_type=reference_type(citation.reference_type),
    )


def citation_frame(citations: Iterable[Citation], *, markup: bool = True) -> pd.DataFrame:
    """Tidy citations into a table. ``markup`` says that their text may still hold tags."""
    rows, lost = [], []
    for citation in citations:
        rows.append(_tidied(citation, markup))
        if not rows[-1].pmid and re.search("[1-9]", citation.pmid):
            lost.append(citation.pmid)
    if lost:
        warn(
            DataWarning,
            f"Values given as PMIDs were left out, as they are not PMIDs: {len(lost):,}, such as "
            f"{lost[0][:40]!r}. Give each paper one PMID, with all its digits.",
        )
    return pd.DataFrame(rows, columns=list(Citation._fields), dtype=object)
