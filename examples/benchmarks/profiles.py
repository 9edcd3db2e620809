"""Measure how closely estimate_profile recovers the mix of damage that corrupt made.

Each figure is the largest gap, in percentage points, between a kind's estimated share and its share
in the log, over five seeds. Twins are left out, as pairs can't show them.
"""

import argparse
from pathlib import Path

import pandas as pd

import linkagekit as lk


def largest_gap(table, rate, seed):
    damaged = lk.corruptors.corrupt(table, rate=rate, seed=seed, progress=False)
    pairs = pd.MultiIndex.from_frame(damaged.origins.reset_index())
    shares = lk.corruptors.estimate_profile(damaged.records, table, pairs).shares
    logged = damaged.log.groupby("kind")["record"].nunique().reindex(shares.index, fill_value=0)
    return 100 * (shares - logged / logged.sum()).abs().max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="holds voters/, to measure on it too")
    data = parser.parse_args().data
    tables = {"generated": lk.datasets.population(20_000, seed=0)[0]}
    if data:
        sides = [lk.read_table(data / "voters" / f"{s}.csv", id="id") for s in ("left", "right")]
        tables["voters"], _ = lk.datasets.add_birth_dates(
            *sides, entity="entity", as_of=("2013-04-01", "2017-03-01"), seed=0
        )
    for name, table in tables.items():
        for rate in (0.1, 0.3, 0.6):
            gap = max(largest_gap(table, rate, seed) for seed in range(5))
            print(f"{name}, rate {rate:.0%}: {gap:.1f}", flush=True)


if __name__ == "__main__":
    main()
