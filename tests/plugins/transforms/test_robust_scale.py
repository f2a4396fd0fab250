import numpy as np
import pytest

from hedgerow import NotAvailableError, UncertainData
from hedgerow_plugins.transforms import RobustScale

# The median is 50 and the 16-84% range is 68 wide. The second feature has one wild value.
TRAINING = np.c_[np.arange(101.0), np.r_[np.arange(100.0), 1e6]]


@pytest.fixture
def fitted():
    return RobustScale().fit(TRAINING)


def test_only_the_heavy_tail_is_compressed_and_its_error_follows(fitted):
    mapped = fitted.transform(UncertainData([[118, 118], [50, np.nan]], std=34.0))
    np.testing.assert_allclose(mapped.mean, [[2, np.arcsinh(2)], [0, np.nan]])
    np.testing.assert_allclose(mapped.std[0], [1, (np.arcsinh(3) - np.arcsinh(1)) / 2])


def test_correlations_are_kept(fitted):
    mapped = fitted.transform(UncertainData([[118, 500]], covariance=[[4, 3], [3, 9]]))
    assert mapped.covariance[0, 0, 1] / mapped.std.prod() == pytest.approx(0.5)


def test_bounds_and_replicates_are_mapped_like_values(fitted):
    ends = np.array([[16.0, 16.0], [118.0, 118.0]])
    expected = [[-1, np.arcsinh(-1)], [2, np.arcsinh(2)]]
    boxes = fitted.transform(UncertainData(lower=ends[:1], upper=ends[1:]))
    np.testing.assert_allclose(np.vstack(boxes.bounds), expected)
    repeated = fitted.transform(UncertainData.from_replicates([ends, ends]))
    np.testing.assert_allclose(repeated.replicates.values, 2 * expected)


def test_rare_flags_constants_and_empty_features_stay_finite():
    values = np.c_[np.arange(10) == 0, np.full(10, 0.1), np.full(10, np.nan)]
    mapped = RobustScale().fit(values).transform([[1, 1.1, 5]])
    np.testing.assert_allclose(mapped.mean, [[1 / 0.3, 1, 5]])


def test_sets_pass_through_only_while_it_is_linear(fitted):
    data, directions = UncertainData(TRAINING), np.ones((101, 2))
    linear = RobustScale(compress_above=1e9).fit(TRAINING)
    np.testing.assert_allclose(linear.pull_back(data, directions), 1 / 34)
    with pytest.raises(NotAvailableError, match="top-level `prepare`"):
        fitted.pull_back(data, directions)


def test_two_sides_and_correlations_with_the_target_are_kept(fitted):
    data = UncertainData([[118, 118]], minus=34.0, plus=68.0, target_correlations=0.4)
    mapped, (low, value, high) = fitted.transform(data), np.arcsinh([1, 2, 4])
    np.testing.assert_allclose(mapped.noise.minus, [[1, value - low]])
    np.testing.assert_allclose(mapped.noise.plus, [[2, high - value]])
    np.testing.assert_allclose(mapped.target_correlations, 0.4)
