import numpy as np
import pytest

from hedgerow import UncertainData

COVARIANCE = np.array([[1.0, 1.2], [1.2, 4.0]])


def test_noisiness_is_in_units_of_each_features_spread():
    mean = [[0.0, 0.0, 0.1], [2.0, 200.0, 0.1], [np.nan, np.nan, 0.1]]
    data = UncertainData(mean, std=[[0.3, 60, 1], [0.6, 0, 1], [0, 0, 1]])
    assert data.noise.levels() == pytest.approx([0.9 / 3, 0.6 / 3, 2 / 3])


@pytest.mark.parametrize("covariance", [COVARIANCE, np.diag([1.0, 4.0])])
def test_degraded_values_scatter_about_the_truth_as_their_new_errors_say(covariance, rng):
    seen = rng.multivariate_normal([0, 0], covariance, 20_000)
    spread = {"covariance": covariance} if covariance[0, 1] else {"std": [[1.0, 2.0]]}
    worse = UncertainData(seen, **spread).degraded(3, rng)

    assert worse.covariance[0] == pytest.approx(9 * covariance)
    assert np.cov(worse.mean.T) == pytest.approx(9 * covariance, rel=0.04, abs=0.3)


def test_degraded_bounds_are_wider_and_still_hold_the_truth(rng):
    data = UncertainData(
        np.zeros((2000, 1)), lower=-np.ones((2000, 1)), upper=np.full((2000, 1), 3)
    )
    worse = data.degraded(3, rng)

    assert worse.upper - worse.lower == pytest.approx(12)
    assert (worse.lower <= -1).all()
    assert (worse.upper >= 3).all()
    assert np.ptp(worse.mean) == pytest.approx(8, rel=0.01)


def test_degraded_replicates_are_those_of_a_noisier_instrument(rng):
    worse = UncertainData.from_replicates(rng.normal(size=(4000, 4, 2))).degraded(3, rng)
    again = UncertainData.from_replicates(worse.replicates.values.reshape(4000, 4, 2))

    assert worse.mean.std() == pytest.approx(3 / 2, rel=0.03)
    assert np.mean(worse.std**2) == pytest.approx(9, rel=0.03)
    for field in ("mean", "covariance", "lower", "upper"):
        assert np.allclose(getattr(worse, field), getattr(again, field))


def test_exact_and_missing_values_and_limits_stay(rng):
    data = UncertainData([[1.0, np.nan, 3.0, 4.0]], std=[[0, 1, 1, 1]], limits=[[0, 0, -1, 0]])
    [mean] = data.degraded(2, rng).mean
    np.testing.assert_equal(mean[:3], [1, np.nan, 3])
    assert mean[3] != 4


def split_normal(rng, minus, plus, count):
    """True values less measured ones: a side is chosen in proportion to its width."""
    above = rng.random(count) < plus / (plus + minus)
    return np.abs(rng.normal(size=count)) * np.where(above, plus, -minus)


@pytest.mark.parametrize("correlations", [{}, {"covariance": [[1, 0.8], [0.8, 1]]}])
def test_a_two_sided_error_has_the_moments_and_draws_of_a_split_normal(correlations, rng):
    data = UncertainData(np.zeros((20_000, 2)), minus=[1, 2], plus=[3, 2], **correlations)
    noise, expected = data.noise, split_normal(rng, 1, 3, 200_000)
    drawn = -noise.draw(rng)

    assert (noise.minus[0].tolist(), noise.plus[0].tolist()) == ([1, 2], [3, 2])
    assert noise.shift[0] == pytest.approx([expected.mean(), 0], abs=0.02)
    assert noise.std[0] == pytest.approx([expected.std(), 2], abs=0.02)
    levels = [0.05, 0.25, 0.5, 0.95]
    assert np.quantile(drawn[:, 0], levels) == pytest.approx(np.quantile(expected, levels), abs=0.1)
    assert np.corrcoef(drawn.T)[0, 1] == pytest.approx(0.8 * bool(correlations), abs=0.03)


def test_two_sides_follow_rows_features_and_degrading(rng):
    seen = -split_normal(rng, 1, 3, 20_000)
    data = UncertainData(np.column_stack([seen, seen]), minus=[2, 1], plus=[2, 3])
    worse = data[::-1].map_features(keep=np.array([1]), scale=2.0).degraded(3, rng)

    assert (worse.noise.minus[0, 0], worse.noise.plus[0, 0]) == (6, 18)
    assert -worse.mean.mean() == pytest.approx(worse.noise.shift[0, 0], rel=0.03)
    assert worse.mean.std() == pytest.approx(worse.noise.std[0, 0], rel=0.03)


def test_degrading_leaves_a_limit_where_it_is_even_with_two_sided_errors(rng):
    data = UncertainData([[1.0]], minus=0.1, plus=0.5, limits=[[-1]])

    assert data.degraded(3, rng).mean.item() == 1
