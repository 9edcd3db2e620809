"""The few words in which the titles of two different papers may differ."""

import re

from linkagekit._strings.text import words

# What databases append to a title. A note that an erratum exists is on the paper itself.
_NOTES = re.compile(
    r"[\[(]\s*(?:(?:published )?errat\w+ (?:appears?|in)\b|retracted (?:article|in)\b"
    r"|retraction in\b|see comments?|\d+ refs|review\s*\]).*"
    r"|^\W*(?:retracted|withdrawn)(?: article)?:",
    re.I,
)
_NOTICES = {
    "correction": r"errat(?:um|a)|corrigend(?:um|a)|(?:author |publisher )?corrections?|addendum",
    "retraction": r"(?:notice of )?retraction(?: notice| note)?",
    "concern": r"(?:editorial )?expression of concern",
    "reply": r"(?:the )?(?:authors? )?(?:reply|response|rejoinder)|in (?:reply|response)",
    "comment": r"comments?|commentary|re|letter (?:regarding|re)|discussion",
}
_LEADING = re.compile(
    "(?:{})(?: to| on| for| of)?(?: |$)".format(
        "|".join(f"(?P<{name}>{pattern})" for name, pattern in _NOTICES.items())
    )
)
_TRAILING = {name: re.compile(f"(?:^| )(?:{pattern})$") for name, pattern in _NOTICES.items()}
# Web of Science and Embase give a correction the paper's title, and then where the paper appeared.
_CORRECTED_PLACE = re.compile(
    r"\(vol\.? \w+, (?:pg|artn?)\b|\(\w+, 10\.\d{4}|\([^()]+ \((?:19|20)\d\d\),? \d", re.I
)
_CORRECTING = re.compile(r"\W*(this corrects the article|reports an error in)", re.I)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_SPELLED = "one two three four five six seven eight nine ten eleven twelve"
_ORDINAL = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMERALS = {
    word: str(value)
    for listed in (_ROMAN, _SPELLED, _ORDINAL)
    for value, word in enumerate(listed.split(), 1)
}
_PART = re.compile(
    r"\b(?:part|pt|teil|partie|parte|deel) ?(\d+|[a-h]|" + "|".join(_NUMERALS) + r")\b"
)


def plain_title(title: str) -> str:
    """Fold a title, less the notes that databases add to it."""
    return words(_NOTES.sub("", title))


def notice(title: str, abstract: str) -> str:
    """Name what a record says it is: a correction of a paper, a reply to one, and so on.

    "Correction of scoliosis" gets a name too. That does no harm, as its copies get the same one,
    and its own erratum gets two.
    """
    rest, found = plain_title(title), []
    while start := _LEADING.match(rest):
        rest = rest[start.end() :]
        found.append(str(start.lastgroup))
    found += [name for name, ending in _TRAILING.items() if ending.search(rest)]
    if not found and (
        _CORRECTED_PLACE.search(_NOTES.sub("", title)) or _CORRECTING.match(abstract)
    ):
        return "correction"
    return " ".join(sorted(found))


def part(plain: str) -> str:
    found = _PART.search(plain)
    return _NUMERALS.get(found[1], found[1]) if found else ""


def numbers(plain: str) -> frozenset[str]:
    """Collect a title's numbers, whether in digits, Roman numerals or words."""
    spelled = (_NUMERALS[word] for word in plain.split() if word in _NUMERALS)
    return frozenset([*spelled, *re.findall(r"[1-9]\d*", plain)])
