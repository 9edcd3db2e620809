"""Record linkage and record-linkage experiments, from small parts that compose."""

from importlib.metadata import version as _version

from linkagekit import (
    analysis,
    blockers,
    classifiers,
    comparators,
    corruptors,
    datasets,
    entities,
    errors,
    experiments,
    fields,
    linking,
    metrics,
    records,
    resolvers,
    review,
    screening,
    testing,
)
from linkagekit.entities import EntityIndex
from linkagekit.experiments import Experiment
from linkagekit.linking import Linker, dedupe, link
from linkagekit.records import read_table, write_table

__version__ = _version("linkagekit")
__all__ = [
    "EntityIndex",
    "Experiment",
    "Linker",
    "analysis",
    "blockers",
    "classifiers",
    "comparators",
    "corruptors",
    "datasets",
    "dedupe",
    "entities",
    "errors",
    "experiments",
    "fields",
    "link",
    "linking",
    "metrics",
    "read_table",
    "records",
    "resolvers",
    "review",
    "screening",
    "testing",
    "write_table",
]
