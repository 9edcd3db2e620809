"""Link on a Dask cluster whose workers have little memory, and compare with one process.

The cluster fits a linker and links two generated Parquet folders; a worker is killed when half
the pairs are scored. One process then links the same tables with the same linker. The exit status
is 1 unless the links agree and a worker's limit is under half of that process's peak.
"""

import argparse
import contextlib
import logging
import sys
import tempfile
import threading
import time
from pathlib import Path

import pandas as pd
import psutil
from isolation import isolated, peak_megabytes

import linkagekit as lk

SIDES = ("left", "right")
ROWS_IN_A_FILE = 100_000
RULES = [["first_name", "last_name"], ["birth_date", "sex", "race"], ["household"]]


def generate(folder, rows):
    tables = lk.datasets.population(rows, seed=0)
    truth = lk.metrics.true_pairs(*(table.pop("entity") for table in tables))
    truth.to_frame(index=False).to_parquet(folder / "truth.parquet")
    for side, table in zip(SIDES, tables, strict=True):
        (folder / side).mkdir()
        for start in range(0, rows, ROWS_IN_A_FILE):
            table[start : start + ROWS_IN_A_FILE].to_parquet(folder / side / f"{start}.parquet")


class Watch(threading.Thread):
    """Sample the workers' memory, processor time and disk; kill one midway through scoring."""

    def __init__(self, cluster, scratch):
        super().__init__(daemon=True)
        self.cluster, self.scratch, self.done = cluster, scratch, threading.Event()
        self.seconds, self.memory, self.disk, self.killed = {}, 0, 0, None
        self.next_look = 0

    def run(self):
        while not self.done.wait(0.2):
            pids = [nanny.pid for nanny in self.cluster.workers.values() if nanny.pid]
            with contextlib.suppress(psutil.Error, OSError):
                for process in map(psutil.Process, pids):
                    self.seconds[process.pid] = sum(process.cpu_times()[:2])
                    self.memory = max(self.memory, process.memory_info().rss)
                if time.monotonic() > self.next_look:  # walking the files is slow
                    self.next_look = time.monotonic() + 3
                    self.disk = max(
                        self.disk, sum(f.stat().st_size for f in self.scratch.rglob("*"))
                    )
            for name, group in list(self.cluster.scheduler.task_groups.items()):
                halfway = 0 < len(group) / 2 <= group.states["memory"] < len(group)
                if "_scored" in name and halfway and not self.killed:
                    self.killed = pids[0]
                    psutil.Process(self.killed).kill()

    def measure(self, function):
        """Run a function; return what it cost."""
        self.memory = self.disk = 0
        start, own, workers = time.perf_counter(), time.process_time(), sum(self.seconds.values())
        function()
        return {
            "seconds": time.perf_counter() - start,
            "CPU seconds": sum(self.seconds.values()) - workers,
            "peak MiB": self.memory / 2**20,
            "disk MiB": self.disk / 2**20,
            "client CPU seconds": time.process_time() - own,
            "client peak MiB": peak_megabytes(),
        }


def on_a_cluster(folder, linker, workers, limit):
    from distributed import Client, LocalCluster

    tables = [folder / side for side in SIDES]
    (folder / "scratch").mkdir()
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=limit * 2**20,
            local_directory=folder / "scratch",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        watch = Watch(cluster, folder / "scratch")
        watch.start()
        fit = watch.measure(lambda: linker.fit(*tables, client=client))
        link = watch.measure(lambda: linker.link(*tables, client=client, output=folder / "spread"))
        watch.done.set()
        watch.join()
    linker.save(folder / "linker.lk")
    print(f"The linker's file takes {(folder / 'linker.lk').stat().st_size / 2**20:.1f} MiB")
    print(f"Workers killed: {int(bool(watch.killed))}; replaced: {len(watch.seconds) - workers}")
    return {"cluster, fit": fit, "cluster, link": link}, bool(watch.killed)


def in_one_process(folder):
    start, own = time.perf_counter(), time.process_time()
    linker = lk.Linker.load(folder / "linker.lk")
    result = linker.link(*(pd.read_parquet(folder / side) for side in SIDES))
    costs = {"seconds": time.perf_counter() - start, "CPU seconds": time.process_time() - own}
    return result.links, result.candidates, costs | {"peak MiB": peak_megabytes()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--limit", type=int, default=900, help="each worker's memory, in MiB")
    parser.add_argument("--automatic", action="store_true", help="use the default blocker")
    arguments = parser.parse_args()
    rules = [lk.blockers.Exact(*rule, max_block=20) for rule in RULES]
    linker = lk.Linker(blocker=None if arguments.automatic else rules)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        isolated(generate, folder, arguments.rows)
        costs, killed = on_a_cluster(folder, linker, arguments.workers, arguments.limit)
        local, candidates, costs["one process, link"] = isolated(in_one_process, folder)
        counted = lk.linking.DistributedLinkage.load(folder / "spread").candidates
        spread = pd.read_parquet(folder / "spread" / "links").set_index(list(SIDES))["score"]
        truth = pd.MultiIndex.from_frame(pd.read_parquet(folder / "truth.parquet"))
    both = spread.reset_index().merge(local.reset_index(), on=list(SIDES))
    same = len(both) == len(local) == len(spread) and counted == candidates
    share = arguments.limit / costs["one process, link"]["peak MiB"]
    print(pd.DataFrame(costs).round().to_string(na_rep=""))
    print(f"Candidates: {counted:,} on the cluster, {candidates:,} in one process")
    print(f"Links: {len(spread):,} on the cluster, {len(local):,} in one, {len(both):,} in both")
    print(f"Largest difference in score: {(both['score_x'] - both['score_y']).abs().max():.1e}")
    print(f"F1: {lk.metrics.evaluate(spread, truth).f1:.4f}")
    print(f"A worker's limit is {share:.0%} of one process's peak")
    sys.exit(0 if same and killed and share < 0.5 else 1)


if __name__ == "__main__":
    main()
