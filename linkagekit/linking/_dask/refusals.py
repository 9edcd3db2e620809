"""Which stages can run on Dask. Each says so itself, through an optional member."""

from typing import Any

from linkagekit._columns.declared import KindLike
from linkagekit._parts import offers
from linkagekit._pipeline.model import Model
from linkagekit._stages.blocking import blockers_in, members_of
from linkagekit._stages.comparing import whole_tables
from linkagekit._support import check_share
from linkagekit.errors import InputError

FIT_HERE = (
    "Fit without client=, on a sample of the tables that fits in memory, then link with client=."
)


def neighbours_of(blocker: Any) -> list[Any]:
    """List a blocker's searches for nearest neighbours."""
    return [
        one for one in members_of(blocker) if offers(one, "vectoriser", "pairs", "pairs_prepared")
    ]


def rules_of(blocker: Any) -> list[Any]:
    """List its exact rules, and refuse a member that is neither."""
    searches = neighbours_of(blocker)
    rules = [one for one in members_of(blocker) if not any(one is own for own in searches)]
    for member in rules:
        if not offers(member, "exact_rules", "pairs", "pairs_prepared"):
            raise InputError(
                f"{member!r} needs whole tables, so it can't run on a cluster. Use Automatic, "
                "Exact, NearestNeighbours or Union, or give it the method exact_rules(), and fit "
                "again."
            )
    return rules


def blocked_on(blocker: Any) -> list[tuple[str, KindLike]]:
    """List the columns that a fitted blocker reads, each with the kind it is read as."""
    exact = (item for rule in rules_of(blocker) for item in rule.fields_.items())
    return [*exact, *(item for one in neighbours_of(blocker) for item in one.columns_read())]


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
    scopes = ("component",) if within else ("component", "left")
    if not offers(resolver, needed, "resolve") or scope not in scopes:
        usable = (
            "AverageLinkage() or ConnectedComponents()" if within else "ManyToMany() or OneToOne()"
        )
        raise InputError(
            f"{resolver!r} can't {'de-duplicate one table' if within else 'link two tables'} on a "
            f"cluster, where no process has all the scores. Use {usable}."
        )
    check_share(getattr(resolver, "threshold", None if scope == "component" else 0), "threshold")
