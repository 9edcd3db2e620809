import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MaxAbsScaler

from linkagekit.errors import InputError
from linkagekit.screening import NGrams, Screener, cross_validate, sweep

PLAIN = {"ngrams": 1, "stem": None, "title_terms": False, "min_documents": 1, "random_state": 0}


def counts_and_weights(papers, cost):
    weights = np.where(papers["label"], cost, 1.0)
    return NGrams(ngrams=1).fit_transform(papers), weights / weights.mean()


@pytest.mark.parametrize("cost", [1 / 15, 15])
@pytest.mark.parametrize(
    ("classifier", "peer"),
    [
        ("multinomial_bayes", MultinomialNB()),
        ("binary_bayes", BernoulliNB()),
        ("logistic", LogisticRegression(C=3, solver="liblinear")),
        (MultinomialNB(alpha=3), MultinomialNB(alpha=3)),
    ],
)
def test_reweighting_is_scikit_learns_sample_weight(papers, classifier, peer, cost):
    counts, weights = counts_and_weights(papers, cost)
    counts = MaxAbsScaler().fit_transform(counts) if classifier == "logistic" else counts
    expected = peer.fit(counts, papers["label"], sample_weight=weights).predict_proba(counts)
    screener = Screener(classifier=classifier, cost=cost, reweight=True, **PLAIN)
    found = screener.fit(papers, papers["label"]).predict_proba(papers)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("name", ["blend", "kernel_bayes", "discretised_bayes", "svm"])
def test_a_higher_cost_raises_the_scores(papers, name):
    def scores(**options):
        screener = Screener(classifier=name, side_columns=["impact"], **PLAIN, **options)
        return screener.fit(papers[:80], papers["label"][:80]).decision_function(papers[80:])

    low, even, high = (scores(cost=cost, reweight=True) for cost in (1 / 20, 1, 20))
    assert low.mean() < even.mean() < high.mean()
    np.testing.assert_array_equal(even, scores())


def test_the_forest_is_weighted(papers, monkeypatch):
    given, fit = [], RandomForestClassifier.fit

    def watched(self, X, y, sample_weight=None):
        given.append(sample_weight)
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(RandomForestClassifier, "fit", watched)
    Screener(classifier="forest", cost=15, reweight=True, **PLAIN).fit(papers, papers["label"])
    np.testing.assert_allclose(given, [counts_and_weights(papers, 15)[1]])


def test_a_sweep_refits_for_each_cost_that_reweights(papers):
    grid, folds = {"cost": [1 / 15, 15], "reweight": [False, True]}, {"folds": 3, "repeats": 2}
    table = sweep(Screener(**PLAIN), papers, papers["label"], grid, **folds)
    assert len(table) == 4
    for row in table.itertuples():
        screener = Screener(cost=row.cost, reweight=row.reweight, **PLAIN)
        alone = cross_validate(screener, papers, papers["label"], **folds).summary()["mean"]
        assert (row.auc, row.accuracy) == (alone["auc"], alone["accuracy"])


def test_a_reweighted_screener_keeps_its_scores(papers, tmp_path):
    screener = Screener(cost=15, reweight=True).fit(papers, papers["label"])
    screener.save(tmp_path / "screener.lk")
    loaded = Screener.load(tmp_path / "screener.lk")
    np.testing.assert_array_equal(*(one.decision_function(papers) for one in (screener, loaded)))


def test_a_classifier_that_takes_no_weights_is_refused(papers):
    screener = Screener(classifier=KNeighborsClassifier(), cost=2, reweight=True)
    with pytest.raises(InputError, match="takes sample_weight"):
        screener.fit(papers, papers["label"])
