"""Measure the entity index: its accuracy as batches come, and its speed at scale.

``accuracy FOLDER`` takes hospital.csv, vaccine.csv, death.csv and hospital_next.csv, each with the
columns id and entity. ``speed`` generates people, and times each job in a process of its own.
"""

import argparse
import statistics
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from isolation import isolated, timed

BATCH, QUERIES = 10_000, 200


def f1(entities, truth):
    from linkagekit.metrics import evaluate_clusters

    found, true = (s.reset_index(drop=True) for s in (entities, truth.loc[entities.index]))
    return evaluate_clusters(found, true).f1


def accuracy(data, folder):
    import linkagekit as lk

    names = ("hospital", "vaccine", "death", "hospital_next")
    tables = {name: lk.read_table(data / f"{name}.csv", id="id") for name in names}
    batch = tables.pop("hospital_next")
    everything = tables | {"hospital": pd.concat([tables["hospital"], batch])}
    truth = pd.concat({name: table["entity"] for name, table in everything.items()})

    def build(file, sources):
        sources = {name: table.drop(columns="entity") for name, table in sources.items()}
        return lk.EntityIndex.create(folder / file, sources, progress=False)

    index = build("monthly.db", tables)
    before = index.entities
    print(f"From three files: F1 {f1(before, truth):.4f}")
    print(index.add("hospital", batch.drop(columns="entity")))
    after = index.entities
    kept = (after.loc[before.index] == before).mean()
    print(f"After the batch: F1 {f1(after, truth):.4f}; {kept:.2%} of the records keep their id")
    print(
        f"A fresh build on everything: F1 {f1(build('fresh.db', everything).entities, truth):.4f}"
    )
    print(index.refit())
    print(f"After a refit, {(index.entities == after).mean():.2%} of the records keep their id")


def generate(folder, rows):
    """Write two sources of ``rows`` records in all, and a later batch of the first."""
    import linkagekit as lk

    a, b = lk.datasets.population(rows // 2 + BATCH, seed=0)
    kinds = [entry for entry in lk.corruptors.default_profile() if hasattr(entry[0], "corrupt")]
    a = lk.corruptors.corrupt(a, rate=0.1, seed=0, profile=kinds, progress=False).records
    a, b = (table.sample(frac=1, random_state=0).reset_index(drop=True) for table in (a, b))
    parts = {"a": a[: rows // 2], "b": b[: rows // 2], "batch": a[rows // 2 :][:BATCH]}
    for name, table in parts.items():
        table.drop(columns="entity").rename_axis("id").to_parquet(folder / f"{name}.parquet")
    truth = {"a": a["entity"], "b": b["entity"]}
    pd.concat(truth).to_frame().to_parquet(folder / "truth.parquet")


def create(folder):
    import linkagekit as lk

    sources = {name: pd.read_parquet(folder / f"{name}.parquet") for name in "ab"}
    return timed(lambda: lk.EntityIndex.create(folder / "index.db", sources, progress=False))[1:]


def search(folder):
    import linkagekit as lk

    index = lk.EntityIndex.open(folder / "index.db")
    records = pd.read_parquet(folder / "batch.parquet")[:QUERIES].to_dict("records")
    runs = [timed(lambda own=record: index.search(own, source="a"))[1:] for record in records]
    return statistics.median(seconds for seconds, _ in runs), runs[-1][1]


def link_one(folder, release):
    """Time a fitted linker of another release on one record against all the others."""
    sys.path.insert(0, str(release))
    import linkagekit as lk

    assert Path(lk.__file__).is_relative_to(release)
    warnings.simplefilter("ignore")
    a, b, batch = (pd.read_parquet(folder / f"{name}.parquet") for name in ("a", "b", "batch"))
    linker, table = lk.Linker(progress=False).fit(a, b), pd.concat([a, b], ignore_index=True)
    runs = [timed(linker.link, batch[k : k + 1], table)[1:] for k in range(3)]
    return statistics.median(seconds for seconds, _ in runs), runs[-1][1]


def add(folder):
    import linkagekit as lk

    index, batch = (
        lk.EntityIndex.open(folder / "index.db"),
        pd.read_parquet(folder / "batch.parquet"),
    )
    return timed(index.add, "a", batch)[1:]


def final_f1(folder):
    import linkagekit as lk

    entities = lk.EntityIndex.open(folder / "index.db").entities
    return f1(entities, pd.read_parquet(folder / "truth.parquet")["entity"])


def speed(rows, release, folder):
    isolated(generate, folder, rows)
    jobs = {"create": isolated(create, folder), "search": isolated(search, folder)}
    jobs[f"add {BATCH:,}"] = isolated(add, folder)
    if release:
        jobs["link one record, other release"] = isolated(link_one, folder, release.resolve())
    table = pd.DataFrame(jobs, ["seconds", "MB"]).T
    table["time / create's"] = table["seconds"] / table["seconds"]["create"]
    table["time / search's"] = table["seconds"] / table["seconds"]["search"]
    size = (folder / "index.db").stat().st_size / 2**20
    print(f"\n{rows:,} records; {size:,.0f} MB on disk; F1 {isolated(final_f1, folder):.4f}")
    print(table.round(4).to_string(), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    jobs.add_parser("accuracy").add_argument("data", type=Path)
    timing = jobs.add_parser("speed")
    timing.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    timing.add_argument("--release", type=Path, help="a checkout of a release to compare with")
    arguments = parser.parse_args()
    for rows in getattr(arguments, "rows", [None]):
        with tempfile.TemporaryDirectory() as folder:
            if rows is None:
                accuracy(arguments.data, Path(folder))
            else:
                speed(rows, arguments.release, Path(folder))


if __name__ == "__main__":
    main()
