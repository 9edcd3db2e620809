"""The few things that are asked of Dask.

Whatever workers hold was made by a task, never scattered, so a lost worker's share can be remade.
"""

import queue
import time
import uuid
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from linkagekit._clients import check_client
from linkagekit._support import Ints, import_extra, progress_bar
from linkagekit.errors import InputError
from linkagekit.linking._dask.memory import hand_back, reusing_memory

Frame: TypeAlias = Any
"""A Dask DataFrame."""

_FAN_IN = 8
_MEMORY, _MOST_ROOM = 0.9 * 2**30, 8
_LOOK_SECONDS, _STUCK_SECONDS = 5.0, 60.0


def empty(dtypes: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()})


PAIRED = empty({"i": "uint64", "j": "uint64"})


def taken(frame: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """Take rows by position. It is quicker than pandas's own, which also joins the columns up."""
    return pd.DataFrame({name: own.array.take(rows) for name, own in frame.items()}, copy=False)


def each(function: Callable[..., pd.DataFrame], meta: pd.DataFrame, *arguments: Any) -> Frame:
    """Call a function on the first partitions of some frames, on their second, and so on."""
    return import_extra("dask.dataframe", "dask").map_partitions(
        _Tidy(function), *arguments, meta=meta, enforce_metadata=False, transform_divisions=False
    )


def held_here(frame: pd.DataFrame) -> Frame:
    """Make one partition of a small frame."""
    return (
        import_extra("dask.dataframe", "dask").from_pandas(frame, npartitions=1).clear_divisions()
    )


def stacked(frames: Sequence[Frame]) -> Frame:
    return frames[0] if len(frames) == 1 else import_extra("dask.dataframe", "dask").concat(frames)


def task(function: Callable[..., Any], nout: int | None = None) -> Callable[..., Any]:
    """Make a function lazy, for work that does not go partition by partition."""
    lazy: Callable[..., Any] = import_extra("dask", "dask").delayed(
        _Tidy(function), pure=False, nout=nout
    )
    return lazy


def parts_of(frame: Frame) -> list[Any]:
    """Give a frame's partitions as arguments for a `task`."""
    return list(frame.to_delayed(optimize_graph=False))


def from_parts(parts: Sequence[Any], meta: pd.DataFrame) -> Frame:
    with import_extra("dask", "dask").config.set({"dataframe.convert-string": False}):
        return import_extra("dask.dataframe", "dask").from_delayed(parts, meta, verify_meta=False)


def partitions_for(rows: float, size: int) -> int:
    return max(int(-(-rows // size)), 1)


class Cluster:
    def __init__(self, client: Any, progress: bool):
        self._distributed = check_client(client)
        self.client, self.progress = client, progress
        workers = client.run(_capacity).values()
        self._threads = sum(threads for threads, _ in workers)
        least = min((limit / threads for threads, limit in workers), default=0)
        self.room = min(max(int(least / _MEMORY), 1), _MOST_ROOM)

    def partitions(self, rows: float, size: int) -> int:
        """Count the partitions for some rows, of which ``size`` suit a thread with 1 GiB.

        With more memory they are larger, which saves much work, as long as every thread has one.
        """
        return max(
            partitions_for(rows, size * self.room), min(partitions_for(rows, size), self._threads)
        )

    def share(self, value: Any) -> Any:
        """Wrap an argument of `each` so that it is sent once, and not with every task."""
        name = f"shared-{uuid.uuid4().hex}"
        return import_extra("dask", "dask").delayed(_same)(_Opaque(value), dask_key_name=name)

    def hold(self, frame: Frame, doing: str) -> Frame:
        """Compute a frame and leave it on the workers, which spill to disk what does not fit."""
        return self.hold_all([frame], doing)[0]

    def hold_all(self, frames: Sequence[Frame], doing: str) -> list[Frame]:
        # Fusing one of several frames would repeat the steps that they share.
        # Kept alive until they have run: a scheduler in this process shares Dask's weak cache of
        # expressions, and fails if one is freed while it is looking there.
        frames = [frame.optimize(fuse=len(frames) == 1) for frame in frames]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a model, or pandas tables
            held = list(self.client.persist(frames))
        futures = self._distributed.futures_of(held)
        try:
            self._wait(futures, doing)
        except BaseException:  # a notebook keeps the traceback, and so would keep the tasks going
            self.client.cancel(futures)
            raise
        return held

    def _wait(self, futures: Sequence[Any], doing: str) -> None:
        finished, left, moved = queue.SimpleQueue[Any](), len(futures), time.monotonic()
        for future in futures:
            future.add_done_callback(finished.put)
        with progress_bar(left, doing, self.progress, "partition") as bar:
            while left:
                try:
                    future = finished.get(timeout=_LOOK_SECONDS)
                except queue.Empty:
                    moved = self._check_moving(moved, doing)
                    continue
                if future.status in ("error", "cancelled"):
                    future.result()
                left, moved = left - 1, time.monotonic()
                bar.update()

    def _check_moving(self, moved: float, doing: str) -> float:
        """Dask waits for ever for a worker that it has paused for want of memory."""
        states = self.client.run(_state, on_error="ignore")
        paused = [address for address, state in states.items() if state == "paused"]
        if not paused or "working" in states.values():
            return time.monotonic()
        if time.monotonic() - moved > _STUCK_SECONDS:
            raise InputError(
                f"{doing} has stalled: Dask paused the worker {paused[0]}, which is near its "
                "memory limit and has nothing more to spill. Give each worker one thread and a "
                "higher memory_limit, of 1 GiB or more."
            )
        return moved

    def count(self, held: Frame) -> int:
        return sum(self.collect(held, len))

    def fetch(self, held: Frame) -> pd.DataFrame:
        parts: list[pd.DataFrame] = self.client.gather(self._futures(held))
        return pd.concat(parts, ignore_index=True)

    def _futures(self, held: Frame) -> list[Any]:
        return sorted(self._distributed.futures_of(held), key=lambda future: future.key[1])

    def collect(
        self, held: Frame, function: Callable[..., Any], combine: Callable[[list[Any]], Any] = list
    ) -> Any:
        """Fetch a small result from each partition, in order. ``combine`` must be associative."""
        function = partial(_call, _Opaque(function))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            futures = self.client.map(function, self._futures(held), pure=False)
        if combine is list:
            return self.client.gather(futures)
        while len(futures) > 1:
            groups = (futures[k : k + _FAN_IN] for k in range(0, len(futures), _FAN_IN))
            futures = [self.client.submit(combine, group, pure=False) for group in groups]
        return futures[0].result()


class _Opaque:
    """Keeps Dask from hashing a value, and from taking it apart in search of tasks."""

    def __init__(self, value: Any):
        self.value, self._token = value, uuid.uuid4().hex

    def __dask_tokenize__(self) -> str:
        return self._token


class _Tidy(_Opaque):
    def __init__(self, function: Any):
        super().__init__(function)
        self.__name__ = getattr(function, "func", function).__name__

    def __call__(self, *arguments: Any) -> Any:
        with reusing_memory():
            return self.value(*arguments)


def _capacity(dask_worker: Any) -> tuple[int, int]:
    return dask_worker.state.nthreads, dask_worker.memory_manager.memory_limit or 0


def _state(dask_worker: Any) -> str:
    if dask_worker.status.name == "paused":  # no task will come to do this
        hand_back()
    return "working" if dask_worker.state.executing_count else str(dask_worker.status.name)


def _same(wrapped: _Opaque) -> Any:
    return wrapped.value


def _call(wrapped: _Opaque, part: pd.DataFrame) -> Any:
    with reusing_memory():
        return wrapped.value(part)
