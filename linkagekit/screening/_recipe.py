"""A screener's checked settings, and the one way in which it learns from counted papers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from linkagekit._learning.settings import check_positive, draw_seed
from linkagekit._parts import check_part
from linkagekit._storage import storable
from linkagekit._support import Bools, Floats, Ints, Strings, check_choice
from linkagekit.errors import InputError
from linkagekit.screening._bayes import TermBayes, ValueBayes
from linkagekit.screening._counts import TITLE, Terms
from linkagekit.screening._features import Features, Model
from linkagekit.screening._linear import Logistic
from linkagekit.screening._nonlinear import KERNELS, Custom, Forest, Machine
from linkagekit.screening._papers import column_names
from linkagekit.screening._selection import Minimums
from linkagekit.screening._transformers import filled, medians


def title_mask(terms: Strings) -> Bools:
    return np.array([term.startswith(TITLE) for term in terms], dtype=bool)


@storable("screening.Learned", learned="model medians")
@dataclass(frozen=True, eq=False, repr=False)
class Learned:
    """A model, and what fills its missing side values."""

    model: Model
    medians: Floats

    def log_odds(self, counts: Any, in_title: Bools, side: Floats) -> Floats:
        return self.model.log_odds(Features(counts, in_title, filled(side, self.medians)))


@dataclass(frozen=True)
class Recipe:
    terms: Terms
    minimums: Minimums
    side_columns: tuple[str, ...]
    train: Callable[..., Model]
    cost: float
    reweight: bool

    @classmethod
    def of(cls, screener: Any) -> Self:
        check_choice(screener.reweight, "reweight", (False, True))
        return cls(
            Terms(screener.ngrams, screener.stem, screener.negation, screener.title_terms),
            Minimums(screener.min_documents, screener.min_gain, screener.min_chi2),
            tuple(column_names(screener.side_columns)),
            _trainer(screener),
            check_positive(screener.cost, "cost"),
            screener.reweight,
        )

    @property
    def weight(self) -> float:
        """How many irrelevant papers a relevant one counts for in training."""
        return self.cost if self.reweight else 1.0

    @property
    def shift(self) -> float:
        """What the cost adds to the log-odds, so that 0 is the cheapest threshold."""
        return math.log(self.cost / self.weight)

    def learn(self, counts: Any, in_title: Bools, side: Floats, y: Ints) -> tuple[Bools, Learned]:
        """Select terms and fit the model, on these rows alone."""
        kept = self.minimums.met(counts, y)
        if not kept.any() and not side.size:
            raise InputError(
                f"No term in the {len(y):,} training papers meets {self.minimums}. Check their "
                "text, label more papers, or lower the minimums."
            )
        fill = medians(side)
        features = Features(counts[:, kept], in_title[kept], filled(side, fill))
        return kept, Learned(self.train(features, y, cost=self.weight), fill)


def _trainer(screener: Any) -> Callable[..., Model]:
    classifier, seed = screener.classifier, draw_seed(screener.random_state)
    C = check_positive(screener.C, "C")
    if not isinstance(classifier, str):
        for method in ("fit", "predict_proba"):
            check_part(classifier, method, "classifier")
        return partial(Custom.fit, classifier=classifier, seed=seed)
    check_choice(screener.kernel, "kernel", KERNELS)
    name = "gamma" if screener.kernel == "rbf" else "exponent"
    parameter = check_positive(getattr(screener, name), name)
    trainers: dict[str, Callable[..., Model]] = {
        "blend": partial(Logistic.fit, C=C, blend=True),
        "multinomial_bayes": partial(TermBayes.fit, binary=False),
        "binary_bayes": partial(TermBayes.fit, binary=True),
        "kernel_bayes": partial(ValueBayes.fit, kernel=True),
        "discretised_bayes": partial(ValueBayes.fit, kernel=False),
        "logistic": partial(Logistic.fit, C=C, blend=False),
        "svm": partial(Machine.fit, C=C, kernel=screener.kernel, parameter=parameter, seed=seed),
        "forest": partial(Forest.fit, seed=seed),
    }
    check_choice(classifier, "classifier", trainers)
    return trainers[classifier]
