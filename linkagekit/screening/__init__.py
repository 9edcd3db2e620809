"""Screening abstracts: reading citations, ranking them by relevance, and validating the ranking."""

from linkagekit.screening._active import ActiveScreener
from linkagekit.screening._citations.dedupe import dedupe_citations
from linkagekit.screening._citations.fetch import fetch_pubmed
from linkagekit.screening._citations.prisma import prisma_counts
from linkagekit.screening._citations.read import read_citations
from linkagekit.screening._citations.write import write_citations
from linkagekit.screening._cut_off import cut_off
from linkagekit.screening._inspect import top_terms, write_arff
from linkagekit.screening._merge import merge_citations
from linkagekit.screening._ranking import recall_curve, work_saved
from linkagekit.screening._results import Validation
from linkagekit.screening._screener import Screener
from linkagekit.screening._simulate import Simulation, simulate
from linkagekit.screening._stopping import Stopping
from linkagekit.screening._transformers import NGrams, SelectTerms, SideColumns
from linkagekit.screening._validation import cross_validate, sweep

__all__ = [
    "ActiveScreener",
    "NGrams",
    "Screener",
    "SelectTerms",
    "SideColumns",
    "Simulation",
    "Stopping",
    "Validation",
    "cross_validate",
    "cut_off",
    "dedupe_citations",
    "fetch_pubmed",
    "merge_citations",
    "prisma_counts",
    "read_citations",
    "recall_curve",
    "simulate",
    "sweep",
    "top_terms",
    "work_saved",
    "write_arff",
    "write_citations",
]
