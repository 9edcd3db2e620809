"""A review set as one HTML page that needs no network."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linkagekit._html import render
from linkagekit._storage import PathLike, write_text
from linkagekit.review._page import version_1
from linkagekit.review._sheets.returned import BLANKS, JOINERS, MEANINGS, NO_TEXT
from linkagekit.review._sheets.tokens import STAMP, VERSION
from linkagekit.review._sheets.writing import SIDES, Sheet, printable

_REASONS = {
    "band": "Here because the computer could not decide.",
    "sample": "Drawn at random, to measure the computer's accuracy.",
    "active": "Here because your answer teaches the computer.",
    "record sample": "One of the likeliest partners of a record drawn at random, to find missed "
    "matches. Many of these are non-matches.",
    "doubtful": "Here because the computer could not decide.",
    "suspect entity": "The computer put these in one entity, but one of them fits it poorly.",
    "alike but apart": "These look alike, but the computer kept them in different entities.",
}
# The page reads a file by the rules of read_decisions.
_RULES = {
    "version": VERSION,
    "stamp": STAMP.pattern,
    "spellings": MEANINGS | dict.fromkeys(BLANKS, ""),
    "joiners": JOINERS.pattern,
    "noText": NO_TEXT,
}


class Page(NamedTuple):
    """What a page asks about. An item is a pair or a cluster."""

    kind: str  # "link" or "dedupe" for pairs, or "cluster"
    numbers: list[int]
    items: list[list[int]]  # places in records
    tokens: list[str]  # one for every two records of each item, in order
    fields: list[list[str]]  # a heading, and the right table's if it has another
    records: list[list[str]]
    ids: list[str]  # empty if they are hidden
    about: dict[str, list[str]]
    reviewer: str


def write_page(page: Page, questions: list[str], path: PathLike, earlier_key: str = "") -> None:
    """Write a page. ``questions`` tells each item from any other, wherever it stands in a set."""
    # Browsers share one store between local files, so each page keeps its answers under a hash.
    # Scores, reasons and order are left out of it, so that a new fit can't orphan a day's work.
    order = sorted(range(len(questions)), key=questions.__getitem__)
    asked = [[questions[at], sorted(page.records[k] for k in page.items[at])] for at in order]
    data = page._asdict() | {
        "digest": hashlib.sha256(json.dumps([asked, page.reviewer]).encode()).hexdigest()[:24],
        "slots": np.argsort(order).tolist(),
        "earlierKey": earlier_key,
        "name": printable(Path(path).stem),
        "reasons": [
            [reason, _REASONS.get(reason, f"Chosen for: {reason}.")]
            for reason in dict.fromkeys(page.about.get("reason", []))
        ],
        "rules": _RULES,
    }
    write_text(path, render("review._page", "page.html", data=data))


def write_pairs(
    sheet: Sheet,
    questions: list[str],
    records: list[list[int]],
    columns: list[tuple[list[Any], list[Any]]],
    dedupe: bool,
    path: PathLike,
) -> None:
    """Write a page of pairs. ``records`` numbers each pair's two, so that each is stored once."""
    about = dict(sheet.about)
    ids = [about.pop(f"{side} id") for side in SIDES if f"{side} id" in about]
    # Within one table, a record looks the same on both sides unless they show different columns.
    alike = dedupe and all(left == right for left, right in columns)
    places: dict[tuple[int, int], int] = {}
    items: list[list[int]] = []
    sources: list[tuple[int, int]] = []
    for at, both in enumerate(records):
        keys = [(record, 0 if alike else side) for side, record in enumerate(both)]
        for side, key in enumerate(keys):
            if key not in places:
                places[key] = len(sources)
                sources.append((side, at))
        items.append([places[key] for key in keys])
    others = [printable(" + ".join(map(str, right))) for _, right in columns]
    page = Page(
        kind="dedupe" if alike else "link",
        numbers=sheet.numbers,
        items=items,
        tokens=sheet.tokens,
        fields=[[a, "" if a == b else b] for a, b in zip(sheet.fields, others, strict=False)],
        records=[[both[side][at] for both in sheet.fields.values()] for side, at in sources],
        ids=[ids[side][at] for side, at in sources] if ids else [],
        about=about,
        reviewer=sheet.reviewer,
    )
    write_page(page, questions, path, version_1.storage_key(sheet, records))
