"""Finding the records of one paper: the linker's scores, held to the rules of citations."""

import warnings
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.constraints import CannotLink, constrained
from linkagekit._support import Bools, Floats, Ints, NoCandidatesError, warn
from linkagekit.errors import LinkagekitWarning, ModelWarning
from linkagekit.linking import dedupe
from linkagekit.resolvers import AverageLinkage
from linkagekit.screening._citations.citation import Citation
from linkagekit.screening._citations.facts import Facts
from linkagekit.screening._citations.rules import doubtful, one_paper, two_papers
from linkagekit.screening._citations.tables import as_citations

_KINDS = {
    **dict.fromkeys(["title", "abstract", "authors", "journal"], "text"),
    "year": "number",
    **dict.fromkeys(["volume", "issue", "page"], "code"),
    **dict.fromkeys(["doi", "pmid"], "identifier"),
}


def dedupe_citations(papers: Any, *, seed: int = 0, progress: bool = True) -> pd.Series:
    """Find the records that describe one paper.

    :func:`~linkagekit.linking.dedupe` scores the pairs, and rules overrule it. Plain copies are
    joined, however few the records. Records never share a cluster if their DOIs, PMIDs or parts
    differ, or if one is an erratum, retraction or reply; :doc:`/citations` lists the rules.

    Parameters
    ----------
    papers
        A table as from :func:`read_citations`, or with the headers that it knows, such as BibTeX's
        ``author`` and ``number``. Other columns are not compared. Join several tables with
        ``pd.concat(tables, ignore_index=True)``.
    seed
        Seeds the linker.
    progress
        Show a bar if the work takes long.

    Returns
    -------
    Series
        A cluster for each paper, on the papers' ids, numbered from 0 in order of appearance.

    Warns
    -----
    ModelWarning
        Names every cluster that could hold two papers, as when its titles differ in a word.

    Examples
    --------
    >>> title = "Aspirin after a minor stroke"
    >>> papers = pd.DataFrame({"title": [title, title.upper() + ".", "Erratum: " + title]})
    >>> dedupe_citations(papers).tolist()
    [0, 0, 1]
    """
    table = as_citations(papers, markup=True)[list(Citation._fields)]
    facts = [Facts.of(Citation._make(row)) for row in table.itertuples(index=False)]
    records = pd.DataFrame(facts, columns=list(Facts._fields), dtype=object).assign(
        authors=table["authors"].to_numpy(), journal=table["journal"].to_numpy()
    )
    codes, distinct = pd.factorize(pd.Series(facts, dtype=object))

    def holds(rule: Callable[[Facts, Facts], bool], a: Ints, b: Ints) -> Bools:
        return np.fromiter(map(rule, distinct.to_numpy()[a], distinct.to_numpy()[b]), bool, len(a))

    i, j = _sharing_a_key(facts)
    plain = holds(one_paper, codes[i], codes[j])
    copies = _on_rows(i[plain], j[plain], np.ones(plain.sum()))
    scores = pd.concat([copies, _linker_scores(records, seed, progress)])
    scores = scores[~scores.index.duplicated()]
    i, j = _rows(scores.index)
    apart = CannotLink(codes, codes, lambda a, b: holds(two_papers, a, b))

    def cluster(chosen: Bools) -> Ints:
        return AverageLinkage().resolve(scores[chosen], records.index).to_numpy()

    label = constrained(cluster, i, j, scores.to_numpy(), [apart])
    _warn_of_doubt(facts, label, table.index)
    return pd.Series(pd.factorize(label)[0], table.index, np.int64, "cluster")


def _rows(pairs: pd.Index) -> tuple[Ints, Ints]:
    i, j = np.sort([pairs.get_level_values(side).to_numpy(np.int64) for side in (0, 1)], axis=0)
    return i, j


def _pairs_within(key: pd.Series) -> tuple[Ints, Ints]:
    """Pair the rows that have one key. A missing key pairs with none."""
    rows = key.dropna().rename("key").rename_axis("row").reset_index()
    both = rows.merge(rows, on="key")
    i, j = both["row_x"].to_numpy(np.int64), both["row_y"].to_numpy(np.int64)
    return i[i < j], j[i < j]


def _sharing_a_key(facts: list[Facts]) -> tuple[Ints, Ints]:
    """Give every pair of rows that ``one_paper`` could accept."""
    keys = (
        [one.pmid for one in facts],
        [one.doi for one in facts],
        [one.title if one.telling else "" for one in facts],
        [one.abstract and f"{one.abstract} {one.title}" for one in facts],
        [one.page and f"{one.page} {one.title}" for one in facts],
        [one.title and one.year and f"{one.year} {one.title}" for one in facts],
        [one.title and one.names and (one.names, one.title) for one in facts],
        [one if one_paper(one, one) else "" for one in facts],
    )
    found = (_pairs_within(pd.Series([k or None for k in key], dtype=object)) for key in keys)
    i, j = np.unique(np.hstack([np.array(pairs) for pairs in found]), axis=1)
    return i, j


def _linker_scores(records: pd.DataFrame, seed: int, progress: bool) -> pd.Series:
    fields = {name: kind for name, kind in _KINDS.items() if records[name].any()}
    nothing = _on_rows(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    if not fields or not len(records):
        return nothing
    with warnings.catch_warnings():
        # Its doubts are of links that the rules go on to change, and name options that we lack.
        warnings.simplefilter("ignore", LinkagekitWarning)
        try:
            result = dedupe(records[list(fields)], fields=fields, seed=seed, progress=progress)
        except NoCandidatesError:
            return nothing  # no two records are alike
    return _on_rows(*_rows(result.scores.index), result.scores.to_numpy())


def _on_rows(i: Ints, j: Ints, scores: Floats) -> pd.Series:
    return pd.Series(scores, pd.MultiIndex.from_arrays([i, j]), float)


def _warn_of_doubt(facts: list[Facts], label: Ints, ids: pd.Index) -> None:
    clusters: dict[int, list[int]] = {}
    for row, cluster in enumerate(label.tolist()):
        clusters.setdefault(cluster, []).append(row)
    # Every pair counts, as a vague record may have joined two that were never scored.
    named = [
        tuple(ids[rows].tolist())
        for rows in clusters.values()
        if any(doubtful(facts[i], facts[j]) for i, j in combinations(rows, 2))
    ]
    if named:
        warn(
            ModelWarning,
            f"Records were joined although they differ in wording, authors or place, or have "
            f"little to go by, in {len(named):,} of the clusters. Compare them, and give a record "
            f"that is another paper a cluster of its own: {named!r}",
        )
