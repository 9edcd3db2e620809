"""The factors of a design, their levels, and the draws that cross them."""

import inspect
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._stages.corrupting import checked_profile
from linkagekit._support import check_choice, check_count, check_share, suggest
from linkagekit.errors import InputError
from linkagekit.experiments._columns import RESERVED

Levels = dict[Any, Any]  # from the label in the results to the value
Key = tuple[Any, ...]
MOST_DRAWS = 100_000
_MOST_RATES_IN_A_SERIES = 25  # a longer one is a rate for each record


@dataclass(frozen=True, eq=False)
class Draw:
    """One repeat of one level of each factor. The rate is the last of them."""

    labels: dict[str, Any]
    values: dict[str, Any]
    repeat: int

    @property
    def key(self) -> Key:
        """Name the draw in a folder, whatever the order of the factors."""
        others = sorted(item for item in self.labels.items() if item[0] != "rate")
        return (*others, self.labels["rate"], self.repeat)

    @property
    def columns(self) -> dict[str, Any]:
        return self.labels | {"repeat": self.repeat}


def listed(values: Any, name: str) -> list[Any]:
    plain = isinstance(values, Iterable) and not isinstance(values, str | pd.DataFrame)
    if not plain or not (found := list(values)):
        raise InputError(f"{name} must be a list of one or more values; got {values!r}.")
    return [value.item() if isinstance(value, np.generic) else value for value in found]


def column_list(columns: Any, name: str) -> list[Any]:
    return [columns] if isinstance(columns, str) else listed(columns, name)


def _side(value: Any) -> Any:
    check_choice(value, "A side", ["left", "right", "both"])
    return value


def _rate(value: Any) -> Any:
    varies = callable(value) or isinstance(value, pd.Series)
    return value if varies else check_share(value, "A rate")


def check_profile(value: Any) -> Any:
    return value if value is None or callable(value) else checked_profile(value)


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "data": lambda value: value,
    "size": lambda value: check_count(value, "A size"),
    "overlap": lambda value: check_share(value, "An overlap"),
    "fields": lambda value: column_list(value, "A level of fields"),
    "profile": check_profile,
    "damaged": lambda value: column_list(value, "A level of damaged"),
    "side": _side,
    "train_rate": _rate,
    "labels": lambda value: check_count(value, "A budget of labels", 0),
    "rate": _rate,
}


def _levels(name: str, given: Any) -> Levels:
    check, setting = _CHECKS.get(name, lambda value: value), "rates" if name == "rate" else name
    series = check is _rate and isinstance(given, pd.Series)
    if series and (not given.is_unique or len(given) > _MOST_RATES_IN_A_SERIES):
        raise InputError(
            f"{setting} would take each value of this Series as a level. For a rate for each "
            "record, name it in a dict, as in {'unequal': series}. For levels, give a list."
        )
    if isinstance(given, Mapping):
        labels, values = listed(given, setting), [*map(check, given.values())]
    else:
        values = [*map(check, listed(given, setting))]
        joined = name in ("fields", "damaged")
        labels = [", ".join(map(str, value)) if joined else value for value in values]
    numeric = all(isinstance(label, numbers.Real) and np.isfinite(float(label)) for label in labels)
    if not numeric and not all(isinstance(label, str) for label in labels):
        raise InputError(
            f"The levels of {setting} must be all numbers or all text. Name any others with a "
            "dict, as in {'mine': ...}."
        )
    return dict(zip(labels, values, strict=True))


def check_factors(factors: Any, rates: Any) -> dict[str, Levels]:
    factors = {} if factors is None else factors
    if not isinstance(factors, Mapping) or not all(isinstance(name, str) for name in factors):
        raise InputError("factors must be a dict of names and levels, as in {'size': [100, 900]}.")
    for name in factors:
        if name in ("rate", "train_size"):
            raise InputError(f"Give the levels of {name} as {name}s=, not in factors=.")
        if name in RESERVED:
            raise InputError(f"The results have a column {name!r} already. Rename that factor.")
    return {name: _levels(name, given) for name, given in {**factors, "rate": rates}.items()}


def cross(factors: Mapping[str, Levels], repeats: int) -> list[Draw]:
    if (count := np.prod([*map(len, factors.values())], dtype=float) * repeats) > MOST_DRAWS:
        raise InputError(
            f"The levels and repeats make {count:,.0f} draws, and the limit is {MOST_DRAWS:,}. "
            "Cross fewer levels."
        )
    rows = (dict(zip(factors, labels, strict=True)) for labels in product(*factors.values()))
    return [
        Draw(labels, {name: factors[name][label] for name, label in labels.items()}, repeat)
        for labels in rows
        for repeat in range(repeats)
    ]


def taken_by(function: Any, names: Iterable[str]) -> list[str]:
    """Tell which of some names are the parameters of a user's function."""
    if not callable(function) or hasattr(function, "fit") or isinstance(function, type):
        return []
    parameters = inspect.signature(function).parameters
    everything = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return [name for name in names if everything or name in parameters]


def call(function: Any, what: str, values: Mapping[str, Any], *arguments: Any) -> Any:
    """Call a user's function with the factors that it names."""
    options = {name: values[name] for name in taken_by(function, values)}
    try:
        inspect.signature(function).bind(*arguments, **options)
    except TypeError as error:
        raise InputError(
            f"The function for {what} can't be called: {error}. It can take {list(values)} by "
            "name. Add a factor, or fix the argument with functools.partial."
        ) from error
    return function(*arguments, **options)


def check_all_used(factors: Mapping[str, Levels], functions: Iterable[Any]) -> None:
    used = {name for function in functions for name in taken_by(function, factors)}
    for name in factors.keys() - used - _CHECKS.keys():
        raise InputError(
            f"Nothing uses the factor {name!r}. {suggest(name, _CHECKS)} For one of your own, give "
            "the tables, a rate, the profile or a linker as a function with that parameter."
        )
