import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hedgerow import DataWarning, InputError

GAPPY = "a,a_sd,b,b_sd,y\n1,1,5,1,u\nNA,,6,1,v\n3,1,7,,u\n4,1,8,2,v\n"
STD = {"columns": {"std": "{}_sd"}}


def test_the_refusal_counts_the_cells_and_offers_the_choices(read):
    with pytest.raises(InputError) as caught:
        read(GAPPY, **STD)
    for part in [
        "2 missing cells (a 1, b 1), in 2 of 4 rows. The first is at line 3, in 'a'",
        "`missing: drop`",
        "`missing: keep`",
        "1 of the cells have a value, but no error bar",
    ]:
        assert part in str(caught.value)


def test_dropping_says_how_many_rows_went(read):
    dataset = read(GAPPY, **STD, missing="drop")
    assert dataset.data.mean.tolist() == [[1, 5], [4, 8]]
    assert dataset.labels.tolist() == ["u", "v"]
    assert dataset.notes == ["Left out 2 of 4 rows, for 2 missing cells (a 1, b 1)."]


def test_a_kept_value_with_no_error_bar_is_missing_not_exact(read):
    with pytest.warns(DataWarning, match="1 value with no error bar"):
        data = read(GAPPY, **STD, missing="keep").data
    assert_array_equal(data.mean, [[1, 5], [np.nan, 6], [3, np.nan], [4, 8]])


def test_a_stated_error_fills_in_missing_error_bars_only(read):
    data = read(GAPPY, **STD, missing="keep", absolute_error={"b": 9}).data
    assert data.std[:, 1].tolist() == [1, 1, 9, 2]


def test_flags_apply_to_the_features_that_they_are_given_for(read):
    data = read("a,b,y\n0,0,u\n-99,1,v\n", flags={"a": [0, -99]}, missing="keep").data
    assert_array_equal(data.mean, [[np.nan, 0], [np.nan, 1]])


def test_only_the_incomplete_replicate_is_dropped(read):
    content = "s,x,y\na,1,u\na,?,u\na,3,u\nb,4,v\nb,6,v\n"
    assert read(content, replicates="s", missing="drop").data.mean.tolist() == [[2], [5]]


def test_a_missing_label_can_be_dropped_but_not_kept(read):
    content = "x,y\n1,u\n2,\n3,v\n"
    with pytest.raises(InputError, match="line 3, in 'y'"):
        read(content, missing="keep")
    assert read(content, missing="drop").labels.tolist() == ["u", "v"]


def test_dropping_every_row_is_refused_with_the_empty_feature(read):
    with pytest.raises(InputError, match="missing in every row: b"):
        read("a,b,y\n1,,u\n2,,v\n", missing="drop")


def test_dropping_a_whole_class_is_named(read):
    with pytest.warns(DataWarning, match="every row of the class 'w'"):
        read("a,y\n1,u\n2,v\n,w\n,w\n", missing="drop")
