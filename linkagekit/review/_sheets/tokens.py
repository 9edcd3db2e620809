"""The token that stands for a pair in a sheet, and the stamp on an answer from the page.

Spreadsheets retype ids such as 007, 1e5 and 3-4, so the ids travel, with their types, in a word of
letters and digits that no program takes for anything else.
"""

import base64
import datetime
import json
import re
import uuid
import zlib
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit.errors import InputError
from linkagekit.review._sheets.writing import FORMAT

VERSION = FORMAT.version
_TOKEN = re.compile(r"lk(\d{1,4})-([a-z0-9]+)", re.ASCII)
STAMP = re.compile(
    r"lk(\d{1,4})-(\d{1,15})-(\d{1,15})-([01])-(\d{1,9})-([a-z0-9]+(?:-[a-z0-9]+)*)", re.ASCII
)
# A datetime is also a date, so it comes first.
_TYPES: dict[str, tuple[type, Callable[[str], Hashable]]] = {
    "time": (datetime.datetime, pd.Timestamp),
    "date": (datetime.date, datetime.date.fromisoformat),
    "uuid": (uuid.UUID, uuid.UUID),
}


class Token(NamedTuple):
    number: int
    dedupe: bool
    left: Hashable
    right: Hashable
    reason: str
    round: int = 0  # how many times the pair has gone out to settle a conflict


class Stamp(NamedTuple):
    """What the page adds to a row, so that its files can be read together in any order."""

    answered: float  # when the decision last changed, even to none; NaN if the order is unknown
    noted: float  # the same for the note
    saver: bool = False  # whether the row's reviewer is the one who saved the file
    revision: int = 0  # rises with each change to the reviewer's name
    sessions: tuple[str, ...] = ()  # each stands for the reviewer, whatever name they type


def _plain(id: object) -> object:
    if isinstance(id, np.integer | np.floating):
        return id.item()
    for name, (kind, _) in _TYPES.items():
        if isinstance(id, kind):
            return {name: str(id)}
    raise InputError(
        f"The id {id!r} is a {type(id).__name__}, which a review sheet can't carry. Ids can be "
        "text, numbers, dates or UUIDs: convert them with table.index.astype(str)."
    )


_JSON = json.JSONEncoder(separators=(",", ":"), default=_plain)


def _typed(tagged: dict[str, str]) -> Hashable:
    [(name, text)] = tagged.items()
    return _TYPES[name][1](text)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")


def encode(token: Token) -> str:
    # Only a later round needs version 2, so every release reads an ordinary sheet.
    version, rest = (2, token[2:]) if token.round else (1, token[2:-1])
    values = [token.number, int(token.dedupe), *rest]
    data = _JSON.encode(values).encode()
    return f"lk{version}-" + base64.b32encode(data + _checksum(data)).decode().rstrip("=").lower()


def question(ids: Iterable[Hashable], dedupe: bool, round: int) -> str:
    """Name a pair or a cluster, whatever its number and reason."""
    texts = [_JSON.encode(id) for id in ids]
    # A larger cluster's order matters, as the page keeps its groups by place.
    return f"{dedupe:d},{round},{','.join(sorted(texts) if dedupe and len(texts) == 2 else texts)}"


def decode(text: str, name: str) -> Token | None:
    """Read a token of the file ``name``; None if it is damaged or no token at all."""
    found = _TOKEN.fullmatch(text.strip().lstrip("'").lower())
    if found is None:
        return None
    FORMAT.check_version(found[1], name)
    try:
        data = base64.b32decode(found[2].upper() + "=" * (-len(found[2]) % 8))
        if _checksum(data[:-4]) != data[-4:]:
            return None
        values: list[Any] = json.loads(data[:-4], object_hook=_typed)
        number, dedupe, left, right, reason, round = values if int(found[1]) > 1 else [*values, 0]
        hash((left, right))
        return Token(int(number), bool(dedupe), left, right, str(reason), int(round))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None


def decode_stamp(text: str, name: str) -> Stamp | None:
    found = STAMP.fullmatch(text.strip().lstrip("'").lower())
    if found is None:
        return None
    FORMAT.check_version(found[1], name)
    return Stamp(
        int(found[2]), int(found[3]), found[4] == "1", int(found[5]), (*found[6].split("-"),)
    )
