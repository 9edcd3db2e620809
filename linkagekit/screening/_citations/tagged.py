"""What the formats with a tag on each line share."""

import re
from typing import Any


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
