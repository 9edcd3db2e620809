"""The steps of a recipe. Saved models name them, so none may change its meaning."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pipeline.alignment.addresses import split_address
from linkagekit._strings.text import fold
from linkagekit._support import Strings
from linkagekit._values.dates import MONTHS, normalise_date
from linkagekit._values.person_names import split_name
from linkagekit._values.several import SEPARATOR
from linkagekit._values.texts import distinct_texts

NAME_PARTS = ("given_name", "middle_name", "surname", "suffix")
ADDRESS_PARTS = ("address", "town", "postcode")


def _several(*values: str) -> str:
    return SEPARATOR.join(dict.fromkeys(filter(None, values)))


def _whole(text: str) -> str:
    return text.removesuffix(".0")


def _date(year: str, month: str, day: str) -> str:
    year, month, day = map(_whole, (year, month, day))
    if month.isalpha() and len(month) >= 3:
        named = (str(k) for k, name in enumerate(MONTHS, 1) if name.startswith(fold(month)))
        month = next(named, "")
    if not (year and month.isdecimal() and int(month)):
        return year
    return f"{year}-{month:0>2}" + (f"-{day:0>2}" if day.isdecimal() and int(day) else "")


def _year(date: str) -> str:
    year = normalise_date(date, "dmy")[:4]  # either order gives the same year
    return year if year.isdecimal() else ""


def _place(latitude: str, longitude: str) -> str:
    both = latitude and longitude
    return f"{latitude.replace(',', '.')}, {longitude.replace(',', '.')}" if both else ""


def _street(street: str, unit: str = "") -> str:
    """Mark a bare unit, which would otherwise pass for a house number."""
    bare = unit and unit[0] != "#" and " " not in unit and (len(unit) < 3 or not unit.isalpha())
    return street and f"{street} {'Unit ' if bare else ''}{_whole(unit)}".strip()


def _numbered_street(number: str, street: str, unit: str = "") -> str:
    return _street(street and f"{_whole(number)} {street}".strip(), unit)


_JOINS: dict[str, Callable[..., str]] = {
    "words": lambda *parts: " ".join(filter(None, map(_whole, parts))),
    "line": lambda *parts: ", ".join(filter(None, map(_whole, parts))),
    "street": _street,
    "number, street": _numbered_street,
    "date": _date,
    "year": _year,
    "place": _place,
}
STEPS = frozenset(["", "list", "zeros", *_JOINS, *NAME_PARTS, *ADDRESS_PARTS])


def _name_parts(name: str, surname_first: int) -> Sequence[str]:
    return split_name(name.replace(" ", ", ", 1) if surname_first and "," not in name else name)


def _objects(texts: Sequence[str]) -> Strings:
    return np.array([*texts, ""], dtype=object)


def _combined(function: Callable[..., str], columns: Sequence[pd.Series]) -> pd.Series:
    """Call a function once for each distinct combination of cells."""
    coded = [distinct_texts(column) for column in columns]
    joint = np.zeros(len(columns[0]), np.int64)
    for codes, texts in coded:
        joint = pd.factorize(joint * (len(texts) + 1) + codes + 1)[0]
    first = np.unique(joint, return_index=True)[1]
    made = map(function, *(_objects(texts)[codes[first]] for codes, texts in coded))
    return _series([*made], joint)


def _series(texts: Sequence[str], codes: Any) -> pd.Series:
    return pd.Series(
        np.array([*(text or None for text in texts), None], object)[codes], dtype=object
    )


class Deriver:
    """Follows recipes on one frame, and splits each column at most once."""

    def __init__(self, frame: pd.DataFrame | Mapping[str, pd.Series]):
        self._frame = frame
        self._splits: dict[object, tuple[Any, list[Sequence[str]]]] = {}

    def cells(self, recipe: Sequence[tuple[tuple[str, ...], str, int]]) -> pd.Series:
        members = [self._follow(*source) for source in recipe]
        return members[0] if len(members) == 1 else _combined(_several, members)

    def _follow(self, names: tuple[str, ...], step: str, option: int) -> pd.Series:
        columns = [self._frame[name] for name in names]
        if not step:
            return columns[0]
        if step == "list":
            return _combined(str, columns)  # reading a list as text joins its members
        if step == "zeros":
            return _combined(lambda t: _whole(t).zfill(option) if t[:1].isdigit() else t, columns)
        if step in _JOINS:
            return _combined(_JOINS[step], columns)
        named = step in NAME_PARTS
        if (key := (names, named, option)) not in self._splits:
            codes, texts = distinct_texts(columns[0])
            split = [_name_parts(text, option) if named else split_address(text) for text in texts]
            self._splits[key] = codes, split
        codes, split = self._splits[key]
        place = (NAME_PARTS if named else ADDRESS_PARTS).index(step)
        return _series([parts[place] for parts in split], codes)
