"""Measure active screening: the reading that it saves, where it stops, and the cost of a round.

    python examples/benchmarks/active_screening.py DATA --asreview VENV/bin/python

DATA/abstracts holds a CSV file for each corpus, with the columns title, abstract and label.
VENV is an environment with ASReview 3. Both tools start from the same relevant and irrelevant
paper, which count as read, and read in batches of 10.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from linkagekit.screening import ActiveScreener, Screener, Simulation, simulate

BATCH, RECALL, RARE, LARGE = 10, 0.95, 0.02, 20_000


def start(labels, seed):
    rng = np.random.default_rng(seed)
    return [int(rng.choice(labels.index[labels == label])) for label in (1, 0)]


def replay(papers, seed, known):
    text = papers[["title", "abstract"]]
    return simulate(text, papers["label"], seed=seed, known=known, batch_size=BATCH, progress=False)


def spread(shares):
    return f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})"


def report(name, runs):
    recalls = np.array([run.recall for run in runs])
    print(
        f"{name}: 95% found after {spread([r.read_to(RECALL) / len(r.order) for r in runs])}; "
        f"stopped after {spread([r.stopped_at / len(r.order) for r in runs])}, at a recall of "
        f"{spread(recalls)}; held in {(recalls >= RECALL).sum()} of {len(runs)}",
        flush=True,
    )


def asreview(python, file, labels, starts):
    job = json.dumps({"corpus": str(file), "starts": starts, "batch": BATCH})
    command = [python, Path(__file__).with_name("asreview_peer.py")]
    done = subprocess.run(command, input=job, text=True, stdout=subprocess.PIPE, check=True)
    reply = json.loads(done.stdout)
    runs = [Simulation(labels=labels[order] == 1, stopped_at=0) for order in reply["orders"]]
    shares = [run.read_to(RECALL) / len(labels) for run in runs]
    print(f"ASReview {reply['version']}: 95% found after {spread(shares)}", flush=True)


def thinned(papers, seed):
    """Keep every irrelevant paper, and so many relevant ones that they are rare."""
    relevant = papers[papers["label"] == 1]
    kept = round((len(papers) - len(relevant)) * RARE / (1 - RARE))
    return papers.drop(relevant.sample(len(relevant) - kept, random_state=seed).index)


def enlarged(papers):
    """Make many distinct papers, each of halves of two real ones with the same label."""
    first = papers.sample(LARGE, replace=True, random_state=0, ignore_index=True)
    second = first.groupby("label")["abstract"].transform(np.random.default_rng(0).permutation)
    halves = zip(first["abstract"], second, strict=True)
    return first.assign(abstract=[a[: len(a) // 2] + b[len(b) // 2 :] for a, b in halves])


def speed(papers):
    began = time.process_time()
    Screener().fit(papers, papers["label"])
    fit = time.process_time() - began
    screener = ActiveScreener(papers)
    print(f"{len(papers):,} papers: a Screener fit takes {fit:.1f} CPU seconds")
    for read in (200, 2_000, 10_000, 15_000):
        screener.teach(papers["label"][screener.ask(read - len(screener.labels))])
        batch, began = screener.ask(BATCH), time.process_time()
        for _ in range(3):
            screener.teach(papers["label"][batch])
            screener.stopping()
            batch = screener.ask(BATCH)
        seconds = (time.process_time() - began) / 3
        print(f"A round after {read:,} papers: {seconds:.2f} s, {seconds / fit:.3f} of the fit")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds abstracts/")
    parser.add_argument("--asreview", type=Path, help="a Python that has ASReview 3")
    parser.add_argument("--seeds", type=int, default=10, help="runs on each whole corpus")
    parser.add_argument("--subsamples", type=int, default=30, help="runs with 2%% relevant")
    parser.add_argument("--no-speed", action="store_true", help="skip the timing")
    options = parser.parse_args()
    files = sorted((options.data / "abstracts").glob("*.csv"))
    if not files:
        parser.error(f"there is no CSV file in {options.data / 'abstracts'}")
    for file in files:
        papers = pd.read_csv(file, keep_default_na=False)
        print(f"\n{file.stem}: {len(papers):,} papers, {papers['label'].sum():,} relevant")
        if not options.no_speed:
            speed(enlarged(papers))
        if starts := [start(papers["label"], seed) for seed in range(options.seeds)]:
            report("Whole", [replay(papers, seed, known) for seed, known in enumerate(starts)])
            if options.asreview:
                asreview(options.asreview, file, papers["label"], starts)
        if rare := [thinned(papers, seed) for seed in range(options.subsamples)]:
            runs = [replay(one, seed, start(one["label"], seed)) for seed, one in enumerate(rare)]
            report("2% relevant", runs)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
