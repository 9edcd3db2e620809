"""The threads that a call may use, as its ``n_jobs`` says, and running work on them."""

import numbers
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from linkagekit._support import HELD_WARNINGS, Warnings, warn
from linkagekit.errors import InputError

A = TypeVar("A")
B = TypeVar("B")
F = TypeVar("F", bound=Callable[..., Any])

_ALLOWED: ContextVar[int | None] = ContextVar("threads allowed", default=None)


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

    def alone(item: A) -> tuple[B, Warnings]:
        held: Warnings = []
        HELD_WARNINGS.set(held)
        _ALLOWED.set(1)
        with _pools_within(pools, 1):  # some pools belong to a thread, and some to the process
            return function(item), held

    def finished(future: Future[tuple[B, Warnings]]) -> B:
        result, held = future.result()
        for warning in held:
            warn(*warning)
        return result

    with _pools_within(pools, 1), ThreadPoolExecutor(workers) as pool:
        running: deque[Future[tuple[B, Warnings]]] = deque()
        for item in items:
            running.append(pool.submit(copy_context().run, alone, item))
            if len(running) > workers:
                yield finished(running.popleft())
        yield from map(finished, running)
