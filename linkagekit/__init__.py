"""Record linkage and record-linkage experiments, from small parts that compose."""

from importlib.metadata import version as _version

from linkagekit import (
    blockers,
    classifiers,
    comparators,
    corruptors,
    datasets,
    errors,
    experiments,
    metrics,
    records,
    review,
)
from linkagekit.experiments import Experiment
from linkagekit.records import read_table

__version__ = _version("linkagekit")
__all__ = [
    "Experiment",
    "blockers",
    "classifiers",
    "comparators",
    "corruptors",
    "datasets",
    "errors",
    "experiments",
    "metrics",
    "read_table",
    "records",
    "review",
]
