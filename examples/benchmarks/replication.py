"""Figures on the experiment of Ilangovan (2019) that benchmark_classifiers.py does not print."""

import argparse
import sys
from pathlib import Path

import pandas as pd

import linkagekit as lk

sys.path.append(str(Path(__file__).parents[1]))
from benchmark_classifiers import SMALL, read_snapshots

CELL = ["rate", "train_size", "classifier"]
NAMES = {"Random Forest": "forest", "SVM (RBF)": "svm", "Dense Neural Net": "net"}
REVIEW = [f"review_{target}" for target in (100, 99, 95, 90)]
HELD_OUT = [f"held_out_{measure}_99" for measure in ("review", "ppv", "npv")]
SNAPSHOTS = ["2013-04-01", "2017-03-01"]


def published(data, results):
    """Set the saved results of the full grid beside the study's F1."""
    table = lk.experiments.Results.load(results).table.query("features == 'classic'")
    cells = table.groupby(CELL)[["f1", *REVIEW, *HELD_OUT]].mean()
    theirs = pd.read_csv(data / "reference" / "published_f1.csv").replace({"classifier": NAMES})
    cells.insert(1, "published", theirs.set_index(CELL)["f1_mean"])
    print(cells.round(3).to_string())
    both = cells[["f1", "published"]].dropna()
    far = both[(both["f1"] - both["published"]).abs() > 0.02]
    print(f"\n{len(both) - len(far)} of {len(both)} cells lie within 0.02 of the published F1")
    if len(far):
        print(far.round(3).to_string())


def features(data):
    """Compare the two feature sets on the voters, with boosted trees."""
    files = [data / "voters" / f"{side}.csv" for side in ("left", "right")]
    results = lk.Experiment(
        *read_snapshots(files, SNAPSHOTS, seed=0),
        entity="entity",
        rates=[0.6],
        train_sizes=[7000],
        features={"classic": lk.comparators.classic(), "contextual": lk.comparators.contextual()},
        classifiers={"boosting": lk.classifiers.GradientBoosting()},
        seed=0,
    ).run()
    print(results.summary().round(3).to_string())


def rates(repeats):
    """Repeat the README's experiment with the forest, and describe each rate's hard pairs."""
    left, right = lk.datasets.population(10_000, seed=0)
    results = lk.Experiment(
        left,
        right,
        entity="entity",
        classifiers={"forest": lk.classifiers.RandomForest()},
        seed=0,
        **SMALL | {"repeats": repeats},
    ).run()
    f1 = results.table.pivot_table("f1", "repeat", "rate")
    summary, pairs = results.summary().set_index("rate"), results.predictions
    matches, others = pairs[pairs["label"]], pairs[~pairs["label"]]
    several = matches["kind"] == "several"
    households = others["left"].str.removesuffix("-copy").map(left["household"])
    housemates = households == others["right"].map(right["household"])
    figures = {
        "F1 in the first repeat": f1.iloc[0],
        **{f"F1 over all, {name}": summary[name] for name in ("mean", "low", "high", "sd")},
        "hard matches": results.draws.groupby("rate")["hard_matches"].mean(),
        "share with several kinds": several.groupby(matches["rate"]).mean(),
        "recall of those": matches[several].groupby("rate")["linked"].mean(),
        "non-matches from one household": housemates.groupby(others["rate"]).mean(),
    }
    print(pd.DataFrame(figures).T.round(3).to_string())
    print(f"F1 rose with the damage in {(f1.iloc[:, -1] > f1.iloc[:, 0]).sum()} of {repeats}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(job):
        own = commands.add_parser(job.__name__, help=job.__doc__)
        own.set_defaults(job=job)
        return own

    comparing = command(published)
    comparing.add_argument("data", type=Path, help="holds reference/published_f1.csv")
    comparing.add_argument("--results", type=Path, default="output/snapshots/results.lk")
    command(features).add_argument("data", type=Path, help="holds voters/")
    command(rates).add_argument("--repeats", type=int, default=12)
    options = vars(parser.parse_args())
    options.pop("job")(**options)


if __name__ == "__main__":
    main()
