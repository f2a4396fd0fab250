import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from hedgerow import CollapsedModelWarning, InputError, RobustSVC, UncertainData

MEAN = np.array([[-2.0, 0.0], [-1.0, 1.0], [1.0, 0.0], [2.0, -1.0]])
Y = np.array([0, 0, 1, 1])


@pytest.mark.parametrize(
    ("X", "uncertainty", "nearest"),
    [
        (np.array([[-1.0], [1.0]]), None, 1.0),
        (UncertainData([[-1], [1]], std=0.25), None, 0.75),
        (UncertainData([[-1], [1]], std=0.25), {"name": "ellipsoid", "radius": 2}, 0.5),
        (UncertainData([[-1], [1]], std=0.25), {"name": "chebyshev", "confidence": 0.8}, 0.5),
        (UncertainData(lower=[[-3], [0.4]], upper=[[-0.4], [1]]), None, 0.4),
    ],
)
def test_two_sets_on_a_line_have_their_margin_at_their_nearest_points(X, uncertainty, nearest):
    model = RobustSVC(uncertainty, C=100, tol=1e-9).fit(X, [0, 1])

    assert_allclose(model.coef_, [[1 / nearest]], rtol=1e-6)
    assert_allclose(model.intercept_, [0], atol=1e-6)
    assert model.objective_ == pytest.approx(0.5 / nearest**2, rel=1e-6)


def test_a_radius_may_come_from_a_column():
    X = UncertainData([[-1], [1]], std=0.1, extras={"r": [0, 10]})
    model = RobustSVC({"name": "ellipsoid", "radius": "r"}, C=100, tol=1e-9).fit(X, [0, 1])

    assert_allclose(model.decision_function([[-1], [0]]), [-1, 1], atol=1e-5)


@pytest.mark.parametrize(
    "labels",
    [["no", "yes"], [False, True], [-3, 7], [0.5, 1.5], np.array(["2020", "2021"], "datetime64")],
)
def test_labels_may_be_of_any_type(labels):
    y = np.array(labels)[Y]
    assert_array_equal(RobustSVC().fit(MEAN, y).predict(MEAN), y)


@pytest.mark.parametrize("solver", ["native", "clarabel", "scs"])
@pytest.mark.parametrize("uncertainty", ["ellipsoid", "box", "bernstein"])
def test_sets_of_zero_width_and_constant_features_change_nothing(solver, uncertainty):
    padded = np.column_stack([MEAN, np.full(4, 7.0)])
    X = UncertainData(padded, std=np.zeros((4, 3)), lower=padded, upper=padded)
    model = RobustSVC(uncertainty, solver=solver).fit(X, Y)

    # The nearest points of the classes are (-1, 1) and (1, 0): w = 2 (2, -1) / 5.
    assert_allclose(model.coef_, [[0.8, -0.4, 0]], atol=2e-3)


def test_a_mean_on_its_bound_is_certain_under_bernstein():
    X = UncertainData(MEAN, lower=MEAN - 5, upper=MEAN)
    assert_allclose(RobustSVC("bernstein").fit(X, Y).coef_, [[0.8, -0.4]], atol=2e-3)


def test_as_many_examples_as_features_are_not_transposed(rng):
    mean, std, y = rng.normal(size=(4, 4)), rng.uniform(0, 0.3, (4, 4)) * (Y[:, None] > 0), Y
    for solver in ["native", "clarabel"]:
        square = RobustSVC(solver=solver).fit(UncertainData(mean, std=std), y)
        twice = UncertainData(np.tile(mean, (2, 1)), std=np.tile(std, (2, 1)))
        tall = RobustSVC(C=0.5, solver=solver).fit(twice, np.tile(y, 2))
        assert square.objective_ == pytest.approx(tall.objective_, rel=1e-5)


@pytest.mark.parametrize("uncertainty", ["none", "gaussian", "box", "bernstein"])
def test_fitting_leaves_the_callers_arrays_alone(uncertainty):
    given = {"mean": MEAN + 3, "std": MEAN * 0 + 0.1, "lower": MEAN + 2.9, "upper": MEAN + 3.2}
    weights = np.arange(1.0, 5.0)
    before = {name: array.copy() for name, array in given.items()}

    RobustSVC(uncertainty, class_weight="balanced").fit(UncertainData(**given), Y, weights)

    assert_array_equal(weights, [1, 2, 3, 4])
    for name, array in given.items():
        assert_array_equal(array, before[name])
        assert array.flags.writeable


@pytest.mark.parametrize(("y", "b"), [([0, 1, 1, 1], 1), ([0, 0, 0, 1], -1), ([0, 0, 1, 1], -1)])
def test_wide_sets_collapse_to_the_heavier_class(y, b):
    with pytest.warns(CollapsedModelWarning, match="narrower"):
        model = RobustSVC().fit(UncertainData(MEAN, std=50), y)

    assert not model.coef_.any()
    assert model.intercept_ == [b]
    assert model.objective_ == 2 * min(sum(y), 4 - sum(y))


def test_a_tiny_c_is_flagged_as_collapsed_though_w_is_not_zero(standardized_wdbc):
    with pytest.warns(CollapsedModelWarning, match="a larger `C`"):
        model = RobustSVC("none", C=1e-4).fit(*standardized_wdbc)

    assert model.coef_.any()
    assert model.status_ == "collapsed"


@pytest.mark.parametrize("solver", ["clarabel", "scs"])
def test_a_solver_that_stopped_early_is_not_reported_as_solved(solver, standardized_wdbc):
    with pytest.warns(ConvergenceWarning, match=solver):
        model = RobustSVC(solver={"name": solver, "max_iter": 3}).fit(*standardized_wdbc)

    assert model.status_ == "unconverged"
    assert model.gap_ > 1e-6


def test_more_classes_are_fitted_one_against_the_rest(rng):
    y = np.arange(60) % 3
    X = UncertainData(rng.normal(size=(60, 2)) + 3 * np.eye(3)[y, :2], std=0.1)
    model = RobustSVC().fit(X, np.array(["a", "b", "c"])[y])
    binary = [RobustSVC().fit(X, y == k) for k in range(3)]

    assert_allclose(model.coef_, [each.coef_[0] for each in binary])
    assert model.objective_ == pytest.approx(sum(each.objective_ for each in binary))
    assert model.gap_ == max(each.gap_ for each in binary)
    assert_array_equal(model.predict(X), model.classes_[model.decision_function(X).argmax(axis=1)])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"C": 1, "norm_bound": 2}, "`C` and `norm_bound`"),
        ({"C": 0}, "C: Got 0.*greater than 0"),
        ({"C": True}, "Expected a number"),
        ({"uncertainty": "gausian"}, "Did you mean 'gaussian'"),
        ({"uncertainty": {"name": "gaussian", "confidance": 0.9}}, "Did you mean 'confidence'"),
        ({"uncertainty": {"name": "gaussian", "confidence": 1}}, "uncertainty.confidence: Got 1"),
        ({"uncertainty": {"name": "ellipsoid", "radius": "r"}}, "no extra column 'r'"),
        ({"uncertainty": "box"}, "needs lower and upper bounds.*choose from: .*gaussian"),
        ({"rule": "replicates"}, "needs replicates"),
        ({"margin": "radius"}, "needs spheres"),
        ({"margin": "radius", "uncertainty": "none"}, "positive radius"),
        ({"class_weight": {2: 1.0}}, "class_weight: There is no class '2'"),
        ({"class_weight": {1: 0}}, "class 1 has no example of a weight above zero"),
    ],
)
def test_bad_parameters_are_refused_with_the_cure(params, message):
    with pytest.raises(InputError, match=message):
        RobustSVC(**params).fit(UncertainData(MEAN, std=[0.1, 0.2]), Y)


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        (MEAN, [1, 1, 1, 1], None, "only one class"),
        (MEAN, [0, 1, 1], None, "one for each of 4 rows"),
        (MEAN, Y, [1, 1, -1, 1], "none below zero"),
        (np.where(MEAN == 0, np.nan, MEAN), Y, None, "missing values.*2 in all.*`denoise`"),
    ],
)
def test_bad_data_is_refused_with_the_cure(X, y, weights, message):
    with pytest.raises(InputError, match=message):
        RobustSVC().fit(X, y, weights)


def test_other_features_are_refused_at_prediction():
    model = RobustSVC().fit(UncertainData(MEAN, feature_names=["a", "b"]), Y)

    with pytest.raises(InputError, match="'b' where the fit had 'a'"):
        model.predict(UncertainData(MEAN, feature_names=["b", "a"]))
    with pytest.raises(InputError, match="1 features, but the fit had 2"):
        model.predict(UncertainData(MEAN[:, :1]))
