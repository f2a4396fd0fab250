"""What columns of errors can mean, beside standard deviations and bounds."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import DataWarning, InputError
from hedgerow.plugin.validation import build
from hedgerow.tables import Layout


def again(dataset, text):
    """The examples that the saved layout finds in a table."""
    layout = build(Layout, dataset.layout.spec())
    return layout.examples(pd.read_csv(io.StringIO(text)))[0]


@pytest.mark.parametrize(
    ("role", "cell", "sigmas"),
    [
        ("variance", 0.25, None),
        ("inverse_variance", 4, None),
        ("percent", 5, None),
        ("std", 1, 2),
        ("percent", 10, {"x": 2}),
    ],
)
def test_each_way_to_give_a_standard_deviation(read, role, cell, sigmas):
    text = f"x,x_e,y\n-10,{cell},a\n10,{cell},b\n"
    dataset = read(text, columns={role: "{}_e"}, sigmas=sigmas)
    assert_allclose([dataset.data.std, again(dataset, text).std], 0.5)


@pytest.mark.filterwarnings("ignore:1 value with no error bar")
def test_an_inverse_variance_of_zero_is_a_missing_value(read):
    data = read(
        "x,i,y\n1,0,a\n2,4,b\n", features=[{"name": "x", "inverse_variance": "i"}], missing="keep"
    ).data
    assert_array_equal(data.mean.ravel(), [np.nan, 2])


def test_sigmas_make_an_interval_a_standard_deviation_and_no_bound(read):
    columns = {"mean": "{}", "lower": "{}_lo", "upper": "{}_hi"}
    data = read("x,x_lo,x_hi,y\n5,1,13,a\n5,3,7,b\n", columns=columns, sigmas=2).data
    assert (data.knowledge, data.mean.ravel().tolist()) == ({"spread"}, [5, 5])
    assert_allclose([data.noise.minus.ravel(), data.noise.plus.ravel()], [[2, 1], [4, 1]])


def test_two_sides_are_kept_but_an_older_layout_still_averages_them(read):
    text = "a,lo,hi,b,y\n5,-1,3,10,u\n5,2,2,20,v\n"
    features = [{"name": "a", "minus": "lo", "plus": "hi"}]
    dataset = read(text, features=features, relative_error={"b": 0.1})
    for noise in (dataset.data.noise, again(dataset, text).noise):
        assert_allclose([noise.minus, noise.plus], [[[1, 1], [2, 2]], [[3, 1], [2, 2]]])
    older = build(Layout, {"features": [features[0] | {"mean": "a"}]})
    data, _ = older.examples(pd.read_csv(io.StringIO(text)))
    assert (data.lean, data.std.ravel().tolist()) == (None, [2, 2])


def test_the_standard_layout_takes_two_sides_in_place_of_a_std():
    frame = pd.DataFrame({"a": [1], "a_minus": [1], "a_plus": [3]})
    assert Layout.standard(["a"], ["spread"], []).examples(frame)[0].lean.tolist() == [[0.5]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"variance": "{}_lo"}}, "line 2, column 'x_lo': '-1' is a negative variance"),
        ({"columns": {"variance": "{}_e", "std": "{}_e"}}, "not both"),
        ({"features": ["x"], "sigmas": 2}, "No feature has errors"),
        ({"columns": {"std": "{}_e", "lower": "{}_lo", "upper": "{}_hi"}, "sigmas": 1}, "hard"),
        ({"columns": {"std": "{}_e", "limit": "l_{}"}}, "No feature has a column 'l_{}'"),
        ({"columns": {"std": "{}_e", "correlation": "{}_{}_r"}}, "No column .* matches"),
    ],
)
def test_options_that_cannot_mean_anything_are_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read("x,x_e,x_lo,x_hi,y\n5,1,-1,9,a\n5,1,3,7,b\n", **options)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,y\n1.5 ± 0.25,7,u\n-2+/-0.5,8,v\n",
        "a;b;y\n1,5±0,25;7;u\n\N{MINUS SIGN}2 +- 5E-1;8;v\n",
    ],
)
def test_a_value_and_its_error_in_one_cell(read, text):
    dataset = read(text)
    assert dataset.data.mean.tolist() == [[1.5, 7], [-2, 8]]
    assert dataset.data.std.tolist() == [[0.25, 0], [0.5, 0]]
    assert again(dataset, "b,a\n1,3 ± 2\n").std.tolist() == [[2, 0]]


def test_an_error_in_the_cell_and_in_a_column_is_refused(read):
    with pytest.raises(InputError, match="line 3, column 'a': '2 ± 1' holds an error"):
        read("a,a_e,y\n1,1,u\n2 ± 1,1,v\n", columns={"std": "{}_e"})


CORRELATED = "a,a_e,b_c,b_c_e,d,d_e,a_b_c_r,d_a_r,b_c_d_r,y\n0,1,0,2,0,3,.5,-.25,0,u\n"
PATTERNS = {"std": "{}_e", "correlation": "{}_{}_r"}


def test_correlations_give_each_rows_covariance(read):
    text = CORRELATED + "0,1,0,1,,,1,,,v\n"
    dataset = read(text, columns=PATTERNS, missing="keep")
    expected = [[[1, 1, -0.75], [1, 4, 0], [-0.75, 0, 9]], [[1, 1, 0], [1, 1, 0], [0, 0, 0]]]
    assert_allclose(
        [dataset.data.covariance, again(dataset, text).covariance], [expected] * 2, atol=1e-12
    )


def test_a_correlation_with_no_pattern_and_a_missing_one(read):
    text = "a,a_e,b,b_e,rho,y\n0,2,0,3,0.5,u\n0,2,0,3,,v\n"
    with pytest.warns(DataWarning, match="1 missing correlation will count as 0, in rho"):
        data = read(text, columns={"std": "{}_e"}, correlations={"rho": ["a", "b"]}).data
    assert_allclose(data.covariance[:, 0, 1], [3, 0])


@pytest.mark.parametrize(
    ("cells", "message"),
    [(".9,.9,-.9", "line 3: No errors can have these"), ("1.2,0,0", "line 3, column 'a_b_c_r'")],
)
def test_impossible_correlations_are_placed(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(f"{CORRELATED}0,1,0,1,0,1,{cells},v\n", columns=PATTERNS)


def test_limits_in_cells_need_no_error(read):
    text = "a,a_e,y\n<0.1,,u\n2,0.5,v\n≥ 7,1,v\n<NA>,1,u\n"
    dataset = read(text, columns={"std": "{}_e"}, missing="keep")
    for data in (dataset.data, again(dataset, text)):
        assert_array_equal(data.mean.ravel(), [0.1, 2, 7, np.nan])
        assert data.limits.ravel().tolist() == [-1, 0, 1, 0]
        assert data.std.ravel().tolist() == [0, 0.5, 1, 0]
    assert "2 cells of upper or lower limits" in dataset.notes[-1]


def test_a_column_of_markers_is_no_feature_and_only_some_features_have_one(read):
    dataset = read("l_a,a,b,y\n<,1,2,u\n,3,4,v\n > ,5,6,v\n", columns={"limit": "l_{}"})
    assert dataset.data.limits.tolist() == [[-1, 0], [0, 0], [1, 0]]
    assert again(dataset, "a,b,l_a\n1,2,<\n").limits.tolist() == [[-1, 0]]


def test_other_markers_must_be_listed(read):
    text, columns = "j,k,q,y\n1,2,AU,u\n3,4,UB,v\n", {"limit": "q"}
    with pytest.raises(InputError, match="line 2, column 'q': 'AU' is not a known marker"):
        read(text, columns=columns)
    data = read(text, columns=columns, lower_limits={"j": "U?"}, upper_limits={"k": "?U"}).data
    assert data.limits.tolist() == [[0, -1], [1, 0]]
    numbered = read("j,q,y\n1,1.0,u\n3,0,v\n", columns=columns, upper_limits=1).data
    assert numbered.limits.tolist() == [[-1], [0]]


def test_the_mean_of_replicates_is_a_limit_if_one_of_them_is(read):
    text = "s,a,y\np,<1,u\np,3,u\nq,4,v\nq,8,v\n"
    dataset = read(text, replicates="s", average_replicates=True)
    assert (dataset.data.mean.tolist(), dataset.data.limits.tolist()) == ([[2], [6]], [[-1], [0]])
    assert_allclose(dataset.data.std[1], 2)  # sqrt(8) over sqrt(2)
    with pytest.raises(InputError, match=r"line 2, column 'a'.*both an upper and a lower"):
        read(text.replace("3", ">3"), replicates="s", average_replicates=True)


def test_a_limit_gives_a_class_if_it_shows_its_side_of_the_threshold(read):
    labels = read("a,y\n1,<10\n2,>10\n3,10\n4,<1\n", threshold=10).labels
    assert labels.tolist() == ["y <= 10", "y > 10", "y <= 10", "y <= 10"]
    with pytest.raises(InputError, match=r"line 2.*'<20' is a limit that may lie on either side"):
        read("a,y\n1,<20\n2,5\n3,30\n", threshold=10)


def test_a_limit_among_replicates_is_refused(read):
    with pytest.raises(InputError, match="line 3, column 'a': This is a limit"):
        read("s,a,y\np,1,u\np,<1,u\nq,1,v\nq,2,v\n", replicates="s")


@pytest.mark.parametrize("flags", [["undetermined", 40], {"a": ["Undetermined", "40"]}])
def test_words_among_the_flags(read, flags):
    dataset = read("a,y\nUndetermined,u\n40.0,v\n3,v\n", flags=flags, missing="keep")
    assert_array_equal(dataset.data.mean.ravel(), [np.nan, np.nan, 3])
    assert again(dataset, "a\nUNDETERMINED\n1\n").n_missing == 1


def test_categories_become_exact_features_of_zero_or_one(read):
    text = "survey,a,a_e,y\nSDSS,1,2,u\nDES,3,4,v\n,5,6,v\n"
    dataset = read(text, columns={"std": "{}_e"}, categories=["survey"], missing="drop")
    assert dataset.data.feature_names == ("a", "survey=DES", "survey=SDSS")
    assert dataset.data.mean.tolist() == [[1, 0, 1], [3, 1, 0]]
    assert dataset.data.std.tolist() == [[2, 0, 0], [4, 0, 0]]
    with pytest.warns(DataWarning, match=r"lacked \(HSC\)"):
        new = again(dataset, "a,a_e,survey\n1,1,sdss\n1,1,HSC\n")
    assert new.mean.tolist() == [[1, 0, 1], [1, 0, 0]]
