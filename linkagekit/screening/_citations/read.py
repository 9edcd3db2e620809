"""Reading citations from a file of any supported format."""

import codecs
import re
from collections.abc import Iterable

import pandas as pd

from linkagekit._files.arrow import PARQUET
from linkagekit._files.delimited import parse_delimited
from linkagekit._files.limits import MAX_BYTES, ZIP, decode, file_name, read_bytes
from linkagekit._files.spreadsheet import unguarded
from linkagekit._storage import PathLike
from linkagekit._support import warn
from linkagekit._values.texts import as_text
from linkagekit.errors import DataWarning, FileFormatError
from linkagekit.records import read_table
from linkagekit.screening._citations.bibtex import BIBTEX_START, parse_bibtex
from linkagekit.screening._citations.citation import Citation, citation_frame
from linkagekit.screening._citations.decisions import (
    DECISION,
    FORMAT_COLUMN,
    from_keywords,
    from_words,
    is_ours,
)
from linkagekit.screening._citations.endnote import ENDNOTE_ROOTS, parse_endnote
from linkagekit.screening._citations.medline import MEDLINE_START, parse_medline
from linkagekit.screening._citations.pubmed_xml import PUBMED_ROOTS, parse_pubmed
from linkagekit.screening._citations.ris import RIS_START, WITH_DECISIONS, parse_ris
from linkagekit.screening._citations.tables import (
    columns_named,
    from_table,
    has_text,
    with_own_columns,
)
from linkagekit.screening._citations.web_of_science import (
    WEB_OF_SCIENCE_START,
    parse_web_of_science,
)
from linkagekit.screening._citations.xml import xml_events

_DECLARED = re.compile(rb"""<\?xml[^>]{0,40}encoding=["']([\w-]{1,30})""")
_TAB_DELIMITED_TAGS = re.compile(r"PT\t|([A-Z][A-Z\d]\t){5}")
_HEAD = 2**14  # notes on the export may come first, such as Ovid's <1>, or comments in BibTeX
_KNOWN = "PubMed XML, MEDLINE, RIS, BibTeX, EndNote XML or Web of Science text"
_FORMATS = f"Export it as {_KNOWN}, or as CSV with a title column."


def read_citations(
    path: PathLike, *, encoding: str | None = None, max_bytes: int = MAX_BYTES
) -> pd.DataFrame:
    """Read the export of a database or reference manager, gzipped or not.

    The format is recognised by content: PubMed or EndNote XML, a table, or, with the ``screening``
    extra, RIS, MEDLINE, BibTeX or Web of Science's plain text. Nothing is fetched: no DTD and no
    external entity.

    Parameters
    ----------
    path
        The file. A table may be delimited text, Excel or Parquet.
    encoding
        The text's encoding. Without it, what is not Unicode is read as Windows-1252, with a
        warning.
    max_bytes
        The limit on the file's size, both before and after decompression.

    Returns
    -------
    DataFrame
        A numbered row for each citation, with the text columns ``title``, ``abstract``,
        ``authors``, ``journal``, ``year``, ``volume``, ``issue``, ``pages``, ``doi``, ``pmid``,
        ``keywords``, ``urls`` and ``reference_type``; what is absent is ``""``. A table's other
        columns follow, and its own columns of the last three names stay as they are. Decisions
        from :func:`write_citations` are in ``decision``: booleans, or words if any is unsure.

    Raises
    ------
    FileFormatError
        If the file is damaged, too large or of another kind, or holds no citation.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "export.csv")
    ...     _ = path.write_text("Article Title,Publication Year\\nOn <i>E. coli</i>,2020\\n")
    ...     read_citations(path).loc[0, ["title", "abstract", "year"]].tolist()
    ['On E. coli', '', '2020']
    """
    name, data = file_name(path), read_bytes(path, max_bytes)
    if data.startswith(ZIP) or (data.startswith(PARQUET) and b"\0" in data):
        papers = _from_table(read_table(path, max_bytes=max_bytes), name)
    else:
        declared = _DECLARED.match(data)
        text = decode(data, name, encoding or (declared[1].decode() if declared else None))
        marked = data.startswith(codecs.BOM_UTF8)
        del data
        papers = _from_text(text, name, marked)
    if papers.empty:
        raise FileFormatError(f"{name} holds no citations. Check the search, and export it again.")
    blank = int(((papers["title"] == "") & (papers["abstract"] == "")).sum())
    if blank == len(papers):
        raise FileFormatError(f"No citation in {name} has a title or an abstract. {_FORMATS}")
    if blank:
        warn(
            DataWarning,
            f"{name} has citations with neither title nor abstract: {blank:,}. They were kept.",
        )
    untitled = int((papers["title"] == "").sum()) - blank
    if 2 * untitled >= len(papers) - blank:  # a few are usual
        warn(
            DataWarning,
            f"{name} has citations with an abstract but no title: {untitled:,} of "
            f"{len(papers):,}. Export the titles too, or in a table name their column 'title'.",
        )
    return papers


def _from_text(text: str, name: str, marked: bool) -> pd.DataFrame:
    """``marked`` says that the file began with UTF-8's byte-order mark, as our tables do."""
    head = re.sub(r"\r\n?", "\n", text.lstrip()[:_HEAD].replace("\xa0", " "))
    if not head:
        return citation_frame([])
    if WEB_OF_SCIENCE_START.match(head):
        return _from_records(parse_web_of_science(text, name), name)
    if re.match(r"<[^\d]", head):
        return _from_xml(text.lstrip(), name)
    found = _tagged_format(head)
    if found is MEDLINE_START:
        return _from_records(parse_medline(text, name), name)
    if found is BIBTEX_START:
        return _from_records(parse_bibtex(text, name), name)
    mark = head.partition("\n")[0]
    ours = mark.startswith("Provider:") and is_ours(mark, name)
    if found is RIS_START or ours:
        papers = citation_frame(parse_ris(text, name), markup=not ours)
        return from_keywords(papers, name, expected=ours and WITH_DECISIONS in mark)
    try:
        if _TAB_DELIMITED_TAGS.match(head):  # Web of Science, which does not escape quotes
            table = parse_delimited(text, name, separator="\t", quote=None, header_row=1).frame
        else:
            table = parse_delimited(text, name).frame
    except FileFormatError as error:
        raise FileFormatError(
            f"{name} is not {_KNOWN}; export it as one of those. Nor can it be read as a table: "
            f"{error} (Such options are read_table's, whose result a Screener also takes.)"
        ) from error
    if marked and "'" in text:
        table = table.map(unguarded, na_action="ignore").astype(table.dtypes)
    return _from_table(table, name)


def _from_records(citations: Iterable[Citation], name: str) -> pd.DataFrame:
    return from_keywords(citation_frame(citations), name, expected=False)


def _tagged_format(head: str) -> re.Pattern[str] | None:
    """Give the pattern that matches first, as a record or a table's cell may quote another."""
    if has_text(re.split(r"[,;\t]", head.partition("\n")[0])):
        return None
    found = (pattern.search(head) for pattern in (MEDLINE_START, RIS_START, BIBTEX_START))
    return next((one.re for one in sorted(filter(None, found), key=re.Match.start)), None)


def _from_xml(text: str, name: str) -> pd.DataFrame:
    events = xml_events(text, name)
    root = next(events)[1].tag
    if root in PUBMED_ROOTS:
        return from_keywords(
            citation_frame(parse_pubmed(events), markup=False), name, expected=False
        )
    if root in ENDNOTE_ROOTS:
        return _from_records(parse_endnote(events), name)
    raise FileFormatError(
        f"{name} is not a citation file: it is XML or HTML that starts with <{root}>, where "
        f"PubMed's has <PubmedArticleSet> and EndNote's <xml>. {_FORMATS}"
    )


def _from_table(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if not has_text(table.columns):
        raise FileFormatError(
            f"{name} is not a citation file: read as a table, it has no title or abstract column, "
            f"only {[column[:30] for column in table.columns[:10]]!r}. {_FORMATS}"
        )
    for mark in columns_named(table, FORMAT_COLUMN):
        if is_ours(" ".join(set(map(as_text, table[mark]))), name):
            headers = dict.fromkeys(columns_named(table, DECISION)[:1], DECISION)
            own = table.drop(columns=mark).rename(columns=headers)
            papers = with_own_columns(from_table(own, markup=False), own, text=True)
            return from_keywords(from_words(papers, name), name, expected=False)
    papers = from_table(table)
    decided = from_keywords(papers, name, expected=False)
    # Keywords that held decisions have been through a reference manager, and now lack them.
    own = table if decided is papers else table.drop(columns="keywords", errors="ignore")
    return with_own_columns(decided, own, text=False)
