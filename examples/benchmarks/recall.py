"""How often a record sample's intervals cover the truth, and what its search misses.

Usage: python examples/benchmarks/recall.py DATA [CASE ...] [--draws 200] [--size 400]
[--candidates 5]

Each data set is linked without labels. The truth then stands in for the reviewer of each seeded
sample, through every round, and judges the intervals by all true pairs.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import linkagekit as lk

HEALTH = ["hospital", "vaccine", "death"]
DEFAULT = ["health-stacked", "voters-blocked"]


def read(folder, *names):
    return [lk.read_table(folder / f"{name}.csv", id="id") for name in names]


def stacked_health(data):
    """Stack the three files, under the fields that the hospital's shares with each other file."""
    hospital, vaccine, death = read(data / "health", *HEALTH)
    entities = pd.concat([table.pop("entity") for table in (hospital, vaccine, death)])
    parts = {"hospital": hospital[[]]}
    for name, table in {"vaccine": vaccine, "death": death}.items():
        ours, theirs = lk.Linker().align(hospital, table)
        fields = [column for column in ours if column in theirs]
        parts["hospital"] = parts["hospital"].assign(**ours[fields])
        parts[name] = theirs[fields]
    stacked = pd.concat([part.assign(source=name) for name, part in parts.items()])
    return [stacked], [entities], {"source": "source"}


def load(data, case):
    """Give a case's tables, their entities, and the linker's options."""
    if case == "health-stacked":
        return stacked_health(data)
    folder = data / case.removesuffix("-blocked")
    names = [n for n in ("left", "right", "records") if (folder / f"{n}.csv").exists()]
    tables = read(folder, *(names or HEALTH[:2]))
    options = {}
    if case == "voters-blocked":
        options["blocker"] = lk.blockers.Exact("first_name", lk.blockers.Prefix("middle_name", 1))
    return tables, [table.pop("entity") for table in tables], options


def truth_of(result, entities):
    """Give the true value of each measure, and each left record's number of matches."""
    within, true = len(entities) == 1, lk.metrics.true_pairs(*entities)
    matches = entities[0].map(entities[-1].value_counts()).fillna(0) - within
    if within:
        found = lk.metrics.evaluate_clusters(result.clusters, entities[0])
        links = result.clusters.map(result.clusters.value_counts()) - 1
        hits = entities[0].groupby([entities[0], result.clusters]).transform("size") - 1
    else:
        found, pairs = lk.metrics.evaluate(result.links, true), result.links.index
        right = pd.Series(pairs.isin(true), pairs.get_level_values(0)).groupby(level=0)
        links, hits = (n.reindex(matches.index, fill_value=0) for n in (right.size(), right.sum()))
    names = ["precision", "recall", *["bcubed_precision", "bcubed_recall"] * within]
    values = {name: getattr(found, name) for name in names}
    values["cluster_accuracy"] = (hits.eq(links) & hits.eq(matches)).mean()
    return pd.Series(values), matches


def review(sample, tables, entities):
    """Answer each round by the truth. Return the answers and the size of each round."""
    answers, rounds, columns = None, [], [tuple(next(iter(t.frame)) for t in tables * 2)[:2]]
    while len(pairs := sample.review_set(*tables, columns=columns, answered=answers).pairs):
        ours, theirs = (entities[-k][pairs.get_level_values(k)].to_numpy() for k in (0, 1))
        new = pd.Series(ours == theirs, pairs)
        answers = new if answers is None else pd.concat([answers, new])
        rounds.append(len(pairs))
    return answers, rounds


def measure(data, case, draws, **design):
    tables, entities, options = load(data, case)
    result = (lk.dedupe if len(tables) == 1 else lk.link)(*tables, progress=False, **options)
    truth, matches = truth_of(result, entities)
    prepared, estimates, work = [*map(lk.records.PreparedTable, tables)], [], []
    for seed in tqdm(range(draws), leave=False, disable=None):
        sample = lk.review.RecordSample(result, *prepared, **design, seed=seed, progress=False)
        answers, rounds = review(sample, prepared, entities)
        estimates.append(sample.estimate(answers))
        found = answers.index[answers]
        sides = range(2 if len(tables) == 1 else 1)
        seen = sum(found.get_level_values(side).isin(sample.records).sum() for side in sides)
        work.append([rounds[0], sum(rounds), len(rounds), seen, matches[sample.records].sum()])
    table = pd.concat(estimates).rename_axis("measure").join(truth.rename("truth"))
    table["covered"] = table["truth"].between(table["low"], table["high"])
    first, pairs, rounds, seen, true = np.mean(work, axis=0)
    print(f"\n{case}: {draws} draws with {design}; the means are")
    if "blocker" in options:
        kept = lk.metrics.true_pairs(*entities).isin(options["blocker"].pairs(*tables))
        print(f"true pairs lost in blocking: {1 - kept.mean():.1%}")
    print(f"pairs to answer: {pairs:,.0f} in {rounds:.1f} rounds, {first:,.0f} in the first")
    print(f"true pairs of the sampled records that were never shown: {1 - seen / true:.2%}")
    print(table.groupby("measure", sort=False).mean().round(3).to_string(), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("cases", nargs="*", default=DEFAULT, help=f"{DEFAULT}, or a set's name")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--size", type=int, default=400)
    parser.add_argument("--candidates", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore", lk.errors.LinkagekitWarning)
    for case in options.cases:
        measure(options.data, case, options.draws, size=options.size, candidates=options.candidates)


if __name__ == "__main__":
    main()
