"""What the rules for duplicates compare in a citation."""

import re
from typing import NamedTuple

from linkagekit._strings.text import word_set, words
from linkagekit.screening._citations.citation import Citation, members
from linkagekit.screening._citations.titles import notice, numbers, part, plain_title

_TELLING = 4  # words; a shorter title, such as "Book reviews", heads many papers
_NO_NAMES = word_set("and anon anonymous no authors listed et al unknown")
_NO_SPACES = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")


def _number(text: str) -> str:
    found = re.search(r"[1-9]\d*", text)
    return found[0] if found else ""


def _surnames(author: str) -> str:
    """Take the surname of "Lee, Ann", but all of "Ann Lee, Ben Roy", which may be a list."""
    first = author.partition(",")[0]
    return author if " " in first else first


class Facts(NamedTuple):
    """A citation, without the differences of style between databases."""

    title: str
    abstract: str
    names: frozenset[str]
    journal: str
    year: str
    volume: str
    issue: str
    page: str
    doi: str
    pmid: str
    notice: str
    part: str
    numbers: tuple[str, ...]

    @classmethod
    def of(cls, paper: Citation) -> "Facts":
        title = plain_title(paper.title)
        surnames = " ".join(map(_surnames, members(paper.authors)))
        return cls(
            title=title,
            abstract=words(paper.abstract),
            names=frozenset(name for name in words(surnames).split() if len(name) > 1) - _NO_NAMES,
            journal=words(paper.journal).removeprefix("the "),
            year=paper.year,
            volume=_number(paper.volume),
            issue=_number(paper.issue),
            page=_number(paper.pages),
            doi=paper.doi.casefold(),
            pmid=paper.pmid,
            notice=notice(paper.title, paper.abstract),
            part=part(title),
            numbers=numbers(title),
        )

    @property
    def telling(self) -> bool:
        """Whether the title is long enough to name one paper. Two ideographs make a word."""
        return len(self.title.split()) + len(_NO_SPACES.findall(self.title)) // 2 >= _TELLING
