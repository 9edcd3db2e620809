"""MEDLINE and RIS. Their parsers skip damage silently, so the lines are checked first."""

import re
from collections.abc import Iterator
from typing import Any

from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError
from linkagekit.screening._citation import Citation

_MEDLINE_LINE = re.compile(r"(?=.{4}-( |$))[A-Z][A-Z\d]{1,3} *-| {6}")
_RIS_EDGE = re.compile(r"(TY|ER)  -( |$)")
_RIS_TAGS = {
    "title": ("TI", "T1", "CT", "BT"),
    "abstract": ("AB", "N2"),
    "authors": ("AU", "A1"),
    "journal": ("JF", "T2", "JO", "JA", "J2"),
    "year": ("PY", "Y1", "DA"),
    "volume": ("VL",),
    "issue": ("IS",),
    "start": ("SP", "C7"),
    "end": ("EP",),
    "doi": ("DO",),
}
# RIS has no tag for a PMID, and each database hides it elsewhere.
_PMID_TAGS = {
    "Embase": ("C5", r"(\d+)"),
    "Scopus": ("C2", r"(\d+)"),
    "PubMed": ("AN", r"(\d+)"),
    "": ("C3", r"PUBMED (\d+).*"),
}


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    # splitlines would also break at the Unicode separators that abstracts sometimes hold.
    lines = (line.lstrip("\ufeff") for line in re.split(r"\r\n?|\n", text))
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def _first(record: dict[str, Any], *tags: str, join: str = " ") -> str:
    values = (record.get(tag, "") for tag in tags)
    texts = (v if isinstance(v, str) else join.join(filter(None, v)) for v in values)
    return next(filter(str.strip, texts), "")


def parse_medline(text: str, name: str) -> Iterator[Citation]:
    medline = import_extra("Bio.Medline", "screening")
    lines = []
    for number, line in _numbered_lines(text):
        if not _MEDLINE_LINE.match(line):
            raise FileFormatError(
                f"Line {number} of {name} is not MEDLINE: it has no tag, and is not indented by "
                "six spaces. Mend it, or export the file again."
            )
        lines += ["\n", line] if line.startswith("PMID-") else [line]
    for record in medline.parse(lines):
        identifiers = _first(record, "AID") + " " + _first(record, "LID")
        doi = re.search(r"(?<!\S)(\S+)\s+\[doi\]", identifiers)
        yield Citation(
            title=_first(record, "TI", "BTI", "TT"),
            abstract=_first(record, "AB", "OAB"),
            authors=_first(record, "FAU", "AU", "CN", "FED", join="; "),
            journal=_first(record, "JT", "TA", "BTI"),
            year=_first(record, "DP"),
            volume=_first(record, "VI"),
            issue=_first(record, "IP"),
            pages=_first(record, "PG"),
            doi=doi[1] if doi else "",
            pmid=_first(record, "PMID"),
        )


def _ris_records(text: str, name: str) -> list[str]:
    """Return the lines that lie within records, each of which must open and close."""
    lines: list[str] = []
    opened = 0
    for number, line in _numbered_lines(text):
        edge = line[:2] if _RIS_EDGE.match(line) else None
        if edge == "TY" and opened:
            break
        if edge == "ER" and not opened:
            raise FileFormatError(
                f"The record that ends in line {number} of {name} has no 'TY  -' line to start "
                "it. Add one, or export the file again."
            )
        if opened or edge:
            lines.append(line)
        opened = {"TY": number, "ER": 0, None: opened}[edge]
    if opened:
        raise FileFormatError(
            f"The record that starts in line {opened} of {name} has no 'ER  -' line to end it, so "
            "the file may be cut short. Export it again."
        )
    return lines


def _ris_pmid(record: dict[str, Any]) -> str:
    database = _first(record, "DB").casefold()
    for source, (tag, pattern) in _PMID_TAGS.items():
        if source.casefold() in database and (found := re.fullmatch(pattern, _first(record, tag))):
            return found[1]
    return ""


def parse_ris(text: str, name: str) -> Iterator[Citation]:
    rispy = import_extra("rispy", "screening")
    tags = [tag for group in _RIS_TAGS.values() for tag in group]
    tags += ["DB", *(tag for tag, _ in _PMID_TAGS.values())]
    records = rispy.loads(
        "\n".join(_ris_records(text, name)),
        mapping={tag: tag for tag in ["TY", *tags]},
        list_tags=tags,  # or all but the first paragraph of an abstract would be lost
        skip_unknown_tags=True,
    )
    for record in records:
        fields = {
            field: _first(record, *group, join="; " if field == "authors" else " ")
            for field, group in _RIS_TAGS.items()
        }
        pages = "-".join(filter(None, [fields.pop("start"), fields.pop("end")]))
        yield Citation(**fields, pages=pages, pmid=_ris_pmid(record))
