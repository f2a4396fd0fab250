import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import Dataset, DataWarning, InputError, UncertainData

MEAN = np.array([[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]])


def with_cell(array, value):
    changed = array.copy()
    changed[1, 1] = value
    return changed


def covariances(data):
    factors = data.spread.as_factors(data.shape[1])
    return np.broadcast_to(factors.mT @ factors, (*data.shape, data.shape[1]))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"std": with_cell(MEAN, -1)}, "`std` is negative at row 1, feature 'b'"),
        ({"std": with_cell(MEAN, np.nan)}, "`std` is NaN or infinite at row 1"),
        ({"std": np.ones((2, 2))}, r"`std` has shape \(2, 2\). Give it the shape \(3, 2\)"),
        ({"mean": with_cell(MEAN, np.inf)}, "`mean` is infinite at row 1, feature 'b'"),
        ({"mean": [["a", "b"]]}, "real numbers"),
        ({"mean": [1.0, 2.0]}, "a row per example"),
        ({"lower": MEAN}, "together"),
        ({"lower": MEAN, "upper": MEAN[:2]}, r"`upper` has shape \(2, 2\)"),
        ({"lower": with_cell(MEAN, 9), "upper": MEAN}, "`lower` is above `upper` at row 1"),
        ({"lower": with_cell(MEAN, 3.5), "upper": MEAN + 1}, "outside its bounds at row 1"),
        ({"lower": with_cell(MEAN, -np.inf), "upper": MEAN}, "`lower` is infinite"),
        ({"covariance": [[1, 2], [2, 1]]}, "not positive semidefinite"),
        ({"covariance": [np.eye(2), np.eye(2), -np.eye(2)]}, "Row 2's covariance is not positive"),
        ({"covariance": [[1e-20, 2e-10], [2e-10, 1]]}, "not positive semidefinite"),
        ({"covariance": [[1, 0.5], [0, 1]]}, "not symmetric"),
        ({"covariance": np.eye(3)}, "shape"),
        ({"covariance": np.eye(2), "std": 1}, "not both"),
        ({"extras": {"r": [1, 2]}}, "3 finite numbers"),
    ],
)
def test_bad_arrays_are_refused_with_the_place(fields, message):
    with pytest.raises(InputError, match=message):
        UncertainData(**{"mean": MEAN, "feature_names": ["a", "b"], **fields})


def test_a_std_that_could_be_per_example_or_per_feature_is_refused():
    with pytest.raises(InputError, match="per example or per feature"):
        UncertainData(np.eye(2), std=[1, 2])


def test_the_mean_defaults_to_the_midpoint():
    assert_array_equal(UncertainData(lower=MEAN - 1, upper=MEAN + 3).mean, MEAN + 1)


@pytest.mark.parametrize("rank", [1, 2, 4])
def test_a_covariance_of_any_rank_and_scale_is_kept(rng, rank):
    scales = np.array([1e-6, 1, 1e3, 1e6])
    roots = rng.normal(size=(5, 4, rank))
    data = UncertainData(np.zeros((5, 4)), covariance=(roots @ roots.mT) * np.outer(scales, scales))

    assert_allclose(covariances(data) / np.outer(scales, scales), roots @ roots.mT, atol=1e-9)


def test_replicates_give_their_mean_range_and_sample_covariance(rng):
    arrays = [rng.normal(size=(count, 3)) for count in (2, 7, 3)]
    data = UncertainData.from_replicates(arrays)

    assert_allclose(data.mean, [a.mean(axis=0) for a in arrays])
    assert_allclose(data.bounds, [[a.min(axis=0) for a in arrays], [a.max(axis=0) for a in arrays]])
    assert_allclose(covariances(data), [np.cov(a.T) for a in arrays], atol=1e-12)


def test_the_covariance_of_wide_replicates_stays_a_thin_factor(rng):
    data = UncertainData.from_replicates(rng.normal(size=(4, 3, 500)))
    assert data.spread.as_factors(500).shape == (4, 3, 500)


def test_a_single_replicate_is_exact_with_a_warning():
    with pytest.warns(DataWarning, match="1 of 2 examples have a single replicate"):
        data = UncertainData.from_replicates([[[1.0]], [[1.0], [3.0]]])
    assert_allclose(data.std, [[0], [2**0.5]])


@pytest.mark.parametrize("rows", [[2, 0, 2], slice(1, None), np.array([True, False, True])])
def test_indexing_takes_all_that_belongs_to_the_rows(rng, rows):
    arrays = [rng.normal(size=(count, 2)) for count in (2, 4, 3)]
    chosen = np.arange(3)[rows]
    taken = UncertainData.from_replicates(arrays, extras={"r": [0, 1, 2]})[rows]

    assert_array_equal(taken.extras["r"], chosen)
    assert_array_equal(taken.replicates.values, np.concatenate([arrays[i] for i in chosen]))
    assert_allclose(covariances(taken), [np.cov(arrays[i].T) for i in chosen])


def test_mapping_features_maps_the_uncertainty_as_it_would_the_replicates(rng):
    arrays = rng.normal(size=(4, 3, 3))
    keep, shift, scale = np.array([2, 0]), np.array([1.0, -5.0]), np.array([2.0, 0.1])
    mapped = UncertainData.from_replicates(arrays).map_features(keep=keep, shift=shift, scale=scale)
    direct = UncertainData.from_replicates((arrays[:, :, keep] + shift) * scale)

    assert_allclose(mapped.bounds, direct.bounds)
    assert_allclose(mapped.replicates.values, direct.replicates.values)
    assert_allclose(covariances(mapped), covariances(direct))


def test_it_refuses_to_become_a_plain_array():
    with pytest.raises(TypeError, match="lose the uncertainty"):
        np.asarray(UncertainData(MEAN, std=1))


def test_a_masked_cell_is_missing():
    data = UncertainData(np.ma.masked_equal([[1, -999], [2, 3]], -999))
    np.testing.assert_array_equal(data.mean, [[1, np.nan], [2, 3]])


def test_frames_whose_columns_are_shuffled_are_refused():
    mean = pd.DataFrame({"a": [1.0], "b": [2.0]})
    with pytest.raises(InputError, match="`std` has its columns in another order"):
        UncertainData(mean, std=mean[["b", "a"]])


def test_limits_need_no_error_and_follow_their_cells():
    mean, limits = [[1, 2], [3, np.nan]], [[-1, 0], [1, 1]]
    data = UncertainData(mean, std=[[np.nan, 1], [2, 1]], limits=limits)
    assert data.limits.dtype == np.int8
    assert (data.limits.tolist(), data.std.tolist()) == ([[-1, 0], [1, 0]], [[0, 1], [2, 0]])
    assert data[[1]].map_features(keep=np.array([1, 0]), scale=2).limits.tolist() == [[0, 1]]
    measured = UncertainData(mean, std=data.std)
    assert Dataset(data, [0, 1]).digest() != Dataset(measured, [0, 1]).digest()


@pytest.mark.parametrize("limits", [[[2]], [[True]], [[np.nan]], [[0, 0]]])
def test_limits_must_be_signs(limits):
    with pytest.raises(InputError, match="`limits`"):
        UncertainData([[1.0]], limits=limits)


def test_a_row_index_follows_the_rows():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "s": [7, 7, 8]}, index=["p", "q", "r"])
    assert UncertainData(frame)[[2, 0]].map_features(scale=2).index.tolist() == ["r", "p"]
    assert UncertainData.from_frame(frame, exclude=["s"])[1:].index.tolist() == ["q", "r"]
    assert UncertainData(frame.to_numpy()).index is None
