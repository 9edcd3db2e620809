"""One column against several: whole names, lines of an address, and dates."""

from collections.abc import Sequence

from linkagekit._pipeline.alignment import merging
from linkagekit._pipeline.alignment.merging import joined, meaning, replaced
from linkagekit._pipeline.alignment.profiles import Profile, is_given_name
from linkagekit._pipeline.alignment.recipes import Source
from linkagekit._pipeline.alignment.steps import ADDRESS_PARTS, NAME_PARTS
from linkagekit._strings.text import words

_NAMES = ("given_name", "surname")


def _parts(whole: Profile, steps: Sequence[str], option: int = 0) -> list[Profile]:
    columns = tuple(whole.columns)
    parts = (Profile(whole.deriver, s, (Source(columns, s, option),), made="split") for s in steps)
    return [part for part in parts if part.texts]


def name_parts(whole: Profile) -> list[Profile]:
    """Split a name. Without commas, the given names show which end is which."""

    def known(place: int) -> float:
        return whole.share(lambda t: "," not in t and is_given_name([*t.split(), "", ""][place]))

    return _parts(whole, NAME_PARTS, int(known(1) > 1.5 * known(0) + 0.1))


def address_parts(whole: Profile) -> list[Profile]:
    """Split a line, if most lines have a town or a postcode."""
    street, *rest = _parts(whole, ADDRESS_PARTS) or [whole]
    rest = [part for part in rest if part.counts.sum() > 0.5 * whole.counts.sum()]
    return [street, *rest] if rest else []


def _whole_name(columns: Sequence[Profile], *, by_values: bool) -> Profile | None:
    parts = [column for column in columns if column.meaning in _NAMES]
    if len(parts) > 1 or any(column.shape != "full_name" for column in parts):
        return None
    plain = [column for column in columns if not column.made and not column.several]
    found = [
        column
        for column in plain
        if column.meaning in ("full_name", *_NAMES)
        and column.share(lambda text: " " in words(text)) > 0.7
    ]
    if not found and by_values:
        found = [c for c in plain if c.meaning is None and c.shape == "full_name"]
    return found[0] if len(found) == 1 else None


def _has_name_parts(columns: Sequence[Profile]) -> bool:
    return any(
        column.meaning in _NAMES
        or (column.meaning is None and column.shape == "words" and column.given_names > 0.4)
        for column in columns
    )


def _split_names(tables: list[list[Profile]], born: bool) -> None:
    headers = [{column.header for column in own} for own in tables]
    wholes = [_whole_name(own, by_values=headers[0] != headers[-1]) for own in tables]
    for side, whole in enumerate(wholes):
        other = tables[side - 1]
        # A firm's name may stand in both tables, and its contact's given name in one.
        apart = _has_name_parts(other) and not meaning(other, "full_name")
        if whole and (born if all(wholes) else apart):
            tables[side] = replaced(tables[side], *name_parts(whole))


def _lines(columns: Sequence[Profile]) -> list[Profile]:
    plain = [column for column in columns if not column.made and not column.several]
    return meaning(plain, "address") or [c for c in plain if not c.meaning and c.shape == "address"]


def _split_addresses(tables: list[list[Profile]]) -> None:
    lines = [_lines(own) for own in tables]
    parts = [address_parts(own[0]) if len(own) == 1 else [] for own in lines]
    if [part.header for part in parts[0]] == [part.header for part in parts[1]]:
        return  # written alike
    for side, own in enumerate(parts):
        new = [*own[:1], *(part for part in own[1:] if not meaning(tables[side], part.header))]
        tables[side] = replaced(tables[side], *new)


def _join_dates(tables: list[list[Profile]]) -> None:
    made = [merging.date(own) for own in tables]
    for side, date in enumerate(made):
        ours, theirs = tables[side], tables[side - 1]
        headers = {column.header for column in ours}
        dates = [c for c in theirs if c.header not in headers and not c.made and c.shape == "date"]
        if date and dates and not made[side - 1]:
            tables[side] = replaced(ours, date)
        elif meaning(ours, "birth_year") and not (date or meaning(ours, "birth_date")):
            born = meaning(dates, "birth_date")
            if born and not meaning(theirs, "birth_year"):
                tables[side - 1] = replaced(theirs, joined(born[:1], "year", "birth_year"))


def split(tables: Sequence[list[Profile]], born: bool) -> list[list[Profile]]:
    """Bring the tables to the same parts. ``born`` says that all have a date of birth."""
    found = list(tables)
    _split_names(found, born)
    if len(found) == 2:
        _split_addresses(found)
        _join_dates(found)
    return found
