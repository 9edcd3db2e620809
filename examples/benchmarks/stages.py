"""Time classic() against the same features in recordlinkage, and corrupt() against Gecko."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import jellyfish
import pandas as pd
import recordlinkage
from isolation import timed
from recordlinkage.compare import Frequency, Variable

import linkagekit as lk

NAMES = ["first_name", "last_name"]
# Gecko needs NumPy 1, so it runs in an environment of its own.
GECKO = """
import string, sys, time
import numpy as np, pandas as pd
from gecko import mutator

table, rng = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False), np.random.default_rng(0)
start = time.perf_counter()
edits = [
    mutator.with_insert(string.ascii_lowercase, rng=rng), mutator.with_delete(rng=rng),
    mutator.with_substitute(string.ascii_lowercase, rng=rng), mutator.with_transpose(rng=rng),
]
share = float(sys.argv[2]) / 2 / len(edits)
mutator.mutate_data_frame(table, [(name, [(share, e) for e in edits]) for name in sys.argv[3:]])
print(time.perf_counter() - start)
"""


def with_derived_columns(table):
    date = table["birth_date"].str.replace("-", "")
    codes = {f"{name}_soundex": table[name].map(jellyfish.soundex) for name in NAMES}
    return table.assign(
        date=date, year=date.str[:4], month=date.str[4:6], day=date.str[6:], **codes
    )


def classic_in_recordlinkage(left, right, pairs):
    left, right = with_derived_columns(left), with_derived_columns(right)
    common = left["race"].value_counts().index[:2]
    compare = recordlinkage.Compare()
    for column in [*NAMES, *(f"{name}_soundex" for name in NAMES), "date", "year", "month", "day"]:
        compare.string(column, column, method="damerau_levenshtein")
    for name in NAMES:
        compare.string(name, name, method="jarowinkler")
        compare.add(Frequency(name, name))
    compare.add(Variable("year", "year"))
    compare.exact("race", "race")
    custom = [
        (NAMES, lambda a, b, c, d: (a == d) & (b == c)),
        (["day", "month"], lambda a, b, c, d: (a == d) & (b == c) & (a != b)),
        (["sex"], lambda a, b: a.eq("F") * 1 + b.eq("F")),
        (["sex"], lambda a, b: a.eq("M") * 1 + b.eq("M")),
        (["race"], lambda a, b: (a == b) & a.isin(common)),
        (["sex", "year", "last_name"], lambda s, y, a, *b: (s == "F") & (y < "2001") & (a != b[2])),
    ]
    for columns, function in custom:
        compare.compare_vectorized(function, columns, columns)
    return compare.compute(pairs, left, right)


def race_features():
    left, right = lk.datasets.population(20_000, seed=0)
    pairs = lk.blockers.Union(*map(lk.blockers.Exact, ["last_name", "birth_date"])).pairs(
        left, right
    )
    pairs = pd.Series(0, pairs).sample(300_000, random_state=0).sort_index().index
    mine, ours, _ = timed(lk.comparators.classic().compare, left, right, pairs)
    other, theirs, _ = timed(classic_in_recordlinkage, left, right, pairs)
    print(
        f"{len(pairs):,} pairs: {mine.shape[1]} features in {ours:.2f} s; recordlinkage's "
        f"{other.shape[1]} in {theirs:.1f} s; ratio {theirs / ours:.1f}"
    )


def race_corruptors(python, rate=0.3):
    table = lk.datasets.population(1_000_000, seed=0)[0]
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "people.csv"), index=False)
        command = [python, "-W", "ignore", "-c", GECKO, path, str(rate), *NAMES]
        theirs = float(subprocess.run(command, capture_output=True, check=True).stdout)
    typos = [(lk.corruptors.Typo(name), 1) for name in NAMES]
    for name, profile in (("the default mix", None), ("typos", typos)):
        seconds = timed(
            lambda mix: lk.corruptors.corrupt(
                table, rate=rate, seed=0, profile=mix, progress=False
            ),
            profile,
        )[1]
        print(f"{name}: {seconds:.1f} s; Gecko {theirs:.1f} s; ratio {theirs / seconds:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gecko", metavar="PYTHON", help="an interpreter that has gecko-syndata")
    arguments = parser.parse_args()
    race_features()
    if arguments.gecko:
        race_corruptors(arguments.gecko)


if __name__ == "__main__":
    main()
