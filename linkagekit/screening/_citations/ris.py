"""RIS, whose lines are checked first, as rispy drops a last record that is cut short."""

import re
from collections.abc import Iterator
from typing import Any

from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError
from linkagekit.screening._citations.citation import Citation, page_range, real_title
from linkagekit.screening._citations.identifiers import clean_doi, doi_in_links, pmid_in_tags
from linkagekit.screening._citations.tagged import every, first, numbered_lines, refuse_other_format

WITH_DECISIONS = ", with decisions"
# Publishers and word processors vary the spaces and the dash.
_RIS_LINE = re.compile(r"(?P<indent>\s*)(?P<tag>[A-Z][A-Z\d])(?P<gap>\s+)[-\u2013\u2014](?:\s|$)")
RIS_START = re.compile(r"(?:\A|[\r\n])[^\S\r\n]*TY[^\S\r\n]+[-\u2013\u2014]\s")
_RIS_TEXT = ("TI", "T1", "AB", "N2")
_TITLES = ("TI", "T1", "TT", "CT", "BT", "ST")
_FIELDS = {
    "abstract": ("AB", "N2"),
    "journal": ("JF", "T2", "JO", "JA", "J2", "J1"),
    "year": ("PY", "Y1", "DA"),
    "volume": ("VL",),
    "issue": ("IS",),
}
_DOI_PLACES = ("DI", "L3", "M3", "UR", "L2", "L1", "LK", "N1")
_PMID_PLACES = ("AN", "ID", "UI", "C2", "C3", "C5", "U2", "N1")
_OTHERS = ("TY", "AU", "A1", "A2", "ED", "SP", "EP", "C7", "DO", "PM", "KW", "DB", "DP")


def _ris_lines(text: str) -> Iterator[tuple[int, str | None, str]]:
    """Yield each line's number, its tag if it has one, and the line in standard form."""
    layout = (0, 2)
    for number, line in numbered_lines(text, "TY  -", r"(?<=^ER  -)[\s\ufeff]*(?=TY  -)"):
        if found := _RIS_LINE.match(line):
            tag, value = found["tag"], line[found.end() :]
            spacing = (len(found["indent"]), len(found["gap"]))
            layout = spacing if tag == "TY" else layout
            # Spaced unlike its record, "CI - 0.3" is more likely to be a wrapped abstract.
            if spacing in (layout, (0, 2)) or tag in _RIS_TEXT or (tag == "ER" and not value):
                yield number, tag, f"{tag}  - {value}"
                continue
        yield number, None, line


def _ris_records(text: str, name: str) -> list[str]:
    """Return the lines that lie within records, each of which must open and close."""
    lines: list[str] = []
    record: list[str] = []
    opened = typed = stray = 0
    for number, tag, line in _ris_lines(text):
        if not typed or tag == "ER":
            refuse_other_format(line, number, name, "RIS")
        if tag == "TY":
            if typed:
                break
            # Some databases sort their tags, but rispy starts a record at its type.
            opened, typed, record = opened or number, number, [line, *record]
        elif tag or record:
            opened = opened or number
            record.append(line)
            stray = stray or (number if tag == "ER" or tag in _RIS_TEXT else 0)
        if tag == "ER":
            if not typed:
                break
            lines += record
            record, opened, typed, stray = [], 0, 0, 0
    if typed:
        raise FileFormatError(
            f"The record that starts in line {opened} of {name} has no 'ER  -' line to end it, so "
            "the file may be cut short. Export it again."
        )
    if stray:
        raise FileFormatError(
            f"The record around line {stray} of {name} has no 'TY  -' line to start it. Add "
            "one, or export the file again, with one format a file."
        )
    return lines


def _citation(record: dict[str, Any]) -> Citation:
    kind = record["TY"]
    # A chapter's second authors are the book's editors, and BT is the book's title.
    whole = kind.upper() in ("BOOK", "EDBOOK", "EBOOK")
    fields = {field: first(record, *tags) for field, tags in _FIELDS.items()}
    title = real_title(*(first(record, tag) for tag in _TITLES))
    if not fields["journal"] and first(record, "BT") != title:
        fields["journal"] = first(record, "BT")
    places = {tag: first(record, tag) for tag in _PMID_PLACES}
    database = "; ".join(every(record, "DB", "DP"))
    return Citation(
        **fields,
        title=title,
        authors=first(record, "AU", "A1", *(("A2", "ED") if whole else ()), join="; "),
        pages=page_range(first(record, "SP", "C7"), first(record, "EP")),
        doi=clean_doi(first(record, "DO")) or doi_in_links(every(record, *_DOI_PLACES)),
        pmid=first(record, "PM") or pmid_in_tags(database, places),
        keywords="; ".join(every(record, "KW")),
        urls="; ".join(every(record, "UR")),
        reference_type=kind,
    )


def parse_ris(text: str, name: str) -> Iterator[Citation]:
    rispy = import_extra("rispy", "screening")
    tags = {*_TITLES, *_DOI_PLACES, *_PMID_PLACES, *_OTHERS}.union(*_FIELDS.values())
    records = rispy.loads(
        "\n".join(_ris_records(text, name)),
        mapping={tag: tag for tag in tags},
        list_tags=tags - {"TY"},  # or all but the first paragraph of an abstract would be lost
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    return map(_citation, records)
