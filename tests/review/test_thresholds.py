import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagekit.errors import InputError
from linkagekit.metrics import evaluate_review
from linkagekit.review import Band, fit_thresholds

TARGETS = st.sampled_from(["0", "0.5", "0.6", "0.7", "0.75", "0.9", "0.99", "1"])


def brute_force(pairs, ppv, npv):
    cuts = sorted({score for score, _ in pairs})
    bands = []
    for lower in [-math.inf, *cuts]:
        for upper in [cut for cut in [*cuts, math.inf] if cut > lower]:
            low = [not label for score, label in pairs if score <= lower]
            high = [label for score, label in pairs if score >= upper]
            if sum(low) >= npv * len(low) and sum(high) >= ppv * len(high):
                decided = low + high
                bands.append((len(pairs) - len(decided), decided.count(False), lower, upper))
    return min(bands)


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 12), st.booleans()), min_size=1), TARGETS, TARGETS)
def test_equals_brute_force(pairs, ppv, npv):
    pairs = [(score / 12, label) for score, label in pairs]
    scores, labels = zip(*pairs, strict=True)
    band = fit_thresholds(scores, labels, ppv=float(ppv), npv=float(npv))
    reviewed, _, lower, upper = brute_force(pairs, Fraction(ppv), Fraction(npv))
    assert band == Band(lower, upper, review_share=reviewed / len(pairs))
    assert evaluate_review(band.decide(scores), labels).review_share == band.review_share


def test_a_wrong_top_score_does_not_stop_the_search():
    band = fit_thresholds(np.arange(101), [0] + [1] * 99 + [0], ppv=0.99, npv=1)
    assert band == Band(0, 1, review_share=0)


def test_labels_are_matched_by_index():
    index = pd.MultiIndex.from_product([["a"], [1, 2, 3]])
    scores = pd.Series([0.1, 0.3, 0.8], index, dtype="float32")
    band = fit_thresholds(scores, pd.Series([False, False, True], index)[::-1], ppv=1, npv=1)
    assert band.decide(scores).to_dict() == dict(
        zip(index, ["non-match", "non-match", "match"], strict=True)
    )


def test_decide_at_the_edges():
    assert Band(0, 1).decide([0, 0.5, 1, None]).tolist() == [
        "non-match",
        "review",
        "match",
        "review",
    ]
    assert Band(0.5, 0.5).decide([0.4, 0.5]).tolist() == ["non-match", "match"]
    assert Band(0, 1).decide([]).empty
    for ends in ((0.9, 0.1), (math.nan, 1), ("0", "1")):
        with pytest.raises(InputError, match="lower one first"):
            Band(*ends)


@pytest.mark.parametrize(
    ("scores", "labels", "message"),
    [
        ([], [], "no scored pairs"),
        ([0.5, math.nan], [0, 1], "missing or infinite"),
        ([0.5], [0, 1], "2 labels for 1 pairs"),
        ([0.5], [2], "True or False"),
        ([0.5], ["yes"], "'non-match' or 'unsure'; got 'yes'"),
        ([0.5], {0: True}, "Series or a list"),
        ([[0.5, 0.5]], [1], "predict_proba"),
        (pd.Series({"a": 0.5}), pd.Series({"b": 1}), "no label, such as 'a'"),
        (pd.Series({("a", "b"): 0.5}), pd.Series([1]), "by position"),
    ],
)
def test_bad_input(scores, labels, message):
    with pytest.raises(InputError, match=message):
        fit_thresholds(scores, labels, ppv=0.9, npv=0.9)


def test_targets_are_shares():
    with pytest.raises(InputError, match="ppv must be a number from 0 to 1"):
        fit_thresholds([0.5], [1], ppv=99, npv=0.9)
