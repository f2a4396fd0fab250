"""`UncertainData` as X. Its row indexing rests on a private helper there, which these pin."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from hedgerow import InputError, RobustSVC
from hedgerow_plugins.measures import RobustError
from hedgerow_plugins.transforms import Standardize
from hedgerow_plugins.uncertainty import Bernstein

FOLDS = StratifiedKFold(3)


@pytest.fixture(scope="module")
def data(wdbc):
    X, y = wdbc
    return X[::3], y[::3]


def by_hand(X, y, uncertainty):
    """For each fold: its test rows, the fitted model, and the standardized means and stds."""
    for train, test in FOLDS.split(X.mean, y):
        centre, scale = X.mean[train].mean(axis=0), X.mean[train].std(axis=0)
        scaled = X.map_features(shift=-centre, scale=1 / scale)
        model = RobustSVC(uncertainty).fit(scaled[train], y[train])
        yield test, model, (X.mean[test] - centre) / scale, X.std[test] / scale


@pytest.mark.filterwarnings("ignore::hedgerow.CollapsedModelWarning")
@parametrize_with_checks([RobustSVC(tol=1e-12)])
def test_scikit_learns_own_checks_pass(estimator, check):
    check(estimator)


def test_a_pipeline_keeps_each_examples_uncertainty_in_every_fold(data):
    pipeline = make_pipeline(Standardize(), RobustSVC("chebyshev"))
    scores = cross_val_predict(pipeline, *data, cv=FOLDS, method="decision_function")

    for test, model, mean, _ in by_hand(*data, "chebyshev"):
        assert_allclose(scores[test], mean @ model.coef_[0] + model.intercept_, atol=1e-6)


def test_a_measure_is_a_scorer_that_gives_the_negated_error(data):
    scorer = RobustError(uncertainty={"name": "ellipsoid", "radius": 3})
    pipeline = make_pipeline(Standardize(), RobustSVC("none"))

    errors = []
    for test, model, mean, std in by_hand(*data, "none"):
        w, signs = model.coef_[0], np.where(data[1][test] == "malignant", 1, -1)
        worst = signs * (mean @ w + model.intercept_) - 3 * np.linalg.norm(std * w, axis=1)
        errors.append(np.mean(worst <= 0))
    assert_allclose(-cross_val_score(pipeline, *data, cv=FOLDS, scoring=scorer), errors)


@pytest.mark.parametrize("uncertainty", ["bernstein", {"name": "bernstein"}, Bernstein()])
def test_a_search_reaches_into_a_plugin_however_it_was_given(data, uncertainty):
    pipeline = make_pipeline(Standardize(), RobustSVC(uncertainty))
    search = GridSearchCV(pipeline, {"robustsvc__uncertainty__epsilon": [0.7, 1.0]}, cv=FOLDS)
    search.fit(*data)

    plain = cross_val_score(make_pipeline(Standardize(), RobustSVC("none")), *data, cv=FOLDS)
    robust, at_one = search.cv_results_["mean_test_score"]
    assert at_one == pytest.approx(plain.mean())
    assert robust != at_one
    assert pipeline.get_params()["robustsvc__uncertainty__epsilon"] == 0.1


def test_a_misspelt_nested_parameter_is_refused():
    with pytest.raises(InputError, match="Did you mean 'epsilon'"):
        RobustSVC("bernstein").set_params(uncertainty__epsilom=0.5)


def test_calibration_gives_probabilities_that_rise_with_the_score(data):
    X, X_test, y, _ = train_test_split(*data, random_state=0)
    pipeline = make_pipeline(Standardize(), RobustSVC("gaussian"))
    calibrated = CalibratedClassifierCV(pipeline, cv=FOLDS, ensemble=False).fit(X, y)

    order = np.argsort(clone(pipeline).fit(X, y).decision_function(X_test))
    chances = calibrated.predict_proba(X_test)[order, 1]
    assert (np.diff(chances) >= 0).all()
    assert chances[0] < 0.1 < 0.9 < chances[-1]


@pytest.mark.parametrize("step", [StandardScaler(), PCA(2)])
def test_a_step_that_would_lose_the_uncertainty_raises(data, step):
    with pytest.raises(TypeError, match="lose the uncertainty"):
        make_pipeline(step, RobustSVC()).fit(*data)


def test_a_fitted_pipeline_survives_pickling(data):
    pipeline = make_pipeline(Standardize(), RobustSVC(Bernstein(epsilon=0.8))).fit(*data)
    assert_array_equal(
        pickle.loads(pickle.dumps(pipeline)).predict(data[0]), pipeline.predict(data[0])
    )
