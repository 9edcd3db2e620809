import itertools
import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from linkagekit.errors import InputError, LinkagekitWarning
from linkagekit.review import Sample, draw_sample, fit_thresholds
from linkagekit.review._bounds import fewest_to_miss, known_size_p, unknown_size_p

quiet = pytest.mark.filterwarnings("ignore::linkagekit.errors.LinkagekitWarning")
BOTH = {"ppv": 0.95, "recall": 0.95, "confidence": 0.95}


@pytest.fixture(scope="module")
def world():
    rng = np.random.default_rng(0)
    pairs = pd.MultiIndex.from_product([range(100), range(100, 180)], names=["first", "second"])
    scores = pd.Series(expit(rng.normal(rng.choice([-7, 7], len(pairs)), 4)), pairs)
    return scores, rng.random(len(pairs)) < scores, draw_sample(scores, 400, seed=0)


def misses(band, scores, truth, targets):
    accepted, rejected = scores >= band.upper, scores <= band.lower
    right = {"ppv": truth[accepted], "npv": ~truth[rejected], "recall": ~rejected[truth]}
    return any(len(right[name]) and right[name].mean() < aim for name, aim in targets.items())


def exact_tail(right, wrong, size, target):
    """The largest chance of so few errors, over every set of this size that misses the target."""
    draws = right + wrong
    return max(
        sum(math.comb(bad, k) * math.comb(size - bad, draws - k) for k in range(wrong + 1))
        / math.comb(size, draws)
        for bad in range(size + 1)
        if Fraction(size - bad, size) < Fraction(str(target))
    )


@given(st.integers(1, 20), st.integers(0, 4), st.integers(0, 25), st.sampled_from([0.7, 0.9, 1]))
def test_p_values_equal_counting(right, wrong, spare, target):
    least, most = right + wrong, right + wrong + spare
    tails = [exact_tail(right, wrong, size, target) for size in range(least, most + 1)]
    assert known_size_p(right, wrong, np.array([most]), target) == pytest.approx(tails[-1])
    assert unknown_size_p(right, wrong, least, most, target) == pytest.approx(max(tails))


@pytest.mark.parametrize(("size", "draws"), [(400, 60), (90, 45), (5000, 150)])
def test_breaking_ties_spends_the_risk_and_no_more(size, draws):
    wrong = np.arange(size // 10 + 2)[: draws + 1]
    chances = stats.hypergeom.pmf(wrong, size, size // 10 + 1, draws)
    ties = np.arange(1, 101) / 100
    p = np.array([known_size_p(draws - wrong, wrong, np.array(size), 0.9, tie) for tie in ties])
    assert 0.048 < ((p <= 0.05) @ chances).mean() <= 0.05


def test_no_tie_break_makes_up_for_too_few_labels():
    assert known_size_p(20, np.arange(3), np.array(10_000), 0.99, 0).min() > 0.8


def test_blocks_of_sizes_err_on_the_safe_side():
    sizes = np.arange(300, 4000)
    worst = known_size_p(295, 5, sizes, 0.95).max()
    assert worst <= unknown_size_p(295, 5, 300, 3999, 0.95) < 1.15 * worst


@pytest.mark.parametrize("percent", [7, 55, 57, 95, 99])
def test_rounding_never_moves_the_boundary(percent):
    sizes = np.arange(1, 5000)
    assert (fewest_to_miss(sizes, percent / 100) == sizes * (100 - percent) // 100 + 1).all()


@quiet
@pytest.mark.parametrize(
    ("pattern", "targets"),
    [
        ("011011011", {"ppv": 0.7}),
        ("000111110", {"ppv": 0.85}),
        ("100100111", {"npv": 0.7}),
        ("110111111", {"recall": 0.8}),
        ("101101101", {"ppv": 0.7, "recall": 0.7}),
    ],
)
def test_holds_over_every_possible_sample(pattern, targets):
    truth = np.array([digit == "1" for digit in pattern])
    scores = pd.Series(np.linspace(0.1, 0.9, len(truth)))
    missed = []
    for rows in map(list, itertools.combinations(range(len(truth)), 7)):
        design = Sample(scores=scores[rows], floor=0, population=len(truth))
        band = fit_thresholds(scores, truth[rows], **targets, confidence=0.5, design=design)
        missed.append(misses(band, scores.to_numpy(), truth, targets))
    assert 0 < np.mean(missed) <= 0.5


@quiet
@pytest.mark.parametrize("scale", [1, 50])
def test_holds_when_confident_scores_hide_just_too_many_errors(scale):
    scores = pd.Series(scale * np.linspace(0.999, 1, 3000))
    truth = np.arange(3000)[::-1] % 19 != 0  # every cut has a PPV just under 0.95
    passed = 0
    for seed in range(60):
        design = draw_sample(scores, 300, seed=seed)
        band = fit_thresholds(scores, truth[design.pairs], ppv=0.95, confidence=0.8, design=design)
        passed += band.guarantee.certified
    assert 0 < passed <= stats.binom.ppf(0.99, 60, 0.2)


@quiet
@pytest.mark.parametrize("name", ["ppv", "npv", "recall"])
def test_holds_for_independent_draws_with_no_design(name):
    rng, missed = np.random.default_rng(0), []
    for _ in range(300):
        scores, flaws = rng.random(300), rng.random(300) < 0.0501
        labels = flaws if name == "npv" else ~flaws
        band = fit_thresholds(scores, labels, **{name: 0.95}, confidence=0.8)
        missed.append(band.lower > 0.05 if name == "recall" else band.guarantee.certified)
    # These bounds are nearly tight, so allow for the simulation's own error.
    assert 0 < sum(missed) <= stats.binom.ppf(0.99, 300, 0.2)


@pytest.mark.parametrize(("count", "recall"), [(59, 0.95), (200, 0.9), (1000, 0.99)])
def test_a_recall_cut_off_is_the_tolerance_limit(count, recall):
    lost = (stats.binom.cdf(np.arange(count), count, 1 - recall) <= 0.05).sum() - 1
    scores = np.arange(-1, count)
    band = fit_thresholds(scores, scores >= 0, recall=recall, confidence=0.95)
    assert (band.lower, band.upper) == (lost - 1, math.inf)


def test_too_few_labels_are_named_and_decide_nothing():
    assert fit_thresholds(np.arange(299), [1] * 299, ppv=0.99, confidence=0.95).guarantee.certified
    with pytest.warns(LinkagekitWarning, match="298 labels can't.*at least 299 labels are needed"):
        band = fit_thresholds(np.arange(298), [1] * 298, ppv=0.99, confidence=0.95)
    assert (band.review_share, band.guarantee.uncertified) == (1, ("ppv",))
    assert "confidence" not in str(band.guarantee)
    with pytest.warns(LinkagekitWarning, match="It takes 368 labelled matches"):
        fit_thresholds(np.arange(299), [1] * 299, ppv=0.99, recall=0.99, confidence=0.95)
    with pytest.warns(LinkagekitWarning, match="even in this sample"):
        fit_thresholds(np.arange(300), [1, 0] * 150, ppv=0.99, confidence=0.95)


def test_a_guarantee_says_what_it_covers(world):
    scores, truth, design = world
    band = fit_thresholds(scores, truth.loc[design.pairs], **BOTH, design=design)
    assert band.guarantee.certified
    assert band.review_share == (band.decide(scores) == "review").mean() < 0.2
    assert f"{(scores > 0.01).sum():,} scored pairs above 0.01" in str(band.guarantee)
    assert "can't see pairs that score 0.01 or less, or pairs lost in" in str(band.guarantee)


@pytest.mark.parametrize("rescale", [np.log, lambda s: s**0.02, lambda s: s**50, np.round])
def test_scores_need_not_be_calibrated(world, rescale):
    scores, truth, _ = world
    labels = truth.sample(1500, random_state=0)
    band = fit_thresholds(rescale(scores), labels, ppv=0.93, npv=0.93, confidence=0.95)
    assert band.guarantee.certified
    assert band.review_share < 0.1


def test_only_the_sample_counts_in_any_form(world):
    scores, truth, design = world
    labels = truth.loc[design.pairs]
    band = fit_thresholds(scores, labels, **BOTH, design=design)
    words = truth.map({True: "match", False: "non-match"}).astype("category")
    for same in (truth, words, labels.swaplevel()[::-1], labels.tolist()):
        assert fit_thresholds(scores[::-1], same, **BOTH, design=design) == band

    covered = scores[scores > 0.01]
    reasons = pd.Series(np.where(truth.index.isin(design.pairs), "sample", "band"), truth.index)
    decisions = SimpleNamespace(labels=words, reasons=reasons)
    assert fit_thresholds(covered, decisions, **BOTH) == fit_thresholds(covered, labels, **BOTH)
    with pytest.raises(InputError, match="reason 'sample'"):
        fit_thresholds(scores, SimpleNamespace(labels=words, reasons=reasons[:0]), **BOTH)


@quiet
@pytest.mark.parametrize("name", ["ppv", "npv", "recall"])
def test_unsure_is_no_better_than_any_answer(world, name):
    scores, truth, design = world
    labels, options = truth.loc[design.pairs], {name: 0.8, "confidence": 0.9, "design": design}
    doubted = np.arange(len(labels)) < 12
    band = fit_thresholds(scores, labels.astype(object).mask(doubted, "unsure"), **options)
    assert band == fit_thresholds(scores, labels[~doubted], **options)
    assert band.guarantee.unsure == 12
    for answers in (labels, labels | doubted, labels & ~doubted, labels ^ doubted):
        assert fit_thresholds(scores, answers, **options).review_share <= band.review_share


def test_labelling_every_pair_gives_the_optimum(world):
    scores, truth, _ = world
    design = draw_sample(scores, len(scores), floor=None)
    band = fit_thresholds(scores, truth, ppv=1, recall=0.99, confidence=0.95, design=design)
    best = fit_thresholds(scores, truth, ppv=1, recall=0.99)
    assert (band.lower, band.upper) == (best.lower, best.upper)


@quiet
@given(
    st.lists(st.tuples(st.integers(0, 4), st.sampled_from([0, 1, "unsure"])), min_size=1),
    st.dictionaries(
        st.sampled_from(["ppv", "npv", "recall"]), st.sampled_from([0, 0.5, 1]), min_size=1
    ),
    st.sampled_from([0.01, 0.95]),
    st.sampled_from([0.25, 3]),
    st.integers(0, 9),
)
def test_any_small_input_gives_a_band(pairs, targets, confidence, scale, size):
    scores, labels = (pd.Series(column) for column in zip(*pairs, strict=True))
    design = draw_sample(scale * scores, size, floor=None, seed=0) if size else None
    band = fit_thresholds(scale * scores, labels, **targets, confidence=confidence, design=design)
    assert band.review_share == (band.decide(scale * scores) == "review").mean()


def test_misuse_is_refused(world):
    scores, truth, design = world
    labels = truth.loc[design.pairs]
    for message, call in {
        "pass its result as design=": (scores, labels, None),
        "from a review band": (scores, truth[scores.between(0.2, 0.8)], None),
        "draw a new sample": (scores**1.001, labels, design),
        "Pass all of those scores": (design.scores, labels, design),
        "No sampled pair has a label": (scores, truth.drop(design.pairs), design),
        "more than once in the labels": (scores, pd.concat([labels, labels.swaplevel()]), design),
        "3 labels for 400 sampled pairs": (scores, [1, 0, 1], design),
        "what draw_sample": (scores, labels, design.pairs),
    }.items():
        with pytest.raises(InputError, match=message):
            fit_thresholds(*call[:2], **BOTH, design=call[2])
    with pytest.raises(InputError, match="no target"):
        fit_thresholds(scores, truth)
    with pytest.raises(InputError, match="between 0 and 1"):
        fit_thresholds(scores, truth, ppv=0.9, confidence=1)
