"""Print the pairwise F1 of linkagekit, with no labels or settings, beside its peers'.

Each set's folder holds left.csv and right.csv, or records.csv, with the columns id and entity.
"""

import argparse
import re
import subprocess
import sys
import time
import warnings
from pathlib import Path

import harder
import numpy as np
import pandas as pd
import rivals
from isolation import isolated

import linkagekit as lk

SPLINK_RULES = [["first_name", "last_name"], ["birth_date"]]


def read_sets(data, names):
    for folder in sorted(data.iterdir()):
        files = [folder / f"{name}.csv" for name in ("left", "right", "records")]
        files = [file for file in files if file.exists()]
        if files and (not names or folder.name in names):
            yield folder.name, [lk.read_table(file, id="id") for file in files]


def ours(tables):
    entities = [table["entity"] for table in tables]
    tables, truth = [t.drop(columns="entity") for t in tables], lk.metrics.true_pairs(*entities)
    start = time.perf_counter()
    result = (lk.link if len(tables) == 2 else lk.dedupe)(*tables, progress=False)
    seconds = time.perf_counter() - start
    if not len(truth):
        linked = sum(result.links.index.get_level_values(side).nunique() for side in (0, 1))
        return {"records linked": linked / sum(map(len, tables))}
    if len(tables) == 2:
        found = lk.metrics.evaluate(result.links, truth)
    else:
        found = lk.metrics.evaluate_clusters(result.clusters, entities[0])
    pairs = result.scores.index
    labels = pairs.isin(truth) | (len(tables) == 1) & pairs.swaplevel().isin(truth)
    error = lk.metrics.evaluate_scores(result.scores, labels).calibration_error
    figures = {"F1": found.f1, "precision": found.precision, "recall": found.recall}
    return figures | {"calibration error": error, "seconds": round(seconds)}


def theirs(script, peer, name):
    """Take the better of the peer's pairs and its resolved output."""
    run = subprocess.run([sys.executable, script, peer, name], capture_output=True, text=True)
    return max(map(float, re.findall(r"F1=([\d.]+)", run.stdout)), default=np.nan)


def splink_on(records):
    table = records.drop(columns="entity").replace("", None).reset_index(drop=True)
    clusters = isolated(rivals.splink_clusters, [table], SPLINK_RULES).set_axis(records.index)
    return lk.metrics.evaluate_clusters(clusters, records["entity"]).f1


def show(title, rows):
    table = pd.DataFrame(rows).T.round(4)
    print(f"\n{title}\n{table.to_string(na_rep='')}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help="the sets to run; by default, all")
    parser.add_argument(
        "--peers",
        type=Path,
        help="a script that, given 'splink' or 'recordlinkage' and a set's name, prints F1=...; "
        "by default peers.py beside the data",
    )
    parser.add_argument("--harder", action="store_true", help="run the harder forms instead")
    arguments = parser.parse_args()
    script = arguments.peers or arguments.data.resolve().parent / "peers.py"
    warnings.simplefilter("ignore", lk.errors.LinkagekitWarning)  # of invalid dates
    sets, rows = dict(read_sets(arguments.data, arguments.names)), {}
    if arguments.harder:
        for name, tables in sets.items():
            for form, make in harder.FORMS.items() if len(tables) == 2 else ():
                rows[name, form] = ours(make(*tables))
        for share in (0.05, 0.1):
            tables = harder.sparse_duplicates(20_000, share)
            rows["generated", f"{share:.0%} duplicates"] = ours(tables) | {
                "Splink": splink_on(*tables)
            }
    else:
        for name, tables in sets.items():
            peers = ("Splink", "recordlinkage") if script.exists() else ()
            rows[name] = ours(tables) | {peer: theirs(script, peer.lower(), name) for peer in peers}
        rows["FEBRL 3"], rows["FEBRL 4"] = ours([lk.datasets.febrl(3)]), ours(lk.datasets.febrl(4))
    show("Pairwise F1 over all true pairs", rows)


if __name__ == "__main__":
    main()
