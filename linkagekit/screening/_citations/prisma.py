"""The numbers for a PRISMA flow diagram."""

from collections import Counter
from itertools import chain
from typing import Any

import pandas as pd

from linkagekit._columns.frames import as_records
from linkagekit._values.texts import as_text
from linkagekit.errors import InputError
from linkagekit.screening._answers import EXCLUDE, INCLUDE, prevailing
from linkagekit.screening._citations.citation import members
from linkagekit.screening._citations.decisions import as_decisions, on_papers, own_decisions
from linkagekit.screening._citations.tables import TABLE

ORIGINS = "identified_from"
_UNKNOWN = "an unknown source"


def origins(table: pd.DataFrame) -> list[list[str]]:
    """Name the source of each record that a row stands for: one, unless it was merged."""
    merged, sources = (map(as_text, table.get(c, [""] * len(table))) for c in (ORIGINS, "source"))
    return [members(a) or [b or _UNKNOWN] for a, b in zip(merged, sources, strict=True)]


def prisma_counts(
    papers: Any, *, clusters: pd.Series | None = None, decisions: pd.Series | None = None
) -> pd.Series:
    """Count the records at each step of a PRISMA flow diagram, up to the search for full texts.

    Parameters
    ----------
    papers
        Every record that the searches found, duplicates included. A column ``source`` names each
        one's database. Or the result of :func:`merge_citations`, which needs no ``clusters``.
    clusters
        Each record's cluster, as from :func:`dedupe_citations`. Without it, none is a duplicate.
    decisions
        A Series on the records' ids, with values as for :meth:`ActiveScreener.teach`. By default,
        the papers' own column ``decision``. Those that are missing, absent or unsure are not
        screened. A decision on one copy holds for its cluster; if copies disagree, the paper is
        included.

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
        decisions = own_decisions(table, "the papers")
    answers = as_decisions(pd.Series(dtype=object) if decisions is None else decisions, ids)
    verdicts = answers.groupby(pd.factorize(clusters)[0]).agg(prevailing)
    screened, included = verdicts.isin([INCLUDE, EXCLUDE]).sum(), (verdicts == INCLUDE).sum()
    sources = Counter(chain.from_iterable(origins(table)))
    named = sources if set(sources) != {_UNKNOWN} else {}
    counts = {
        "identified": sources.total(),
        **{f"identified from {name}": n for name, n in named.items()},
        "duplicates removed": sources.total() - len(verdicts),
        "after duplicates": len(verdicts),
        "not screened": len(verdicts) - screened,
        "screened": screened,
        "excluded": screened - included,
        "included": included,
    }
    return pd.Series(counts, dtype="int64", name="records")
