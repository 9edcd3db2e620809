"""The damage that each column's kind says that it suffers."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from linkagekit._columns.declared import Fields, KindLike
from linkagekit._columns.roles import Roles, are_people
from linkagekit._stages.corrupting import checked_entries
from linkagekit._support import suggest
from linkagekit._values.headers import BIRTH, header_words
from linkagekit.corruptors._columns import particular_kind_in
from linkagekit.corruptors._confusions import KeyboardTypo, OcrError, PhoneticError
from linkagekit.corruptors._dates import DayMonthSwap, DayTypo, MonthChange, YearTypo
from linkagekit.corruptors._names import Nickname
from linkagekit.corruptors._protocols import Entry, kind_of
from linkagekit.corruptors._replace import Replace
from linkagekit.corruptors._typos import Missing, Typo
from linkagekit.corruptors._words import Abbreviation, DroppedWord, WordSwap
from linkagekit.errors import InputError
from linkagekit.fields import as_kind
from linkagekit.records import Tables

_CLASSES: tuple[Callable[[str], Any], ...] = (
    *(Typo, KeyboardTypo, OcrError, PhoneticError, Nickname, Missing, Replace),
    *(DroppedWord, WordSwap, Abbreviation, DayMonthSwap, MonthChange, DayTypo, YearTypo),
)
_NAMED = {kind_of(make("")): make for make in _CLASSES}


def holds_people(fields: Fields, roles: Roles) -> bool:
    """Tell whether the 13 kinds suit a table: it has a part of a name, or a person's date."""
    if roles.given_name is not None or roles.surname is not None:
        return True
    if roles.birth_date is None:
        return False
    personal = roles.sex is not None or roles.age is not None or are_people(fields)
    return personal or bool(re.search(BIRTH, header_words(roles.birth_date)))


def own_damage(
    tables: Tables, column: str, total: float, kind: KindLike | None = None
) -> list[Entry]:
    """List the damage of a column's kind, with weights that sum to ``total``."""
    kind = as_kind(kind or particular_kind_in(tables, column))

    def resolved(entry: Any) -> Any:
        if not (isinstance(entry, tuple | list) and entry and isinstance(entry[0], str)):
            return entry
        name, *rest = entry
        if name not in _NAMED:
            raise InputError(f"{kind!r} lists the unknown damage {name!r}. {suggest(name, _NAMED)}")
        return (_NAMED[name](column), *rest)

    stated: Any = kind.damage(column)
    listed = [*map(resolved, stated)] if isinstance(stated, list | tuple) else stated
    entries = checked_entries(listed, f"The damage of {kind!r}")
    whole = sum(weight for _, weight in entries)
    return [(part, total * weight / whole) for part, weight in entries]


def damage_by_kind(tables: Tables, columns: Iterable[str]) -> list[Entry]:
    """Give each column an equal share of 100."""
    each = [entries for column in columns if (entries := own_damage(tables, column, 100))]
    return [(part, weight / len(each)) for entries in each for part, weight in entries]
