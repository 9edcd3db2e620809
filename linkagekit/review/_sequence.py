"""Testing cuts in an order that is fixed before any pair is drawn."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from linkagekit._support import Bools, Floats, Ints

_STEPS = 400
_RESERVE = 0.2  # the share of the risk kept for other starts, in case the scores mislead


@dataclass(frozen=True)
class Plan:
    """The cuts to test, in order, and the share of the risk that enters at each."""

    cuts: Ints
    weights: Floats

    def passed(self, p: Floats, risk: float) -> Bools:
        """Test each cut. One that passes hands its risk to the next; one that fails loses it."""
        passed, level = np.zeros(len(p), dtype=bool), 0.0
        for step, weight in enumerate(self.weights):
            level += weight * risk
            passed[step] = level > 0 and p[step] <= level
            level *= passed[step]
        return passed


def plan(sizes: Ints, expected: Floats | None, draws: int, target: float, risk: float) -> Plan:
    """Order growing sets, given their sizes and, if the scores tell, the errors to expect.

    Nothing here may depend on which pairs were drawn, or on their labels. The scores affect only
    the chance of passing: a plan made from misleading scores is as valid as any.
    """
    total = sizes[-1]
    # Labels a pair, adjusted because they tell more when a large share of the pairs is drawn.
    worth = -np.log1p(-min(draws / total, 1 - 1e-12))
    least = np.clip(_right_needed(np.zeros(1), target, risk)[0] / worth, 1, total)
    cuts = np.unique(np.searchsorted(sizes, np.geomspace(0.8 * least, total, _STEPS).round()))
    cuts = cuts[sizes[cuts] > 0]
    sizes = sizes[cuts]

    # A start is no use unless a flawless sample would pass there on its own share of the risk.
    spare = _right_needed(np.zeros(1), target, risk * _RESERVE / 2)[0] / worth
    weights = np.zeros(len(cuts))
    if expected is None:
        first = min(spare, (least + total) / 2)
        wanted = first * 2.0 ** np.arange(np.log2(total / first) // 1 + 1)
        np.add.at(weights, np.searchsorted(sizes, wanted.round()), 1 / len(wanted))
        return Plan(cuts, weights)
    best = _safest(sizes, expected[cuts], draws / total, worth, target, risk)
    wanted = sizes[best] * np.array([1 / 8, 1 / 4, 1 / 2, 2, 4])
    wanted = wanted[(wanted >= spare) & (wanted <= total)]
    np.add.at(weights, np.searchsorted(sizes, wanted), _RESERVE / max(len(wanted), 2))
    weights[best] += 1 - weights.sum()
    return Plan(cuts, weights)


def _safest(
    sizes: Ints, expected: Floats, share: float, worth: float, target: float, risk: float
) -> int:
    """Find the set likeliest to pass, allowing for scores that are too sure of themselves."""
    errors = np.minimum(1.5 * expected + 0.1 * (1 - target) * sizes, sizes)[:, None]
    most = np.ceil(share * sizes[-1] * (1 - target))
    wrong = np.unique(np.linspace(0, most, 100).round())
    chances = np.diff(special.pdtr(wrong, share * errors), prepend=0)
    needed = _right_needed(wrong, target, risk) * share / worth
    draws, right = share * sizes[-1], (sizes[:, None] - errors) / sizes[-1]
    spread = np.sqrt(draws * right * (1 - right) * (1 - share)) + 0.5
    power = (chances * special.ndtr((draws * right - needed) / spread)).sum(axis=1)
    safe = np.flatnonzero(power >= 0.999 * power.max())
    return int(safe[len(safe) // 2])


def _right_needed(wrong: Floats, target: float, risk: float) -> Floats:
    """Count the right answers that make up for so many wrong ones, in a binomial test."""
    needed: Floats = stats.nbinom.isf(risk, wrong + 1, np.clip(1 - target, 1e-9, 1 - 1e-9)) + 1
    return needed
