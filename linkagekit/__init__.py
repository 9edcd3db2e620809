"""Record linkage and record-linkage experiments, from small parts that compose."""

import importlib as _importlib
import typing as _typing
from importlib.metadata import version as _version

from linkagekit import (
    blockers,
    classifiers,
    comparators,
    corruptors,
    datasets,
    errors,
    fields,
    linking,
    metrics,
    records,
    resolvers,
    review,
)
from linkagekit.linking import Linker, dedupe, link
from linkagekit.records import read_table, write_table

# Few programs use more than one of these packages, so each loads when it is first named.
_PACKAGES = ("analysis", "entities", "experiments", "screening", "testing")
_CLASSES = {"EntityIndex": "entities", "Experiment": "experiments"}

if _typing.TYPE_CHECKING:
    from linkagekit import analysis, entities, experiments, screening, testing
    from linkagekit.entities import EntityIndex
    from linkagekit.experiments import Experiment
else:

    def __getattr__(name):
        if name in _PACKAGES:
            return _importlib.import_module(f"{__name__}.{name}")
        if name in _CLASSES:
            return getattr(__getattr__(_CLASSES[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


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
