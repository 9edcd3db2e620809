"""What a call costs on a local Dask cluster: its workers, its scheduler and its client."""

import contextlib
import tempfile
import threading
import time
from pathlib import Path

import psutil
from distributed import Client, LocalCluster
from isolation import peak_megabytes


class Watch(threading.Thread):
    """Sample the workers' memory, processor time and disk; perhaps kill one as pairs are scored."""

    def __init__(self, cluster, scratch, kill):
        super().__init__(daemon=True)
        self.cluster, self.scratch, self.kill = cluster, scratch, kill
        self.seconds, self.memory, self.disk, self.killed, self.own_seconds = {}, 0, 0, 0, 0
        self.done, self.next_walk = threading.Event(), 0
        self.look()

    def workers(self):
        return [psutil.Process(nanny.pid) for nanny in self.cluster.workers.values() if nanny.pid]

    def look(self):
        with contextlib.suppress(psutil.Error, OSError):
            for process in self.workers():
                self.seconds[process.pid] = sum(process.cpu_times()[:2])
                self.memory = max(self.memory, process.memory_info().rss)
            if time.monotonic() > self.next_walk:  # walking the files is slow
                self.next_walk = time.monotonic() + 3
                self.disk = max(self.disk, sum(f.stat().st_size for f in self.scratch.rglob("*")))

    def half_scored(self):
        groups = list(self.cluster.scheduler.task_groups.items())
        return any(
            "_scored" in name and 0 < len(group) / 2 <= group.states["memory"]
            for name, group in groups
        )

    def run(self):
        while not self.done.wait(0.05 if self.kill and not self.killed else 0.2):
            self.look()
            if self.kill and not self.killed and self.half_scored():
                self.workers()[0].kill()
                self.killed = 1
        self.look()
        self.own_seconds = time.thread_time()


def _load():
    import dask.dataframe  # noqa: F401

    import linkagekit.linking  # noqa: F401


def on_a_cluster(work, workers, limit, kill=False):
    """Call a function with a client whose workers have ``limit`` MiB each; return the costs."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=limit * 2**20,
            local_directory=scratch,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        _load()  # imports count as starting up, as they do in one process
        client.run(_load)
        watch = Watch(cluster, Path(scratch), kill)
        start, own, idle = time.perf_counter(), time.process_time(), sum(watch.seconds.values())
        watch.start()
        work(client)
        watch.done.set()
        watch.join()
        here = time.process_time() - own - watch.own_seconds
        return {
            "seconds": time.perf_counter() - start,
            "CPU seconds": sum(watch.seconds.values()) - idle + here,
            "  client and scheduler": here,
            "CPU seconds to start": own + idle,
            "peak MiB": watch.memory / 2**20,
            "  client with scheduler": peak_megabytes(),
            "disk MiB": watch.disk / 2**20,
            "workers killed": watch.killed,
            "workers replaced": len(watch.seconds) - workers,
        }
