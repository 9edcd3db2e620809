"""Testing cuts in an order that is fixed before any pair is drawn.

A walk goes from a start through ever larger sets, and ends at its first failure. Too early a start
has too few labels to absorb an error; too late a start has too many errors. Nothing here may depend
on which pairs were drawn, or on their labels. The scores affect only the chance of passing: a plan
made from misleading scores is as valid as any.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from linkagekit._support import Bools, Floats, Ints

_STEPS = 300
_STRIDE = 6  # between the starts that are rehearsed
_RESERVE = 0.2  # the share of the risk that a second walk may get
_REHEARSALS = 400
_HOPE = 0.25  # if fewer rehearsals pass, the scores may be no probabilities at all
# Scores are rarely calibrated. Each rehearsal scales their odds of an error, and gives even the
# surest pairs a share of the errors that the target allows.
_MISJUDGED = np.geomspace(1 / 4, 4, _REHEARSALS)[:, None]
_UNFORESEEN = np.geomspace(0.01, 0.5, _REHEARSALS)[:, None]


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
    """Order growing sets, given their sizes and, if the scores tell, the errors to expect."""
    total = sizes[-1]
    share = draws / total
    least = np.clip(_right_needed(0, target, risk) / (_worth(share) * share), 1, total)
    cuts = np.unique(np.searchsorted(sizes, np.geomspace(0.8 * least, total, _STEPS).round()))
    sizes, weights = sizes[cuts], np.zeros(len(cuts))
    found = None if expected is None else _rehearsed(sizes, expected[cuts], draws, target, risk)
    if found is None:
        # With nothing to go on, start a walk each time the set doubles.
        first = min(2 * least, (least + total) / 2)
        starts = first * 2.0 ** np.arange(np.log2(total / first) // 1 + 1)
        np.add.at(weights, np.searchsorted(sizes, starts.round()), 1 / len(starts))
    else:
        weights[found[0]] = found[1]
    return Plan(cuts, weights)


def _worth(share: float) -> float:
    """Weigh a label: it tells more when a large share of the pairs is drawn."""
    return float(-np.log1p(-share) / share)


def _rehearsed(
    sizes: Ints, expected: Floats, draws: int, target: float, risk: float
) -> tuple[list[int], list[float]] | None:
    """Choose starts and their shares of the risk, unless the scores give little hope of passing."""
    right, wrong = _made_up(sizes, expected, draws, target)
    counts, places = np.unique(wrong, return_inverse=True)

    def walks(level: float) -> Ints:
        needed = _right_needed(counts, target, level)[places].reshape(wrong.shape)
        return _ends(_worth(draws / sizes[-1]) * right >= needed)

    whole = walks(risk)
    if (whole > np.arange(len(sizes))).mean(axis=0).max() < _HOPE:
        return None
    return _best(sizes, whole, walks(risk * _RESERVE), walks(risk * (1 - _RESERVE)))


def _made_up(sizes: Ints, expected: Floats, draws: int, target: float) -> tuple[Ints, Ints]:
    """Make up samples from the scores alone, and count their right and wrong answers."""
    rng = np.random.default_rng(0)
    added = np.diff(sizes, prepend=0)
    doubt = np.clip(np.diff(expected, prepend=0) / added, 0, 1)
    rates = _MISJUDGED * doubt / (_MISJUDGED * doubt + 1 - doubt)
    rates += rng.permutation(_UNFORESEEN) * (1 - target)
    drawn = rng.multinomial(draws, added / sizes[-1], _REHEARSALS)
    wrong = rng.binomial(drawn, np.minimum(rates, 1))
    return (drawn - wrong).cumsum(axis=1), wrong.cumsum(axis=1)


def _ends(passes: Bools) -> Ints:
    """For a walk from each step, find the first step that fails."""
    steps = np.arange(passes.shape[1])
    ends: Ints = np.minimum.accumulate(np.where(passes, len(steps), steps)[:, ::-1], axis=1)
    return ends[:, ::-1]


def _best(sizes: Ints, whole: Ints, small: Ints, rest: Ints) -> tuple[list[int], list[float]]:
    """Choose the start, or two, from which the rehearsals certify the most pairs."""
    reached = np.append(0, sizes)
    starts = np.arange(0, len(sizes), _STRIDE if len(sizes) > 10 * _STRIDE else 1)
    alone, minor, major = (
        np.where(ends[:, starts] > starts, reached[ends[:, starts]], 0)
        for ends in (whole, small, rest)
    )
    means = alone.mean(axis=0)
    options = [(means.max(), [starts[means.argmax()]], [1.0])]
    orders = (small, minor, major, _RESERVE), (rest, major, minor, 1 - _RESERVE)
    for ends, early, late, share in orders:
        for k, start in enumerate(starts[:-1], 1):
            # A walk that gets as far as the second start hands its risk on.
            second = np.where(ends[:, [start]] >= starts[k:], alone[:, k:], late[:, k:])
            means = np.maximum(early[:, [k - 1]], second).mean(axis=0)
            options.append((means.max(), [start, starts[k + means.argmax()]], [share, 1 - share]))
    return max(options, key=lambda option: option[0])[1:]


def _right_needed(wrong: Ints | int, target: float, risk: float) -> Floats:
    """Count the right answers that make up for so many wrong ones, in a binomial test."""
    needed: Floats = stats.nbinom.isf(risk, wrong + 1, np.clip(1 - target, 1e-9, 1 - 1e-9)) + 1
    return needed
