"""What a model is given."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from linkagekit._support import Bools, Floats, Ints


@dataclass(frozen=True)
class Features:
    """The selected terms' counts, which of them are title terms, and the side columns."""

    counts: Any
    in_title: Bools
    side: Floats

    def joined(self) -> Any:
        return join(self.counts, self.side)


class Model(Protocol):
    def log_odds(self, features: Features) -> Floats: ...


def class_weights(y: Ints, cost: float) -> Floats:
    """Weigh a relevant paper as ``cost`` others, and keep the total, as WEKA does."""
    weights = np.array([1.0, cost])
    return np.asarray(weights * (len(y) / (np.bincount(y) @ weights)))


def join(*blocks: Any) -> Any:
    return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")


def scale_columns(matrix: Any, factors: Floats) -> Any:
    scaled = matrix.copy()
    scaled.data *= factors[scaled.indices]
    return scaled
