"""The measures of a diagnostic test, from its confusion matrix."""

import math
import numbers
from dataclasses import dataclass

from linkagekit.errors import InputError


def ratio(numerator: float, denominator: float) -> float:
    """Divide non-negative numbers; 0/0 is NaN and anything more over 0 is infinite."""
    if denominator == 0:
        return math.inf if numerator > 0 else math.nan
    return float(numerator / denominator)


@dataclass(frozen=True, kw_only=True)
class Diagnostics:
    """The measures of a two-class test, from its four counts.

    A measure that comes to 0/0 is NaN. A likelihood or odds ratio can be infinite.

    Parameters
    ----------
    true_positives, false_positives, false_negatives, true_negatives
        The confusion matrix. Weighted or averaged counts will do.

    Examples
    --------
    >>> test = Diagnostics(
    ...     true_positives=80, false_positives=10, false_negatives=20, true_negatives=90
    ... )
    >>> test.sensitivity, test.specificity, test.odds_ratio
    (0.8, 0.9, 36.0)
    """

    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    def __post_init__(self) -> None:
        for name, count in vars(self).items():
            if not isinstance(count, numbers.Real) or not 0 <= float(count) < math.inf:
                raise InputError(f"{name} must be a count, 0 or more; got {count!r}.")

    @property
    def sensitivity(self) -> float:
        """The share of positives that are found; recall."""
        return ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def specificity(self) -> float:
        """The share of negatives that are rejected."""
        return ratio(self.true_negatives, self.true_negatives + self.false_positives)

    @property
    def accuracy(self) -> float:
        """The share of all answers that are right."""
        right = self.true_positives + self.true_negatives
        return ratio(right, right + self.false_positives + self.false_negatives)

    @property
    def ppv(self) -> float:
        """The share of positive answers that are right; precision."""
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def npv(self) -> float:
        """The share of negative answers that are right."""
        return ratio(self.true_negatives, self.true_negatives + self.false_negatives)

    @property
    def positive_likelihood_ratio(self) -> float:
        """The factor by which a positive answer multiplies the odds."""
        return ratio(self.sensitivity, 1 - self.specificity)

    @property
    def negative_likelihood_ratio(self) -> float:
        """The factor by which a negative answer multiplies the odds."""
        return ratio(1 - self.sensitivity, self.specificity)

    @property
    def odds_ratio(self) -> float:
        """The positive likelihood ratio over the negative one."""
        return ratio(
            float(self.true_positives) * float(self.true_negatives),
            float(self.false_positives) * float(self.false_negatives),
        )
