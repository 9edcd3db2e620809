"""The kind of a reference, as one of RIS's codes."""

import re

from linkagekit._strings.text import word_set

_CODES = word_set(
    "ABST ADVS AGGR ANCIENT ART BILL BLOG BOOK CASE CHAP CHART CLSWK COMP CONF CPAPER CTLG DATA "
    "DBASE DICT EBOOK ECHAP EDBOOK EJOUR ELEC ENCYC EQUA FIGURE GEN GOVDOC GRANT HEAR ICOMM INPR "
    "JFULL JOUR LEGAL MANSCPT MAP MGZN MPCT MULTI MUSIC NEWS PAMP PAT PCOMM RPRT SER SLIDE SOUND "
    "STAND STAT THES UNPB VIDEO WEB"
)
# The names of BibTeX, EndNote, Zotero and the databases. The first that fits decides.
_NAMES = {
    "JOUR": "journal|book ?review",
    "CHAP": "chapter|book ?section|inbook|incollection",
    "CONF": "conference|proceeding",
    "THES": "thesis|dissertation",
    "BOOK": "book",
    "RPRT": "^(tech(nical)? ?)?report",
    "PAT": "patent",
    "NEWS": "newspaper",
    "MGZN": "magazine",
    "UNPB": "unpublished|preprint|manuscript",
    "ELEC": "web ?page|online",
    "DATA": "data ?set",
    "COMP": "software|computer ?program",
}
_IN_JOURNALS = "article|review|letter|editorial|note|errat|correction|abstract|survey|trial|^j$"


def reference_type(name: str) -> str:
    """Give the code for a type's name: ``GEN`` if it is unknown, and nothing if it is absent."""
    if not name or name.upper() in _CODES:
        return name.upper()
    for code, pattern in (*_NAMES.items(), ("JOUR", _IN_JOURNALS)):
        if re.search(pattern, name, re.I):
            return code
    return "GEN"
