"""A linker's settings, and its stages."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linkagekit._columns.declared import Fields, KindLike
from linkagekit._pipeline.alignment.recipes import Alignment
from linkagekit._storage import storable
from linkagekit._support import suggest
from linkagekit.blockers import Blocker
from linkagekit.comparators import Comparator
from linkagekit.errors import InputError
from linkagekit.fields import Kind
from linkagekit.resolvers import Resolver


@dataclass(kw_only=True)
class Settings:
    """What `Linker` documents."""

    fields: Fields | None = None
    columns: Mapping[str, str | Sequence[str]] | None = None
    blocker: Blocker | Sequence[Blocker] | None = None
    comparator: Comparator | Sequence[Comparator] | None = None
    classifier: Any = None
    resolver: Resolver | None = None
    compete: bool = True
    min_score: float = 0.01
    seed: int | None = None
    n_jobs: int | None = -1
    progress: bool = True
    kinds: Sequence[Kind] = ()
    posterior: Any = None
    ignore: Sequence[str] = ()
    must_agree: Sequence[str] = ()
    source: str | None = None


def check_option_names(options: Mapping[str, Any], call: str, others: Sequence[str]) -> None:
    """Refuse an option that is no setting. The ``call`` takes some ``others`` itself."""
    known = [field.name for field in dataclasses.fields(Settings)]
    for name in options:
        if name not in known:
            advice = suggest(name, [*known, *others])
            if "threshold" in name:
                resolver = "ManyToMany" if call == "link" else "AverageLinkage"
                advice = f"Pass resolver=linkagekit.resolvers.{resolver}(threshold=...)."
            elif name == "random_state":
                advice = "Did you mean 'seed'?"
            raise InputError(f"{call} has no option {name!r}. {advice}")


@storable(
    "linking.Model", learned="fields blocker comparator classifier posterior corrected alignment"
)
@dataclass(frozen=True)
class Model:
    """The stages that score pairs. Before a fit, ``fields`` holds only those that were declared.

    There is no posterior if the classifier gives only probabilities. ``corrected`` says whether
    the posterior has learned from labels. With no ``alignment``, fields are the tables' columns.
    """

    fields: dict[str, KindLike]
    blocker: Blocker
    comparator: Comparator
    classifier: Any
    posterior: Any = None
    corrected: bool = False
    alignment: Alignment | None = None
