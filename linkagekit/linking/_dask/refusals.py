"""Which stages can run on Dask. Each says so itself, through an optional member."""

from typing import Any

from linkagekit._parts import offers
from linkagekit._pipeline.model import Model
from linkagekit._stages.blocking import blockers_in, members_of
from linkagekit._stages.classifying import is_label_free
from linkagekit._stages.comparing import whole_tables
from linkagekit._support import check_share
from linkagekit.errors import InputError

FIT_HERE = (
    "Fit without client=, on a sample of the tables that fits in memory, then link with client=."
)


def rules_of(blocker: Any) -> list[Any]:
    for member in (members := members_of(blocker)):
        if not offers(member, "exact_rules", "pairs", "pairs_prepared"):
            raise InputError(
                f"{member!r} needs whole tables, so it can't run on a cluster. Use Exact, Union or "
                "Automatic(neighbours=0), or give it the method exact_rules(), and fit again."
            )
    return members


def check_model(model: Model, fitted: bool) -> None:
    for rule in rules_of(model.blocker):
        if any(map(callable, rule.keys)):
            raise InputError(
                f"{rule!r} has a function as a key, which on a cluster would see only part of a "
                "table. Add the key to both tables as a column, and block on that."
            )
    if not fitted:
        if whole_tables(model.comparator) != "never":
            raise InputError(f"{model.comparator!r} can't be fitted on a cluster. {FIT_HERE}")
        if not is_label_free(model.classifier):
            raise InputError(
                f"{model.classifier!r} needs labels, which a cluster can't use. {FIT_HERE}"
            )
        for part in blockers_in(model.blocker):
            if hasattr(part, "fit") and not offers(part, "fit_prepared", "fit"):
                raise InputError(f"{part!r} can't be fitted on a cluster. {FIT_HERE}")
    if whole_tables(model.comparator) == "always":
        raise InputError(
            f"{model.comparator!r} needs whole tables, as Rivals and so contextual() do, and can't "
            "run on a cluster. Use Levels() or classic(), and fit again."
        )
    if model.posterior is not None and not offers(model.posterior, "predict_prepared", "predict"):
        raise InputError(
            f"{model.posterior!r} needs every pair at once, so it can't run on a cluster. Use "
            "Posterior(), or give it the method predict_prepared()."
        )


def check_resolver(resolver: Any, within: bool) -> None:
    if resolver is None:
        return
    needed = "resolve_prepared" if within else "resolves_by"
    scope = getattr(resolver, "resolves_by", None)
    if not offers(resolver, needed, "resolve") or scope != ("component" if within else "left"):
        usable = (
            "AverageLinkage() or ConnectedComponents()" if within else "ManyToMany() or ManyToOne()"
        )
        raise InputError(
            f"{resolver!r} can't {'de-duplicate one table' if within else 'link two tables'} on a "
            f"cluster, where no process has all the scores. Use {usable}; the default model "
            "already makes pairs compete."
        )
    check_share(getattr(resolver, "threshold", None if within else 0), "threshold")
