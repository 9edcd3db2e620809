import itertools

import numpy as np
import pandas as pd
import pytest

from linkagekit.errors import InputError, LinkagekitWarning
from linkagekit.review import Band, ReviewSet, draw_sample, fit_thresholds, read_decisions

TABLE = pd.DataFrame({"name": list("abcdef")}, index=list("abcdef"))


def on_pairs(values, names=("first", "second")):
    return pd.Series({tuple(pair): v for pair, v in values.items()}).rename_axis(list(names))


@pytest.fixture
def decide(fill):
    """Take answers such as ``ab="m"`` through a sheet."""
    names = itertools.count()

    def decide(tables=1, **answers):
        answers = on_pairs(answers, [None, None])
        scores = pd.Series(0.5, answers.index)
        review = ReviewSet(scores, *[TABLE] * tables, columns=["name"], pairs={"mine": scores})
        return read_decisions(fill(review, answers.loc[review.pairs], f"{next(names)}.csv"))

    return decide


def groups(clusters):
    return sorted("".join(ids) for ids in clusters.groupby(clusters).groups.values())


def test_decisions_overrule_scores_and_unsure_does_not(decide):
    values = {"aa": 0.95, "bb": 0.2, "cc": 0.7, "dd": 0.97, "ee": 0.9, "ba": 0.1}
    scores = on_pairs(values, ["left", "right"])
    decisions = decide(2, aa="n", bb="m", cc="u", dd="u", ff="m", ab="m", fa="n")
    expected = {"bb": 1, "dd": 0.97, "ee": 0.9, "ff": 1, "ab": 1}
    links = decisions.links(scores, band=Band(0.1, 0.9))
    assert links.to_dict() == on_pairs(expected).to_dict()
    assert links.index.names == ["left", "right"]
    assert decisions.links(scores).to_dict() == on_pairs(expected | {"cc": 0.7}).to_dict()
    assert scores.tolist() == list(values.values())


def test_a_reviewers_match_displaces_its_rivals(decide):
    scores = on_pairs({"aa": 0.9, "bb": 0.9, "ab": 0.1, "ca": 0.2, "cc": 0.8}, ["left", "right"])
    links = decide(2, ab="m").links(scores, one_to_one=True)
    assert links.index.tolist() == [("a", "b"), ("c", "c")]
    with pytest.warns(LinkagekitWarning, match="2 links share a record"):
        assert len(decide(2, ab="m", aa="m").links(scores, one_to_one=True)) == 3


def test_within_one_table_order_does_not_matter(decide):
    links = decide(ba="n", dc="m").links(on_pairs({"ab": 0.9, "cd": 0.1}))
    assert links.to_dict() == {("c", "d"): 1}


def test_clusters_keep_every_decision(decide):
    scores = on_pairs({"ab": 0.99, "bc": 0.95, "ac": 0.9, "de": 0.1})
    assert groups(decide(ab="u").clusters(scores, TABLE.index)) == ["abc", "d", "e", "f"]
    for band in (None, Band(0.05, 0.9)):
        clusters = decide(ca="n", de="m", ef="m").clusters(scores, TABLE.index, band=band)
        assert groups(clusters) == ["ab", "c", "def"]


def test_a_band_leaves_unreviewed_pairs_apart(decide):
    scores = on_pairs({"ab": 7.0, "cd": 4.0, "ef": -3.0})
    clusters = decide(cd="u").clusters(scores, TABLE.index, band=Band(0, 7))
    assert groups(clusters) == ["ab", "c", "d", "e", "f"]


@pytest.mark.parametrize("seed", range(10))
def test_true_answers_hold_whatever_the_scores(decide, seed):
    rng = np.random.default_rng(seed)
    entity = dict(zip(TABLE.index, rng.integers(3, size=6), strict=True))
    pairs = list(itertools.combinations(TABLE.index, 2))
    scores = on_pairs({pair: rng.random() ** 0.3 for pair in pairs})
    asked = [pairs[at] for at in rng.permutation(len(pairs))[:6]]
    decisions = decide(**{a + b: "m" if entity[a] == entity[b] else "n" for a, b in asked})
    clusters = decisions.clusters(scores, TABLE.index)
    assert all((clusters[a] == clusters[b]) == (entity[a] == entity[b]) for a, b in asked)


def test_contradictions_are_reported(decide):
    with pytest.raises(InputError, match="'a' and 'c' were called a non-match"):
        decide(ab="m", bc="m", ac="n").clusters(on_pairs({"ab": 0.5}), TABLE.index)


def test_no_scores(decide):
    scores = on_pairs({"ab": 0.5})[:0]
    assert decide(cd="m").links(scores).to_dict() == {("c", "d"): 1}
    assert decide(cd="u").clusters(scores, TABLE.index).is_unique


def test_scores_of_another_job(decide):
    within, across = on_pairs({"ab": 0.5}), on_pairs({"ab": 0.5}, ["left", "right"])
    with pytest.raises(InputError, match="one links two tables"):
        decide(ab="m").links(across)
    with pytest.raises(InputError, match="ask for .links"):
        decide(2, ab="m").clusters(across, TABLE.index)
    with pytest.raises(InputError, match="ask for .clusters"):
        decide(ab="m").links(within, one_to_one=True)
    with pytest.raises(InputError, match="text in one set of pairs and numbers"):
        decide(ab="m").links(pd.Series({(0, 1): 0.9}))
    with pytest.raises(InputError, match="not probabilities"):
        decide(ab="m").links(within * 10)
    with pytest.raises(InputError, match="not in the table"):
        decide(ef="m").clusters(within, TABLE.index[:3])


def test_from_a_sample_through_sheets_to_a_guarantee_and_links(fill):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"name": range(2000)})
    scores = pd.Series(rng.beta(0.6, 0.1, 2000), pd.MultiIndex.from_arrays([table.index] * 2))
    truth = scores > rng.random(2000)

    def reviewed(name, **chosen):
        review = ReviewSet(scores, table, table, columns=["name"], **chosen)
        return fill(review, truth.loc[review.pairs], name)

    sample = draw_sample(scores, 400, seed=0)
    files = [reviewed("sample.csv", pairs={"sample": sample})]
    targets = {"ppv": 0.98, "recall": 0.98, "confidence": 0.95, "design": sample}
    band = fit_thresholds(scores, read_decisions(files), **targets)
    direct = fit_thresholds(scores, truth.loc[sample.pairs], **targets)
    assert (band.lower, band.upper) == (direct.lower, direct.upper)

    files.append(reviewed("band.csv", band=band))
    right = truth.loc[read_decisions(files).links(scores, band=band).index]
    assert min(right.mean(), right.sum() / truth.sum()) >= 0.98
