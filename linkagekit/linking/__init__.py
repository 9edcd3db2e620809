"""Whole linkages, composed from the stages."""

from linkagekit.linking._linker import Linker
from linkagekit.linking._results import Deduplication, Linkage
from linkagekit.linking._shortcuts import dedupe, link

__all__ = ["Deduplication", "Linkage", "Linker", "dedupe", "link"]
