import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from pandas.testing import assert_series_equal
from scipy.special import expit

import linkagekit as lk
from linkagekit.errors import InputError, LinkagekitWarning, NotFittedError
from linkagekit.linking import _training


@pytest.fixture(scope="module")
def linker(people):
    return lk.Linker().fit(*people[:2])


@pytest.fixture(scope="module")
def result(people, linker):
    return linker.link(*people[:2])


def f1(links, truth):
    return lk.metrics.evaluate(links, truth).f1


def test_links_are_accurate_calibrated_and_one_to_one(people, result):
    assert f1(result.links, people[2]) > 0.98
    labels = result.scores.index.isin(people[2])
    assert lk.metrics.evaluate_scores(result.scores, labels).calibration_error < 0.02
    assert all(result.links.index.get_level_values(side).is_unique for side in (0, 1))


def test_the_shortcut_equals_fit_and_link_in_any_row_order(people, result):
    left, right = (table.sample(frac=1, random_state=0) for table in people[:2])
    scores = lk.link(left, right, n_jobs=1).scores
    assert_series_equal(scores.sort_index(), result.scores.sort_index())


def test_pruning_loses_no_pair_above_min_score(people, result):
    everything = lk.link(*people[:2], min_score=0)
    assert len(everything.scores) == everything.candidates
    assert everything.scores[everything.scores > 0.012].index.isin(result.scores.index).all()
    np.testing.assert_allclose(everything.scores[result.scores.index], result.scores, atol=0.02)


def test_a_fit_on_a_sample_of_rows_is_as_good(people, monkeypatch):
    monkeypatch.setattr(_training, "_MOST_PAIRS", 500)
    monkeypatch.setattr(_training, "spans", lambda *_: [(0, 500), (500, 1500)])
    assert f1(lk.link(*people[:2]).links, people[2]) > 0.98


def test_a_tables_own_duplicates_keep_their_links(people, result):
    left, right, _ = people
    copies = left.loc[result.links[result.links > 0.999].index.get_level_values(0)[:200]]
    doubled = pd.concat([left, copies.rename(index="copy {}".format)])
    links = lk.link(doubled, right).links
    assert len(links) - len(result.links) > 180
    with pytest.warns(LinkagekitWarning, match="duplicates of its own"):
        lk.link(doubled, right, resolver=lk.resolvers.OneToOne())


def test_tables_with_no_matches(people):
    left, right, truth = people
    strangers = (
        right.drop(truth.get_level_values(1)[::2]),
        left.drop(truth.get_level_values(0)[1::2]),
    )
    assert len(lk.link(*strangers).links) <= 4


@pytest.mark.parametrize("size", [1, 500])
def test_the_prior_suits_a_batch(people, linker, size):
    left, right, truth = people
    batch = truth[:size]
    links = linker.link(left.loc[batch.get_level_values(0)], right).links
    assert f1(links, batch) > 0.97
    others = linker.link(left.loc[batch.get_level_values(0)], right.drop(batch.get_level_values(1)))
    assert len(others.links) <= 0.01 * size


def test_useless_columns_are_set_aside_and_names_are_mapped(people, result):
    left, right = (t.assign(row=range(len(t)), state="NC", note="") for t in people[:2])
    right = right.rename(columns={"last_name": "family"}).assign(last_name="x")
    mapped = lk.link(left, right, columns={"last_name": "family"})
    assert_series_equal(mapped.links, result.links)
    expected = {"row": "row numbers", "state": "constant", "note": "empty"}
    assert expected.items() <= mapped.set_aside.items()
    assert "row numbers" in repr(mapped)
    assert (
        mapped.joined()["family_right"].tolist()
        == right["family"][mapped.links.index.get_level_values(1)].tolist()
    )


def test_a_few_labels_do_no_harm(people, result):
    drawn = result.scores.sample(200, random_state=0).index
    labelled = lk.link(*people[:2], labels=pd.Series(drawn.isin(people[2]), drawn))
    assert f1(labelled.links, people[2]) >= f1(result.links, people[2]) - 0.001


def test_a_supervised_classifier_needs_labels(people):
    left, right, truth = people
    pairs = lk.blockers.Automatic().pairs(left, right)[::20]
    boosting = lk.classifiers.GradientBoosting(n_estimators=40)
    with pytest.raises(InputError, match="needs labels="):
        lk.link(left, right, classifier=boosting)
    result = lk.link(left, right, classifier=boosting, labels=pd.Series(pairs.isin(truth), pairs))
    assert f1(result.links, truth) > 0.9


@pytest.mark.parametrize("resolver", [None, lk.resolvers.OneToOne()])
def test_decisions_stand(people, result, resolver):
    (a, b), (c, d), (_, f) = result.links.nlargest(3).index
    decisions = pd.Series({(a, b): "non-match", (c, f): "match", (c, d): "unsure"})
    decided = lk.link(*people[:2], decisions=decisions, resolver=resolver)
    assert (a, b) not in decided.links
    assert (decided.scores[a, b], decided.links[c, f]) == (0, 1)


def test_an_explanation_adds_up_to_the_score(people, result):
    pair = (result.scores - 0.5).abs().idxmin()
    table = result.explain(pair)
    assert expit(table["weight"].sum() * np.log(2)) == pytest.approx(result.scores[pair], abs=1e-4)
    assert table.loc["last_name", "left"] == people[0]["last_name"][pair[0]]
    figure = result.plot_explanation(pair)
    assert figure.axes[0].patches[-1].get_width() == pytest.approx(table["weight"].sum())
    pyplot.close(figure)


def test_the_notebook_view_escapes_names(people):
    left, right = (t.head(100).rename(columns={"sex": "<b>x</b>"}) for t in people[:2])
    page = lk.link(left, right)._repr_html_()
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page


def test_an_unfitted_linker_says_so(people):
    with pytest.raises(NotFittedError, match="Call fit"):
        lk.Linker().link(*people[:2])


def test_an_experiment_scores_linkers_against_all_true_pairs():
    left, right = lk.datasets.split(lk.datasets.population(500, seed=0)[0].drop(columns="entity"))
    linkers = {"default": lk.Linker(), "narrow": lk.Linker(blocker=lk.blockers.Exact("last_name"))}
    results = lk.Experiment(
        left, right, entity="entity", rates=[0.5], linkers=linkers, repeats=2, n_jobs=1
    ).run()
    narrow = results.table.query("linker == 'narrow'")
    assert (narrow["recall"] <= narrow["scored_recall"]).all()
    assert narrow["scored_recall"].max() < 0.85
    assert results.compare("default")["difference"].item() < -0.05
    marriage = results.by_kind().query("kind == 'marriage'").set_index("linker")["recall"]
    assert marriage["narrow"] < 0.1 < 0.9 < marriage["default"]


def test_an_explanation_shows_the_cells_that_were_compared_and_can_be_sent(people):
    left, right = people[0].copy(), people[1]
    result = lk.link(left, right, blocker=lk.blockers.Exact("birth_date"))
    pair = result.links.index[0]
    before, left.loc[pair[0], "first_name"] = left.loc[pair[0], "first_name"], "Edited"
    assert result.explain(pair).loc["first_name", "left"] == before
    cloudpickle = pytest.importorskip("cloudpickle")
    assert cloudpickle.loads(cloudpickle.dumps(result)).links.equals(result.links)
