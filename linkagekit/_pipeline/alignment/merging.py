"""Columns of one table that are one field: coordinates, a street and its unit, two telephones."""

import re
from collections.abc import Sequence

from linkagekit._pipeline.alignment.addresses import UNIT
from linkagekit._pipeline.alignment.profiles import Profile
from linkagekit._pipeline.alignment.recipes import Source
from linkagekit._values.headers import BIRTH, header_words
from linkagekit._values.numbers import parse_number

_DATE_PARTS = (
    r"year|yr|yyyy|yob|jahr|annee|anno|ano",
    r"month|mon|mo|mm|mob|monat|mois|mese|mes",
    r"day|dy|dd|tag|jour|giorno|dia",
)


def meaning(columns: Sequence[Profile], name: str) -> list[Profile]:
    return [column for column in columns if column.meaning == name]


def joined(parts: Sequence[Profile], step: str, name: str) -> Profile:
    source = Source(tuple(column for part in parts for column in part.columns), step)
    return Profile(parts[0].deriver, name, (source,), made="joined")


def any_of(parts: Sequence[Profile], name: str) -> Profile:
    recipe = tuple(source for part in parts for source in part.recipe)
    return Profile(parts[0].deriver, name, recipe, meaning=parts[0].meaning, made="several values")


def replaced(columns: Sequence[Profile], *made: Profile) -> list[Profile]:
    """Put derived columns in the place of those that they come from."""
    used = {column for one in made for column in one.columns}
    gone = [k for k, column in enumerate(columns) if not used.isdisjoint(column.columns)]
    kept = [column for k, column in enumerate(columns) if k not in gone]
    return [*kept[: gone[0]], *made, *kept[gone[0] :]] if gone else kept


def _only(columns: Sequence[Profile], name: str) -> Profile | None:
    found = meaning(columns, name)
    return found[0] if len(found) == 1 and not found[0].several else None


def place(columns: Sequence[Profile]) -> Profile | None:
    parts = []
    for name, limit in (("latitude", 90), ("longitude", 360)):
        part = _only(columns, name)
        if not part or part.share(lambda text: abs(_degrees(text)) <= limit) < 0.8:  # noqa: B023
            return None
        parts.append(part)
    return joined(parts, "place", "place")


def _degrees(text: str) -> float:
    return parse_number(text.replace(",", "."))


def street(columns: Sequence[Profile]) -> Profile | None:
    line, number, unit = (_only(columns, name) for name in ("address", "house_number", "unit"))
    # A unit may be a hospital's, and an address's second line a village.
    if unit and unit.share(lambda t: UNIT.match(t) or re.fullmatch(r"\w?-?\d*\w", t)) < 0.6:
        unit = None
    if not line or not (number or unit):
        return None
    parts = [part for part in (number, line, unit) if part]
    return joined(parts, "number, street" if number else "street", "address")


def date(columns: Sequence[Profile]) -> Profile | None:
    """Join a year, a month and a day whose headers are otherwise alike."""
    groups: dict[str, dict[int, Profile]] = {}
    for column in columns:
        header = header_words(column.header)
        for k, part in enumerate(_DATE_PARTS):
            stem, times = re.subn(rf"\b({part})\b", "", header)
            if not times:
                stem, times = re.subn(rf"(?<=\w)({part})$", "", header)
            if times and not column.made and column.shape != "date":
                groups.setdefault(stem.strip(), {}).setdefault(k, column)
    for stem, parts in sorted(groups.items(), key=lambda item: not re.search(BIRTH, item[0])):
        if len(parts) == 3:
            name = "birth_date" if re.search(BIRTH, stem) else f"{stem} date".strip()
            return joined([parts[k] for k in range(3)], "date", name.replace(" ", "_"))
    return None


def merge(tables: Sequence[list[Profile]]) -> list[list[Profile]]:
    """Merge what belongs together in each table."""
    merged = []
    places = [place(own) for own in tables]
    everywhere = all(one or meaning(own, "place") for one, own in zip(places, tables, strict=True))
    for columns, point in zip(tables, places, strict=True):
        made = [point if everywhere else None, street(columns)]
        for name in ("phone", "email"):
            if len(parts := [c for c in meaning(columns, name) if c.texts]) > 1:
                made.append(any_of(parts, name))
        for one in filter(None, made):
            columns = replaced(columns, one)
        merged.append(columns)
    return merged
