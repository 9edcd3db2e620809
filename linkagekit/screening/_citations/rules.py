"""What is known of two citations before any model: that they are one paper, or that they are two.

A missed duplicate costs a reviewer a minute, but a wrong merge hides a paper, so doubt parts them.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from linkagekit._strings.text import word_set, words
from linkagekit.screening._citations.citation import Citation, members
from linkagekit.screening._citations.titles import notice, numbers, part, plain_title

_SAME_TITLE, _SAME_WORD = 90, 80  # percent alike: room for a typing error or a British spelling
_TELLING = 4  # words; a shorter title, such as "Book reviews", heads many papers
_LINKING = word_set("and the for with from erratum corrigendum correction")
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
    numbers: frozenset[str]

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


def _equal(a: str, b: str) -> bool:
    return bool(a) and a == b


def _differ(a: str, b: str) -> bool:
    return bool(a and b) and a != b


def _other_title(a: Facts, b: Facts) -> bool:
    """A title that is cut short, or lacks its subtitle, is the same title."""
    return _differ(a.title, b.title) and fuzz.partial_ratio(a.title, b.title) < _SAME_TITLE


def _whole_title(a: Facts, b: Facts) -> bool:
    return fuzz.ratio(a.title, b.title) >= _SAME_TITLE and not reworded(a, b)


def _other_authors(a: Facts, b: Facts) -> bool:
    if not (a.names and b.names) or a.names & b.names:
        return False
    return not any(fuzz.ratio(x, y) >= _SAME_WORD for x in a.names for y in b.names)


def _adds_a_word(title: str, other: str) -> bool:
    theirs = other.split()
    joined = set(map("".join, pairwise(theirs)))  # as "non linear" for "nonlinear"
    return any(
        len(word) > 2
        and word not in _LINKING
        and word not in joined
        and not any(fuzz.ratio(word, one) >= _SAME_WORD for one in theirs)
        for word in set(title.split()).difference(theirs)
    )


def reworded(a: Facts, b: Facts) -> bool:
    """Tell "in adults" from "in children": each title has its own word, and no id joins them."""
    if a.title == b.title or _equal(a.doi, b.doi) or _equal(a.pmid, b.pmid):
        return False
    return _adds_a_word(a.title, b.title) and _adds_a_word(b.title, a.title)


def _elsewhere(a: Facts, b: Facts) -> bool:
    return any(
        map(_differ, (a.year, a.volume, a.issue, a.page), (b.year, b.volume, b.issue, b.page))
    )


def _same_place(a: Facts, b: Facts) -> bool:
    # Papers that are published online all start on page 1.
    return _equal(a.page, b.page) and a.page != "1" and not _differ(a.volume, b.volume)


def _other_journal(a: Facts, b: Facts) -> bool:
    """An abbreviation or acronym keeps the first letter, and a publisher's prefix the rest."""
    within = a.journal in b.journal or b.journal in a.journal
    return not within and a.journal[0] != b.journal[0]


def _other_abstract(a: Facts, b: Facts) -> bool:
    return (
        _differ(a.abstract, b.abstract)
        and fuzz.token_set_ratio(a.abstract, b.abstract) < _SAME_TITLE
    )


def two_papers(a: Facts, b: Facts) -> bool:
    if _differ(a.doi, b.doi) or _differ(a.pmid, b.pmid):
        return True
    if _equal(a.pmid, b.pmid):
        return False
    if _differ(a.part, b.part) or (a.title and b.title and a.notice != b.notice):
        return True
    if a.numbers - b.numbers and b.numbers - a.numbers:  # phase II and phase III
        return True
    if _equal(a.doi, b.doi):  # the abstracts of a meeting may share one
        return _other_title(a, b) and (_other_authors(a, b) or _differ(a.page, b.page))
    if _same_place(a, b):  # and so may letters share a page
        return _other_title(a, b) and _other_authors(a, b)
    # An article's number may stand for its pages, but then the rest agrees.
    if _differ(a.page, b.page) and (
        _differ(a.volume, b.volume) or _other_authors(a, b) or not _whole_title(a, b)
    ):
        return True
    if _equal(a.abstract, b.abstract) or ((a.telling or b.telling) and not reworded(a, b)):
        return False
    # The titles don't show one paper, so all else must.
    elsewhere = _elsewhere(a, b) or _other_journal(a, b)
    if elsewhere or not a.names & b.names or _other_abstract(a, b):
        return True
    # One group's papers share some authors and many words.
    return reworded(a, b) and not (a.names <= b.names or b.names <= a.names)


def one_paper(a: Facts, b: Facts) -> bool:
    """Tell plain copies, which ``two_papers`` may still overrule."""
    if _equal(a.pmid, b.pmid):
        return True
    if _other_authors(a, b):
        return False
    if _equal(a.doi, b.doi):
        return not _other_title(a, b)
    if a.title != b.title or _elsewhere(a, b):
        return False
    if _equal(a.abstract, b.abstract) or (_same_place(a, b) and a.names & b.names):
        return True
    return a.telling and not _other_abstract(a, b)
