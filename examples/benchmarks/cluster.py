"""Fit and link two generated Parquet folders in one process, and on a local Dask cluster.

A second cluster then links with the one process's linker, and a worker is killed when half the
pairs are scored. The exit status is 1 unless it finds the same links.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from growth import product_names
from isolation import isolated, peak_megabytes

import linkagekit as lk

SIDES = ["left", "right"]
ROWS = {"people": 1_000_000, "names": 100_000}
ROWS_AT_ONCE, ROWS_IN_A_FILE = 1_000_000, 100_000
RULES = [["first_name", "last_name"], ["birth_date", "sex", "race"], ["household"]]


def people(rows):
    """Yield one town after another. They share names and dates, but no person or household."""
    for town, start in enumerate(range(0, rows, ROWS_AT_ONCE)):
        tables = lk.datasets.population(min(rows - start, ROWS_AT_ONCE), seed=town)
        for table in tables if town else ():
            table.index += f"t{town}"
            table["household"] += f"t{town}"
        yield tables


def generate(job, rows, folder):
    for name in (*SIDES, "truth"):
        (folder / name).mkdir(parents=True)
    for lot, tables in enumerate(people(rows) if job == "people" else [product_names(rows)]):
        truth = lk.metrics.true_pairs(*(table.pop("entity") for table in tables))
        truth.to_frame(index=False).to_parquet(folder / "truth" / f"{lot}.parquet")
        for side, table in zip(SIDES, tables, strict=True):
            for start in range(0, len(table), ROWS_IN_A_FILE):
                file = folder / side / f"{lot}-{start}.parquet"
                table[start : start + ROWS_IN_A_FILE].to_parquet(file, index=True)


def generated(job, rows, folder):
    """Find the tables in a folder, or else make them there."""
    data = folder / f"{job}-{rows}"
    if not data.exists():
        shutil.rmtree(unfinished := folder / "unfinished", ignore_errors=True)
        isolated(generate, job, rows, unfinished)
        unfinished.rename(data)
    return data


def in_one_process(data, out, options):
    start, own = time.perf_counter(), time.process_time()
    tables = [pd.read_parquet(data / side) for side in SIDES]
    result = lk.link(*tables, **options)
    costs = {
        "seconds": time.perf_counter() - start,
        "CPU seconds": time.process_time() - own,
        "CPU seconds to start": own,
        "peak MiB": peak_megabytes(),
    }
    out.mkdir()
    result.links.reset_index().to_parquet(out / "links")
    lk.Linker(**options).fit(*tables).save(out / "linker.lk")  # the same again, as it is seeded
    return costs | {"candidates": result.candidates}


def with_dask(data, out, options, arguments, fitted=None):
    """Fit and link; or link with a ``fitted`` linker, and lose a worker."""
    from cluster_costs import on_a_cluster  # not above: one process needs no Dask

    def work(client):
        link(*(data / side for side in SIDES), client=client, output=out, **options)

    link = lk.Linker.load(fitted).link if fitted else lk.link
    costs = on_a_cluster(work, arguments.workers, arguments.limit, kill=bool(fitted))
    return costs | {"candidates": lk.linking.DistributedLinkage.load(out).candidates}


def pairs_in(path):
    """Read pairs as hashes, since millions of ids would take gigabytes."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    frames = (pd.read_parquet(file, columns=SIDES) for file in files)
    hashes = (pd.util.hash_pandas_object(own, index=False, categorize=False) for own in frames)
    return pd.Index(np.concatenate([*hashes]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=ROWS, default="people")
    parser.add_argument("--rows", type=int, help="in each table")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--limit", type=int, default=4096, help="MiB for each worker")
    parser.add_argument("--automatic", action="store_true", help="use the default blocker")
    parser.add_argument("--cluster-only", action="store_true", help="make just the second run")
    parser.add_argument("--folder", type=Path, help="keep the tables here, and use them again")
    arguments = parser.parse_args()
    job, options, costs, links = arguments.job, {}, {}, {}
    if job == "people" and not arguments.automatic:
        options["blocker"] = [lk.blockers.Exact(*rule, max_block=20) for rule in RULES]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        data = generated(job, arguments.rows or ROWS[job], arguments.folder or scratch)

        def run(name, function, *more):
            costs[name] = isolated(function, data, scratch / name, *more)
            print(name, costs[name], flush=True)
            links[name], truth = pairs_in(scratch / name / "links"), pairs_in(data / "truth")
            found, first = links[name], next(iter(links.values()))
            costs[name] |= {
                "links": len(found),
                "  not in the first run": (~found.isin(first)).sum(),
                "  only in the first run": (~first.isin(found)).sum(),
                "F1, %": 200 * found.isin(truth).sum() / (len(found) + len(truth)),
            }

        if not arguments.cluster_only:
            run("one process", in_one_process, options)
        run("cluster", with_dask, options, arguments)
        if not arguments.cluster_only:
            run("worker killed", with_dask, {}, arguments, scratch / "one process" / "linker.lk")
    table = pd.DataFrame(costs).loc[[*costs["cluster"]]]
    print(table.to_string(na_rep="", float_format="{:,.2f}".format))
    if not arguments.cluster_only:
        job, start = table.loc["CPU seconds"], table.loc["CPU seconds to start"]
        ratios = [own["cluster"] / own["one process"] for own in (job, job + start)]
        print("Processor time: {:.2f} times one process's; {:.2f} with starting".format(*ratios))
        same = links["worker killed"].sort_values().equals(links["one process"].sort_values())
        sys.exit(0 if same and costs["worker killed"]["workers killed"] else 1)


if __name__ == "__main__":
    main()
