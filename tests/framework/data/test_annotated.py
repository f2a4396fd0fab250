import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import InputError, RobustSVC, UncertainData

MEAN = pd.DataFrame({"a": [1.0, 2, 3], "b": [4.0, 5, 6]}, index=list("pqr"))


@pytest.fixture
def u():
    return pytest.importorskip("astropy.units")


def test_errors_and_bounds_take_the_unit_of_the_mean(u):
    bounds = {"lower": [[1000.0]] * u.mJy, "upper": [[3.0]] * u.Jy}
    data = UncertainData([[2.0]] * u.Jy, std=[[50.0]] * u.mJy, **bounds)
    assert_allclose(np.ravel([data.mean, data.std, *data.bounds]), [2, 0.05, 1, 3])
    assert_allclose(UncertainData([[2.0]] * u.m, covariance=[[4.0]] * u.cm**2).std, 0.02)
    assert_allclose(
        UncertainData.from_replicates([[[1], [3]] * u.m, [[0], [9]] * u.km]).mean[1], 4500
    )
    with pytest.raises(InputError, match="`std` is in 's', but the values are in 'Jy'"):
        UncertainData([[2.0]] * u.Jy, std=1 * u.s)


def test_the_error_of_a_logarithm_is_in_dex_or_magnitudes(u):
    assert_allclose(UncertainData([[4.4]] * u.dex(u.cm / u.s**2), std=0.1 * u.dex).std, 0.1)
    assert_allclose(UncertainData([[22.0]] * u.ABmag, std=[[30.0]] * u.mmag).std, 0.03)
    assert_allclose(UncertainData([[22.0]] * u.ABmag, covariance=[[0.04]] * u.mag**2).std, 0.2)
    in_metres = {"lower": [[2.3]] * u.dex(u.m / u.s**2), "upper": [[2.5]] * u.dex(u.m / u.s**2)}
    data = UncertainData([[4.4]] * u.dex(u.cm / u.s**2), **in_metres)
    assert_allclose(np.ravel(data.bounds), [4.3, 4.5])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_of_any_library_names_its_features(make):
    values = make({"a": [1.0, 2], "b": [3.0, 4]})
    data = UncertainData(values, std=make({"a_err": [0.1, 0.2], "b_err": [0.3, 0.4]}))
    assert data.feature_names == ("a", "b")
    assert_allclose([data.mean, 10 * data.std], 2 * [[[1, 3], [2, 4]]])
    with pytest.raises(InputError, match="another order"):
        UncertainData(values, std=make({"b_err": [0.3, 0.4], "a_err": [0.1, 0.2]}))


def test_a_masked_cell_is_missing(u):
    from astropy.utils.masked import Masked

    rows = [np.ma.array([7.0, 1], mask=[True, False])]
    for values in (Masked([[7.0, 1]] * u.mag, mask=[[True, False]]), rows):
        assert_array_equal(UncertainData(values, std=0.1).mean, [[np.nan, 1]])


def test_an_estimator_never_reads_under_a_mask():
    X, y = np.ma.masked_equal([[0.0], [1], [4], [-9999]], -9999), [0, 0, 1, 1]
    with pytest.raises(InputError, match="missing"):
        RobustSVC().fit(X, y)
    with pytest.raises(InputError, match="missing"):
        RobustSVC().fit(X[:3], y[:3]).explain(X)
    with pytest.raises(InputError, match="`y` is masked at row 1"):
        RobustSVC().fit(X[:3], np.ma.masked_equal([0, -1, 1], -1))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"std": MEAN.iloc[::-1]}, "other rows"),
        ({"std": MEAN.set_axis(list("xyz"))}, "other rows"),
        ({"std": MEAN["a"].iloc[::-1]}, "other rows"),
        ({"extras": {"r": MEAN["a"].iloc[::-1]}}, "other rows"),
        ({"std": pd.Series({"b": 3.0, "a": 1.0})}, r"Use `std\[\['a', 'b'\]\]`"),
        ({"std": MEAN[["b", "a"]].add_suffix("_err")}, r"Use `std\[\['a_err', 'b_err'\]\]`"),
        ({"covariance": MEAN[["b", "a"]].cov()}, "another order"),
    ],
)
def test_labels_that_disagree_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        UncertainData(MEAN, **given)


def test_labels_that_agree_or_only_count_are_paired_by_position():
    for std in (
        MEAN.add_suffix("_err"),
        MEAN.reset_index(drop=True),
        pd.DataFrame(MEAN.to_numpy()),
    ):
        assert_array_equal(UncertainData(MEAN, std=std).std, MEAN)
    assert UncertainData(MEAN, std=pd.Series({"a": 1.0, "b": 3.0})).std[0].tolist() == [1, 3]
