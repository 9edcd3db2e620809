import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats

from linkagekit.errors import InputError, LinkagekitWarning
from linkagekit.review import (
    ReviewSet,
    Sample,
    draw_sample,
    estimate_accuracy,
    fit_thresholds,
    plot_review_share,
    read_decisions,
)

PAIRS = pd.MultiIndex.from_product([list("abcdefghij"), range(50)], names=["left", "right"])
SCORES = pd.Series(np.arange(500) / 500, PAIRS)
TRUTH = (SCORES > 0.4) ^ (np.arange(500) % 23 == 0)


def test_draws_are_uniform_above_the_floor():
    drawn = [draw_sample([0.01, 0.2, 0.2, 0.5, 0.9, 1], 2, seed=seed).pairs for seed in range(2000)]
    counts = pd.Series([tuple(sorted(pairs)) for pairs in drawn]).value_counts()
    assert set(counts.index) == {(a, b) for a in range(1, 6) for b in range(a + 1, 6)}
    assert stats.chisquare(counts).pvalue > 0.01


def test_a_larger_sample_begins_with_the_smaller():
    small, large = (draw_sample(SCORES, size, seed=1) for size in (10, 9999))
    assert large.pairs[:10].equals(small.pairs)
    assert len(large) == large.population == 494


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([], {}, "No pair scores above 0.01"),
        ([0.5], {"size": 0}, "size must be"),
        ([0.5], {"floor": math.nan}, "floor must be"),
        ([0.5], {"seed": "a"}, "seed must be"),
        ([math.nan], {}, "missing or infinite"),
        (pd.Series([0.5, 0.6], ["a", "a"]), {}, "'a' occurs more than once"),
    ],
)
def test_bad_draws(scores, options, message):
    with pytest.raises(InputError, match=message):
        draw_sample(scores, **{"size": 1} | options)


def test_designs_survive_saving(tmp_path):
    draw_sample(SCORES, 100, seed=0).save(tmp_path / "sample.lk")
    for path in (tmp_path / "sample.lk", Path(__file__).parents[1] / "fixtures" / "sample-v1.lk"):
        design = Sample.load(path)
        assert repr(design) == "Sample(100 of the 494 pairs above 0.01)"
        band = fit_thresholds(SCORES, TRUTH, ppv=0.7, confidence=0.9, design=design)
        assert band.guarantee.certified


def test_a_sample_goes_through_a_review_sheet(fill):
    design = draw_sample(SCORES, 100, seed=0)
    tables = (pd.DataFrame({"name": "x"}, ids) for ids in PAIRS.levels)
    review = ReviewSet(SCORES, *tables, columns=["name"], pairs={"sample": design, "active": PAIRS})
    path = fill(review, np.where(TRUTH.loc[review.pairs], "match", "non-match"))
    options = {"ppv": 0.7, "recall": 0.8, "confidence": 0.9}
    band = fit_thresholds(SCORES, read_decisions(path, review=review), **options)
    assert band == fit_thresholds(SCORES, TRUTH.loc[design.pairs], **options)


def test_intervals_are_clopper_pearson_with_no_design():
    table = estimate_accuracy(SCORES, TRUTH, links=0.5, confidence=0.9)
    for name, right in {"precision": TRUTH[SCORES >= 0.5], "recall": SCORES[TRUTH] >= 0.5}.items():
        interval = stats.binomtest(int(right.sum()), len(right)).proportion_ci(0.9)
        assert table.loc[name].tolist() == pytest.approx([right.mean(), *interval, len(right)])
    assert estimate_accuracy(SCORES, TRUTH, links=SCORES[SCORES >= 0.5], confidence=0.9).equals(
        table
    )


def test_intervals_cover_the_truth_and_close_on_it():
    true = np.array([TRUTH[SCORES >= 0.5].mean(), (SCORES[TRUTH] >= 0.5).mean()])
    covered = []
    for seed, size in enumerate([300] * 12 + [500]):
        design = draw_sample(SCORES, size, floor=None, seed=seed)
        table = estimate_accuracy(SCORES, TRUTH, links=0.5, design=design)
        covered.append(table["low"].le(true) & table["high"].ge(true))
    assert np.mean(covered) >= 0.9
    assert table["low"].tolist() == pytest.approx(true) == table["high"].tolist()


def test_unsure_pairs_widen_the_intervals():
    design = draw_sample(SCORES, 100, seed=0)
    sure = estimate_accuracy(SCORES, TRUTH, links=0.5, design=design)
    unsure = estimate_accuracy(SCORES, TRUTH.drop(design.pairs[:20]), links=0.5, design=design)
    assert (unsure["low"] < sure["low"]).all()
    assert (unsure["high"] >= sure["high"]).all()


def test_estimates_name_what_they_cannot_see():
    design = draw_sample(SCORES, 50, seed=0)
    with pytest.warns(LinkagekitWarning, match="6 links have no score above the floor"):
        estimate_accuracy(SCORES, TRUTH, links=PAIRS, design=design)
    with pytest.warns(LinkagekitWarning, match="bears on the precision"):
        table = estimate_accuracy(SCORES, TRUTH, links=2, design=design)
    assert table.loc["precision"].tolist() == pytest.approx([math.nan, 0, 1, 0], nan_ok=True)
    with pytest.raises(InputError, match="links must be pairs"):
        estimate_accuracy(SCORES, TRUTH, links="0.5")


def test_the_plot_shows_the_fitted_bands():
    design = draw_sample(SCORES, 200, seed=0)
    figure = plot_review_share(SCORES, TRUTH, targets=[0.999, 0.85], confidence=0.9, design=design)
    plain, guaranteed, failed = figure.axes[0].lines
    pyplot.close(figure)
    for line, level in ((plain, None), (guaranteed, 0.9)):
        band = fit_thresholds(SCORES, TRUTH, ppv=0.85, recall=0.85, confidence=level, design=design)
        assert line.get_xydata()[0].tolist() == pytest.approx([85, 100 * band.review_share])
    assert failed.get_xdata().tolist() == pytest.approx([99.9])
    with pytest.raises(InputError, match="A measure can't be 'f1'"):
        plot_review_share(SCORES, TRUTH, measures="f1")
