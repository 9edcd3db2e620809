"""One row for each paper, from a search's exports and the papers already screened."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._strings.text import words
from linkagekit._support import Ints, warn
from linkagekit._values.texts import as_text
from linkagekit.errors import DataWarning, InputError
from linkagekit.screening._answers import BLANK, EXCLUDE, INCLUDE, prevailing
from linkagekit.screening._citations.citation import Citation
from linkagekit.screening._citations.decisions import DECISION, own_decisions
from linkagekit.screening._citations.dedupe import dedupe_citations
from linkagekit.screening._citations.prisma import ORIGINS, origins
from linkagekit.screening._citations.tables import as_citations

# A record counts as a result of the search only if its paper has none of an earlier stage.
_EXPORTED, _ANNOTATED, _LISTED = range(3)
_NAMING = "title abstract authors journal year volume issue pages doi pmid"
_AMBIGUOUS = -1


def merge_citations(
    exports: Any,
    *,
    included: Any = (),
    excluded: Any = (),
    seed: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """Keep each paper's copy with the longest abstract, and any decision on one of its copies.

    Parameters
    ----------
    exports
        A table as from :func:`read_citations`, or a list of them. A column ``source`` names the
        database. A column ``decision`` is read, and marks its table as screened: like those below,
        its records are results of the search only if no plain export has their paper.
    included, excluded
        Papers that were screened already, in the same form.
    seed, progress
        As for :func:`dedupe_citations`, which finds the copies. A screened record also joins the
        exported row that it repeats, however short its title.

    Returns
    -------
    DataFrame
        A numbered row for each paper. ``decision`` is ``"include"``, ``"exclude"``, ``"unsure"``
        or missing; if copies disagree, the paper is included, with a warning. ``copies`` counts
        its records in the search, and ``identified_from`` lists their sources, from which
        :func:`prisma_counts` gives the whole diagram.

    Examples
    --------
    >>> export = pd.DataFrame({"title": ["Aspirin after a minor stroke"] * 2 + ["Gout"]})
    >>> papers = merge_citations(export, excluded=export[2:])
    >>> papers["copies"].tolist(), papers["decision"].dropna().to_dict()
    ([2, 1], {1: 'exclude'})
    """
    given = ((BLANK, exports), (INCLUDE, included), (EXCLUDE, excluded))
    parts = [
        _prepared(table, answer)
        for answer, tables in given
        for table in (tables if isinstance(tables, list | tuple) else [tables])
    ]
    if not (parts := [part for part in parts if len(part[0])]):
        raise InputError("There are no citations to merge. Check the files that were read.")
    tables, stages = zip(*sorted(parts, key=lambda part: part[1]), strict=True)
    records = pd.concat([table.astype(object) for table in tables], ignore_index=True)
    table_of = np.repeat(np.arange(len(tables)), list(map(len, tables)))
    stage = pd.Series(np.array(stages)[table_of])
    clusters = dedupe_citations(records.set_axis(_places(records)), seed=seed, progress=progress)
    clusters = _join_repeats(records, clusters.set_axis(records.index), stage, table_of)

    searched = stage == stage.groupby(clusters).transform("min")
    sources = pd.Series(origins(records))[searched].groupby(clusters)
    found = {paper: list(chain.from_iterable(lists)) for paper, lists in sources}
    votes = {paper: set().union(*sets) for paper, sets in records[DECISION].groupby(clusters)}
    fullest = records["abstract"].map(len).groupby(clusters).idxmax()
    fullest = fullest.drop(_AMBIGUOUS, errors="ignore")
    disputed = [votes[paper] >= {INCLUDE, EXCLUDE} for paper in fullest.index]
    _warn(records.loc[fullest[disputed]], "were both included and excluded, and count as included")
    _warn(
        records[clusters == _AMBIGUOUS],
        "that were screened each fit several exported ones, which stay unread. Give them their "
        "authors, years or DOIs",
    )
    papers: pd.DataFrame = records.loc[fullest].drop(columns=DECISION).reset_index(drop=True)
    for column in papers.columns[len(Citation._fields) :]:
        papers[column] = papers[column].infer_objects()
    lists = [[name.replace(";", ",") for name in found[paper]] for paper in fullest.index]
    papers["copies"] = list(map(len, lists))
    papers[ORIGINS] = pd.Series(map("; ".join, lists), dtype=object)
    papers[DECISION] = pd.Series(
        [prevailing(votes[p]) or None for p in fullest.index], dtype=object
    )
    return papers


def _prepared(papers: Any, answer: str) -> tuple[pd.DataFrame, int]:
    """Give a table's citations, each with the set of answers on it, and the table's stage."""
    if isinstance(papers, pd.DataFrame):
        papers = papers.reset_index(drop=True)
    table = as_citations(papers, markup=False)
    own = own_decisions(table, repr(origins(table[:1])[0][0]) if len(table) else "the papers")
    if own is None:
        table = table.rename(columns={DECISION: f"original {DECISION}"})
    else:
        table = table.drop(columns=[own.name])
    answers = [BLANK] * len(table) if own is None else own.tolist()
    table[DECISION] = pd.Series([{answer, one} for one in answers], dtype=object)
    return table, _LISTED if answer else _EXPORTED if own is None else _ANNOTATED


def _places(records: pd.DataFrame) -> list[str]:
    """Name records for the warnings, so that a reader can find them in the files."""
    sources = pd.Series(map(as_text, records.get("source", [""] * len(records))), dtype=object)
    numbers = sources.groupby(sources).cumcount() + 1
    return [f"{source} #{n}".lstrip() for source, n in zip(sources, numbers, strict=True)]


def _join_repeats(
    records: pd.DataFrame, clusters: pd.Series, stage: pd.Series, table_of: Ints
) -> pd.Series:
    """Join each stray screened record to the earlier row that it repeats.

    In a search, two records named "Editorial" may well be two papers. But a screened one came from
    the search, so it is enough that it agrees in every column that both sides fill.
    """
    turns: Counter[tuple[int, ...]] = Counter()
    for table in np.unique(table_of[stage > stage.min()]):
        own = table_of == table
        earlier = (stage < stage[own].min()) & (clusters != _AMBIGUOUS)
        strays = own & ~clusters.isin(clusters[earlier])
        if not strays.any():
            continue
        texts = records.loc[own | earlier, _NAMING.split()].map(words)
        filled = texts != ""
        shared = filled.loc[records.index[own]].any() & filled.loc[records.index[earlier]].any()
        keys = pd.Series(map(tuple, texts.loc[:, shared].to_numpy()), texts.index, object)
        rows: dict[tuple[str, ...], list[int]] = {}
        for row in records.index[earlier]:
            rows.setdefault(keys[row], []).append(row)
        for row in records.index[strays]:
            if not any(keys[row]) or not (fitting := rows.get(keys[row])):
                continue
            papers = tuple(clusters[fitting].unique())
            # Rows that nothing tells apart take the screened copies in turn.
            alike = len(papers) == 1 or len(texts.loc[fitting].drop_duplicates()) == 1
            paper = papers[turns[papers] % len(papers)] if alike else _AMBIGUOUS
            turns[papers] += 1
            clusters = clusters.mask(clusters == clusters[row], paper)
    return clusters


def _warn(records: pd.DataFrame, problem: str) -> None:
    if titles := [title[:60] for title in records["title"]]:
        warn(DataWarning, f"{len(titles):,} of the papers {problem}: {titles[:10]}.")
