"""Choosing the pairs that a person should look at."""

from linkagekit.review._accuracy import estimate_accuracy
from linkagekit.review._band import Band, Guarantee
from linkagekit.review._cluster_set import ClusterSet
from linkagekit.review._decisions import Decisions
from linkagekit.review._read_decisions import read_decisions
from linkagekit.review._records.sample import RecordSample
from linkagekit.review._review_set import ReviewSet
from linkagekit.review._sample import Sample, draw_sample
from linkagekit.review._thresholds import fit_thresholds
from linkagekit.review._trade_off import plot_review_share

__all__ = [
    "Band",
    "ClusterSet",
    "Decisions",
    "Guarantee",
    "RecordSample",
    "ReviewSet",
    "Sample",
    "draw_sample",
    "estimate_accuracy",
    "fit_thresholds",
    "plot_review_share",
    "read_decisions",
]
