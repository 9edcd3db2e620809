"""The few things that are asked of Dask.

Whatever workers hold was made by a task, never scattered, so a lost worker's share can be remade.
"""

import uuid
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from linkagekit._support import import_extra, progress_bar
from linkagekit.errors import InputError

Frame: TypeAlias = Any
"""A Dask DataFrame."""

_FAN_IN = 8
_FEW_PARTITIONS = 12


def empty(dtypes: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()})


def each(function: Callable[..., pd.DataFrame], meta: pd.DataFrame, *arguments: Any) -> Frame:
    """Call a function on the first partitions of some frames, on their second, and so on."""
    return import_extra("dask.dataframe", "dask").map_partitions(
        function, *arguments, meta=meta, enforce_metadata=False, transform_divisions=False
    )


def shuffle(frame: Frame, column: str, partitions: int) -> Frame:
    """Bring equal values together. One value lands at the same place in every frame."""
    # Peer-to-peer shuffles run in constant memory, but are slow to start.
    method = "p2p" if max(partitions, frame.npartitions) > _FEW_PARTITIONS else "tasks"
    return frame.shuffle(column, npartitions=partitions, ignore_index=True, shuffle_method=method)


def partitions_for(rows: float, size: int) -> int:
    return max(int(-(-rows // size)), 1)


class Cluster:
    def __init__(self, client: Any, progress: bool):
        self._distributed = import_extra("distributed", "dask")
        if not isinstance(client, self._distributed.Client):
            raise InputError(
                f"client must be a dask.distributed.Client, not {type(client).__name__}. "
                "Make one with Client(cluster) or Client(address)."
            )
        self.client, self.progress = client, progress

    def share(self, value: Any) -> Any:
        """Wrap an argument of `each` so that it is sent once, and not with every task."""
        name = f"shared-{uuid.uuid4().hex}"
        return import_extra("dask", "dask").delayed(_same)(_Opaque(value), dask_key_name=name)

    def hold(self, frame: Frame, doing: str) -> Frame:
        """Compute a frame and leave it on the workers, which spill to disk what does not fit."""
        # Kept alive until it has run: a scheduler in this process shares Dask's weak cache of
        # expressions, and fails if one is freed while it is looking there.
        frame = frame.optimize()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a model, or pandas tables
            held = self.client.persist(frame)
        self._wait(self._distributed.futures_of(held), doing)
        return held

    def _wait(self, futures: Sequence[Any], doing: str) -> None:
        with progress_bar(len(futures), doing, self.progress, "partition") as bar:
            for future in self._distributed.as_completed(futures):
                if future.status == "error":
                    future.result()
                bar.update()

    def collect(
        self, held: Frame, function: Callable[..., Any], combine: Callable[[list[Any]], Any] = list
    ) -> Any:
        """Fetch a small result from each partition, in order. ``combine`` must be associative."""
        futures = sorted(self._distributed.futures_of(held), key=lambda future: future.key[1])
        function = partial(_call, _Opaque(function))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            futures = self.client.map(function, futures, pure=False)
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


def _same(wrapped: _Opaque) -> Any:
    return wrapped.value


def _call(wrapped: _Opaque, part: pd.DataFrame) -> Any:
    return wrapped.value(part)
