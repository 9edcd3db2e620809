"""Screening abstracts: reading citations, ranking them by relevance, and validating the ranking."""

from linkagekit.screening._citations.dedupe import dedupe_citations
from linkagekit.screening._citations.fetch import fetch_pubmed
from linkagekit.screening._citations.prisma import prisma_counts
from linkagekit.screening._citations.read import read_citations
from linkagekit.screening._citations.write import write_citations
from linkagekit.screening._inspect import top_terms, write_arff
from linkagekit.screening._ranking import recall_curve, work_saved
from linkagekit.screening._results import Validation
from linkagekit.screening._screener import Screener
from linkagekit.screening._transformers import NGrams, SelectTerms, SideColumns
from linkagekit.screening._validation import cross_validate, sweep

__all__ = [
    "NGrams",
    "Screener",
    "SelectTerms",
    "SideColumns",
    "Validation",
    "cross_validate",
    "dedupe_citations",
    "fetch_pubmed",
    "prisma_counts",
    "read_citations",
    "recall_curve",
    "sweep",
    "top_terms",
    "work_saved",
    "write_arff",
    "write_citations",
]
