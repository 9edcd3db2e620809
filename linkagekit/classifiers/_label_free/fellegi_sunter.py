"""Models that learn which pairs match from their features alone, by expectation-maximisation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.answers import known_labels
from linkagekit._pairs.ids import is_dedupe
from linkagekit._read_only import read_only_shares
from linkagekit._stages.comparing import Features
from linkagekit._storage import storable
from linkagekit._support import Floats, check_count
from linkagekit.classifiers._context import Context
from linkagekit.classifiers._label_free.candidates import Candidates
from linkagekit.classifiers._label_free.classes import Ratios
from linkagekit.classifiers._label_free.em import learn
from linkagekit.classifiers._label_free.evidence import Field, as_features, describe
from linkagekit.classifiers._label_free.groups import group_offsets
from linkagekit.errors import InputError, NotFittedError

LOOK_ALIKES, GROUP_RATES = "(look-alikes)", "(match rates of the values)"


@storable(
    "classifiers.FellegiSunter",
    settings="rounds",
    learned="classes_of_look_alikes_ fields_ lifts_ matched_share_ prior_ regression_ noise_",
)
@dataclass(kw_only=True)
class FellegiSunter:
    r"""The model of Fellegi and Sunter (1969), in which fields agree independently.

    A pair whose field :math:`f` lies at level :math:`\gamma_f` has the match weight
    :math:`\sum_f \log_2 m_f(\gamma_f) / u_f(\gamma_f)`. The m-probabilities are fitted without
    labels, by expectation-maximisation (Winkler, 1988): see :doc:`/methods`.

    It reads the features of :class:`~linkagekit.comparators.Levels` as they are. Any other
    feature is cut into at most 8 levels. Higher is taken to mean more alike, unless its name ends
    in ``_edits``, ``_difference`` or ``_distance``, or random pairs show otherwise.

    Parameters
    ----------
    rounds
        The rounds of expectation-maximisation.

    Attributes
    ----------
    prior_ : float
        The probability that a random pair is a match.
    matched_share_ : float
        The matches, as a share of the smaller table's records.

    Examples
    --------
    >>> agree = pd.DataFrame([[1, 1, 1]] * 10 + [[0, 0, 0]] * 80 + [[1, 0, 0], [0, 1, 0]] * 5)
    >>> FellegiSunter().fit(agree).predict([[1, 1, 1], [0, 1, 0]]).tolist()
    [True, False]
    """

    rounds: int = 25
    _look_alikes: ClassVar[bool] = False
    regression_ = None

    def fit(self, X: Any, y: Any = None, *, context: Context | None = None) -> Self:
        """Learn from the features of candidate pairs.

        Parameters
        ----------
        X
            The features, a row for each pair.
        y
            Labels for any of the pairs, which then keep them in every round.
        context
            The tables behind the pairs. Without it, the pairs are taken to be all that there are.
        """
        features = as_features(X)
        if not features or not len(X):
            raise InputError("There are no pairs or no features to learn from. Loosen the blocker.")
        index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))
        fields = describe(features, context)
        if context is None and isinstance(index, pd.MultiIndex) and fields[0].u is None:
            sizes = [len(level) for level in index.levels]  # chances refer to the whole tables
            context = Context(sizes[0], None if is_dedupe(index) else sizes[1])
        known, rounds = known_labels(index, y), check_count(self.rounds, "rounds")
        pairs = Candidates.of(index, known, context)
        overlap, self.classes_of_look_alikes_, self.lifts_, self.regression_, self.noise_ = learn(
            features, fields, pairs, context, rounds=rounds, look_alikes=self._look_alikes
        )
        self.fields_, self.matched_share_ = fields, overlap.matches / overlap.smaller
        self.prior_ = overlap.plain_prior / (1 + overlap.plain_prior)
        return self

    def _fitted_fields(self) -> list[Field]:
        if not hasattr(self, "prior_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.fields_

    @property
    def m_(self) -> dict[str, pd.Series]:
        """For each field, the share of matches at each level. It is read-only."""
        return read_only_shares({f.name: pd.Series(f.m, f.levels) for f in self._fitted_fields()})

    @property
    def u_(self) -> dict[str, pd.Series]:
        """The same for non-matches; not for ``Levels``, where it depends on the values."""
        known = (f for f in self._fitted_fields() if f.u is not None)
        return read_only_shares({f.name: pd.Series(f.u, f.levels) for f in known})

    def _terms(self, features: Mapping[str, Floats]) -> Features:
        """Split each pair's log likelihood ratio into its parts."""
        fields = self._fitted_fields()
        if self.regression_ is not None:
            return self.regression_.weigh(fields, features)
        ratios = Ratios.of(fields, [field.read(features) for field in fields])
        terms = {name: np.log(ratio) for name, ratio in ratios.match.items()}
        if self._look_alikes:
            none = np.zeros(len(ratios))
            terms[GROUP_RATES] = none + group_offsets(self.lifts_, features)
            odds = sum((one.odds(ratios) for one in self.classes_of_look_alikes_), none)
            terms[LOOK_ALIKES] = -np.log1p(odds)
        return terms

    def match_weights(self, X: Any) -> pd.DataFrame:
        """Give each field's evidence in bits. With the prior, they sum to the log2 odds."""
        terms = self._terms(as_features(X))
        bits = np.array([*terms.values()], float)
        bits /= np.log(2)
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(bits.T, index, [*terms], copy=False)

    def match_levels(self, X: Any) -> pd.DataFrame:
        """Name each field's level, or ``"missing"``."""
        features = as_features(X)
        names = {
            field.name: np.array([*field.levels, "missing"], object)[field.read(features)[0]]
            for field in self._fitted_fields()
        }
        return pd.DataFrame(names, X.index if isinstance(X, pd.DataFrame) else None)

    def weight_ceiling(self, features: Mapping[str, Floats]) -> Floats:
        """Give a quick upper bound on each pair's total match weight, from a dict of features."""
        if self.regression_ is not None:
            return np.asarray(sum(self._terms(features).values()) / np.log(2) + 2e-3)
        # Look-alikes only lower a weight.
        total = sum(np.log2(f.ratio(f.read(features))) for f in self._fitted_fields())
        return np.asarray(total + np.float32(self._most_added()))

    def _most_added(self) -> float:
        lift = sum(float(lifts.max()) for lifts in self.lifts_.values()) / np.log(2)
        return float(lift + 2e-3)  # the margin is for single precision

    def level_ceiling(self) -> tuple[dict[str, Floats], float] | None:
        """Give each field's m-probabilities, and the most bits that a pair gains beyond m / u.

        It is None if the weights are not of that form.
        """
        fields = self._fitted_fields()
        if self.regression_ is not None or any(field.u is not None for field in fields):
            return None
        return {field.name: field.m for field in fields if field.counts}, self._most_added()

    def predict_proba(self, X: Any) -> Floats:
        """Give each pair's probabilities of non-match and match, with no regard to its rivals."""
        log_ratio = sum(self._terms(as_features(X)).values(), np.zeros(len(X)))
        match = expit(log_ratio + np.log(self.prior_ / (1 - self.prior_)))
        return np.column_stack([1 - match, match])

    def predict(self, X: Any) -> Any:
        """Tell whether each pair is more likely a match than not."""
        return self.predict_proba(X)[:, 1] > 0.5


@storable(
    "classifiers.LookAlike",
    settings="rounds",
    learned="classes_of_look_alikes_ fields_ lifts_ matched_share_ prior_ regression_ noise_",
)
@dataclass(kw_only=True)
class LookAlike(FellegiSunter):
    """:class:`FellegiSunter`, with classes of non-matches that resemble matches.

    The plain model mistakes members of a household, or papers of one journal issue, for matches.
    This one adds a class for each two fields, in which those two are unrelated and the others may
    agree. It also learns which numbers and categories mark the records that have any match.

    Inside a linker it finds the fields that are noise, and names them in ``noise_``. For records
    that are not people, it may fit a regression on levels and words instead: see :doc:`/methods`.
    """

    _look_alikes: ClassVar[bool] = True

    @property
    def look_alikes_(self) -> pd.DataFrame:
        """A description of the classes that the fit kept, largest first.

        ``unrelated``, ``agree`` and ``similar`` hold tuples of fields: those in which the class's
        pairs are never like matches; those in which most are; and those in which most are at least
        somewhat alike. ``share`` is the class's part of all possible pairs. Editing this frame
        does not change the model.
        """
        self._fitted_fields()
        rows = [
            (
                one.unrelated or tuple(k for k, theta in one.theta.items() if not theta),
                tuple(k for k, theta in one.theta.items() if theta > 0.5),
                tuple(k for k, theta in one.theta.items() if theta <= 0.5 < theta + one.phi[k]),
                float(one.share),
            )
            for one in sorted(self.classes_of_look_alikes_, key=lambda one: -one.share)
        ]
        table = pd.DataFrame(rows, columns=["unrelated", "agree", "similar", "share"])
        return table.astype({"share": float})
