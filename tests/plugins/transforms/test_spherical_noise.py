import numpy as np
import pytest

from hedgerow import Boundary, InputError, UncertainData, sets_of
from hedgerow_plugins.transforms import SphericalNoise

# The ranges are 3, 0, 8 and 5, so sqrt(d) r = 2 * 3.
TRAINING = [[1, 7, 0, 0], [4, 7, 8, np.nan], [2, 7, 3, 5]]


def test_the_radius_comes_from_the_least_training_range_that_is_not_zero():
    noisy = SphericalNoise(rho=0.1).fit(TRAINING).transform([[0, 0, 0, 0], [90, 90, 90, 90]])
    assert sets_of(noisy).sphere_radii() == pytest.approx([0.6, 0.6])


def test_values_names_and_extra_columns_are_kept():
    data = UncertainData(TRAINING, feature_names="abcd", extras={"radius": [1, 2, 3]})
    noisy = SphericalNoise().fit_transform(data)
    np.testing.assert_array_equal(noisy.mean, TRAINING)
    assert noisy.feature_names == tuple("abcd")
    assert noisy.per_example("radius").tolist() == [1, 2, 3]


def test_as_a_models_own_step_it_leaves_the_measured_sets_alone():
    data = UncertainData([[1, 0, 0, 0]])
    boundary = Boundary(np.ones((1, 4)), np.zeros(1), transforms=[SphericalNoise().fit(TRAINING)])
    assert np.ravel(boundary.score_range(data, np.array([1]), sets_of(data))).tolist() == [1, 1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (UncertainData(np.ones((3, 2))), "Every feature is constant"),
        (UncertainData(np.eye(2), std=1), "would replace this data's own uncertainty"),
    ],
)
def test_data_that_it_cannot_serve_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        SphericalNoise().fit_transform(data)
