"""DOIs and PMIDs, wherever a database has put them."""

import html
import re
from collections.abc import Iterable
from urllib.parse import unquote

from linkagekit._values.identifiers import DOI

_CLOSING = {")": "(", "]": "[", "}": "{", ">": "<"}
_PUNCTUATION = ".,;:'\"/\u2019\u201d\u3002"
_LINK = re.compile(r"https?://|www\.", re.I)
_RESOLVER = re.compile(r"doi[.-]org[\w.-]*(:\d+)?/", re.I)  # a library's proxy changes the host
_PARAMETER = re.compile(r"doi(=|:|%3A)10\.", re.I)
_BARE = re.compile(r"\W*(doi\W*)?10\.", re.I)
# What publishers add after the DOI in the address of a page.
_PAGE = re.compile(
    r"(/(abstract|abs|full|fulltext(\.html)?|e?pdf|html|meta|summary)"
    r"|((?<=\d{6})v\d+)?(\.full|\.abstract)?(\.pdf)?)$",
    re.I,
)
# Cochrane's register gives each record a DOI of the register's own, which is not the paper's.
_REGISTER = "10.1002/central/"
_PMID = r"([1-9]\d{0,8})"
_AS_NUMBER = re.compile(r"(?P<whole>\d{1,3}([,.'\u2019\s])\d{3}(\2\d{3})?|\d+)([.,]00?)?")
_PMID_LABEL = re.compile(rf"(?:pmid|pubmed|medline)\W*{_PMID}\b", re.I)
_PMID_LINK = re.compile(
    rf"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/{_PMID}(?:[/?#]|$)", re.I
)
# Where a database leaves a bare PMID, by RIS tag. The first whose name fits decides.
_BARE_PMID = {
    "embase": ("C5",),  # its records name MEDLINE too, and their accessions are Embase's
    "scopus": ("C2",),
    "pubmed ?central|pmc|cinahl|psyc": (),
    "pubmed|medline|^nlm$": ("AN", "ID", "UI"),
}


def _trimmed(doi: str) -> str:
    """Drop punctuation from the end, but not a bracket that the DOI itself opened."""
    while True:
        doi = doi.rstrip(_PUNCTUATION)
        if doi[-1] not in _CLOSING or doi.count(doi[-1]) <= doi.count(_CLOSING[doi[-1]]):
            return doi
        doi = doi[:-1]


def clean_doi(text: str) -> str:
    """Return the DOI in a text or link, without the escapes and punctuation around it."""
    if "10." not in text:
        return ""
    text = re.sub(r"&(lt|gt|amp);", lambda entity: html.unescape(entity[0]), text)
    if link := _LINK.search(text):
        pieces = map(unquote, re.split(r"[?&]|#(?=.)", text))
        text = next(filter(DOI.search, pieces), "")
    found = DOI.search(unquote(text).replace("\\", ""))
    if not found:
        return ""
    doi = _trimmed(re.split(r"[;,](?=10\.\d{4,9}/|https?:)|\[doi\]", found[0])[0])
    doi = _PAGE.sub("", doi) if link and not _RESOLVER.search(text) else doi
    return doi if "/" in doi else ""


def _doi_in(link: str) -> str:
    if not _LINK.match(link.lstrip("<")):
        return clean_doi(link) if _BARE.match(link) or _RESOLVER.match(link) else ""
    doi = clean_doi(link)
    # In a publisher's path, a further slash may belong to the DOI or may start something else.
    whole = _RESOLVER.search(link) or _PARAMETER.search(link) or doi.count("/") == 1
    return doi if whole and not doi.startswith(_REGISTER) else ""


def doi_in_links(links: Iterable[str]) -> str:
    """Return the DOI of a link, or of a note that is one. A note may also cite another paper's."""
    surest = sorted(links, key=lambda link: not (_BARE.match(link) or _RESOLVER.search(link)))
    return next(filter(None, map(_doi_in, surest)), "")


def clean_pmid(text: str) -> str:
    # A spreadsheet may show it as a number, and pandas does in a column that has blanks.
    if number := _AS_NUMBER.fullmatch(text := text.strip()):
        text = re.sub(r"\D", "", number["whole"])
    found = re.fullmatch(f"0*{_PMID}", text) or _PMID_LABEL.match(text) or _PMID_LINK.search(text)
    return found[1] if found else ""


def pmid_in_links(links: Iterable[str]) -> str:
    return next((found[1] for found in map(_PMID_LINK.search, links) if found), "")


def pmid_in_tags(database: str, tags: dict[str, str]) -> str:
    """Find a PMID among RIS tags, which have none for it, by its label or by the database."""
    # Cochrane lists several accessions in C3. Further into a note, a PMID may be another paper's.
    for value in (*tags.values(), *tags.get("C3", "").split(",")):
        if found := _PMID_LABEL.match(value.strip()):
            return found[1]
    places = (own for name, own in _BARE_PMID.items() if re.search(name, database, re.I))
    for tag in next(places, ()):
        # Ovid puts the PMID in ID. Reference managers overwrite it with their own, smaller,
        # numbers, and keep the database's name.
        if tag == "ID" and len(tags.get(tag, "")) < 7:
            continue
        if re.fullmatch(_PMID, tags.get(tag, "")):
            return tags[tag]
    return ""
