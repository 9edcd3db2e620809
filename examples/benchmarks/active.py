"""Compare labels that are chosen actively with as many drawn at random above the score floor.

The truth stands in for the reviewer. Both arms learn from their labels and keep them as decisions.
"""

import argparse
from pathlib import Path

import pandas as pd

import linkagekit as lk

LABELS, BATCH = 200, 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds left.csv and right.csv")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    left, right = (lk.read_table(arguments.folder / f"{s}.csv", id="id") for s in ("left", "right"))
    truth = lk.metrics.true_pairs(left.pop("entity"), right.pop("entity"))

    def answers(pairs):
        return pd.Series(pairs.isin(truth), pairs)

    def f1(result):
        return lk.metrics.evaluate(result.links, truth).f1

    plain = lk.link(left, right)
    rows = []
    for seed in range(arguments.seeds):
        # The learner draws nothing at random, so each seed starts it on a random first batch.
        drawn = plain.scores.sample(LABELS, random_state=seed).index
        active = lk.linking.ActiveLearner(left, right)
        active.teach(answers(drawn[:BATCH]))
        for _ in range(LABELS // BATCH - 1):
            active.teach(answers(active.ask(BATCH)))
        random = lk.link(left, right, labels=answers(drawn), decisions=answers(drawn))
        rows.append({"no labels": f1(plain), "random": f1(random), "active": f1(active.result())})
        print(f"seed {seed}:", *(f"{name} {value:.4f}" for name, value in rows[-1].items()))
    print(pd.DataFrame(rows).agg(["mean", "min", "max"]).round(4))


if __name__ == "__main__":
    main()
