"""A person's whole name, in one cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from linkagekit._storage import storable
from linkagekit._strings.names import TITLES
from linkagekit._strings.text import word_set, words
from linkagekit._support import Ints, Strings
from linkagekit._values.addresses import STREET_WORDS
from linkagekit._values.full_names import normalise_full_name
from linkagekit._values.organisations import LEGAL_FORMS, ORGANISATION_WORDS
from linkagekit._values.person_names import PARTICLES, bare_name, known_given_names
from linkagekit.fields._keys import Derived
from linkagekit.fields._kind import WORD_DAMAGE, Kind
from linkagekit.fields._levels import Level, Scale
from linkagekit.fields._placeholders import PLACEHOLDERS
from linkagekit.fields._sample import LONGEST_SHORT_VALUE, ColumnSample

_THINGS = LEGAL_FORMS | ORGANISATION_WORDS | STREET_WORDS | word_set("and of the for with")
_IMPERSONAL = _THINGS - TITLES - PARTICLES - {"lane"}
_NOT_ONE_NAME = re.compile(r"[\d;&/|@:]|,.*,.*,|,.*,(?! ?(jr|sr|ii|iii|iv|md|phd)\b)")
_NAME_HEADER = re.compile(r"\b(names?|nm|naam|namn|navn|nome|nazwisko)\b")
_MAYBE_A_FIRM = re.compile(r"\b(full|customer|client|member|applicant|owner|holder|parent)")
_BOTH = "given_names == 5 and surnames == 5"
_NOBODY = PLACEHOLDERS | {"doe, john", "doe, jane", "unknown, unknown", "test, test", "name, no"}


def _forenames(text: str) -> list[str] | None:
    """Give the words from the given name on, or None if this can't be one person's name."""
    if len(text) > LONGEST_SHORT_VALUE:
        return None
    text = bare_name(text)
    own = words(text).split()
    if not 0 < len(own) <= 6 or _NOT_ONE_NAME.search(text) or not _IMPERSONAL.isdisjoint(own):
        return None
    before, _, after = (words(part).split() for part in text.partition(","))
    if len(before) > 1 and len(after) > 1 and len(after[-1]) > 1:  # Ann Lee, Bo Chen
        known = known_given_names()
        if before[0] in known and after[-1] not in known:
            return None
    return [word for word in after or before if word not in TITLES] if len(own) > 1 else []


def _alike(name: str, when: str, m: float, *, related: bool = False) -> Level:
    return Level(name, f"{when} and middle_names > 0 and lives > 0", m=m, related=related)


@storable("fields.FullName", settings="levels fix_m")
class FullName(Kind):
    """``"full_name"``: a person's whole name, in any order, compared part by part.

    It is normalised as ``surname, forenames, suffix, life dates``, without titles.
    """

    header = (
        r"\b(full|whole|complete|person|patient|pt|customer|client|member|student|employee|contact"
        r"|voter|applicant|owner|holder|child|mother|father|parent|spouse)s? ?(name|nm)\b"
        r"|^(person|patient|vollstandiger name|volledige naam|nome completo|nome e cognome)$"
    )
    # The grades: 0 different, 1 unknown, 2 an initial, 3 near, 4 a nickname or a part, 5 equal.
    levels: Sequence[Level] = (
        Level("different", m=0.01, ceiling=0.25),
        Level("another given name", "surnames >= 3", m=0.015, related=True, ceiling=0.25),
        Level("another surname", "given_names >= 3", m=0.02),
        Level("another surname only", "given_names >= 4 and middle_names >= 2", m=0.015),
        Level("no given name", "given_names == 1 and surnames >= 3", m=0.01, related=True),
        Level(
            "another suffix or life dates",
            "given_names >= 2 and surnames >= 3 and lives == 0",
            m=0.002,
            related=True,
            ceiling=0.02,
        ),
        Level(
            "another middle name",
            "given_names >= 2 and surnames >= 3 and lives > 0",
            m=0.01,
            related=True,
        ),
        _alike("both names near", "given_names >= 2 and surnames >= 3", 0.015),
        _alike("initial", "given_names == 2 and surnames == 5", 0.03),
        _alike("given name near", "given_names == 3 and surnames == 5", 0.04),
        _alike("surname near", "given_names == 5 and surnames == 3", 0.04),
        _alike("part of the surname", "given_names == 5 and surnames == 4", 0.02),
        _alike("nickname", "given_names == 4 and surnames == 5", 0.03),
        _alike("one says more", _BOTH, 0.12),
        _alike("middle names agree", f"{_BOTH} and middle_names > 1", 0.06),
        _alike("suffix or life dates agree", f"{_BOTH} and lives == 5", 0.01),
        Level("equal", "same_name", m=0.55),
    )
    role = "full_name"
    distinctive = "fewest_words > 1"
    rarity: ClassVar[Mapping[str, float]] = {
        **dict.fromkeys(("given name near", "surname near", "one says more"), 5),
        **dict.fromkeys(("middle names agree", "suffix or life dates agree", "equal"), 30),
    }

    def recognise(self, column: ColumnSample) -> float:
        if column.share(lambda text: " " in text or "," in text) < 0.6:
            return 0
        names = [name for name in map(_forenames, column.values) if name is not None]
        size = len(column.values)
        if len(names) < 0.85 * size or sum(map(bool, names)) < 0.6 * size:
            return 0
        if column.hint is self and not _MAYBE_A_FIRM.search(column.header):
            return 0.9
        # Towns and streets end in given names too, so only a header lets the surname come first.
        named, known = bool(_NAME_HEADER.search(column.header)), known_given_names()
        found = sum(not known.isdisjoint(name[: 2 if named else 1]) for name in names)
        needed = 0.2 if column.hint is self else 0.4 if named else 0.6
        return 0.8 * (found >= needed * size and (named or not column.few))

    def normalise_all(self, texts: list[str], style: str | None) -> list[str]:
        return ["" if words(text) in PLACEHOLDERS else normalise_full_name(text) for text in texts]

    def placeholders(self, values: Strings, counts: Ints) -> list[str]:
        return [*super().placeholders(values, counts), *filter(_NOBODY.__contains__, values)]

    def keys(self, column: str) -> list[Derived]:
        rules = "both names' sounds", "surname's sound", "given name's sound"
        return [Derived(column, rule) for rule in rules]

    def scale(self, values: Strings, counts: Ints, within: bool) -> Scale:
        return replace(super().scale(values, counts, within), reading="any script")

    def lifelong(self, header: str) -> bool:
        return True

    def damage(self, column: str) -> Sequence[tuple[Any, float]]:
        return WORD_DAMAGE
