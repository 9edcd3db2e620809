"""What the formats with a tag on each line share."""

import re
from typing import Any

from linkagekit.errors import FileFormatError

_OPENINGS = {
    "RIS": r"TY\s+[-\u2013\u2014]\s",
    "BibTeX": r"@(?!(?i:comment))[A-Za-z]+\s*[{(]",
    "MEDLINE": r"PMID- *\d|PMC - *PMC\d",
    "Web of Science text": r"PT [A-Z]\s*$",
    "XML": r"<(?:\?xml|xml>|records>|Pubmed(?:Book)?Article)",
}
# The file before may have had no line end after its last tag.
_OPENING = re.compile(
    r"(?:ER  -|E[RF])?[\s\ufeff]*(?:{})".format("|".join(f"({p})" for p in _OPENINGS.values()))
)


def refuse_other_format(line: str, number: int, name: str, own: str) -> None:
    """Check a line that the parser of the format ``own`` would skip."""
    if (found := _OPENING.match(line)) and found.lastindex:
        other = list(_OPENINGS)[found.lastindex - 1]
        if other != own:
            raise FileFormatError(
                f"{name} is {own}, but {other} starts in line {number}. Keep one format a file, "
                "and join the tables with pd.concat(tables, ignore_index=True)."
            )


def numbered_lines(text: str, opening: str, seam: str) -> list[tuple[int, str]]:
    """List the lines that aren't blank.

    Where files were joined end to end and the first had no line end, a record's ``opening`` is in
    mid-line. Such a line is split at the pattern ``seam``.
    """
    # splitlines would also break at the Unicode separators that abstracts sometimes hold.
    lines = (line.lstrip("\ufeff") for line in re.split(r"\r\n?|\n", text.replace("\xa0", " ")))
    return [
        (number, part)
        for number, line in enumerate(lines, 1)
        for part in (re.split(seam, line) if opening in line else [line])
        if part.strip()
    ]


def first(record: dict[str, Any], *tags: str, join: str = " ") -> str:
    values = (record.get(tag, "") for tag in tags)
    texts = (v if isinstance(v, str) else join.join(filter(None, v)) for v in values)
    return next(filter(str.strip, texts), "")


def every(record: dict[str, Any], *tags: str) -> list[str]:
    """List the values of tags that may be repeated."""
    return [value for tag in tags for value in record.get(tag, ())]
