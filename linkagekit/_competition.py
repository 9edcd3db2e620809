"""Belief propagation for pairs that compete for records, when a record has at most one match."""

import numpy as np

from linkagekit._support import Floats, Ints

ROUNDS = 20
_LARGEST_LOG = 300.0


def to_odds(log_odds: Floats) -> Floats:
    """Exponentiate, leaving room for the sums and products that follow."""
    return np.exp(np.clip(log_odds.astype(np.float64), -_LARGEST_LOG, _LARGEST_LOG))


def message(records: Ints, claims: Floats) -> Floats:
    """Give each pair 1 / (1 + the claims of its record's other pairs)."""
    total = np.bincount(records, claims)[records]
    # Subtracting a claim that dwarfs the others from the total would round them away.
    dominant = claims > 0.75 * total
    rest = np.bincount(records, np.where(dominant, 0, claims))[records]
    result: Floats = 1 / (1 + np.where(dominant, rest, total - claims))
    return result


class Contest:
    """The messages between pairs and their records, which improve with each round."""

    def __init__(self, i: Ints, j: Ints, left_once: bool = True, right_once: bool = True):
        self.i, self.j, self.left_once, self.right_once = i, j, left_once, right_once
        self.from_left: Floats = np.ones(len(i))
        self.from_right: Floats = np.ones(len(i))

    def run(self, odds: Floats, rounds: int = ROUNDS) -> Floats:
        """Return the odds that are left to each pair after its rivals have had their say."""
        for _ in range(rounds if self.left_once and self.right_once else 1):
            if self.left_once:
                self.from_left = message(self.i, odds * self.from_right)
            if self.right_once:
                self.from_right = message(self.j, odds * self.from_left)
        return odds * self.from_left * self.from_right
