"""What every supervised classifier promises."""

import pickle
import random
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from linkagekit.classifiers import SVM, GradientBoosting, NeuralNet, RandomForest
from linkagekit.errors import InputError, LinkagekitWarning, MissingExtraError, NotFittedError

SMALL = [
    RandomForest(n_estimators=5, max_features=(1, 2), random_state=0),
    SVM(C=(1, 10), gamma=0.5, random_state=0),
    GradientBoosting(n_estimators=10, learning_rate=0.3, random_state=0),
    NeuralNet(epochs=5, units=8, learning_rate=0.03, random_state=0),
]


@pytest.fixture(params=SMALL, ids=lambda model: type(model).__name__)
def model(request):
    if isinstance(request.param, NeuralNet):
        pytest.importorskip("jax")
    return clone(request.param)


@pytest.fixture
def labelled():
    rng = np.random.default_rng(0)
    pairs = pd.MultiIndex.from_product([range(20), range(10)], names=["left", "right"])
    y = pd.Series(rng.random(200) < 0.4, pairs)
    X = pd.DataFrame(rng.normal(size=(200, 3)) + 3 * y.to_numpy()[:, None], pairs, list("abc"))
    return X.mask(rng.random(X.shape) < 0.1), y


def test_scikit_learn_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 40


def test_in_a_pipeline_and_a_search(model, labelled):
    step = f"{type(model).__name__.lower()}__random_state"
    search = GridSearchCV(
        make_pipeline(StandardScaler(), model), {step: [0, 1]}, cv=2, scoring="roc_auc"
    )
    assert search.fit(*labelled).best_score_ > 0.9


def test_a_refit_forgets_and_labels_are_found_by_pair(model, labelled):
    X, y = labelled
    before = X.copy(), random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    expected = clone(model).fit(X, y).predict_proba(X)
    model.fit(X * 2, ~y).fit(X, y.iloc[::-1].swaplevel())
    np.testing.assert_array_equal(model.predict_proba(X), expected)
    pd.testing.assert_frame_equal(X, before[0])
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before[1:]  # noqa: NPY002


def test_a_score_depends_on_its_own_row_alone(model, labelled):
    X, y = labelled
    whole = model.fit(X, y).predict_proba(X)
    parts = [model.predict_proba(X.iloc[a:b]) for a, b in [(0, 0), (0, 1), (1, 8), (8, 200)]]
    np.testing.assert_array_equal(np.concatenate(parts), whole)
    for other in (X.astype("Float64"), X.astype("Float64").astype(object)):
        np.testing.assert_array_equal(model.predict_proba(other), whole)


def test_workers_give_the_same_scores(model, labelled):
    X, y = labelled
    fitted = pickle.loads(pickle.dumps(model)).fit(X, y)
    (scores,) = joblib.Parallel(2)([joblib.delayed(fitted.predict_proba)(X)])
    np.testing.assert_array_equal(scores, model.fit(X, y).predict_proba(X))


def test_awkward_features_give_finite_scores(model, labelled):
    X, y = labelled
    model.fit(X.assign(b=np.nan, c=1), y)
    assert np.isfinite(model.predict_proba(X * 1e300)).all()
    assert np.isfinite(model.fit(X.iloc[:2].fillna(0), [0, 1]).predict_proba(X)).all()
    with pytest.warns(LinkagekitWarning, match="can't be told apart"):
        assert np.isfinite(model.fit(np.ones((200, 3)), y).predict_proba(np.eye(3))).all()


def test_bad_input_names_its_cause(model, labelled):
    X, y = labelled
    for features, labels, cause in [
        (X.iloc[:0], y.iloc[:0], "no pairs"),
        (X, y | True, "only one class"),
        (X, y.iloc[1:], r"no label, such as \(0, 0\)"),
        (X, y.astype("boolean").mask(X["a"].isna()), "missing"),
        (X.set_axis(list("aab"), axis=1), y, "Two features are named 'a'"),
        (X.assign(a="Ann"), y, "Ann"),
        (X.assign(a=np.inf), y, "infinity"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.fit(features, labels)
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(InputError, match="same columns"):
        model.fit(X, y).predict(X[["c", "b", "a"]])


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (RandomForest, "tuning", "best"),
        (RandomForest, "max_features", ()),
        (SVM, "gamma", "scale"),
        (SVM, "random_state", -1),
        (GradientBoosting, "learning_rate", 0),
        (NeuralNet, "validation_fraction", 1),
    ],
)
def test_a_bad_setting_is_named(kind, name, value, labelled):
    with pytest.raises(InputError, match=name):
        kind(**{name: value}).fit(*labelled)


def test_the_net_names_its_extra(monkeypatch, labelled):
    monkeypatch.setitem(sys.modules, "keras", None)
    with pytest.raises(MissingExtraError, match=r"linkagekit\[keras\]"):
        NeuralNet().fit(*labelled)
