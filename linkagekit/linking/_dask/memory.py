"""A task reuses the memory that it frees, and hands all of it back when it ends.

Dask counts what an allocator keeps against a worker's limit, so it tells glibc to return memory at
once. Each new array is then mapped and zeroed afresh, which takes a quarter of our tasks' time.
"""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from linkagekit._support import import_extra

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # the parameters of mallopt(3)
_AS_DASK_SETS = {_TRIM_THRESHOLD: 2**16, _TOP_PAD: 2**17, _MMAP_THRESHOLD: 2**17}
_WHILE_WORKING = {_TRIM_THRESHOLD: 2**28, _TOP_PAD: 2**26, _MMAP_THRESHOLD: 2**25}
_ROOMY = 0.4  # of a worker's limit


@cache
def _glibc() -> ctypes.CDLL | None:
    """Give the C library, unless it is another or someone other than Dask has tuned it."""
    tuned = {k: v for k, v in os.environ.items() if k.startswith(("MALLOC_", "GLIBC_TUNABLES"))}
    as_dask_sets = tuned == {"MALLOC_TRIM_THRESHOLD_": str(_AS_DASK_SETS[_TRIM_THRESHOLD])}
    return ctypes.CDLL(None) if as_dask_sets and platform.libc_ver()[0] == "glibc" else None


def _tune(settings: dict[int, int]) -> None:
    if glibc := _glibc():
        for parameter, value in settings.items():
            glibc.mallopt(parameter, value)


def _own_worker() -> Any:
    """Give the worker, if Dask started this process for it. Any other process is the user's."""
    try:
        worker = import_extra("distributed", "dask").get_worker()
    except ValueError:
        return None
    return worker if worker.nanny else None


def _has_room(worker: Any) -> bool:
    """Near its limit, a worker must see its memory fall as it spills."""
    limit = worker.memory_manager.memory_limit
    return not limit or worker.monitor.get_process_memory() < _ROOMY * limit


def hand_back() -> None:
    import_extra("pyarrow", "dask").default_memory_pool().release_unused()
    if glibc := _glibc():
        glibc.malloc_trim(0)


@contextmanager
def reusing_memory() -> Iterator[None]:
    if worker := _own_worker():
        _tune(_WHILE_WORKING if _has_room(worker) else _AS_DASK_SETS)
    try:
        yield
    finally:
        if worker:
            _tune(_AS_DASK_SETS)
        hand_back()
