"""Two thresholds, and the three-way decision that they make."""

import numbers
from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd

from linkagekit.errors import InputError
from linkagekit.metrics._labels import as_scores
from linkagekit.metrics._review import DECISIONS


@dataclass(frozen=True)
class Band:
    """The scores, between two thresholds, that are left for a person to review.

    Parameters
    ----------
    lower
        A score at or below this is a non-match; ``-inf`` rejects nothing.
    upper
        A score at or above this is a match; ``inf`` accepts nothing. Where the two are equal,
        that score is a match.
    review_share
        For a fitted band, the share of the pairs that it was fitted to that lie inside it.

    Examples
    --------
    >>> Band(0.2, 0.9).decide([0.2, 0.5, 0.9]).tolist()
    ['non-match', 'review', 'match']
    """

    lower: float
    upper: float
    _: KW_ONLY
    review_share: float | None = None

    def __post_init__(self) -> None:
        numeric = all(isinstance(end, numbers.Real) for end in (self.lower, self.upper))
        if not (numeric and self.lower <= self.upper):
            raise InputError(
                "A band needs two numbers, the lower one first; "
                f"got {self.lower!r} and {self.upper!r}."
            )

    def decide(self, scores: object) -> pd.Series:
        """Call each score ``"match"``, ``"review"`` or ``"non-match"``.

        Parameters
        ----------
        scores : Series or array
            Scores on any index. A missing score goes to review.

        Returns
        -------
        Series
            Categorical, on the same index.
        """
        values = as_scores(scores)
        codes = np.select([values >= self.upper, values <= self.lower], [2, 0], 1)
        return pd.Series(
            pd.Categorical.from_codes(codes, DECISIONS),
            index=scores.index if isinstance(scores, pd.Series) else None,
            name="decision",
        )
