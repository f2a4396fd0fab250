import tracemalloc

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from hedgerow import InputError, NotAvailableError, RobustSVC, UncertainData
from hedgerow_plugins.sources import Synthetic
from hedgerow_plugins.transforms import Denoise, Impute

CENTRE = np.array([1.0, -2.0, 30.0])
PRIOR = np.array([[1.0, 0.8, 0.0], [0.8, 1.0, 1.0], [0.0, 1.0, 9.0]])


def true_values(rng, count):
    return rng.multivariate_normal(CENTRE, PRIOR, count)


def prior_of(fitted):
    return np.diag(fitted.variances_) + fitted.loadings_.T @ fitted.loadings_


def assert_is_the_posterior(X, noises):
    """Against the textbook's formula, with dense matrices."""
    fitted = Denoise(covariance="full").fit(X)
    P, posterior = prior_of(fitted), fitted.transform(X)
    gains = P @ np.linalg.inv(P + noises)
    means = fitted.centre_ + np.einsum("ijk,ik->ij", gains, X.mean - fitted.centre_)
    factors = posterior.spread.factors

    np.testing.assert_allclose(posterior.mean, means, atol=1e-8)
    np.testing.assert_allclose(factors.mT @ factors, P - gains @ P, atol=1e-8)
    np.testing.assert_allclose(Denoise().fit_transform(X).std, posterior.std, atol=1e-7)


def test_the_posterior_under_diagonal_noise(rng):
    std = rng.uniform(0.1, 2, (50, 3))
    X = UncertainData(rng.normal(true_values(rng, 50), std), std=std)
    assert_is_the_posterior(X, std[:, :, None] ** 2 * np.eye(3))


def test_the_posterior_under_correlated_noise(rng):
    roots = rng.normal(size=(50, 3, 3)) / 2
    values = true_values(rng, 50) + np.einsum("ijk,ik->ij", roots, rng.normal(size=(50, 3)))
    assert_is_the_posterior(UncertainData(values, covariance=roots @ roots.mT), roots @ roots.mT)


def test_em_finds_the_distribution_of_the_true_values(rng):
    std = rng.uniform(0.1, 1.5, (6000, 3))
    fitted = Denoise().fit(UncertainData(rng.normal(true_values(rng, 6000), std), std=std))
    scales = np.sqrt(np.diag(PRIOR))

    np.testing.assert_allclose((fitted.centre_ - CENTRE) / scales, 0, atol=0.06)
    np.testing.assert_allclose((prior_of(fitted) - PRIOR) / np.outer(scales, scales), 0, atol=0.08)


def test_a_missing_value_is_the_limit_of_infinite_noise_with_honest_error_bars(rng):
    truth = true_values(rng, 2000)
    missing = rng.random(truth.shape) < 0.2
    holed = np.where(missing, np.nan, truth)
    fitted = Denoise().fit(holed)
    posterior = fitted.transform(holed)
    noisy = fitted.transform(UncertainData(np.where(missing, 0, truth), std=1e7 * missing))

    np.testing.assert_allclose(posterior.mean, noisy.mean, atol=1e-6)
    np.testing.assert_allclose(posterior.mean[~missing], truth[~missing], atol=1e-9)
    errors = (posterior.mean - truth)[missing] / posterior.std[missing]
    assert errors.std() == pytest.approx(1, abs=0.07)


def test_more_replicates_leave_less_doubt(rng):
    counts = np.resize([2, 32], 400)
    truth = 100 * true_values(rng, 400)  # So wide a prior adds nothing to the replicates.
    replicates = [rng.normal(x, 1, (count, 3)) for x, count in zip(truth, counts, strict=True)]
    std = Denoise().fit_transform(UncertainData.from_replicates(replicates)).std
    for count in (2, 32):
        assert np.mean(std[counts == count] ** 2) == pytest.approx(1 / count, rel=0.1)


@pytest.mark.parametrize("count", [15, 40, 60])
def test_with_few_examples_it_still_brings_new_ones_nearer_the_truth(rng, count):
    truth = rng.normal(size=(count + 200, 40))
    X = UncertainData(rng.normal(truth, 0.7), std=0.7)
    estimates = Denoise().fit(X[:count]).transform(X[count:]).mean
    assert np.mean((estimates - truth[count:]) ** 2) < 0.7**2


def test_memory_stays_far_below_a_matrix_per_example(rng):
    count, d = 30_000, 20
    X = UncertainData(rng.normal(size=(count, d)), std=rng.uniform(0.1, 1, (count, d)))
    fitted = Denoise().fit(X[:200])
    tracemalloc.start()
    fitted.transform(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * count * d * d / 3


def test_on_uneven_noise_it_comes_near_the_bayes_rule(rng):
    dataset = Synthetic(noise="heteroscedastic", examples=4000, features=20).load(rng)
    X, y = dataset.data, dataset.labels
    bayes = np.sign((X.mean / (1 + X.std**2)).sum(axis=1))

    def error(*steps):
        model = make_pipeline(*steps, RobustSVC("none", C=0.1)).fit(X[:1000], y[:1000])
        return 1 - model.score(X[1000:], y[1000:])

    assert error(Denoise()) < np.mean(bayes[1000:] != y[1000:]) + 0.015 < error() / 2


def test_the_estimator_alone_points_to_denoise_for_missing_values():
    with pytest.raises(InputError, match="`denoise`"):
        RobustSVC().fit([[0.0], [np.nan], [1.0]], [0, 0, 1])


def test_impute_fills_in_the_training_mean():
    fitted = Impute().fit([[1, 10], [3, np.nan], [np.nan, 20]])
    assert fitted.transform([[np.nan, 7], [0, np.nan]]).mean.tolist() == [[2, 7], [0, 15]]


def test_a_mixture_denoises_clustered_values_better_than_one_gaussian(rng):
    truth = rng.normal(3 * rng.choice([-1, 1], (600, 2)), 0.3)
    X = UncertainData(rng.normal(truth, 1), std=1.0)
    one, four = (Denoise(components=k).fit_transform(X) for k in (1, 4))
    assert np.mean((four.mean - truth) ** 2) < np.mean((one.mean - truth) ** 2) / 3
    with pytest.raises(NotAvailableError, match="`certified`"):
        Denoise(components=4).fit(X).pull_back(X, truth)


def test_wide_data_gets_one_gaussian_however_many_are_allowed(rng):
    X = UncertainData(rng.normal(size=(20, 2650)), std=0.5)
    one, four = (Denoise(components=k).fit_transform(X) for k in (1, 4))
    np.testing.assert_array_equal(four.mean, one.mean)


@pytest.mark.parametrize("components", [1, 2])
def test_using_limits_beats_dropping_them_and_taking_them_for_values(rng, components):
    truth = true_values(rng, 900)
    measured = rng.normal(truth, 0.2)
    floor = np.quantile(measured, 1 / 3, axis=0)
    censored, reported = measured < floor, np.maximum(measured, floor)

    def error(values, limits=None):
        X = UncertainData(values, std=0.2, limits=limits)
        return np.mean((Denoise(components=components).fit_transform(X).mean - truth) ** 2)

    dropped, as_values = error(np.where(censored, np.nan, measured)), error(reported)
    assert error(reported, -1 * censored) < 0.6 * min(dropped, as_values)


@pytest.mark.parametrize("components", [1, 2])
def test_a_two_sided_error_moves_the_value_toward_its_longer_side(rng, components):
    fitted = Denoise(components=components).fit(rng.normal(0, 2, (2000, 1)))
    data = UncertainData([[0.0], [0.0]], minus=[[0.3], [0.9]], plus=[[0.9], [0.3]])
    grid = np.linspace(-6, 6, 2001)
    density = np.exp(-(grid**2) / 8 - (grid / np.where(grid > 0, 0.9, 0.3)) ** 2 / 2)
    exact = np.average(grid, weights=density)
    np.testing.assert_allclose(fitted.transform(data).mean[:, 0], [exact, -exact], atol=0.04)
