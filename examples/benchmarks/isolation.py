"""Running a benchmark in a fresh process, so that its peak memory is its own."""

import multiprocessing
import os
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would count the parent's peak too
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 1024)


def timed(function, *arguments):
    """Return the result, the seconds that it took, and the process's peak memory so far."""
    start = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - start, peak_megabytes()


def _silence():
    # DuckDB draws progress bars from C++, past sys.stdout.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def isolated(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _silence) as pool:
        return pool.submit(function, *arguments).result()
