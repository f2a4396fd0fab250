import numpy as np
from numpy.testing import assert_allclose

from hedgerow import UncertainData
from hedgerow_plugins.transforms import Standardize


def test_new_data_and_its_uncertainty_are_mapped_by_the_training_means():
    fitted = Standardize().fit([[0.0], [4.0]])  # Centre 2, scale 2.
    mapped = fitted.transform(UncertainData([[6]], std=1, lower=[[2]], upper=[[7]]))

    assert_allclose([mapped.mean, mapped.std, *mapped.bounds], [[[2]], [[0.5]], [[0]], [[2.5]]])


def test_a_constant_feature_is_only_shifted():
    mapped = Standardize().fit_transform(UncertainData(np.full((7, 1), 0.1), std=0.5))

    assert_allclose(mapped.mean, 0, atol=1e-15)
    assert_allclose(mapped.std, 0.5)


def test_missing_values_stay_missing():
    assert_allclose(Standardize().fit_transform([[0], [np.nan], [4]]).mean, [[-1], [np.nan], [1]])
