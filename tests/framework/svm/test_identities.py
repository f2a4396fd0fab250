"""Relations between the forms of the problem, their duals, and scikit-learn's SVM."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from hedgerow import RobustSVC, UncertainData

TIGHT = 1e-10


@pytest.fixture(params=["native", "clarabel"])
def fit(request):
    def fitted(X, y, uncertainty=None, sample_weight=None, **params):
        model = RobustSVC(uncertainty, solver=request.param, tol=TIGHT, **params)
        return model.fit(X, y, sample_weight)

    return fitted


@pytest.fixture
def examples(rng):
    signs = rng.choice([-1, 1], 60)
    return rng.normal(size=(60, 3)) + 0.7 * signs[:, None] + 2, signs


@pytest.fixture
def intervals(examples, rng):
    mean, signs = examples
    below, above = rng.uniform(0.02, 0.3, (2, *mean.shape))
    return UncertainData(mean, lower=mean - below, upper=mean + above), signs


def assert_same_hyperplane(first, second, atol=2e-4):
    assert np.abs(first.coef_).max() > 0.1
    assert_allclose(first.coef_, second.coef_, atol=atol)
    assert_allclose(first.intercept_, second.intercept_, atol=10 * atol)


def test_no_uncertainty_is_scikit_learns_linear_svc(fit, standardized_wdbc):
    X, y = standardized_wdbc
    ours, theirs = fit(X, y, "none", C=0.5), SVC(kernel="linear", C=0.5, tol=1e-9).fit(X.mean, y)

    assert_same_hyperplane(ours, theirs)
    assert_allclose(ours.dual_coef_[:, theirs.support_], theirs.dual_coef_, atol=2e-3)
    assert (ours.predict(X) == theirs.predict(X.mean)).all()


def test_sample_and_class_weights_are_scikit_learns(fit, examples, rng):
    X, y = examples
    weights, by_class = rng.uniform(0.2, 3, len(y)), {1: 4.0, -1: 0.5}
    theirs = SVC(kernel="linear", class_weight=by_class, tol=1e-9).fit(X, y, weights)

    assert_same_hyperplane(fit(X, y, sample_weight=weights, class_weight=by_class), theirs)


def test_balanced_weights_are_scikit_learns(fit, examples):
    X, y = examples
    kept = (y < 0) | (np.arange(len(y)) % 3 == 0)
    theirs = SVC(kernel="linear", class_weight="balanced", tol=1e-9).fit(X[kept], y[kept])

    assert_same_hyperplane(fit(X[kept], y[kept], class_weight="balanced"), theirs)


def test_a_whole_weight_repeats_an_example_and_zero_removes_it(fit, intervals, rng):
    X, y = intervals
    counts = rng.integers(0, 3, len(y))
    rows = np.repeat(np.arange(len(y)), counts)

    assert_same_hyperplane(fit(X, y, "bernstein", counts), fit(X[rows], y[rows], "bernstein"))


def test_the_duals_give_w_by_14_and_the_svm_agrees_with_12_at_c_tilde(fit, examples):
    X, y = examples
    bounded = fit(X, y, norm_bound=0.8)
    combination = bounded.dual_coef_ @ X
    c_tilde = 0.8 / np.linalg.norm(combination)

    alpha = bounded.dual_coef_[0] * y
    assert ((alpha >= 0) & (alpha <= 1)).all()
    assert bounded.dual_coef_.sum() == pytest.approx(0, abs=1e-6)
    assert_allclose(bounded.coef_, c_tilde * combination, atol=1e-4)
    assert_same_hyperplane(bounded, fit(X, y, C=c_tilde))


def test_the_duals_of_16_give_w_by_18_and_the_objective_by_17(fit, examples, rng):
    mean, y = examples
    radii = rng.uniform(0.2, 1.0, len(y))
    model = fit(UncertainData(mean, std=radii[:, None]), y, margin="radius")
    combination = model.dual_coef_ @ mean
    delta = np.linalg.norm(combination)

    assert_allclose(model.coef_, combination / delta, atol=1e-4)
    assert model.objective_ == pytest.approx((model.dual_coef_[0] * y) @ radii - delta, rel=1e-6)


def test_equal_spheres_make_16_a_rescaling_of_12(fit, examples):
    mean, y = examples
    spheres = fit(UncertainData(mean, std=1.25), y, margin="radius")
    bounded = fit(mean, y, norm_bound=1 / 1.25)

    assert_allclose(spheres.coef_, 1.25 * bounded.coef_, atol=1e-4)
    assert spheres.objective_ == pytest.approx(1.25 * bounded.objective_, rel=1e-7)


def test_bernstein_runs_from_the_plain_svm_to_the_box(fit, intervals):
    epsilons = [1, 0.8, 0.4, 0.1, 1e-12]
    models = [fit(*intervals, {"name": "bernstein", "epsilon": e}) for e in epsilons]

    assert (np.diff([model.objective_ for model in models]) > 0).all()
    assert_same_hyperplane(models[0], fit(*intervals, "none"))
    assert_same_hyperplane(models[-1], fit(*intervals, "box"))


def test_replicates_train_as_separate_points_with_their_examples_weight(fit, examples, rng):
    mean, y = examples
    counts, weights = rng.integers(2, 5, len(y)), rng.uniform(0.5, 2, len(y))
    arrays = [x + 0.3 * rng.normal(size=(r, 3)) for x, r in zip(mean, counts, strict=True)]
    theirs = SVC(kernel="linear", tol=1e-9)
    theirs.fit(np.concatenate(arrays), y.repeat(counts), weights.repeat(counts))

    ours = fit(UncertainData.from_replicates(arrays), y, "replicates", weights)
    assert_same_hyperplane(ours, theirs)


def test_a_rotation_turns_diagonal_covariances_into_full_ones_and_w_with_it(fit, examples, rng):
    mean, y = examples
    std = rng.uniform(0.05, 0.4, mean.shape) * [1, 1, 0]  # Singular.
    rotation = np.linalg.qr(rng.normal(size=(3, 3))).Q
    covariance = rotation @ (std[:, :, None] ** 2 * np.eye(3)) @ rotation.T

    diagonal = fit(UncertainData(mean, std=std), y)
    full = fit(UncertainData(mean @ rotation.T, covariance=covariance), y)
    assert_allclose(full.coef_, diagonal.coef_ @ rotation.T, atol=2e-4)
    assert full.objective_ == pytest.approx(diagonal.objective_, rel=1e-7)


def test_a_shared_covariance_is_the_same_one_for_every_example(fit, examples, rng):
    mean, y = examples
    root = 0.2 * rng.normal(size=(3, 3))
    each = np.tile(root @ root.T, (len(y), 1, 1))

    shared = fit(UncertainData(mean, covariance=each[0]), y)
    assert_same_hyperplane(shared, fit(UncertainData(mean, covariance=each), y))


def test_the_low_rank_spread_of_replicates_is_their_sample_covariance(fit, examples, rng):
    mean, y = examples
    arrays = mean[:, None] + 0.3 * rng.normal(size=(len(y), 2, 3))
    dense = UncertainData(arrays.mean(axis=1), covariance=[np.cov(a.T) for a in arrays])

    assert_same_hyperplane(fit(UncertainData.from_replicates(arrays), y), fit(dense, y))


@pytest.mark.parametrize("bound", [2, 50, 1e4])
def test_of_all_hyperplanes_without_loss_the_shortest_is_returned(fit, bound):
    # The spheres' nearest points are at x = 0.5 and 2.5, so the hard margin has w = (1, 0).
    X = UncertainData([[0, 0], [-1, 3], [3, 0], [5, -2]], std=0.5)
    model = fit(X, [0, 0, 1, 1], norm_bound=bound)

    assert_allclose(model.coef_, [[1, 0]], atol=1e-4)
    assert_allclose(model.intercept_, [-1.5], atol=1e-4)


def test_features_far_from_the_origin_only_move_the_intercept(fit, examples):
    X, y = examples
    near, far = fit(X, y), fit(X + 1e6, y)

    assert_allclose(far.coef_, near.coef_, atol=1e-4)
    assert_allclose(far.decision_function(X + 1e6), near.decision_function(X), atol=1e-3)
