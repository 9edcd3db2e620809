"""The few words in which the titles of two different papers may differ."""

import re
from difflib import SequenceMatcher
from enum import IntEnum

from linkagekit._strings.text import word_set, words

# What databases append to a title. A note that an erratum exists is on the paper itself.
_NOTES = re.compile(
    r"[\[(]\s*(?:(?:published )?errat\w+ (?:appears?|in)\b|retracted (?:article|in)\b"
    r"|retraction in\b|see comments?|\d+ refs|review\s*\]).*"
    r"|^\W*(?:retracted|withdrawn)(?: article)?:"
    r"|\[(?:article in \w+|chinese|czech|danish|dutch|french|german|hungarian|italian|japanese"
    r"|korean|norwegian|polish|portuguese|romanian|russian|spanish|swedish|turkish)\]\W*$",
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
# Not "a", which may name a vitamin. `notice` compares what kind of notice a title is.
_IDLE = word_set("the and erratum corrigendum")
_LINKING = word_set("a an of for in on to with")
# British spellings and plurals. No likeness of letters will do: "abduction" is not "adduction".
_SPELLINGS = {
    re.compile(r"[ao]e(?=\w\w)"): "e",
    re.compile(r"(?<=\w\w)our"): "or",
    re.compile(r"(?<=\w\w[iy])z"): "s",
    re.compile(r"(?<=\w\w)ll(?=ed|ing)"): "l",
    re.compile(r"(?<=[a-z]{3})s\b"): "",
    re.compile(r"(?<=\w[bt])re\b"): "er",
}


class Wording(IntEnum):
    """How far two titles differ."""

    SAME = 0
    LONGER = 1  # one goes on where the other ends, as with a subtitle
    CHANGED = 2
    UNRELATED = 3  # most of the shorter one's words are not in the other


def plain_title(title: str) -> str:
    """Fold a title, less the notes that databases add to it."""
    return words(_NOTES.sub("", title).replace("+", " plus "))  # HER2+ is not HER2-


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


def numbers(plain: str) -> tuple[str, ...]:
    """List a title's numbers, whether in digits, Roman numerals or words."""
    spelled = (_NUMERALS[word] for word in plain.split() if word in _NUMERALS)
    return (*spelled, *re.findall(r"[1-9]\d*", plain))


def _terms(plain: str) -> list[str]:
    start = _LEADING.match(plain)
    rest = re.sub(r"^an? ", "", plain[start.end() :] if start else plain)
    text = " ".join(_NUMERALS.get(word, word) for word in rest.split() if word not in _IDLE)
    for spelling, usual in _SPELLINGS.items():
        text = spelling.sub(usual, text)
    return text.split()


def wording(plain: str, other: str) -> Wording:
    """Compare two titles word by word, in order. A missing title differs from none."""
    if not (plain and other) or plain.replace(" ", "") == other.replace(" ", ""):
        return Wording.SAME
    a, b = sorted([_terms(plain), _terms(other)])  # difflib's result may depend on the order
    found = Wording.SAME
    for _, i, i_end, j, j_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        if "".join(a[i:i_end]) != "".join(b[j:j_end]):  # "non linear" is "nonlinear"
            found = max(found, Wording.LONGER if i == len(a) or j == len(b) else Wording.CHANGED)
    fewer, more = sorted([set(a) - _LINKING, set(b) - _LINKING], key=len)
    unrelated = found is Wording.CHANGED and 2 * len(fewer & more) < len(fewer)
    return Wording.UNRELATED if unrelated else found
