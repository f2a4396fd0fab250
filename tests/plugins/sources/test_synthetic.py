import numpy as np
import pytest
from scipy.stats import binom, norm

from hedgerow import InputError
from hedgerow_plugins.sources import Synthetic


def load(seed=0, **params):
    dataset = Synthetic(**params).load(np.random.default_rng(seed))
    return dataset.data, dataset.labels


@pytest.mark.parametrize("noise", ["uniform", "beta", "heteroscedastic"])
def test_the_seed_fixes_the_examples(noise):
    first, same, other = (load(seed, noise=noise, examples=6)[0].mean for seed in (0, 0, 1))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_without_noise_the_classes_are_unit_gaussians_at_the_shift():
    data, labels = load(examples=4000, features=2, shift=1.5, scale=0, replicates=2)
    residuals = data.mean - 1.5 * labels[:, None]
    assert labels.sum() == 0
    assert residuals.mean(axis=0) == pytest.approx([0, 0], abs=0.06)
    assert np.cov(residuals.T) == pytest.approx(np.eye(2), abs=0.08)


@pytest.mark.parametrize("noise", ["uniform", "beta"])
def test_replicates_stay_within_the_scale_of_the_true_point(noise):
    exact, _ = load(noise=noise, scale=0)
    noisy, _ = load(noise=noise, scale=0.3, replicates=7)
    assert noisy.knowledge == {"spread", "bounds", "replicates"}
    assert noisy.replicates.counts.tolist() == [7] * 200
    assert 0.25 < np.abs(np.array(noisy.bounds) - exact.mean).max() <= 0.3


def test_uniform_noise_centres_the_means_in_their_intervals_and_beta_noise_does_not():
    def positions(noise):
        data, _ = load(noise=noise, examples=20, replicates=2000)
        return (2 * data.mean - data.lower - data.upper) / (data.upper - data.lower)

    assert np.abs(positions("uniform")).max() < 0.06
    assert positions("beta").min() < -0.5 < 0.5 < positions("beta").max()


def test_the_bayes_rule_errs_as_its_formula_says():
    data, labels = load(noise="heteroscedastic", examples=40_000, features=20)
    counted = np.mean(np.sign((data.mean / (1 + data.std**2)).sum(axis=1)) != labels)
    noisy = np.arange(21)
    chances = norm.cdf(-0.45 * np.sqrt(noisy / 26 + (20 - noisy) / 1.04))
    assert np.mean(data.std == 5) == pytest.approx(0.25, abs=0.002)
    assert counted == pytest.approx(binom.pmf(noisy, 20, 0.25) @ chances, abs=0.003)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"noise": "heteroscedastic", "replicates": 3}, "belongs to `noise: uniform`"),
        ({"examples": 10**9}, "the limit is 100,000,000"),
    ],
)
def test_options_that_cannot_be_met_are_refused(params, message):
    with pytest.raises(InputError, match=message):
        Synthetic(**params).validate()
