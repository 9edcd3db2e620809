"""Running tasks here, on every core or on a Dask cluster, with the same results."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

from joblib import Parallel, delayed

from linkagekit._clients import check_client
from linkagekit._threads import thread_limit

K = TypeVar("K", bound=Hashable)
Notes = list[tuple[str, type[Warning]]]


def _attempt(key: K, task: Callable[[], Any]) -> tuple[K, Any, Notes]:
    # One thread each, or sums would be rounded differently with another number of workers.
    with thread_limit(1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        value = task()
    return key, value, [(str(warning.message), warning.category) for warning in caught]


def run_tasks(
    tasks: Mapping[K, Callable[[], Any]], workers: int, client: Any
) -> Iterator[tuple[K, Any, Notes]]:
    """Yield each task's key, result and warnings, as it finishes."""
    if client is not None:
        distributed = check_client(client)
        futures = [client.submit(_attempt, key, task, pure=False) for key, task in tasks.items()]
        try:
            for _, outcome in distributed.as_completed(futures, with_results=True):
                yield outcome
        finally:
            client.cancel(futures)
    else:
        parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        with warnings.catch_warnings():
            # joblib replaces a worker that has grown, as by importing Keras. Nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield from parallel(delayed(_attempt)(key, task) for key, task in tasks.items())
