"""A column as a kind sees it, when asked whether it is one of its own."""

import math
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linkagekit._strings.text import fold, words_of_each
from linkagekit._values.headers import header_words
from linkagekit._values.numbers import parse_number
from linkagekit._values.texts import distinct_texts
from linkagekit.fields._placeholders import PLACEHOLDERS

if TYPE_CHECKING:
    from linkagekit.fields._kind import Kind

_SAMPLE = 2000
_ROWS = 50_000
LONGEST_SHORT_VALUE = 300  # no name or date is longer, so pages of text need not be searched


def _sample(column: pd.Series) -> list[str]:
    """Return all the distinct values if they are few, or else some, chosen by their hash."""
    step = len(column) // _ROWS
    texts = distinct_texts(column.iloc[::step])[1] if step > 1 else []
    if len(texts) <= _SAMPLE:
        texts = list(filter(None, distinct_texts(column)[1]))
    if len(texts) > _SAMPLE:
        encoded = (text.encode(errors="replace") for text in texts)
        hashes = np.fromiter(map(zlib.crc32, encoded), dtype=np.uint32, count=len(texts))
        chosen = np.flatnonzero(hashes <= np.partition(hashes, _SAMPLE)[_SAMPLE])
        texts = [texts[i] for i in chosen]
    folded = list(dict.fromkeys(map(fold, texts)))  # case and spacing must not sway the counts
    plain = zip(folded, words_of_each(folded), strict=True)
    return [text for text, word in plain if text and word not in PLACEHOLDERS]


class ColumnSample:
    """One field's header, and some of its distinct values, which are found only if needed.

    Attributes
    ----------
    header : str
        The header as lower-case words: ``DateOfBirth`` is ``date of birth``.
    hint : Kind or None
        The first kind whose ``header`` pattern is found there.
    rows : int
        The length of the longer table.
    """

    def __init__(self, columns: Sequence[pd.Series], hint: "Kind | None" = None):
        self._columns, self.hint = columns, hint
        self.header, self.rows = header_words(columns[0].name), max(map(len, columns))

    @cached_property
    def by_table(self) -> list[list[str]]:
        """Up to about 2,000 values of each table, in lower case, without blanks or UNKNOWN."""
        return [_sample(column) for column in self._columns]

    @cached_property
    def values(self) -> list[str]:
        """The same, of all the tables."""
        return [text for sample in self.by_table for text in sample]

    @cached_property
    def words(self) -> list[str]:
        """The values without their punctuation."""
        return words_of_each(self.values)

    @property
    def distinct(self) -> int:
        """The most values that were sampled from one table."""
        return max(map(len, self.by_table))

    @property
    def few(self) -> bool:
        """Whether there are so few values that they may be categories."""
        return self.distinct <= min(60, self.rows / 10)

    @cached_property
    def numeric(self) -> bool:
        """Whether four fifths of the values are numbers."""
        return self.share(lambda text: not math.isnan(parse_number(text))) >= 0.8

    def share(self, test: Callable[[str], object], *, words: bool = False) -> float:
        """Give the share of the values, or of their ``words``, that pass a test."""
        texts = self.words if words else self.values
        return sum(bool(test(text)) for text in texts) / max(len(texts), 1)
