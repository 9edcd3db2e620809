"""Papers as runs of integer-coded words: the only step that reads their text."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from linkagekit._support import Bools, Ints, Strings
from linkagekit.screening._markup import strip_markup
from linkagekit.screening._papers import titles_and_abstracts

# A word, or punctuation that ends a clause; the point in 0.05 does not.
_TOKEN = re.compile(r"[^\W\d_]{2,}|[.,;:!?](?!\d)")
_NEGATIONS = (
    "no not nor neither never none without cannot lack lacked lacks absence fail failed fails "
    "unable aren couldn didn doesn don hadn hasn isn shouldn wasn weren wouldn"
)
_TURNS = ["but", "however", "although", "though", "whereas", "except", "yet", "only"]
_REACH = 5


@dataclass(frozen=True)
class Words:
    """Every word of every paper, in order. ``vocabulary[codes]`` spells them."""

    n_papers: int
    vocabulary: Strings
    codes: Ints
    paper: Ints
    in_title: Bools
    negated: Bools

    @classmethod
    def of(cls, papers: pd.DataFrame) -> Self:
        texts = chain.from_iterable(zip(*titles_and_abstracts(papers), strict=True))
        spelling: dict[str, str] = {}  # one string for each distinct word saves much memory
        parts = [[*map(spelling.setdefault, found, found), "."] for found in map(_tokens, texts)]
        codes, vocabulary = pd.factorize(np.fromiter(chain.from_iterable(parts), dtype=object))
        part = np.repeat(np.arange(len(parts)), [len(tokens) for tokens in parts])
        known = pd.Index(vocabulary, dtype=object)
        is_word = ~known.isin(list(".,;:!?"))[codes]
        negated = _in_scope(
            known.isin(_NEGATIONS.split())[codes], known.isin(_TURNS)[codes] | ~is_word
        )
        part = part[is_word]
        return cls(
            len(papers), vocabulary, codes[is_word], part // 2, part % 2 == 0, negated[is_word]
        )

    def spelled(self, stem: int | None, negation: bool) -> tuple[Ints, Strings]:
        """Return codes and a vocabulary in which words are cut short, and marked if negated."""
        forms = [word[:stem] for word in self.vocabulary]
        codes = self.codes
        if negation:
            codes = codes + len(forms) * self.negated
            forms += [f"not_{form}" for form in forms]
        merged, vocabulary = pd.factorize(np.array(forms, dtype=object))
        return merged[codes], vocabulary


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", strip_markup(text)).lower())


def _in_scope(opens: Bools, closes: Bools) -> Bools:
    """Mark the tokens that closely follow a negation, within its clause."""
    place = np.arange(len(opens))
    opened = np.maximum.accumulate(np.where(opens, place, -1))
    closed = np.maximum.accumulate(np.where(closes, place, -1))
    marked: Bools = (opened > closed) & (place - opened <= _REACH) & ~opens
    return marked
