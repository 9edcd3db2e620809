"""Measures of links, scores, blocking, clusters and review."""

from linkagekit.metrics._blocking import BlockingEvaluation, evaluate_blocking
from linkagekit.metrics._clusters import ClusterEvaluation, evaluate_clusters
from linkagekit.metrics._diagnostics import Diagnostics
from linkagekit.metrics._links import Evaluation, evaluate
from linkagekit.metrics._review import ReviewEvaluation, evaluate_review
from linkagekit.metrics._scores import ScoreEvaluation, evaluate_scores
from linkagekit.metrics._truth import true_pairs

__all__ = [
    "BlockingEvaluation",
    "ClusterEvaluation",
    "Diagnostics",
    "Evaluation",
    "ReviewEvaluation",
    "ScoreEvaluation",
    "evaluate",
    "evaluate_blocking",
    "evaluate_clusters",
    "evaluate_review",
    "evaluate_scores",
    "true_pairs",
]
