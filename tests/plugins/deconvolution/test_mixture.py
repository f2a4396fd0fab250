import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.mixture import GaussianMixture

from hedgerow import InputError, UncertainData
from hedgerow_plugins.deconvolution import LowRankGaussian, Measurements, Mixture, fit_mixture
from hedgerow_plugins.deconvolution.mixture_em import Penalty, em_step

TRUTH = Mixture(
    np.array([0.3, 0.7]),
    np.array([[-2.0, 0.0, 10.0], [2.0, 1.0, 14.0]]),
    np.array([[[1, 0.8, 0], [0.8, 1, 1], [0, 1, 9]], [[0.5, -0.3, 0], [-0.3, 1, 0], [0, 0, 4.0]]]),
)


def draw(rng, count):
    both = [rng.multivariate_normal(TRUTH.means[k], TRUTH.covariances[k], count) for k in (0, 1)]
    return np.where(rng.random((count, 1)) < TRUTH.weights[0], *both)


def measure(values, limits=None, **noise):
    return Measurements.of(UncertainData(values, limits=limits, **noise))


def awkward(rng, count):
    """Correlated noise, an exact feature and missing cells."""
    roots = rng.normal(size=(count, 3, 3)) * [[0.5], [0], [1]]
    values = np.where(rng.random((count, 3)) < 0.2, np.nan, draw(rng, count))
    values[np.isnan(values).all(axis=1)] = 1
    return values, roots @ roots.mT


def textbook(x, S):
    """Each component's joint density, posterior mean and covariance, from the measured cells."""
    at = ~np.isnan(x)
    for a, m, P in zip(*vars(TRUTH).values(), strict=True):
        T = (P + S)[np.ix_(at, at)]
        gain = P[:, at] @ np.linalg.inv(T)
        yield a * multivariate_normal(m[at], T).pdf(x[at]), m + gain @ (x - m)[at], P - gain @ P[at]


def moments(weights, means, covariances):
    mean = np.average(means, axis=0, weights=weights)
    outer = (means - mean)[:, :, None] * (means - mean)[:, None]
    return mean, np.average(covariances + outer, axis=0, weights=weights)


def test_the_posterior_is_the_textbook_one(rng):
    values, noises = awkward(rng, 30)
    seen = measure(values, covariance=noises)
    full, diagonal = TRUTH.posterior(seen, "full"), TRUTH.posterior(seen)
    for i in range(30):
        joint, means, covariances = map(np.array, zip(*textbook(values[i], noises[i]), strict=True))
        mean, covariance = moments(joint, means, covariances)
        assert TRUTH.log_likelihood(seen)[i] == pytest.approx(np.log(joint.sum()))
        np.testing.assert_allclose(full.means[i], mean, atol=1e-8)
        np.testing.assert_allclose(full.covariances[i], covariance, atol=1e-8)
        np.testing.assert_allclose(diagonal.variances[i], np.diag(covariance), atol=1e-8)
    exact = ~np.isnan(values[:, 1])
    assert (full.means[exact, 1] == values[exact, 1]).all()
    assert not diagonal.variances[exact, 1].any()


@pytest.mark.parametrize("matrices", [30, 512])  # The first leaves one example for the last block.
def test_an_em_step_is_the_textbook_one(rng, monkeypatch, matrices):
    monkeypatch.setattr("hedgerow_plugins.deconvolution.mixture._CELLS_PER_BLOCK", 1)
    monkeypatch.setattr("hedgerow_plugins.deconvolution.mixture._MIN_MATRICES_PER_BLOCK", matrices)
    (values, noises), weights = awkward(rng, 33), rng.uniform(0.5, 2, 33)
    after, _ = em_step(TRUTH, measure(values, covariance=noises), weights, Penalty(np.eye(3), 0))
    parts = [list(zip(*textbook(x, S), strict=True)) for x, S in zip(values, noises, strict=True)]
    joint, means, covariances = map(np.array, zip(*parts, strict=True))
    shares = weights[:, None] * joint / joint.sum(axis=1, keepdims=True)

    np.testing.assert_allclose(after.weights, shares.sum(axis=0) / weights.sum())
    for k in range(2):
        mean, covariance = moments(shares[:, k], means[:, k], covariances[:, k])
        np.testing.assert_allclose(after.means[k], mean, atol=1e-8)
        np.testing.assert_allclose(after.covariances[k], covariance, atol=1e-6)


def test_it_finds_the_true_distribution_behind_the_noise(rng):
    std = rng.uniform(0.2, 1.5, (5000, 3))
    fitted = fit_mixture(measure(rng.normal(draw(rng, 5000), std), std=std), 2, steps=60)
    order = fitted.means[:, 0].argsort()
    np.testing.assert_allclose(fitted.weights[order], TRUTH.weights, atol=0.03)
    np.testing.assert_allclose(fitted.means[order], TRUTH.means, atol=0.25)
    np.testing.assert_allclose(fitted.covariances[order], TRUTH.covariances, atol=0.25, rtol=0.1)


def test_on_exact_data_it_is_as_likely_as_scikit_learns_mixture(rng):
    values = draw(rng, 1000)
    ours = fit_mixture(measure(values), 2).log_likelihood(measure(values)).mean()
    theirs = GaussianMixture(2, tol=1e-6, random_state=0).fit(values).score(values)
    assert ours == pytest.approx(theirs, abs=0.002)


def test_an_example_of_no_weight_is_as_good_as_absent(rng):
    values = np.vstack([draw(rng, 100), np.full((5, 3), 1e6)])
    weighted = fit_mixture(measure(values, std=0.3), weights=3.0 * (np.arange(105) < 100))
    np.testing.assert_allclose(weighted.means, fit_mixture(measure(values[:100], std=0.3)).means)


@pytest.mark.parametrize(("components", "d"), [(1, 1), (1, 12), (9, 3), (3, 20)])
def test_an_example_gets_the_same_digits_whatever_its_neighbours(rng, components, d):
    roots = rng.normal(size=(150, d, d)) / d
    limits = rng.choice(np.int8([-1, 0, 1]), (150, d), p=[0.05, 0.9, 0.05])
    seen = measure(rng.normal(size=(150, d)), limits, covariance=roots @ roots.mT)
    mixture = fit_mixture(seen, components, steps=2)

    def outputs(seen):
        return vars(mixture.posterior(seen)) | {"log_likelihood": mixture.log_likelihood(seen)}

    together = outputs(seen)
    for rows in [*np.arange(10)[:, None], np.arange(3, 6), np.arange(40, 7, -1)]:
        alone = outputs(seen.take(rows))
        for name in ("means", "variances", "log_likelihood"):
            np.testing.assert_array_equal(alone[name], together[name][rows])


def test_constant_collinear_empty_and_hopeless_features_do_no_harm(rng):
    x, kind = rng.normal(size=400), rng.random(400) < 0.3
    values = np.c_[x, 1e9 + 2e6 * x, kind, ~kind, np.full(400, 0.1), np.full(400, np.nan), x]
    std = np.zeros((400, 7))
    std[:, 6] = 1e12
    mixture = fit_mixture(measure(values, std=std))
    values[:, 0] = np.nan
    posterior = mixture.posterior(measure(values, std=std))
    np.testing.assert_allclose(posterior.means[:, 0], x, atol=0.02)
    assert np.isfinite(mixture.log_likelihood(measure(values, std=std))).all()


def test_too_many_features_are_refused_with_the_cure():
    with pytest.raises(InputError, match=r"at most 64 .* 2,650.*`select`"):
        fit_mixture(measure(np.zeros((5, 2650))))


@pytest.mark.parametrize("side", [-1, 1])
def test_half_a_standard_normal(side):
    standard = Mixture(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1)))
    seen = measure([[0.0]], np.int8([[side]]))
    posterior = standard.posterior(seen)
    assert posterior.means.item() == pytest.approx(side * np.sqrt(2 / np.pi))
    assert posterior.variances.item() == pytest.approx(1 - 2 / np.pi)
    assert standard.log_likelihood(seen).item() == pytest.approx(np.log(0.5))


def test_one_limit_agrees_with_importance_sampling(rng):
    truth = draw(rng, 200_000)
    chances = norm.cdf(0.0, truth[:, 0], 0.3) * norm.pdf(0.8, truth[:, 1], 0.5)
    seen = measure([[0.0, 0.8, np.nan]], np.int8([[-1, 0, 0]]), std=[[0.3, 0.5, 0]])
    posterior = TRUTH.posterior(seen, "full")

    assert TRUTH.log_likelihood(seen)[0] == pytest.approx(np.log(chances.mean()), abs=0.02)
    np.testing.assert_allclose(posterior.means[0], chances @ truth / chances.sum(), atol=0.04)
    sampled = np.cov(truth.T, aweights=chances)
    np.testing.assert_allclose(posterior.covariances[0], sampled, atol=0.03, rtol=0.03)


def test_the_dense_and_the_low_rank_algebra_agree_on_many_limits(rng):
    low_rank = LowRankGaussian(rng.normal(size=5), rng.uniform(0.2, 1, 5), rng.normal(size=(2, 5)))
    covariance = np.diag(low_rank.variances) + low_rank.loadings.T @ low_rank.loadings
    dense = Mixture(np.ones(1), low_rank.centre[None], covariance[None])
    roots, values = rng.normal(size=(50, 5, 5)) / 4, rng.normal(size=(50, 5))
    limits = rng.integers(-1, 2, (50, 5), dtype=np.int8)
    values[:2, 0], limits[:2, 0] = 1e4, [-1, 1]  # One that says nothing, and one beyond belief.
    seen = measure(values, limits, covariance=roots @ roots.mT)
    ours, theirs = dense.posterior(seen, "full"), low_rank.posterior(seen, "full")
    np.testing.assert_allclose(ours.means, theirs.means, atol=1e-7, rtol=1e-5)
    np.testing.assert_allclose(ours.covariances, theirs.covariances, atol=1e-5)
