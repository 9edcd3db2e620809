"""Measure how time and memory grow with the rows, with no settings: people, names and long texts.

Each job runs in a process of its own, at ``--rows`` and at a tenth of them. ``exact`` links the
product names with neighbours that are found by brute force, to show what the usual search loses.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from isolation import isolated, timed

ROWS = {"people": 1_000_000, "names": 500_000, "texts": 1000, "exact": 100_000}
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


def long_texts(rows):
    """Give texts of 500 words, four fifths of which recur without a tenth of their words."""
    rng, total = np.random.default_rng(0), rows * 6 // 5
    words = np.reshape(vocabulary(rng, 20_000, total * 500), (total, 500))
    texts = words[:rows], [own[rng.random(500) > 0.1] for own in words[-rows:]]
    entities = np.arange(rows), np.arange(total - rows, total)
    return [
        pd.DataFrame({"text": [*map(" ".join, own)], "entity": entity})
        for own, entity in zip(texts, entities, strict=True)
    ]


class BruteForce:
    """The neighbours that the usual search approximates: on its vectors, but among all rows."""

    def pairs(self, left, right):
        from sklearn import config_context, neighbors

        import linkagekit as lk

        tables, usual = lk.records.Tables(left, right), lk.blockers.NearestNeighbours(words=True)
        vectors = usual.fit(left, right).vectoriser(tables)(tables)
        sides, found = (vectors[: len(left)], vectors[len(left) :]), []
        for way in (1, -1):
            queries, targets = sides[::way]
            search = neighbors.NearestNeighbors(n_neighbors=usual.k, metric="cosine").fit(targets)
            with config_context(working_memory=256):
                nearest = search.kneighbors(queries, return_distance=False)
            found.append([np.arange(len(nearest)).repeat(usual.k), nearest.ravel()][::way])
        return tables.pairs(*np.hstack(found))


def people(rows):
    import linkagekit as lk

    left, right = lk.datasets.population(rows // 2, seed=0)
    kinds = [entry for entry in lk.corruptors.default_profile() if hasattr(entry[0], "corrupt")]
    left = lk.corruptors.corrupt(left, rate=0.1, seed=0, profile=kinds, progress=False).records
    return [pd.concat([left, right], ignore_index=True)]


def generate(job, rows, folder):
    make = {"people": people, "texts": long_texts}.get(job, product_names)
    for k, table in enumerate(make(rows)):
        table.to_parquet(folder / f"{k}.parquet")


def measure(folder, exact=False):
    import linkagekit as lk

    tables = [pd.read_parquet(file) for file in sorted(folder.iterdir())]
    entities, options = [table.pop("entity") for table in tables], {"progress": False}
    if exact:
        options["blocker"] = [lk.blockers.Automatic(neighbours=0), BruteForce()]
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
    parser.add_argument("--rows", type=int, help="in all, for people; else a side")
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
