"""Web of Science's plain text, whose lines are checked first, as rispy skips damage silently."""

import re
from collections.abc import Iterator

from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError
from linkagekit.screening._citations.citation import Citation, page_range, real_title
from linkagekit.screening._citations.tagged import first, numbered_lines, refuse_other_format

WEB_OF_SCIENCE_START = re.compile(r"\s*(FN [^\r\n]*\s+VR \d|PT [A-Z] *[\r\n])")
_TAGGED = re.compile(r"[A-Z][A-Z\d]( |$)")
_TAGS = "TI FT AB AF AU CA GP BF BA BE SO PY PD EA VL IS BP EP AR DI PM DE ID DT"
_TYPES = {"J": "JOUR", "B": "BOOK", "S": "BOOK", "C": "CONF", "P": "PAT"}


def _records(text: str, name: str) -> list[str]:
    lines, opened = [], 0
    for number, line in numbered_lines(text, "PT ", r"(?<=^E[RF])[\s\ufeff]*(?=PT )"):
        tag = line[:2] if _TAGGED.match(line) else ""
        if not opened or line.startswith("ER"):
            refuse_other_format(line, number, name, "Web of Science text")
        if tag == "PT" and opened:
            break
        if opened or tag == "PT":
            # An editor may have wrapped a line without indenting it.
            lines.append(line if tag else f"   {line.strip()}")
            opened = 0 if tag == "ER" else opened or number
        elif tag in ("TI", "AB", "ER"):
            raise FileFormatError(
                f"The record around line {number} of {name} has no 'PT' line to start it. Add "
                "one, or export the file again, with one format a file."
            )
    if opened:
        raise FileFormatError(
            f"The record that starts in line {opened} of {name} has no 'ER' line to end it, so "
            "the file may be cut short. Export it again."
        )
    return lines


def parse_web_of_science(text: str, name: str) -> Iterator[Citation]:
    rispy, tags = import_extra("rispy", "screening"), _TAGS.split()
    records = rispy.loads(
        "\n".join(_records(text, name)),
        implementation=rispy.WokParser,
        mapping={tag: tag for tag in ["PT", *tags]},
        list_tags=tags,
        skip_unknown_tags=True,
    )
    for record in records:
        kind = _TYPES.get(record["PT"], "GEN")
        if kind == "BOOK" and first(record, "DT") not in ("", "Book"):
            kind = first(record, "DT")  # a chapter, or a paper in proceedings
        people = first(record, "AF", "AU", "BF", "BA", *["BE"] * (kind == "BOOK"), join="; ")
        yield Citation(
            title=real_title(first(record, "TI"), first(record, "FT")),
            abstract=first(record, "AB"),
            authors=f"{people}; {first(record, 'CA', 'GP', join='; ')}",
            journal=first(record, "SO"),
            year=first(record, "PY", "PD", "EA"),
            volume=first(record, "VL"),
            issue=first(record, "IS"),
            pages=page_range(first(record, "BP", "AR"), first(record, "EP")),
            doi=first(record, "DI"),
            pmid=first(record, "PM"),
            keywords=f"{first(record, 'DE')}; {first(record, 'ID')}",
            reference_type=kind,
        )
