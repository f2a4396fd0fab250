import numpy as np
import pytest
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from hedgerow import (
    InputError,
    Model,
    RobustSVR,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)
from textbook import MODELS, tube_optimum, uncertain

RADII = {"points": 0, "box": 1, "diamond": 1, "bernstein": np.sqrt(-2 * np.log(0.6))}
RADII["bennett"] = np.sqrt(-2 * np.log(0.1))


@pytest.fixture
def line(rng):
    X = rng.normal(size=(30, 3))
    return X, 10 + X @ [2.0, -1, 0.5] + 0.3 * rng.normal(size=30)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_on_exact_data_it_is_scikit_learns_svr(rng, line, kernel):
    weights, new = rng.uniform(0.5, 2, 30), rng.normal(size=(10, 3))
    ours = RobustSVR(kernel=kernel, C=3, epsilon=0.2, tol=1e-10).fit(*line, weights)
    theirs = SVR(kernel=kernel, C=3, epsilon=0.2, tol=1e-9).fit(*line, weights)
    np.testing.assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-4)
    np.testing.assert_allclose(ours.dual_coef_[:, theirs.support_], theirs.dual_coef_, atol=1e-3)


@pytest.mark.parametrize("form", [{"C": 2.0}, {"norm_bound": 1.0}], ids=str)
@pytest.mark.parametrize("shape", MODELS)
def test_each_solver_certifies_the_textbook_optimum(rng, line, shape, form):
    X, y, sides = uncertain(shape, line[0], rng), line[1], rng.uniform(0, 0.2, (2, 30))
    limits = np.resize([0, 0, -1, 0, 1], 30)
    sides *= limits == 0
    expected = tube_optimum(shape, X, y, *sides * RADII.get(shape, 1.5), limits, 0.3, **form)
    for solver in ["auto" if shape == "diamond" else "native", "clarabel"]:
        model = RobustSVR(MODELS[shape], epsilon=0.3, solver=solver, intervals=False, **form)
        model.fit(X, y, y_minus=sides[0], y_plus=sides[1], y_limits=limits)
        assert model.objective_ == pytest.approx(expected, rel=2e-6)
        assert model.gap_ <= 1e-6
        assert model.score(X, y, y_limits=limits) > 0.5


@pytest.mark.parametrize("params", [{"solver": "scs"}, {"loss": "expected_hinge"}], ids=str)
def test_the_other_solvers_find_the_same_tube(line, params):
    default, other = (RobustSVR(intervals=False, **each).fit(*line) for each in ({}, params))
    assert other.objective_ == pytest.approx(default.objective_, rel=1e-5)


@pytest.mark.parametrize("uncertainty", [None, "ellipsoid", "box"])
def test_with_exact_features_an_error_in_the_target_narrows_the_tube(line, uncertainty):
    model = RobustSVR(uncertainty, epsilon=0.5).fit(*line, y_std=0.3)
    assert model.objective_ == pytest.approx(RobustSVR(epsilon=0.2).fit(*line).objective_, rel=2e-6)


def test_a_line_whose_lower_half_is_below_a_limit_keeps_its_slope(rng):
    x = rng.normal(size=(400, 1))
    y = 2 * x[:, 0] + rng.normal(0, 0.2, 400)
    model = RobustSVR(intervals=False).fit(x, np.maximum(y, 0), y_limits=-1 * (y < 0))
    assert model.coef_[0, 0] == pytest.approx(2, rel=0.06)
    np.testing.assert_allclose(model.dual_coef_ @ x, model.coef_, rtol=1e-3)
    assert (model.dual_coef_[0, y < 0] <= 0).all()


def test_under_a_norm_bound_it_takes_the_flattest_line_that_stays_in_the_tube():
    model = RobustSVR(norm_bound=100, epsilon=0.5).fit([[0.0], [1], [2]], [0, 2, 4])
    assert model.coef_[0, 0] == pytest.approx(1.5, abs=1e-4)


def test_a_saved_model_gives_the_least_and_greatest_prediction_over_a_box(line, tmp_path):
    model = RobustSVR().fit(*line)
    model.save(tmp_path / "tube.json")
    X = UncertainData([[0.0, 0, 0]], lower=[[-1, -1, 0]], upper=[[2, 3, 0]])
    table = Model.load(tmp_path / "tube.json").explain(X)
    expected = model.predict([[0, 0, 0], [-1, 3, 0], [2, -1, 0]])
    np.testing.assert_allclose(table[["value", "value_min", "value_max"]].iloc[0], expected)


def test_it_explains_as_the_learner_does_with_intervals_that_cover(rng):
    x = rng.normal(size=(900, 1))
    X, y = UncertainData(x, std=0.1), rng.normal(x[:, 0], 0.5)
    models = RobustSVR(), UncertainRegressor("svm", random_state=0)
    ours, general = (model.fit(X[:400], y[:400]).explain(X[400:]) for model in models)
    assert ours.equals(general)
    assert np.mean((ours.lower < y[400:]) & (y[400:] < ours.upper)) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize(
    "params",
    [{"class_weight": "balanced"}, {"margin": "radius"}, {"rule": "support"}, {"loss": "probit"}],
    ids=str,
)
def test_a_setting_for_classes_is_refused_for_a_number(line, params):
    with pytest.raises(InputError, match=f"^{next(iter(params))}: "):
        UncertainRegressor({"name": "svm", **params}).fit(*line)


def test_the_tube_is_refused_for_classes(line):
    with pytest.raises(InputError, match="epsilon: This has no meaning in predicting classes"):
        UncertainClassifier({"name": "svm", "epsilon": 0.1}).fit(line[0], line[1] > 10)


@pytest.mark.filterwarnings("ignore::hedgerow.CollapsedModelWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    check_estimator(RobustSVR())
