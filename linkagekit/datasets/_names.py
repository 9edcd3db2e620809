"""Drawing names whose frequencies have a long tail.

Faker weights only the commonest American names. Beyond them, frequency falls with rank by a power
law, through Faker's unweighted lists and then through names spliced from halves of real ones.
"""

import importlib
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from linkagekit._support import Floats, Ints, Strings

_LOCALES = ("en", "en_GB", "en_IE", "en_NZ", "es_MX", "de_DE", "it_IT", "sv_SE")
# Per list: the share of people that the weighted names cover, and how fast the tail thins.
_SHAPES = {
    "last_names": (0.41, 0.45),
    "first_names_female": (0.70, 0.6),
    "first_names_male": (0.84, 0.6),
}
_HALVES = re.compile(r"([A-Z][a-z]*?[aeiouy][^aeiouy]{1,3})([aeiouy][a-z]{1,5})")
_SCATTER = 2_147_483_647  # a prime, so that neighbouring ranks get unlike names


@dataclass(frozen=True)
class NamePool:
    """Names in order of frequency: weighted ones, then other real ones, then spliced ones."""

    real: Strings
    weights: Floats
    stems: Strings
    endings: Strings
    covered: float
    exponent: float

    def draw(self, count: int, rng: np.random.Generator) -> Strings:
        ranks = rng.choice(len(self.weights), size=count, p=self.weights)
        rare = rng.random(count) >= self.covered
        # This scale makes the tail begin at the frequency where the weighted names end.
        scale = (1 - self.covered) * self.exponent / (self.covered * self.weights.min())
        depth = scale * rng.pareto(self.exponent, int(rare.sum()))
        limit = len(self.stems) * len(self.endings)
        ranks[rare] = len(self.weights) + (depth % limit).astype(np.int64)
        distinct, codes = np.unique(ranks, return_inverse=True)
        return self._spell(distinct)[codes]

    def _spell(self, ranks: Ints) -> Strings:
        spot = ranks * _SCATTER % (len(self.stems) * len(self.endings))
        stem, ending = np.divmod(spot, len(self.endings))
        names: Strings = self.stems[stem] + self.endings[ending]
        real = ranks < len(self.real)
        names[real] = self.real[ranks[real]]
        return names


def _faker_list(locale: str, name: str) -> Any:
    return getattr(importlib.import_module(f"faker.providers.person.{locale}").Provider, name)


@cache
def name_pool(name: str) -> NamePool:
    """Build the pool for one of Faker's lists, such as ``last_names``."""
    common = _faker_list("en_US", name)
    listed = {entry for locale in _LOCALES for entry in _faker_list(locale, name)}
    others = sorted(entry for entry in listed - set(common) if entry.isalpha() and entry.isascii())
    np.random.default_rng(0).shuffle(others)
    real = [*common, *others]
    halves = [found for entry in real if (found := _HALVES.fullmatch(entry))]
    weights = np.array(list(common.values()))
    covered, exponent = _SHAPES[name]
    return NamePool(
        real=np.array(real, dtype=object),
        weights=weights / weights.sum(),
        stems=np.array(sorted({found[1] for found in halves}), dtype=object),
        endings=np.array(sorted({found[2] for found in halves}), dtype=object),
        covered=covered,
        exponent=exponent,
    )


def draw_surnames(count: int, rng: np.random.Generator) -> Strings:
    return name_pool("last_names").draw(count, rng)


def draw_given_names(sex: Strings, rng: np.random.Generator) -> Strings:
    names = np.empty(len(sex), dtype=object)
    for code, name in (("F", "first_names_female"), ("M", "first_names_male")):
        chosen = sex == code
        names[chosen] = name_pool(name).draw(int(chosen.sum()), rng)
    return names
