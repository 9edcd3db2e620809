"""The one rule by which blockers and comparators read a value."""

import pandas as pd

from linkagekit._columns.frames import to_pandas
from linkagekit.errors import InputError
from linkagekit.fields import Kind, as_kind


def normalise(values: pd.Series, kind: str | Kind) -> pd.Series:
    """Show a column as blockers and comparators see it.

    Parameters
    ----------
    values
        A column of any dtype.
    kind
        Its kind of field, such as ``"surname"``, or a :class:`~linkagekit.fields.Kind`.

    Returns
    -------
    Series
        Text, with None where the value is missing.

    Examples
    --------
    >>> normalise(pd.Series([" O'BRIEN ", "José", " "]), "surname").tolist()
    ['obrien', 'jose', None]
    >>> normalise(pd.Series(["31/01/1980", "31 Jan 1980", "1837----"]), "date").tolist()
    ['19800131', '19800131', '1837']
    """
    values = to_pandas(values)
    if isinstance(values, pd.DataFrame):
        raise InputError("normalise takes one column, as in table['last_name'], not a table.")
    column = values if isinstance(values, pd.Series) else pd.Series(values, dtype=object)
    codes, distinct = as_kind(kind, column=column.name).read(column)
    return pd.Series(distinct[codes], index=column.index, name=column.name, dtype=object)
