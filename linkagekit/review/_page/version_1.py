"""Where a page of version 1 kept its answers in the browser.

The key was a hash of the page's data, its marks included, so nothing here may change.
"""

import hashlib
import json
from functools import cache

from rapidfuzz.distance import Hamming, Levenshtein

from linkagekit.review._sheets.writing import Sheet

_LEAST_SIMILARITY = 0.4


def _lower(text: str) -> str:
    lower = text.lower()
    return lower if len(lower) == len(text) else text


def _pieces(left: str, right: str) -> tuple[list[str], list[str]]:
    """Cut two values into pieces that alternately agree and differ, ignoring case."""
    a, b = _lower(left), _lower(right)
    if not a or not b or a == b:
        return [left], [right]
    contained = a.startswith(b) or b.startswith(a)
    if not contained and Levenshtein.normalized_similarity(a, b) < _LEAST_SIMILARITY:
        return ["", left], ["", right]
    ours, theirs = [""], [""]
    in_place = len(a) == len(b) and Hamming.distance(a, b) == Levenshtein.distance(a, b)
    for step in Hamming.opcodes(a, b) if in_place else Levenshtein.opcodes(a, b):
        if (step.tag == "equal") != (len(ours) % 2 == 1):
            ours.append("")
            theirs.append("")
        ours[-1] += left[step.src_start : step.src_end]
        theirs[-1] += right[step.dest_start : step.dest_end]
    return ours, theirs


def storage_key(sheet: Sheet, records: list[list[int]]) -> str:
    cut = cache(_pieces)
    data = {
        "numbers": sheet.numbers,
        "tokens": sheet.tokens,
        "records": records,
        "fields": [[name, list(map(cut, *both))] for name, both in sheet.fields.items()],
        "about": sheet.about,
        "reviewer": sheet.reviewer,
    }
    return "linkagekit-review-1-" + hashlib.sha256(json.dumps(data).encode()).hexdigest()[:24]
