"""Every field put in comparison levels, each with the chance of arising by accident."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import ClassVar, cast

import numpy as np

from linkagekit._columns.declared import Fields, KindLike, fields_for
from linkagekit._columns.roles import are_people
from linkagekit._read_only import ReadOnlyDict
from linkagekit._stages.comparing import Features, Measure
from linkagekit._stages.words import Tokens, learn_words, word_columns
from linkagekit._storage import storable
from linkagekit._support import Floats, Ints
from linkagekit.comparators._base import TableComparator
from linkagekit.comparators._bound_field import BoundField, Dependence, PairCodes
from linkagekit.comparators._dependence import learn_dependence
from linkagekit.comparators._derived import learn_derived
from linkagekit.comparators._statistics import FieldStatistics, learn_field, without_copies
from linkagekit.comparators._words import word_measure
from linkagekit.errors import InputError
from linkagekit.fields import as_kind
from linkagekit.records import Tables


@storable(
    "comparators.Levels",
    settings="fields",
    later="words",
    learned="blanks_ fields_ statistics_ words_ parents_ derived_ alone_",
)
@dataclass(kw_only=True)
class Levels(TableComparator):
    """Compare each field by its kind: the features that the label-free classifiers are made for.

    ``<column>_level`` is the level of agreement, from 0 (different) up to equal.
    ``<column>_chance`` is its u-probability: the chance that unrelated records agree that well,
    given how common these very values are. Placeholders that fill a column count as missing.
    Between two tables, a number or category with few values also gives ``<column>_group_left``
    and ``_group_right``: a code for each record's value, or -1.

    Parameters
    ----------
    fields
        The columns to compare, and their kinds. By default, those that ``fit`` is given, or else
        every column that the tables share.
    words
        For records that are not people, also give seven features named ``(words)_...``, of all
        their text at once: its cosine; the information in the words that are shared, and in those
        that only one record has; and that of the rarest of each.

    Attributes
    ----------
    statistics_ : dict
        Each column's :class:`FieldStatistics`.
    derived_ : dict
        The columns that are worked out from others, such as an age or initials, and their sources.
        They count as missing for the pairs that have all of those.

    Examples
    --------
    >>> import pandas as pd
    >>> people = pd.DataFrame({"first_name": ["Robert", "Bob", "Robrt", "Ann"]})
    >>> levels = Levels().fit(people)
    >>> features = levels.compare(people, None, pd.MultiIndex.from_product([[0], [1, 2, 3]]))
    >>> [list(levels.levels_["first_name"])[int(k)] for k in features["first_name_level"]]
    ['nickname', 'one edit', 'different']
    """

    fields: Fields | None = None
    words: bool = field(default=False, repr=False)
    whole_tables: ClassVar[str] = "never"
    words_ = None
    parents_ = cast("Mapping[str, Dependence]", MappingProxyType({}))
    derived_ = cast("Mapping[str, list[str]]", MappingProxyType({}))

    @property
    def levels_(self) -> dict[str, dict[str, float]]:
        """Each column's levels in order, with the share of matches first expected at each."""
        return ReadOnlyDict({c: ReadOnlyDict(f.scale.m) for c, f in self.statistics_.items()})

    @property
    def placeholders_(self) -> dict[str, list[str]]:
        """The values that count as missing, for each column that has any."""
        return {c: f.placeholders for c, f in self.statistics_.items() if f.placeholders}

    def _columns(self, tables: Tables) -> Iterable[str]:
        return tables.fields if self.fields is None else ()

    def _find_blanks(self, tables: Tables) -> dict[str, list[str]]:
        return {}  # each field's statistics hold its own

    def _learn(self, tables: Tables) -> None:
        if self.fields:
            self.fields_ = self.fields_ | fields_for([tables.left, tables.right], self.fields)
        if not self.fields_:
            raise InputError("There is no field to compare. Give the tables a column in common.")
        counted = without_copies(tables, self.fields_)
        self.statistics_: dict[str, FieldStatistics] = {
            column: learn_field(counted, column, kind) for column, kind in self.fields_.items()
        }
        coded = {column: self._column(tables, column) for column in self.fields_}
        self.derived_ = learn_derived(self.statistics_, coded, tables.dedupe)
        own = {c: s for c, s in self.statistics_.items() if c not in self.derived_}
        telling = [c for c, s in own.items() if s.scale.many_values and s.rows > 2]
        if are_people(self.fields_):  # free text only gives a person's context
            telling = [column for column in telling if not as_kind(self.fields_[column]).wordy]
        self.alone_ = telling[0] if len(telling) == 1 else None
        self.parents_ = learn_dependence(own, coded, tables.dedupe)
        columns = word_columns(self.fields_) if self.words else []
        self.words_ = learn_words(tables, columns) if columns else None

    def columns_read(self) -> list[tuple[str, KindLike]]:
        """List the columns that are read once it is fitted, each with the kind it is read as."""
        wordy = self.words_.weights if self.words_ else ()
        return [*self.fields_.items(), *((column, Tokens()) for column in wordy)]

    def _bind(self, tables: Tables) -> Measure:
        fields = {c: BoundField(s, self._column(tables, c)) for c, s in self.statistics_.items()}
        for column, dependence in self.parents_.items():
            fields[column].depend_on(fields[dependence.parent], dependence)
        for column, sources in self.derived_.items():
            fields[column].stand_in_for([fields[source] for source in sources])
        exchanged = [own for own in fields.values() if own.scale.other_column]
        for own in exchanged:
            for other in exchanged:
                if other is not own:
                    own.look_also_in(other)
        if self.alone_ is not None:
            fields[self.alone_].identify_alone()
        return _Bound(fields, word_measure(self.words_, tables) if self.words_ else None)


@dataclass(frozen=True)
class _Bound:
    fields: dict[str, BoundField]
    words: Measure | None

    def __call__(self, i: Ints, j: Ints) -> Features:
        return self._features(PairCodes(i, j))

    def _features(self, codes: PairCodes) -> Features:
        parts = (own.features(column, codes) for column, own in self.fields.items())
        found = {name: feature for part in parts for name, feature in part.items()}
        return found | self.words(codes.i, codes.j) if self.words else found

    def reaching(
        self, i: Ints, j: Ints, m: Mapping[str, Floats], bits: float
    ) -> tuple[Ints, Ints, Features]:
        """Leave out pairs whose weights, under these m-probabilities, can't sum to ``bits``."""
        codes, total = PairCodes(i, j), np.zeros(len(i), np.float32)
        with np.errstate(invalid="ignore"):  # infinite weights of both signs leave a pair in
            for column, own in self.fields.items():
                total += own.ceiling(codes, m.get(str(column)))
        codes = codes.take(np.flatnonzero(~(total < bits)))
        return codes.i, codes.j, self._features(codes)
