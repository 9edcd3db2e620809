"""A profile: corruptors, each with a weight."""

from typing import Any

from linkagekit._columns.declared import Fields
from linkagekit._columns.frames import require_columns
from linkagekit.corruptors._by_kind import damage_by_kind, holds_people
from linkagekit.corruptors._columns import evidence_columns, particular_kind_in, roles_in
from linkagekit.corruptors._dates import DayMonthSwap, DayTypo, MonthChange, YearTypo
from linkagekit.corruptors._names import Marriage, NameSwap, Nickname, Suffix
from linkagekit.corruptors._protocols import Entry
from linkagekit.corruptors._table import Duplicate, Twins
from linkagekit.corruptors._typos import GivenNameTypo, Missing, SurnameTypo
from linkagekit.errors import InputError
from linkagekit.records import Tables


def default_profile(records: Any = None, *, fields: Fields | None = None) -> list[Entry]:
    """Return the profile that :func:`corrupt` gives a table, with weights that sum to 100.

    For a table of people, or with no table, it is the 13 kinds of Ilangovan (2019). Otherwise each
    field has an equal share, spent on the :meth:`damage <linkagekit.fields.Kind.damage>` of its
    kind.

    Parameters
    ----------
    records
        The table.
    fields
        The columns to damage and their kinds, if they shouldn't be inferred.

    Examples
    --------
    >>> default_profile()[0]
    (GivenNameTypo(column=None), 14)
    >>> import pandas as pd
    >>> default_profile(pd.DataFrame({"title": ["Bleak House", "Emma"]}))[1]
    (DroppedWord(column='title'), 25.0)
    """
    if records is None:
        if fields is not None:
            raise InputError("fields= describes a table. Pass the table too.")
        return _for_people()
    tables = Tables(records, None, fields)
    require_columns(tables.left, tables.declared or ())
    return profile_of(tables)


def profile_of(tables: Tables, columns: list[str] | None = None) -> list[Entry]:
    """Give the 13 kinds for people, or else the damage of some ``columns``, or of every field."""
    fields = tables.declared
    if fields is None:
        fields = {column: particular_kind_in(tables, column) for column in tables.left.columns}
    if holds_people(fields, roles_in(tables)):
        return _for_people()
    return damage_by_kind(tables, columns or evidence_columns(tables))


def _for_people() -> list[Entry]:
    return [
        (GivenNameTypo(), 14),
        (Nickname(), 5),
        (SurnameTypo(), 14),
        (Marriage(), 24),
        (Suffix(), 5),
        (NameSwap(), 5),
        (DayMonthSwap(), 5),
        (MonthChange(), 3),
        (DayTypo(), 6),
        (YearTypo(), 6),
        (Missing(), 5),
        (Duplicate(), 3),
        (Twins(), 5),
    ]
