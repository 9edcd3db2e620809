"""Max-one belief propagation, for pairs that compete for records.

If a record has at most one partner, it tells each of its pairs e how the claims of its other pairs
k lower e's odds (Williams and Lau, 2014, for data association)::

    message[e] = 1 / (1 + sum_k claim[k]),    claim[k] = odds[k] * the other record's message[k]

A pair's posterior odds are its own times both its records' messages. More generally, each partner
beyond a record's first has its odds multiplied by a *tolerance* t: 0 where the other table has no
duplicates, and 1 where pairs do not compete at all::

    taken = 1 - 1 / prod_k (1 + t * claim[k]),    message[e] = 1 / (1 - taken + taken / t)
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from linkagekit._pairs.ids import pair_keys, unpack_keys
from linkagekit._support import Floats, Ints
from linkagekit._threads import in_threads

ROUNDS = 20
_LARGEST_LOG = 300.0
_BATCH = 65_536  # pairs whose working arrays stay in the cache
_WORTH_THREADS = 4  # batches
A = TypeVar("A")
B = TypeVar("B")


def to_odds(log_odds: Floats) -> Floats:
    """Exponentiate, leaving room for the sums and products that follow."""
    odds: Floats = np.clip(log_odds, -_LARGEST_LOG, _LARGEST_LOG, dtype=np.float64)
    return np.exp(odds, out=odds)


def to_log_odds(odds: Floats, out: Floats | None = None) -> Floats:
    log_odds: Floats = np.maximum(odds, 1e-300, out=out)
    return np.log(log_odds, out=log_odds)


def _sum_of_others(records: Ints, values: Floats) -> Floats:
    total = np.bincount(records, values).astype(float, copy=False).take(records)
    # Subtracting a value that dwarfs the others from the total would round them away.
    dominant = np.flatnonzero(values > 0.75 * total)
    others: Floats = total - values
    lesser = values.copy()
    lesser[dominant] = 0
    others[dominant] = np.bincount(records, lesser).take(records.take(dominant))
    return others


def message(records: Ints, claims: Floats, tolerance: float = 0.0) -> Floats:
    """Say by how much each pair's odds shrink, given the claims of its record's other pairs."""
    if not tolerance:
        return 1 / (1 + _sum_of_others(records, claims))
    taken = -np.expm1(-_sum_of_others(records, np.log1p(tolerance * claims)))
    factor: Floats = 1 / (1 + taken * (1 / tolerance - 1))
    return factor


def extra_partners(records: Ints, probabilities: Floats) -> float:
    """Count the partners beyond each record's first."""
    return float((np.bincount(records, probabilities) - 1).clip(0).sum())


def _each(function: Callable[[A], B], batches: Sequence[A]) -> list[B]:
    return [*in_threads(function, batches, 1 if len(batches) < _WORTH_THREADS else None)]


def in_slices(function: Callable[[slice], None], size: int) -> None:
    _each(function, [slice(start, start + 2 * _BATCH) for start in range(0, size, 2 * _BATCH)])


class Rivalries:
    """The pairs that share a record with another, in batches of whole records."""

    def __init__(self, records: Ints):
        places: Ints = np.flatnonzero((np.bincount(records) > 1).take(records))
        records, places = unpack_keys(np.sort(pair_keys(records.take(places), places)))
        numbers = np.cumsum(np.diff(records, prepend=-1) > 0, dtype=np.int32)
        cuts = np.unique(np.searchsorted(numbers, numbers[::_BATCH]))
        self._batches = [
            (places[start:stop], numbers[start:stop] - numbers[start])
            for start, stop in pairwise([*cuts, len(places)])
        ]

    def tell(self, messages: Floats, odds: Floats, others: Floats, tolerance: float) -> None:
        """Write their ``messages``, given those from their ``others``, the opposite records."""

        def write(batch: tuple[Ints, Ints]) -> None:
            places, records = batch
            claims = odds.take(places) * others.take(places)
            messages[places] = message(records.astype(np.intp), claims, tolerance)

        _each(write, self._batches)

    def extra_partners(self, probabilities: Floats) -> float:
        def count(batch: tuple[Ints, Ints]) -> float:
            return extra_partners(batch[1], probabilities.take(batch[0]))

        return sum(_each(count, self._batches))


class Contest:
    """The messages between pairs and their records, which improve with each round."""

    def __init__(self, i: Ints, j: Ints):
        self.left, self.right = Rivalries(i), Rivalries(j)
        self.from_left: Floats = np.ones(len(i))
        self.from_right: Floats = np.ones(len(i))

    def run(
        self,
        odds: Floats,
        rounds: int = ROUNDS,
        tolerances: tuple[float, float] = (0.0, 0.0),
        out: Floats | None = None,
    ) -> Floats:
        """Return the odds that are left to each pair after its rivals have had their say."""
        for _ in range(rounds):
            self.left.tell(self.from_left, odds, self.from_right, tolerances[0])
            self.right.tell(self.from_right, odds, self.from_left, tolerances[1])
        left = np.empty(len(odds)) if out is None else out

        def shrink(rows: slice) -> None:
            np.multiply(odds[rows] * self.from_left[rows], self.from_right[rows], out=left[rows])

        in_slices(shrink, len(odds))
        return left

    def extra_partners(self, probabilities: Floats) -> tuple[float, float]:
        return self.left.extra_partners(probabilities), self.right.extra_partners(probabilities)


class ContestWithin:
    """The same in one table, where a record may be at either end of its pairs."""

    def __init__(self, i: Ints, j: Ints):
        self._ends = Rivalries(np.append(i, j))
        self._messages: Floats = np.ones((2, len(i)))

    def run(
        self, odds: Floats, rounds: int, tolerances: tuple[float, float], out: Floats
    ) -> Floats:
        twice = np.tile(odds, 2)
        for _ in range(rounds):
            opposite = self._messages[::-1].flatten()
            self._ends.tell(self._messages.reshape(-1), twice, opposite, tolerances[0])
        left: Floats = np.multiply(odds, self._messages.prod(axis=0), out=out)
        return left

    def extra_partners(self, probabilities: Floats) -> tuple[float, float]:
        return self._ends.extra_partners(np.tile(probabilities, 2)), 0.0
