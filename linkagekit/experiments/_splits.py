"""Dealing hard pairs into a training pool and test subsets."""

import numpy as np

from linkagekit._support import Ints

SUBSETS = 10
_TRAINING_SHARE = 10 / 27


def deal(groups: Ints, most: int, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Return the training pairs in random order, the test pairs, and each test pair's subset.

    At most ``most`` pairs are used, 10 for training to 17 for testing. A group is never divided.
    """
    chosen = rng.permutation(len(groups))[:most]
    rank = rng.permutation(int(groups.max(initial=0)) + 1)[groups[chosen]]
    order = np.argsort(rank, kind="stable")
    chosen, rank = chosen[order], rank[order]
    group_start = np.searchsorted(rank, rank)
    training = group_start < round(len(chosen) * _TRAINING_SHARE)
    test_start = group_start[~training] - training.sum()
    subset = test_start * SUBSETS // max(len(test_start), 1)
    return rng.permutation(chosen[training]), chosen[~training], subset
