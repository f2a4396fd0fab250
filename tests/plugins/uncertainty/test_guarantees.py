"""By sampling: noise breaks a margin no more often than the matching model promises."""

import numpy as np
import pytest

from hedgerow import Boundary, RobustSVC, UncertainData, flip_risk, sets_of
from hedgerow_plugins.uncertainty import Bernstein, Chebyshev, Gaussian

N, D, DRAWS = 30, 6, 20_000


@pytest.fixture
def signs():
    return np.resize([-1, 1], N)


@pytest.fixture
def mean(rng, signs):
    return rng.normal(size=(N, D)) + 1.5 * signs[:, None]


def violations(uncertainty, data, signs, noise):
    """Per example, how often a noisy copy scores below 1 - slack, for noise of (DRAWS, N, D)."""
    model = RobustSVC(uncertainty, C=10).fit(data, signs)
    w, b = model.coef_[0], model.intercept_[0]
    worst = signs * (data.mean @ w + b) - sets_of(data, uncertainty).reach(signs[:, None] * w)
    return np.mean(signs * ((data.mean + noise) @ w + b) < np.minimum(worst, 1), axis=0)


def allowance(chance):
    return 4 * np.sqrt(chance * (1 - chance) / DRAWS)


@pytest.mark.parametrize("confidence", [0.7, 0.95])
def test_gaussian_noise_breaks_an_active_margin_just_as_often_as_stated(
    rng, mean, signs, confidence
):
    roots = 0.2 * rng.normal(size=(N, D, D))
    data = UncertainData(mean, covariance=roots @ roots.mT)
    noise = np.einsum("ijk,sik->sij", roots, rng.normal(size=(DRAWS, N, D)))

    rates = violations(Gaussian(confidence=confidence), data, signs, noise)
    assert rates.max() == pytest.approx(1 - confidence, abs=allowance(confidence))


def test_chebyshev_holds_for_heavy_tails_where_gaussian_does_not(rng, mean, signs):
    std = rng.uniform(0.02, 0.1, (N, D))
    data = UncertainData(mean, std=std)
    # A multivariate t with 3 degrees of freedom, scaled to unit variance.
    noise = std * rng.normal(size=(DRAWS, N, D)) / np.sqrt(rng.chisquare(3, (DRAWS, N, 1)))

    assert violations(Chebyshev(confidence=0.995), data, signs, noise).max() <= 0.005
    assert violations(Gaussian(confidence=0.995), data, signs, noise).max() > 0.005 + allowance(
        0.005
    )


def test_chebyshev_is_nearly_met_by_two_point_noise(rng):
    mean, signs = np.array([[-2.0], [2.0]]), np.array([-1, 1])
    # With chance p the value falls by sqrt((1 - p) / p) standard deviations: just over 2.
    p = 0.199
    falls = rng.random((DRAWS, 2, 1)) < p
    noise = 0.5 * signs[:, None] * np.where(falls, -np.sqrt((1 - p) / p), np.sqrt(p / (1 - p)))

    rates = violations(Chebyshev(confidence=0.8), UncertainData(mean, std=0.5), signs, noise)
    assert rates == pytest.approx(0.2, abs=allowance(0.2))


@pytest.mark.parametrize("epsilon", [0.2, 0.6])
def test_bernstein_holds_for_noise_that_jumps_between_the_bounds(rng, mean, signs, epsilon):
    below, above = rng.uniform(0.05, 0.6, (2, N, D))
    data = UncertainData(mean, lower=mean - below, upper=mean + above)
    noise = np.where(rng.random((DRAWS, N, D)) < below / (below + above), above, -below)

    assert 0 < violations(Bernstein(epsilon=epsilon), data, signs, noise).max() <= epsilon


def test_a_known_variance_holds_for_noise_that_seldom_jumps_to_a_bound(rng, mean, signs):
    width, chance = rng.uniform(0.3, 1, (N, D)), 0.05
    data = UncertainData(
        mean, std=width * np.sqrt(2 * chance), lower=mean - width, upper=mean + width
    )
    noise = width * rng.choice([-1, 0, 1], (DRAWS, N, D), p=[chance, 1 - 2 * chance, chance])
    model = Bernstein(epsilon=0.2, variance=True)

    assert 0.01 < violations(model, data, signs, noise).max() <= 0.2
    plane, labels = Boundary(np.ones((1, D)), np.array([-7.0])), (mean.sum(axis=1) > 7) * 1
    flips = np.mean(((mean + noise).sum(axis=2) > 7) != labels, axis=0)
    known, unknown = (flip_risk(plane, data, labels, kind) for kind in (model.risk, "bernstein"))
    assert (flips <= known).all()
    assert flips.sum() < known.sum() < 0.7 * unknown.sum()
