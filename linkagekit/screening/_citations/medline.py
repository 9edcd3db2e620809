"""MEDLINE, whose lines are checked and unwrapped before Biopython parses them.

Bio.Medline merges two records with no blank line between, and makes two names of a wrapped one.
"""

import re
from collections.abc import Iterator

from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError
from linkagekit.screening._citations.citation import Citation, real_title
from linkagekit.screening._citations.tagged import every, first, numbered_lines, refuse_other_format

# PubMed starts each record with its PMID, and PubMed Central with its own accession.
MEDLINE_START = re.compile(r"^\ufeff?(PMID- *\d|PMC - *PMC\d)", re.M)
_LINE = re.compile(r"(?=.{4}-( |$))[A-Z][A-Z\d]{1,3} *-| {6}")


def _unwrapped(text: str, name: str) -> list[str]:
    lines: list[list[str]] = []
    opening, titled = "", False
    for number, line in numbered_lines(text, "PMID-", r"(?<=\S)(?=PMID- \d+\s*$)"):
        if not line.startswith(" "):
            refuse_other_format(line, number, name, "MEDLINE")
        if not opening and not MEDLINE_START.match(line) and not line.startswith("TI  -"):
            continue  # notes on the export
        if not _LINE.match(line):
            raise FileFormatError(
                f"Line {number} of {name} is not MEDLINE: it has no tag, and is not indented by "
                "six spaces. Mend it, or export the file again."
            )
        if line.startswith(" "):
            lines[-1].append(line.strip())
            continue
        opening = opening or line[:5]
        if line.startswith(opening):
            lines.append(["\n"])
            titled = False
        elif line.startswith("TI  -"):
            if titled:
                raise FileFormatError(
                    f"Line {number} of {name} is a second title for one PMID, so two records have "
                    "run together. Start each with its 'PMID- ' line, and keep one format a file."
                )
            titled = True
        lines.append([line.rstrip()])
        if opening == "TI  -":
            raise FileFormatError(
                f"The record around line {number} of {name} has no 'PMID- ' line to start it. Add "
                "one, or export the file again."
            )
    return [" ".join(parts) for parts in lines]


def _with_groups_in_place(lines: list[str]) -> Iterator[str]:
    """Give a corporate author both personal tags too, to keep its place in the byline."""
    for line in lines:
        yield from [line, f"FAU {line[4:]}", f"AU  {line[4:]}"] if line[:5] == "CN  -" else [line]


def parse_medline(text: str, name: str) -> Iterator[Citation]:
    medline = import_extra("Bio.Medline", "screening")
    for record in medline.parse(_with_groups_in_place(_unwrapped(text, name))):
        identifiers = first(record, "AID") + " " + first(record, "LID")
        doi = re.search(r"(?<!\S)(\S+)\s+\[doi\]", identifiers)
        book = "BOOK" if "TI" not in record else "CHAP"
        # Older records have no full names.
        authors = max(every(record, "FAU"), every(record, "AU"), key=len)
        editors = every(record, "FED") or every(record, "ED")
        kind = book if "BTI" in record else "JOUR"
        yield Citation(
            title=real_title(*(first(record, tag) for tag in ("TI", "TT", "BTI"))),
            abstract=first(record, "AB", "OAB"),
            authors="; ".join(authors or (editors if kind == "BOOK" else [])),
            journal=first(record, "JT", "TA", "BTI"),
            year=first(record, "DP"),
            volume=first(record, "VI"),
            issue=first(record, "IP"),
            pages=first(record, "PG"),
            doi=doi[1] if doi else "",
            pmid=first(record, "PMID"),
            # A star marks a major topic, and a slash a qualifier.
            keywords="; ".join(
                [heading.partition("/")[0].lstrip("*") for heading in every(record, "MH")]
                + [term.lstrip("*") for term in every(record, "OT")]
            ),
            reference_type=kind,
        )
