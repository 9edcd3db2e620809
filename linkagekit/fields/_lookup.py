"""Finding a kind: by its name, by a header, or by a column's values."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from linkagekit._strings.text import words
from linkagekit._support import suggest
from linkagekit._values.headers import header_words
from linkagekit._values.several import SEPARATOR, holds_contacts, holds_several, part_contacts
from linkagekit._values.texts import distinct_texts, join_lists
from linkagekit.errors import InputError
from linkagekit.fields._addresses import Address
from linkagekit.fields._amounts import Amount
from linkagekit.fields._categories import Category, Sex
from linkagekit.fields._codes import Code
from linkagekit.fields._dates import Date
from linkagekit.fields._emails import Email
from linkagekit.fields._event_dates import EventDate
from linkagekit.fields._full_names import FullName
from linkagekit.fields._identifiers import Identifier
from linkagekit.fields._kind import Kind
from linkagekit.fields._names import GivenName, MiddleName, Name, Suffix, Surname
from linkagekit.fields._numbers import Age, Number
from linkagekit.fields._organisations import Organisation
from linkagekit.fields._phones import Phone
from linkagekit.fields._places import Place
from linkagekit.fields._sample import ColumnSample
from linkagekit.fields._several import Several
from linkagekit.fields._text import Text

# A header goes to the first kind that it names.
BUILT_IN = {
    kind.name: kind
    for kind in (
        *(MiddleName(), GivenName(), Surname(), Suffix(), Sex(), Age()),
        *(EventDate(), EventDate(order="dmy"), EventDate(order="mdy")),
        *(Date(), Date(order="dmy"), Date(order="mdy")),
        *(Email(), Phone(), Identifier(), Code(), Category()),
        *(Place(), Address(), FullName(), Organisation(), Amount(), Text(), Number(), Name()),
    )
}
# A header names one of these only if the values bear it out; otherwise it names the next kind.
_PARTICULAR = (Address, Amount, Email, EventDate, FullName, Identifier, Organisation, Phone, Place)
_SURE = 0.9


def as_kind(kind: str | Kind, *, column: object = None) -> Kind:
    """Give the kind that a name stands for, or the kind that is passed. Errors name ``column``.

    Examples
    --------
    >>> as_kind("given name")
    GivenName()
    """
    if isinstance(kind, Kind):
        return kind
    if type(kind) is str and kind in BUILT_IN:
        return BUILT_IN[kind]
    if isinstance(kind, type) and issubclass(kind, Kind):
        raise InputError(f"Pass a kind, not its class: write {kind.__name__}().")
    name = words(str(kind)).replace(" ", "_")
    if name.startswith("several_"):
        return Several(as_kind(name.removeprefix("several_"), column=column))
    if name not in BUILT_IN:
        where = "There is no kind" if column is None else f"Column {column!r} has the unknown kind"
        raise InputError(f"{where} {kind!r}. {suggest(name, BUILT_IN)}")
    return BUILT_IN[name]


def _own(kinds: Sequence[Kind]) -> list[Kind]:
    if not isinstance(kinds, list | tuple):
        raise InputError(f"kinds must be a list, as in kinds=[Plate()]; got {kinds!r}.")
    return [as_kind(kind) for kind in kinds]


def _named(header: object, own: list[Kind]) -> Iterator[Kind]:
    text, known = header_words(header), [*own, *BUILT_IN.values()]
    return (kind for kind in known if kind.header and re.search(kind.header, text))


def kind_from_header(header: object, *, kinds: Sequence[Kind] = ()) -> Kind | None:
    """Give the first kind that a header names: of your own ``kinds``, or else a built-in one."""
    return next(_named(header, _own(kinds)), None)


def _surest(columns: Sequence[pd.Series], own: list[Kind]) -> Kind:
    column = ColumnSample(columns)
    for named in _named(columns[0].name, own):
        column.hint = named
        if type(named) not in _PARTICULAR or not column.values or named.recognise(column):
            break
        column.hint = None
    hint = column.hint
    best, surest = hint or BUILT_IN["category"], 0.0
    asked = {id(kind): kind for kind in [*own, *filter(None, [hint]), *BUILT_IN.values()]}
    for kind in asked.values():
        if kind is not hint and not column.values:
            continue
        if (sure := float(kind.recognise(column))) > surest:
            best, surest = kind, sure
        if surest >= _SURE:
            break
    return best


def _members(column: pd.Series, typed: bool = False) -> pd.Series:
    """Make a column with a row for each member of each cell."""
    codes, texts = distinct_texts(column)
    texts = [*map(part_contacts, texts)] if typed else texts
    cells = [texts[code] for code in codes[codes >= 0].tolist()]
    return pd.Series(SEPARATOR.join(cells).split(SEPARATOR), dtype=object, name=column.name)


def infer_kind(*columns: pd.Series, kinds: Sequence[Kind] = ()) -> str | Kind:
    """Guess the kind of a field from its column in each table.

    Your own ``kinds`` are asked first. A built-in kind comes back as its name. Where cells hold
    lists, or several telephone numbers or e-mail addresses, their members' kind comes back in a
    :class:`Several`.
    """
    own = _own(kinds)
    if any(map(holds_contacts, columns)):
        best = _surest([_members(column, typed=True) for column in columns], own)
        if isinstance(best, Phone | Email):
            return Several(best)
    if not any(map(holds_several, columns)):
        best = _surest(columns, own)
        return best.name if BUILT_IN.get(best.name) is best else best
    joined = [*map(join_lists, columns)]
    named = isinstance(kind_from_header(columns[0].name), Place)
    if named and isinstance(_surest(joined, own), Place):  # two coordinates are one value
        return "place"
    return Several(_surest([*map(_members, joined)], own))
