"""Small services that every layer uses: argument checks, warnings, extras, progress, threads."""

import difflib
import importlib
import numbers
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import lru_cache, wraps
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from linkagekit.errors import InputError, LinkagekitWarning, MissingExtraError

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Strings: TypeAlias = NDArray[np.object_]
A = TypeVar("A")
B = TypeVar("B")
F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = str(Path(__file__).parent)
_QUIET_SECONDS = 3.0
_Warnings: TypeAlias = list[tuple[type[LinkagekitWarning], str]]
_HELD_WARNINGS: ContextVar[_Warnings | None] = ContextVar("held warnings", default=None)
_ALLOWED: ContextVar[int | None] = ContextVar("threads allowed", default=None)


class NoCandidatesError(InputError):
    """A fit found no pairs."""


class NeedsLabelsError(InputError):
    """A supervised classifier lacks matches or non-matches."""


def warn(category: type[LinkagekitWarning], message: str) -> None:
    """Warn at the caller's own line, however deep in the library the cause lies."""
    if (held := _HELD_WARNINGS.get()) is not None:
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


def worker_count(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as scikit-learn does, where -1 is every core, within any `thread_limit`."""
    if n_jobs is not None and (not isinstance(n_jobs, numbers.Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all; got {n_jobs!r}.")
    allowed = _ALLOWED.get()
    if n_jobs is not None and n_jobs > 0:
        return min(int(n_jobs), allowed or int(n_jobs))
    if allowed is not None and n_jobs == -1:
        return allowed
    return min(int(effective_n_jobs(n_jobs)), allowed or sys.maxsize)


def threads_allowed() -> int:
    """Give the threads that the present call may use: 1, unless it has an ``n_jobs``."""
    return _ALLOWED.get() or 1


@lru_cache(maxsize=1)
def _native_pools(modules: int) -> Any:
    """Find BLAS and OpenMP, which takes milliseconds. Only an import can have added a pool."""
    return ThreadpoolController()


def _pools_within(pools: Any, threads: int) -> AbstractContextManager[Any]:
    """Shrink the pools that are larger. Those that OMP_NUM_THREADS made smaller stay so."""
    larger = [pool.filepath for pool in pools.lib_controllers if (pool.num_threads or 1) > threads]
    return pools.select(filepath=larger).limit(limits=threads) if larger else nullcontext()


@contextmanager
def thread_limit(n_jobs: int | None) -> Iterator[None]:
    """Hold all the work inside to ``n_jobs`` threads. A limit within a limit can only lower it."""
    token = _ALLOWED.set(worker_count(n_jobs))
    try:
        with _pools_within(_native_pools(len(sys.modules)), threads_allowed()):
            yield
    finally:
        _ALLOWED.reset(token)


def within_n_jobs(function: F) -> F:
    """Run a function under the `thread_limit` of its first argument's ``n_jobs``."""

    @wraps(function)
    def limited(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
        with thread_limit(owner.n_jobs):
            return function(owner, *args, **kwargs)

    return cast(F, limited)


def in_threads(
    function: Callable[[A], B], items: Sequence[A], workers: int | None = None
) -> Iterator[B]:
    """Map in order, never far ahead of the caller, who may stop early.

    By default there are as many workers as `threads_allowed`. They start no threads of their own,
    and their warnings come in order, at the caller's line.
    """
    # Executor.map and joblib's generator both ran all 200 items while the caller held the first.
    workers = threads_allowed() if workers is None else min(workers, _ALLOWED.get() or workers)
    if workers == 1 or len(items) <= 1:
        yield from map(function, items)
        return
    pools = _native_pools(len(sys.modules))

    def alone(item: A) -> tuple[B, _Warnings]:
        held: _Warnings = []
        _HELD_WARNINGS.set(held)
        _ALLOWED.set(1)
        with _pools_within(pools, 1):  # some pools belong to a thread, and some to the process
            return function(item), held

    def finished(future: Future[tuple[B, _Warnings]]) -> B:
        result, held = future.result()
        for warning in held:
            warn(*warning)
        return result

    with _pools_within(pools, 1), ThreadPoolExecutor(workers) as pool:
        running: deque[Future[tuple[B, _Warnings]]] = deque()
        for item in items:
            running.append(pool.submit(copy_context().run, alone, item))
            if len(running) > workers:
                yield finished(running.popleft())
        yield from map(finished, running)


class DerivedName(str):
    """The name of a field that a linker derives, which remembers the ``columns`` behind it."""

    columns: tuple[str, ...] = ()
