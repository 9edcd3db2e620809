"""Records that are lost, and records that are entered several times."""

import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from linkagekit._columns.frames import as_records
from linkagekit._stages.corrupting import checked_profile
from linkagekit._support import check_count, check_share
from linkagekit.corruptors._conditions import Condition, chances
from linkagekit.corruptors._protocols import Entry
from linkagekit.errors import InputError


@dataclass(kw_only=True)
class Lost:
    """Leave a record out of the table. It gets no other damage.

    Parameters
    ----------
    where
        A condition on the records that can be lost, as for :class:`Where`.
    """

    where: Condition | None = None

    removes_records: ClassVar[bool] = True

    def corrupt_table(self, records: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Offer the records that can be lost."""
        records = as_records(records)
        chance = 1 if self.where is None else chances(self.where, records)
        return records.take(
            np.flatnonzero(np.random.default_rng(rng).random(len(records)) < chance)
        )


@dataclass
class Copies:
    """Turn a record into a cluster of duplicates, each of which can get damage of its own.

    Alone in a profile, it leaves the originals clean, and :func:`corrupt`'s rate is the share of
    them that get a cluster. Beside other kinds, it copies the clean originals of damaged records,
    as :class:`Duplicate` does.

    Parameters
    ----------
    sizes
        The size of a cluster, with its original; or a weight for each size, as ``{2: 8, 5: 1}``.
    rate
        The share of the copies to damage, as :func:`corrupt` would. 0 gives exact copies.
    profile
        Their damage. The default is the table's, without duplicates and twins.

    Examples
    --------
    >>> from linkagekit.corruptors import corrupt
    >>> books = pd.DataFrame({"title": ["Bleak House", "Emma"]})
    >>> corrupt(books, rate=1, profile=[(Copies(3, rate=0), 1)]).origins.tolist()
    [0, 1, 0, 0, 1, 1]
    """

    sizes: int | Mapping[int, float] = 2
    _: KW_ONLY
    rate: float = 0.5
    profile: Iterable[Entry] | None = None

    adds_records: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self._shares()
        if self.profile is not None:
            self.profile = checked_profile(self.profile)
        check_share(self.rate, "The rate for copies")

    def _shares(self) -> dict[int, float]:
        weights = self.sizes if isinstance(self.sizes, Mapping) else {0: 1.0}
        sizes = weights if isinstance(self.sizes, Mapping) else [self.sizes]
        checked = [check_count(size, "A cluster's size, with its original,", 2) for size in sizes]
        values = list(weights.values())
        sound = all(isinstance(w, numbers.Real) and 0 <= float(w) < math.inf for w in values)
        if not sound or not any(values):
            raise InputError(
                f"sizes must give weights of 0 or more, as in {{2: 8, 5: 1}}; got {self.sizes!r}."
            )
        return {size: w / sum(values) for size, w in sorted(zip(checked, values, strict=True))}

    def damage_to_copies(self) -> tuple[float, Iterable[Entry] | None]:
        """Give the rate and the profile with which :func:`corrupt` damages the copies."""
        return self.rate, self.profile

    def corrupt_table(self, records: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Offer clean copies of every record, indexed by cluster and id."""
        records, shares = as_records(records), self._shares()
        sizes = np.random.default_rng(rng).choice([*shares], len(records), p=[*shares.values()])
        rows = np.repeat(np.arange(len(records)), sizes - 1)
        offer = records.take(rows)
        offer.index = pd.MultiIndex.from_arrays([rows, offer.index])
        return offer
