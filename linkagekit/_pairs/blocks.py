"""The blocks of an exact rule: the rows that share a key."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagekit._pairs.candidates import Ranges, equal_keys
from linkagekit._pairs.ids import expand_ranges, pair_keys
from linkagekit._support import Ints, check_count

LARGEST_BLOCK = 1000
SAMPLED_ROWS = 1000


def _small_codes(keys: Ints) -> Ints:
    """Renumber keys from 0, unless they are as small already. Their array is used up."""
    largest, width = int(keys.max(initial=0)), len(keys).bit_length()
    if largest <= len(keys):
        return keys.astype(np.int32)
    if largest.bit_length() + width > 63:
        return pd.factorize(keys)[0].astype(np.int32)
    # Sorting the keys with their rows beside them takes a third of the time of hashing them.
    keys <<= width
    keys |= np.arange(len(keys))
    keys.sort()
    rows, codes = keys & (1 << width) - 1, np.zeros(len(keys), np.int32)
    keys >>= width
    codes[rows[1:]] = np.cumsum(keys[1:] != keys[:-1], dtype=np.int32)
    return codes


def joint_codes(parts: Sequence[Any]) -> tuple[Ints, Ints]:
    """Give one code to each combination of coded fields' values, and -1 where any is missing."""
    left, right = parts[0].left, parts[0].right
    for part in parts[1:]:
        same = right is left and part.right is part.left
        a = left if same else np.concatenate([left, right])
        b = part.left if same else np.concatenate([part.left, part.right])
        joint = a.astype(np.int64) * len(part.values) + b
        missing = np.flatnonzero((a | b) < 0)
        joint[missing] = 0
        codes = _small_codes(joint)
        codes[missing] = -1
        left, right = (codes, codes) if same else (codes[: len(left)], codes[len(left) :])
    return left, right


def block_sizes(left: Ints, right: Ints) -> Ints:
    """For each left row, count the rows with its key in whichever table has more; 0 if missing."""
    codes = int(max(left.max(initial=0), right.max(initial=0))) + 2
    sizes: Ints = np.maximum(*(np.bincount(side + 1, minlength=codes) for side in (left, right)))
    sizes[0] = 0
    return sizes[left + 1]


def blocks_up_to(left: Ints, right: Ints, dedupe: bool, max_block: int | None) -> Ranges:
    """Pair the rows with equal keys, skipping those that more rows of one table share."""
    if max_block is not None:
        left = np.where(block_sizes(left, right) <= check_count(max_block, "max_block"), left, -1)
    return equal_keys(left, right, dedupe)


class Trial(NamedTuple):
    """A rule's blocks, as far as choosing among the rules needs them.

    ``crowded`` is the share of left rows in large blocks, and ``largest`` the size of the largest
    block that a cap could admit. ``pairs`` are those of a sample of ``rows`` left rows, and
    ``sizes`` their blocks'.
    """

    crowded: float
    largest: int
    rows: int
    pairs: Ints
    sizes: Ints

    @classmethod
    def of(cls, of_row: Ints, small: int, rows: int, pairs: Ints, sizes: Ints) -> "Trial":
        """Sum up the size of each left row's block."""
        crowded = float((of_row > small).sum() / max(np.count_nonzero(of_row), 1))
        largest = int(of_row.max(initial=0, where=of_row <= LARGEST_BLOCK))
        return cls(crowded, largest, rows, pairs, sizes)


def try_blocks(left: Ints, right: Ints, dedupe: bool, small: int) -> Trial:
    sizes = block_sizes(left, right)
    sample = np.unique(np.linspace(0, len(left), SAMPLED_ROWS, endpoint=False).astype(int))
    sample = sample[: len(left)]
    rows = sample[(sizes[sample] > 0) & (sizes[sample] <= LARGEST_BLOCK)]
    ranges = equal_keys(left, right, dedupe)
    owners, places = expand_ranges(ranges.starts[rows], ranges.counts[rows])
    pairs = pair_keys(rows[owners], ranges.order[places])
    return Trial.of(sizes, small, len(sample), pairs, sizes[rows][owners])
