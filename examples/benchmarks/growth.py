"""Measure how time and memory grow with the rows, with no settings: people, and product names.

Each job runs in a process of its own, at ``--rows`` and at a tenth of them. ``exact`` links the
names with a search for neighbours that visits every row, to show what the usual one loses.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from isolation import isolated, timed

ROWS = {"people": 1_000_000, "names": 500_000, "exact": 50_000}
SYLLABLES = [c + v for c in "bcdfghklmnprstvz" for v in ("a", "e", "i", "o", "u", "ar", "en", "ix")]
COLOURS = ["black", "white", "silver", "red", "blue", "green", "grey", "gold"]


def vocabulary(rng, size, rows):
    """Draw a word for each row from ``size`` made-up ones, by Zipf's law."""
    words = np.array(["".join(rng.choice(SYLLABLES, rng.integers(2, 5))) for _ in range(size)])
    shares = 1 / np.arange(5, size + 5)
    return rng.choice(words, rows, p=shares / shares.sum()).tolist()


def retold(words, rng):
    """Write a name as another shop might."""
    brand, *rest, model = words
    rest = [word for word in rest if rng.random() > 0.15]
    if rest and rng.random() < 0.2:
        place, at = rng.integers(len(rest)), rng.integers(1, 3)
        rest[place] = rest[place][:at] + rest[place][at + 1 :]
    model = "" if rng.random() < 0.3 else model.replace("-", rng.choice(["", " ", "-"]))
    return " ".join([brand, model, *rest] if rng.random() < 0.5 else [brand, *rest, model]).split()


def product_names(rows):
    """Give two shops' lists, four fifths of which are the same products under other names."""
    rng, total = np.random.default_rng(0), rows * 6 // 5
    parts = [vocabulary(rng, size, total) for size in (2000, 20_000, 5000, 500)]
    colours, numbers = rng.choice(COLOURS, total), rng.integers(100, 10_000, total)
    models = [f"{line[:2]}-{number}" for line, number in zip(parts[1], numbers, strict=True)]
    products = list(zip(*parts, colours, models, strict=True))
    names = [*map(" ".join, products[:rows])], [" ".join(retold(p, rng)) for p in products[-rows:]]
    entities = np.arange(rows), np.arange(total - rows, total)
    return [pd.DataFrame({"title": n, "entity": e}) for n, e in zip(names, entities, strict=True)]


def people(rows):
    import linkagekit as lk

    left, right = lk.datasets.population(rows // 2, seed=0)
    kinds = [entry for entry in lk.corruptors.default_profile() if hasattr(entry[0], "corrupt")]
    left = lk.corruptors.corrupt(left, rate=0.1, seed=0, profile=kinds, progress=False).records
    return [pd.concat([left, right], ignore_index=True)]


def generate(job, rows, folder):
    for k, table in enumerate(people(rows) if job == "people" else product_names(rows)):
        table.to_parquet(folder / f"{k}.parquet")


def measure(folder, exact=False):
    import linkagekit as lk

    tables = [pd.read_parquet(file) for file in sorted(folder.iterdir())]
    entities, options = [table.pop("entity") for table in tables], {"progress": False}
    if exact:
        search = lk.blockers.NearestNeighbours(effort=sys.maxsize, words=True)
        options["blocker"] = [lk.blockers.Automatic(neighbours=0), search]
    run = lk.dedupe if len(tables) == 1 else lk.link
    result, seconds, megabytes = timed(lambda: run(*tables, **options))
    if len(tables) == 1:
        found = lk.metrics.evaluate_clusters(result.clusters, *entities)
    else:
        found = lk.metrics.evaluate(result.links, lk.metrics.true_pairs(*entities))
    return {"seconds": seconds, "MB": megabytes, "F1": found.f1, "recall": found.recall}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=ROWS)
    parser.add_argument("--rows", type=int, help="in all, for people; a side, for names")
    arguments = parser.parse_args()
    rows, runs = arguments.rows or ROWS[arguments.job], {}
    cases = (
        [(rows, True), (rows, False)]
        if arguments.job == "exact"
        else [(rows // 10, False), (rows, False)]
    )
    for size, exact in cases:
        with tempfile.TemporaryDirectory() as folder:
            isolated(generate, arguments.job, size, Path(folder))
            runs[f"{size:,}{', exact' * exact}"] = isolated(measure, Path(folder), exact)
    table = pd.DataFrame(runs).T
    table.loc["ratio"] = table.iloc[1] / table.iloc[0]
    print(table.round(4).to_string())


if __name__ == "__main__":
    main()
