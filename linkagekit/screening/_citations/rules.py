"""What is known of two citations before any model: that they are one paper, or that they are two.

A missed duplicate costs a reviewer a minute, but a wrong merge hides a paper, so doubt parts them,
or else has them named.
"""

from collections import Counter

from rapidfuzz import fuzz

from linkagekit.screening._citations.facts import Facts
from linkagekit.screening._citations.titles import Wording, wording

_SAME_TEXT, _SAME_NAME = 90, 80  # percent alike: room for a typing error or another spelling


def _equal(a: str, b: str) -> bool:
    return bool(a) and a == b


def _differ(a: str, b: str) -> bool:
    return bool(a and b) and a != b


def _other_authors(a: Facts, b: Facts) -> bool:
    if not (a.names and b.names) or a.names & b.names:
        return False
    return not any(fuzz.ratio(x, y) >= _SAME_NAME for x in a.names for y in b.names)


def _other_numbers(a: Facts, b: Facts) -> bool:
    """Tell "phase II" from "phase III": each title has a number more often than the other."""
    if a.numbers == b.numbers:
        return False
    ours, theirs = Counter(a.numbers), Counter(b.numbers)
    return bool(ours - theirs and theirs - ours)


def _elsewhere(a: Facts, b: Facts) -> bool:
    if any(map(_differ, (a.volume, a.issue, a.page), (b.volume, b.issue, b.page))):
        return True
    # An issue appears once, so a second year for it is that of the online version.
    return _differ(a.year, b.year) and not (_equal(a.volume, b.volume) and _equal(a.issue, b.issue))


def _years_apart(a: Facts, b: Facts) -> bool:
    """A paper is often online in one year and in print the next."""
    return _differ(a.year, b.year) and abs(int(a.year) - int(b.year)) > 1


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
        and fuzz.token_set_ratio(a.abstract, b.abstract) < _SAME_TEXT
    )


def _same_row(a: Facts, b: Facts) -> bool:
    """Tell a row from its copy, which may leave fields out if it keeps the authors or year."""
    if not _equal(a.title, b.title):
        return False
    if a == b:
        return any((a.abstract, a.names, a.journal, a.year, a.volume, a.issue, a.page, a.doi))
    return any(
        (less.names or less.year) and all(x == y for x, y in zip(less, more, strict=True) if x)
        for less, more in ((a, b), (b, a))
    )


def _mistaken_pmid(a: Facts, b: Facts) -> bool:
    """A record number may pass for a PMID. PubMed translates titles, but keeps the authors."""
    if wording(a.title, b.title) < Wording.CHANGED or a.names & b.names:
        return False
    return _other_authors(a, b) or _differ(a.year, b.year)


def two_papers(a: Facts, b: Facts) -> bool:
    if _differ(a.doi, b.doi) or _differ(a.pmid, b.pmid):
        return True
    if _equal(a.pmid, b.pmid):
        return _mistaken_pmid(a, b)
    if _differ(a.part, b.part) or (a.title and b.title and a.notice != b.notice):
        return True
    if _other_numbers(a, b):
        return True
    same_doi, same_place = _equal(a.doi, b.doi), _same_place(a, b)
    if not same_doi and (_years_apart(a, b) or _differ(a.volume, b.volume)):
        return True
    titles, same_abstract = wording(a.title, b.title), _equal(a.abstract, b.abstract)
    if titles > Wording.SAME and (_differ(a.page, b.page) or _other_abstract(a, b)):
        return True
    if titles is Wording.UNRELATED and not (same_abstract or (same_doi and same_place)):
        return True  # unless one is a translation
    if same_doi or same_place:  # the abstracts of a meeting may share either
        return titles >= Wording.CHANGED and _other_authors(a, b)
    # An article's number may stand for its pages, but then the rest agrees.
    if _other_abstract(a, b) or (_differ(a.page, b.page) and _other_authors(a, b)):
        return True
    if titles > Wording.SAME and _elsewhere(a, b):
        return True
    if same_abstract or _same_row(a, b):
        return False
    if (a.telling or b.telling) and titles < Wording.CHANGED:
        return False
    # The titles don't show one paper, so all else must.
    if _elsewhere(a, b) or _other_journal(a, b) or not a.names & b.names:
        return True
    # One group's papers share some authors and many words.
    return titles >= Wording.CHANGED and not (a.names <= b.names or b.names <= a.names)


def one_paper(a: Facts, b: Facts) -> bool:
    """Tell plain copies, which ``two_papers`` may still overrule."""
    if _equal(a.pmid, b.pmid) or _same_row(a, b):
        return True
    if _other_authors(a, b):
        return False
    if _equal(a.doi, b.doi):
        return not _differ(a.title, b.title) or fuzz.partial_ratio(a.title, b.title) >= _SAME_TEXT
    if a.title != b.title or _elsewhere(a, b):
        return False
    if _equal(a.abstract, b.abstract) or (_same_place(a, b) and a.names & b.names):
        return True
    return a.telling and not _other_abstract(a, b)


def doubtful(a: Facts, b: Facts) -> bool:
    """Tell whether two records that the rules allow in one cluster could yet be two papers."""
    titles, shared = wording(a.title, b.title), bool(a.names & b.names)
    if _equal(a.pmid, b.pmid):
        return titles >= Wording.CHANGED and (_elsewhere(a, b) or not shared)
    same_abstract = _equal(a.abstract, b.abstract)
    if titles >= Wording.CHANGED or (titles is Wording.LONGER and not same_abstract):
        return True
    if _equal(a.doi, b.doi):
        return _other_authors(a, b)
    if _other_authors(a, b) or _other_abstract(a, b):
        return True
    if _same_place(a, b):
        return False
    # A column has one short title, and often one author, all year.
    return _elsewhere(a, b) or not (same_abstract or (a.telling and b.telling))
