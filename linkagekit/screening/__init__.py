"""Screening abstracts: reading citations, ranking them by relevance, and validating the ranking."""

from linkagekit.screening._active import ActiveScreener
from linkagekit.screening._cut_off import cut_off
from linkagekit.screening._inspect import top_terms, write_arff
from linkagekit.screening._pubmed import fetch_pubmed
from linkagekit.screening._ranking import recall_curve, work_saved
from linkagekit.screening._read import read_citations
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
    "fetch_pubmed",
    "read_citations",
    "recall_curve",
    "simulate",
    "sweep",
    "top_terms",
    "work_saved",
    "write_arff",
]
