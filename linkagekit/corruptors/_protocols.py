"""What a corruptor must offer, and the name it gets in the log."""

import re
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd


@runtime_checkable
class Corruptor(Protocol):
    """Damages records one by one.

    It may also have ``fit(left, right=None, *, fields=None)``, which is called once, on a copy,
    with the whole table. Its name in the log is its ``kind`` attribute, or else its class name in
    snake case.
    """

    def corrupt(self, records: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Return the rows with the same index; those it can't change stay as they were."""
        ...


@runtime_checkable
class TableCorruptor(Protocol):
    """Makes changes that involve several records, as twins and duplicates do.

    With the attribute ``adds_records = True`` it is given the clean originals of the damaged
    records, and the rows it offers are added under new ids. Otherwise it is given the whole clean
    table, and its rows replace those of the same id or, with ``removes_records = True``, are lost.
    ``fit`` and ``kind`` are as for :class:`Corruptor`.
    """

    def corrupt_table(self, records: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Offer every row it could write, under the id of the record that the row came from.

        :func:`corrupt` draws from the offer. Rows that must be replaced or added together share the
        first level of a two-level index, whose second level is the id.
        """
        ...


Entry: TypeAlias = tuple[Corruptor | TableCorruptor, float]


def kind_of(corruptor: object) -> str:
    kind = getattr(corruptor, "kind", None)
    if isinstance(kind, str):
        return kind
    name = type(corruptor).__name__.strip("_")
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
