"""A random draw of pairs to label, and the design that it carries into the bounds."""

import math
import numbers
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linkagekit._pairs.labels import as_scores
from linkagekit._storage import PathLike, load_object, save_object, storable
from linkagekit._support import check_count
from linkagekit.errors import FileFormatError, InputError

_VERSION = 1


@storable("review.Sample", learned="scores floor population tie_break")
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sample:
    """What :func:`draw_sample` returns. Pass it on as ``design=``.

    Attributes
    ----------
    scores : Series
        The scores of the pairs to label, in the order of the draw.
    floor : float
        Only pairs that score above this could be drawn.
    population : int
        The number of those pairs.
    tie_break : float
        A uniform random number, drawn with the pairs, that settles tests on the borderline.
    """

    scores: pd.Series
    floor: float
    population: int
    tie_break: float = 1.0

    @property
    def pairs(self) -> pd.Index:
        """The pairs to label."""
        return self.scores.index

    def save(self, path: PathLike) -> None:
        """Write the design to a versioned file, to keep while the pairs are labelled."""
        save_object(self, path, format="sample", version=_VERSION)

    @classmethod
    def load(cls, path: PathLike) -> "Sample":
        """Read what :meth:`save` wrote."""
        sample = load_object(path, format="sample", version=_VERSION)
        if not isinstance(sample, cls):
            raise FileFormatError(f"Can't load {path}: it holds no sample. Save it again.")
        return sample

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"Sample({len(self):,} of the {self.population:,} pairs above {self.floor:g})"


def draw_sample(
    scores: object, size: int, *, floor: float | None = 0.01, seed: int | None = 0
) -> Sample:
    """Draw the pairs to label for a guarantee: uniformly, and without replacement.

    Parameters
    ----------
    scores : Series or array
        Every candidate's score, from a model that will not change again.
    size
        The number of pairs to draw. If there are fewer, all are drawn.
    floor
        Draw among the pairs that score above this, or among all for ``None``. Guarantees and
        estimates can't see the other pairs, or those lost in blocking; a :class:`RecordSample` can.
    seed
        With the same seed and scores, a larger sample begins with a smaller one. None draws
        afresh each time.

    Examples
    --------
    >>> draw_sample([0.001, 0.2, 0.7, 0.9, 0.99], 2, seed=0)
    Sample(2 of the 4 pairs above 0.01)
    """
    size = check_count(size, "size")
    rng = np.random.default_rng(None if seed is None else check_count(seed, "seed", 0))
    floor = -math.inf if floor is None else floor
    if isinstance(floor, bool) or not isinstance(floor, numbers.Real) or math.isnan(floor):
        raise InputError(f"floor must be a score, such as 0.01, or None; got {floor!r}.")
    column = score_column(scores)
    if not column.index.is_unique:
        raise repeated(column.index, "scores")
    eligible = np.flatnonzero(column.to_numpy() > floor)
    if not len(eligible):
        raise InputError(f"No pair scores above {floor:g}, so none can be drawn. Lower floor=.")
    tie_break = rng.random()
    drawn = column.iloc[rng.permutation(eligible)[:size]]
    if isinstance(drawn.index, pd.MultiIndex):
        drawn.index = drawn.index.remove_unused_levels()
    return Sample(scores=drawn, floor=float(floor), population=len(eligible), tie_break=tie_break)


def score_column(scores: object) -> pd.Series:
    """Return finite scores as a Series of floats; an array's index is its positions."""
    values = as_scores(scores)
    if not np.isfinite(values).all():
        raise InputError("Some scores are missing or infinite. Leave those pairs out.")
    return pd.Series(values, scores.index if isinstance(scores, pd.Series) else None, name="score")


def repeated(index: pd.Index, name: str) -> InputError:
    return InputError(
        f"The pair {index[index.duplicated()].tolist()[0]!r} occurs more than once in the {name}. "
        "Keep one row for each pair."
    )
