"""The numbers for a PRISMA flow diagram."""

from typing import Any

import pandas as pd

from linkagekit._columns.frames import as_records
from linkagekit._values.texts import as_text
from linkagekit.errors import InputError
from linkagekit.screening._citations.decisions import (
    DECISION,
    as_decisions,
    not_decisions,
    on_papers,
)
from linkagekit.screening._citations.tables import TABLE


def prisma_counts(
    papers: Any, *, clusters: pd.Series | None = None, decisions: pd.Series | None = None
) -> pd.Series:
    """Count the records at each step of a PRISMA flow diagram, up to the search for full texts.

    Parameters
    ----------
    papers
        Every record that the searches found, duplicates included. A column ``source`` names each
        one's database.
    clusters
        Each record's cluster, as from :func:`dedupe_citations`. Without it, none is a duplicate.
    decisions
        A boolean Series on the records' ids: True to include, and missing or absent where unread.
        By default, the papers' own boolean column ``decision``, if they have one. A decision on
        one copy holds for its cluster; if copies disagree, the paper is included.

    Returns
    -------
    Series
        ``identified``; ``identified from`` each source, if sources are known; ``duplicates
        removed``; ``after duplicates``; ``not screened``; ``screened``; ``excluded``; and
        ``included``, which are the reports to be sought for retrieval.

    Examples
    --------
    >>> papers = pd.DataFrame({"source": ["PubMed", "PubMed", "Embase", "Embase"]})
    >>> clusters, decisions = pd.Series([0, 1, 1, 2]), pd.Series({0: False, 2: True})
    >>> prisma_counts(papers, clusters=clusters, decisions=decisions)
    identified                4
    identified from PubMed    2
    identified from Embase    2
    duplicates removed        1
    after duplicates          3
    not screened              1
    screened                  2
    excluded                  1
    included                  1
    Name: records, dtype: int64
    """
    table = as_records(papers, TABLE)
    ids = table.index
    clusters = ids.to_series() if clusters is None else on_papers(clusters, ids, "clusters")
    if clusters.hasnans:
        raise InputError(
            f"clusters has none for {clusters.isna().sum():,} of the papers, such as "
            f"{ids[clusters.isna()].tolist()[0]!r}. Pass dedupe_citations(papers) for all of them."
        )
    if decisions is None:
        own = DECISION in table and not not_decisions(table[DECISION])
        decisions = table[DECISION] if own else pd.Series(dtype="boolean")
    verdicts = as_decisions(decisions, ids).groupby(pd.factorize(clusters)[0]).max()
    screened, included = verdicts.count(), verdicts.sum()
    sources = pd.Series(map(as_text, table.get("source", ())), dtype=object)
    named = sources.where(sources != "", "an unknown source") if sources.any() else sources[:0]
    counts = {
        "identified": len(table),
        **{f"identified from {name}": n for name, n in named.value_counts(sort=False).items()},
        "duplicates removed": len(table) - len(verdicts),
        "after duplicates": len(verdicts),
        "not screened": len(verdicts) - screened,
        "screened": screened,
        "excluded": screened - included,
        "included": included,
    }
    return pd.Series(counts, dtype="int64", name="records")
