import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagekit.errors import DataWarning, InputError, ShortfallWarning
from linkagekit.screening import ActiveScreener, cut_off
from linkagekit.screening._cut_off import _safe_rank
from linkagekit.screening._stopping import stopping_rule


def rule(labels, papers, recall=0.95, drawn=None):
    drawn = np.ones(len(labels), bool) if drawn is None else np.array(drawn, bool)
    return stopping_rule(np.array(labels, bool), drawn, papers, recall, 0.95)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.booleans(), max_size=7), st.integers(0, 4), st.sampled_from(["0.6", "0.95"]))
def test_the_p_value_by_counting_every_placement(labels, unread, recall):
    found, chances = sum(labels), [1.0]
    missed = next(k for k in range(1, 99) if Fraction(found, found + k) < Fraction(recall))
    for start in range(len(labels)):
        hits, draws = sum(labels[start:]), len(labels) - start
        ways = combinations(range(draws + unread), hits + missed)
        chances.append(np.mean([sum(k < draws for k in way) <= hits for way in ways] or [0]))
    expected = 0 if missed > unread else min(chances)
    assert rule(labels, len(labels) + unread, float(recall)).p_value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (300, 0.983683318884),
        (1000, 0.930763611825),
        (1500, 0.407521022957),
        (1800, 0.000626306347373),
    ],
)
def test_the_p_value_is_buscarpys(read, expected):
    """The values are those of calculate_h0(labels[:read], 2000) in buscarpy 0.0.2."""
    labels = np.isin(np.arange(2000), np.arange(130) ** 3 // 1500)
    assert rule(labels[:read], 2000).p_value == pytest.approx(expected, rel=1e-9)


def test_the_correction_holds_in_random_order_where_the_test_alone_fails():
    rng, short = np.random.default_rng(0), []
    for _ in range(150):
        labels = rng.permutation(800) < 99
        tests = [rule(labels[:read], 800) for read in np.flatnonzero(labels)[88:95]]
        short.append((any(tests), any(test.p_value < 0.05 for test in tests)))
    corrected, alone = np.mean(short, axis=0)
    assert corrected <= 0.05
    assert alone > 0.1


def test_a_recall_that_floats_round_down():
    assert rule([1] * 33, 60, 0.55).p_value == 0  # 33 of at most 60 is 0.55 exactly
    assert not rule([1] * 33, 61, 0.55)


def test_chosen_papers_never_make_the_evidence_stronger():
    labels = [1] * 40 + [0] * 200
    alone = rule(labels, 1000).p_value
    assert rule([*labels, *[0] * 700], 1000, drawn=np.arange(940) < 240).p_value == alone


def test_labels_that_were_not_asked_for_support_no_claim():
    texts = ["Mortality fell"] * 60 + ["Serum rose"] * 340
    labels = pd.Series(np.arange(400) < 60)
    asked, chosen, skipping = (ActiveScreener(texts, topic="mortality") for _ in range(3))
    ids = asked.ask(340)
    for screener in (asked, chosen):
        screener.teach(labels[ids])
    assert "recall is at least 0.95 at 95% confidence" in str(asked.stopping())
    assert (chosen.stopping().stop, chosen.stopping().p_value) == (False, 1)
    assert "Keep reading: p = 1," in str(chosen.stopping())
    assert "340 read out of turn" in str(chosen.stopping())
    assert "recall" not in str(chosen.stopping())
    skipping.teach(labels[skipping.ask(340)[1:]])
    assert "Keep reading" in str(skipping.stopping())
    assert skipping.stopping().waiting == 1
    skipping.teach(labels[ids[:1]])
    assert skipping.stopping() == asked.stopping()


def test_the_order_of_answers_is_no_evidence():
    labels = pd.Series(np.arange(400) % 5 == 0)
    screener = ActiveScreener(["The same words"] * 400)
    screener.teach(labels[screener.ask(300)].sort_values(ascending=False))
    assert screener.stopping().p_value > 0.5


@pytest.mark.parametrize("targets", [{"recall": 95}, {"recall": 0}, {"confidence": 0.05}])
def test_impossible_targets(papers, targets):
    with pytest.raises(InputError, match=next(iter(targets))):
        ActiveScreener(papers, **targets)


@pytest.mark.parametrize(("markers", "found", "unread"), [(7, 14, 7), (5, 6, 9), (1, 1, 8)])
def test_the_cut_off_by_counting_every_placement(markers, found, unread):
    def risk(rank, hidden):
        ways = combinations(range(markers + hidden), markers)
        missed = np.array([way[rank - 1] - (rank - 1) for way in ways])
        return np.mean(5 * missed > found + hidden)

    ranks = range(1, markers + 1)
    safe = [r for r in ranks if all(risk(r, hidden) <= 0.1 for hidden in range(unread + 1))]
    assert _safe_rank(markers, found, unread, 0.8, 0.9) == max(safe, default=0)


def test_the_cut_off_keeps_its_promise_with_a_useless_model():
    labels, held, shares = pd.Series(np.arange(300) < 150), [], []
    for seed in range(40):
        sample = labels.sample(100, random_state=seed)
        marked = cut_off(["Same words"] * 300, random_sample=sample, recall=0.8, seed=seed)
        held.append(labels[marked.index[~marked["read"]]].sum() <= math.floor(0.2 * 150))
        shares.append(marked["read"].mean())
    assert sum(held) >= 36
    assert np.mean(shares) < 0.9


@pytest.mark.parametrize("answer", ["unsure", "?", "", None])
def test_no_cut_off_from_a_sample_with_undecided_papers(papers, answer):
    sample = papers["label"][:60].astype(object)
    sample["p3"] = answer
    with pytest.raises(InputError, match=r"1 of the sample's .* \['p3'\]"):
        cut_off(papers, random_sample=sample, recall=0.6)


def test_no_cut_off_from_included_papers_alone():
    with pytest.warns(DataWarning, match="all included"):
        marked = cut_off(["Same words"] * 300, random_sample=pd.Series([True] * 100), recall=0.8)
    assert marked["read"].all()


def test_no_cut_off_from_the_top_of_a_ranking_or_a_small_sample(papers):
    many = pd.concat([papers] * 3, ignore_index=True)
    top = ActiveScreener(many, topic="agx ahx aix").ask(150)
    with pytest.warns(DataWarning, match="no random sample"):
        assert cut_off(many, random_sample=many["label"][top], recall=0.8)["read"].all()
    with pytest.warns(ShortfallWarning, match="too few"):
        assert cut_off(papers, random_sample=papers["label"][:12])["read"].all()
