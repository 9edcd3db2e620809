"""Time linkagekit, Splink and recordlinkage on the same generated tables and blocking rules.

Each runs in a process of its own, on every core. The time covers training, predicting and
resolving. The peak memory is the whole process's, with its imports and the tables.
"""

import argparse
import importlib
import tempfile
from pathlib import Path

import pandas as pd
import rivals
from isolation import isolated, timed

RULES = [["first_name", "last_name"], ["birth_date", "sex", "race"], ["household"]]
LARGEST_FOR_RECORDLINKAGE = 100_000


def generate(folder, rows, rate):
    import linkagekit as lk

    left, right = lk.datasets.population(rows, seed=0)
    # Splink's one-to-one step assumes no duplicates, so only the kinds that change cells are used.
    kinds = [entry for entry in lk.corruptors.default_profile() if hasattr(entry[0], "corrupt")]
    left = lk.corruptors.corrupt(left, rate=rate, seed=0, profile=kinds, progress=False).records
    for name, table in (("left", left), ("right", right)):
        table = table.reset_index(drop=True).replace("", None)
        table.drop(columns="entity").to_parquet(folder / f"{name}.parquet")
        table[["entity"]].to_parquet(folder / f"{name}-entity.parquet")
    return lk.blockers.Union(*(lk.blockers.Exact(*rule) for rule in RULES)).count(left, right)


def with_rules(tables):
    import linkagekit as lk

    blocker = [lk.blockers.Exact(*rule) for rule in RULES]
    return lk.link(*tables, blocker=blocker, progress=False).links


def with_no_settings(tables):
    import linkagekit as lk

    return lk.link(*tables, progress=False).links


def with_splink(tables):
    return rivals.splink_clusters(tables, RULES)


def with_recordlinkage(tables):
    return rivals.recordlinkage_links(tables, RULES)


LINKERS = {
    "splink": with_splink,
    "linkagekit": with_rules,
    "linkagekit, no settings": with_no_settings,
    "recordlinkage": with_recordlinkage,
}


def measure(name, folder):
    importlib.import_module(name.partition(",")[0])
    tables = [pd.read_parquet(folder / f"{side}.parquet") for side in ("left", "right")]
    links, seconds, megabytes = timed(LINKERS[name], tables)

    from linkagekit.metrics import evaluate, true_pairs

    if name == "splink":
        rows = len(tables[0])
        links = true_pairs(links[:rows], links[rows:].reset_index(drop=True))
    entities = (
        pd.read_parquet(folder / f"{s}-entity.parquet")["entity"] for s in ("left", "right")
    )
    return {"seconds": seconds, "MB": megabytes, "F1": evaluate(links, true_pairs(*entities)).f1}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--rate", type=float, default=0.1, help="the share of left rows to damage")
    arguments = parser.parse_args()
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            candidates = isolated(generate, Path(folder), rows, arguments.rate)
            names = [
                n for n in LINKERS if n != "recordlinkage" or rows <= LARGEST_FOR_RECORDLINKAGE
            ]
            table = pd.DataFrame({name: isolated(measure, name, Path(folder)) for name in names}).T
        table["time / Splink's"] = table["seconds"] / table["seconds"]["splink"]
        table["memory / Splink's"] = table["MB"] / table["MB"]["splink"]
        print(f"\n{rows:,} x {rows:,} rows; the rules give {candidates:,} candidates")
        print(table.round(2).assign(F1=table["F1"].round(4)).to_string(), flush=True)


if __name__ == "__main__":
    main()
