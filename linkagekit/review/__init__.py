"""Choosing the pairs that a person should look at."""

from linkagekit.review._band import Band
from linkagekit.review._thresholds import fit_thresholds

__all__ = ["Band", "fit_thresholds"]
