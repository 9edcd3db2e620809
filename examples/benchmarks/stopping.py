"""Measure how often the stopping rule errs in its worst case, with and without its correction.

    python examples/benchmarks/stopping.py

The papers come in random order, the least that the rule assumes, and it is asked just before each
relevant one, when it is likeliest to say stop. The target is 95% recall at 95% confidence.
"""

import argparse
import math

import numpy as np

from linkagekit.screening._stopping import stopping_rule

# Each count is one short of a multiple of 20, where rounding helps the rule least.
CASES = [(2_000, 19), (2_000, 99), (2_000, 399), (10_000, 999)]


def errs(relevant):
    """Tell whether the rule, and the test alone, would stop short of the target."""
    finds = np.flatnonzero(relevant)
    needed = math.ceil(0.95 * len(finds))
    # Earlier stops would leave far more unread than the hypothesis says, and are too rare to count.
    looks = finds[:needed][-3 - 4 * math.isqrt(len(finds) - needed + 1) :]
    tests = [
        stopping_rule(relevant[:read], np.ones(read, bool), len(relevant), 0.95, 0.95)
        for read in looks
    ]
    return any(tests), any(test.p_value < 0.05 for test in tests)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=400, help="random orders for each case")
    runs, rng = parser.parse_args().runs, np.random.default_rng(0)
    for papers, relevant in CASES:
        ours, plain = np.mean([errs(rng.permutation(papers) < relevant) for _ in range(runs)], 0)
        print(f"{relevant:,} of {papers:,}: {ours:.1%} stop short; {plain:.1%} uncorrected")


if __name__ == "__main__":
    main()
