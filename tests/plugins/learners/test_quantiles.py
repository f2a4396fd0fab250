import numpy as np
import pytest
from scipy.special import ndtr

from hedgerow_plugins.learners.ensemble import quantiles


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_quick_normal_distribution_is_scipys(dtype):
    z = np.linspace(-40, 40, 8001, dtype=dtype)
    np.testing.assert_allclose(quantiles._quick_ndtr(z), ndtr(z.astype(float)), atol=3e-7, rtol=0)


def test_a_broken_line_may_have_shared_knots_and_goes_on_past_its_ends():
    x, y = np.array([[0.0], [1], [3]]), np.array([[0.0, 5], [2, 5], [3, 9]])
    found = quantiles.interpolate(np.array([[-1.0], [2], [5]]), x, y)
    assert found.tolist() == [[-2, 5], [2.5, 7], [4, 13]]
