"""Small services that every layer uses: argument checks, warnings, extras, progress."""

import difflib
import importlib
import numbers
import sys
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from linkagekit.errors import InputError, LinkagekitWarning, MissingExtraError

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Strings: TypeAlias = NDArray[np.object_]

_PACKAGE = str(Path(__file__).parent)
_QUIET_SECONDS = 3.0
Warnings: TypeAlias = list[tuple[type[LinkagekitWarning], str]]
HELD_WARNINGS: ContextVar[Warnings | None] = ContextVar("held warnings", default=None)


class NoCandidatesError(InputError):
    """A fit found no pairs."""


class NeedsLabelsError(InputError):
    """A supervised classifier lacks matches or non-matches."""


def warn(category: type[LinkagekitWarning], message: str) -> None:
    """Warn at the caller's own line, however deep in the library the cause lies."""
    if (held := HELD_WARNINGS.get()) is not None:
        held.append((category, message))
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or name the extra that provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which could not be imported ({error}). Install the "
            f"'{extra}' extra, linkagekit[{extra}]: in a clone, pip install '.[{extra}]'."
        ) from error


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0  # no thread need watch a bar that looks at the clock on every update


def progress_bar(total: int | None, description: str, show: bool, unit: str = "it") -> Any:
    """Make a progress bar that appears only once the work has proved to be long."""
    return _Bar(
        total=total,
        desc=description,
        unit=unit,
        disable=not show,
        delay=_QUIET_SECONDS,
        mininterval=0.5,
        miniters=1,
        leave=False,
    )


def suggest(name: object, options: Iterable[object]) -> str:
    """Point to the option nearest to a mistaken name, or list them all."""
    names = {str(option).casefold(): option for option in options}
    nearest = difflib.get_close_matches(str(name).casefold(), names, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from {list(names.values())[:30]}."


def check_choice(value: object, name: str, options: Iterable[object]) -> None:
    options = list(options)
    if value not in options:
        raise InputError(f"{name} can't be {value!r}. Choose from {options}.")


def check_optional(value: object, name: str, cls: type, example: str) -> None:
    """Refuse what is neither None nor of a class. ``example`` has arguments to make one with."""
    if value is not None and not isinstance(value, cls):
        kind = cls.__name__
        raise InputError(f"{name} must be a {kind}, such as {kind}({example}); got {value!r}.")


def check_share(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, such as 0.3; got {value!r}.")
    return float(value)


def check_count(value: object, name: str, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number, at least {minimum}; got {value!r}.")
    return int(value)


class DerivedName(str):
    """The name of a field that a linker derives, which remembers the ``columns`` behind it."""

    columns: tuple[str, ...] = ()
