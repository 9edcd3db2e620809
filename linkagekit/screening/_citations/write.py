"""Writing citations for reference managers."""

import os
from collections.abc import Iterator
from typing import Any

import pandas as pd

from linkagekit._columns.frames import as_records
from linkagekit._files.limits import file_name
from linkagekit._storage import PathLike, writing
from linkagekit.errors import InputError
from linkagekit.records import write_table
from linkagekit.screening._citations.citation import Citation, links, members
from linkagekit.screening._citations.decisions import (
    DECISION,
    FORMAT,
    FORMAT_COLUMN,
    KEYWORDS,
    as_decisions,
    own_decisions,
)
from linkagekit.screening._citations.ris import WITH_DECISIONS
from linkagekit.screening._citations.tables import TABLE, as_citations, with_own_columns

_TABLES = (".csv", ".tsv", ".xlsx")


def write_citations(papers: Any, path: PathLike, *, decisions: pd.Series | None = None) -> None:
    """Write citations as RIS or CSV, whole or not at all.

    :func:`read_citations` gives the citations back, with the decisions in a column ``decision``.

    Parameters
    ----------
    papers
        A table as from :func:`read_citations`, or with the headers that it knows. RIS holds the
        standard columns; CSV holds the others too, and the ids unless they are 0, 1, 2, ...
    path
        The file, whose name ends in ``.ris`` or ``.csv``; or else in ``.tsv`` or ``.xlsx``.
    decisions
        A Series on the papers' ids, with values as for :meth:`ActiveScreener.teach`, and missing
        or absent where unread. By default, the papers' own column ``decision``. In RIS a decision
        is the keyword ``linkagekit:include`` or ``linkagekit:exclude``, and unsure is unread.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from linkagekit.screening import read_citations
    >>> papers = pd.DataFrame({"title": ["Aspirin after stroke", "Aspirin in mice"]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "screened.csv")
    ...     write_citations(papers, path, decisions=pd.Series({0: True}))
    ...     read_citations(path)["decision"].tolist()
    [True, <NA>]
    """
    name, ending = file_name(path), os.path.splitext(path)[1].lower()
    if ending not in (".ris", *_TABLES):
        raise InputError(f"Can't tell what to write to {name}. End it in .ris or .csv.")
    table = as_citations(papers, markup=False)
    if (own := own_decisions(table, "the papers")) is not None:
        del table[own.name]
        decisions = own if decisions is None else decisions
    decided = None if decisions is None else as_decisions(decisions, table.index)
    if ending == ".ris":
        return _write_ris(table, path, decided)
    table = with_own_columns(table, as_records(papers, TABLE), text=True)
    if decided is not None:
        if DECISION in table:
            raise InputError(
                f"The papers have a column {DECISION!r} of their own, where the decisions would "
                "go. Rename or drop it."
            )
        table[DECISION] = decided
    write_table(table.assign(**{FORMAT_COLUMN: FORMAT}), path)


def _tags(paper: Citation, decision: Any) -> Iterator[tuple[str, str]]:
    start, _, end = paper.pages.partition("-")
    if not (start.isalnum() and end.isalnum()):
        start, end = paper.pages, ""
    keywords = members(paper.keywords) + ([KEYWORDS[decision]] if decision in KEYWORDS else [])
    yield "TY", paper.reference_type or ("JOUR" if paper.journal else "GEN")
    yield "TI", paper.title
    yield from (("AU", author) for author in members(paper.authors))
    yield from {"T2": paper.journal, "PY": paper.year, "VL": paper.volume}.items()
    yield from {"IS": paper.issue, "SP": start, "EP": end, "DO": paper.doi}.items()
    yield "AN", paper.pmid and f"PMID:{paper.pmid}"
    yield "AB", paper.abstract
    yield from (("KW", keyword) for keyword in keywords)
    yield from (("UR", url) for url in links(paper.urls))


def _write_ris(table: pd.DataFrame, path: PathLike, decisions: pd.Series | None) -> None:
    # rispy's writer would make an extra necessary, for no more than this loop.
    rows = table[list(Citation._fields)].itertuples(index=False)
    verdicts = [None] * len(table) if decisions is None else decisions.tolist()
    # The byte-order mark tells Windows programs the encoding; Scopus's exports have one too.
    with (
        writing(path) as temporary,
        temporary.open("w", encoding="utf-8-sig", newline="\r\n") as file,
    ):
        file.write(f"Provider: {FORMAT}{'' if decisions is None else WITH_DECISIONS}\n")
        file.write('Content: text/plain; charset="UTF-8"\n')
        for id, row, decision in zip(table.index, rows, verdicts, strict=True):
            tags = _tags(Citation._make(row), decision)
            record = "".join(f"{tag}  - {value}\n" for tag, value in tags if value)
            if odd := [c for c in set(record) if c == "\0" or "\ud800" <= c <= "\udfff"]:
                raise InputError(
                    f"Can't write {file_name(path)}: paper {id!r} holds {odd[0]!r}, which is not "
                    "text. Remove it from the value."
                )
            file.write(f"\n{record}ER  - \n")
