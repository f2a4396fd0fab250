"""Each layout of columns gives the means, spreads and bounds that were worked out by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import DataWarning, InputError, UncertainData
from hedgerow.plugin.validation import build
from hedgerow.tables import Layout

WIDE = "a,a_sd,a_p,a_m,a_lo,a_hi,age,y\n1,0.5,3,-1,0,4,40,u\n2,0.25,1,2,2,3,-50,v\n"
STD, BOUNDS = {"std": "{}_sd"}, {"lower": "{}_lo", "upper": "{}_hi"}
ASYMMETRIC = {"plus": "{}_p", "minus": "{}_m"}
REPLICATES = "s,x,site,y\nb,1,n,u\na,5,m,v\nb,3,n,u\na,9,m,v\nb,2,n,u\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"columns": STD}, {"mean": [1], "std": [0.5]}),
        ({"columns": ASYMMETRIC}, {"mean": [1], "std": [2]}),
        (
            {"columns": ASYMMETRIC, "plus_minus": "bounds"},
            {"mean": [1], "lower": [0], "upper": [4]},
        ),
        (
            {"columns": {"plus": "{}_sd", "minus": "{}_sd"}, "plus_minus": "bounds"},
            {"mean": [1], "lower": [0.5], "upper": [1.5]},
        ),
        ({"columns": BOUNDS}, {"mean": [2], "lower": [0], "upper": [4]}),
        (
            {"columns": {"mean": "{}", **STD, **BOUNDS}, "exact": "age"},
            {"mean": [1, 40], "std": [0.5, 0], "lower": [0, 40], "upper": [4, 40]},
        ),
        ({"columns": STD, "absolute_error": {"age": 2}}, {"mean": [1, 40], "std": [0.5, 2]}),
        (
            {"columns": BOUNDS, "relative_error": {"age": 0.1}},
            {"mean": [2, 40], "lower": [0, 36], "upper": [4, 44]},
        ),
        (
            {"features": ["age", "a"], "absolute_error": 1, "relative_error": 0.1, "exact": "a"},
            {"mean": [40, 1], "std": [5, 0]},
        ),
        ({"features": [{"name": "f", "mean": "age", "std": "a_p"}]}, {"mean": [40], "std": [3]}),
        ({"exclude": ["a_sd", "a_p", "a_m", "A_lo", "a_hi"]}, {"mean": [1, 40]}),
    ],
)
def test_the_first_row_is_read_as_the_options_say(read, options, expected):
    dataset = read(WIDE, **options)
    data = dataset.data
    assert ("spread" in data.knowledge) == ("std" in expected)
    assert ("bounds" in data.knowledge) == ("lower" in expected)
    for field, values in expected.items():
        assert_allclose(getattr(data, field)[0], values)

    # The saved layout and `from_frame` read the same from a DataFrame.
    header, *rows = (line.split(",") for line in WIDE.split())
    frame = pd.DataFrame(rows, columns=header)
    saved = build(Layout, json.loads(json.dumps(dataset.layout.spec())))
    needed = frame[list(saved.columns())[::-1]]
    for other in saved.examples(needed)[0], UncertainData.from_frame(frame, label="y", **options):
        assert_array_equal(
            [other.mean, other.std, *other.bounds], [data.mean, data.std, *data.bounds]
        )


def test_a_relative_error_is_of_the_absolute_value(read):
    assert read(WIDE, features="age", relative_error=0.1).data.std.tolist() == [[4], [5]]


def test_replicates_are_gathered_in_the_order_of_their_first_rows(read):
    dataset = read(REPLICATES, replicates="s", group="site")
    assert dataset.data.mean.tolist() == [[2], [7]]
    assert_allclose(dataset.data.std, [[1], [8**0.5]])
    assert dataset.labels.tolist() == ["u", "v"]
    assert dataset.groups.tolist() == ["n", "m"]


def test_names_that_differ_in_case_alone_are_different_features(read):
    data = read("B,b,b_sd,B_sd,y\n1,2,3,4,u\n1,2,3,4,v\n", columns=STD).data
    assert (data.feature_names, data.std[0].tolist()) == (("b", "B"), [3, 4])


def test_the_labels_own_error_is_no_feature(read):
    dataset = read("a,a_sd,y,y_sd\n1,1,0.1,1\n2,1,0.9,1\n", columns=STD, threshold=0.5)
    assert dataset.data.feature_names == ("a",)
    assert dataset.notes == ["1 column not used: y_sd."]


def test_extras_travel_with_the_rows_and_are_no_features(read):
    data = read("x,r,y\n1,0.5,u\n2,3,v\n", extras="r").data
    assert (data.feature_names, data[1].per_example("r").tolist()) == (("x",), [3])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (WIDE, {"columns": {"std": "{}_se"}, "exact": "age"}, "No column .* matches '{}_se'"),
        (WIDE, {"columns": {"std": "a_sd"}}, 'columns.std: .* must have "{}" once'),
        (WIDE, {"columns": {"lower": "{}_lo"}}, "`lower` and `upper` together"),
        (WIDE, {"columns": STD, "features": ["a", "age"]}, "'age' needs the column 'age_sd'"),
        (WIDE, {"features": ["agee"]}, "features: .* Did you mean 'age'"),
        (WIDE, {"features": ["a", "a"]}, "listed twice"),
        (WIDE, {"features": ["a", "y"]}, "'y' is the `label`"),
        (WIDE, {"id": "y"}, "cannot also be the `id`"),
        (WIDE, {"extras": "y"}, "cannot be the label"),
        (WIDE, {"exclude": "ag"}, "exclude: .* Did you mean 'age'"),
        (WIDE, {"flags": {"b": 0}}, "flags: 'b' is not a feature"),
        (WIDE, {"absolute_error": -1}, "absolute_error"),
        (WIDE, {"columns": STD | ASYMMETRIC}, "has its std twice"),
        (WIDE, {"columns": {"std": "{}_m"}}, "line 2, column 'a_m': '-1' is a negative"),
        (WIDE, {"columns": {"lower": "{}_hi", "upper": "{}_lo"}}, "line 2, column 'a_hi': '4' is"),
        (WIDE, {"columns": {"mean": "{}_m", **BOUNDS}}, "line 2, .* '-1' in 'a_m'"),
        (
            WIDE,
            {
                "features": [
                    {"name": "a", "std": "a_sd"},
                    {"name": "b", "lower": "a_lo", "upper": "a_hi"},
                ]
            },
            "same kind of error",
        ),
        (
            "a_mean,a_sd,y\n1,1,u\n",
            {"columns": {"mean": "{}_mean", **STD}, "exclude": "a_mean"},
            "needs the excluded 'a_mean'",
        ),
        (REPLICATES, {"replicates": "s", "features": "x", "absolute_error": 1}, "Replicates give"),
        (
            REPLICATES + "a,1,m,u\n",
            {"replicates": "s", "group": "site"},
            "line 7, column 'y': 'u' differs from 'v' at line 3, .* replicates of 'a'",
        ),
        (REPLICATES + "a,1,n,v\n", {"replicates": "s", "group": "site"}, "line 7, column 'site'"),
        ("sample_id,x,y\n4,1,u\n9,2,v\n", {}, "'sample_id' looks like an id"),
        ("n,y\n" + "".join(f"{i},{i // 15}\n" for i in range(30)), {}, "'n' looks like an id"),
    ],
)
def test_a_mistake_is_refused_with_its_place(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("code,y\n" + "0,u\n1,v\n" * 10, {}, "'code' repeats the label"),
        ("s,x,y\na,1,u\na,2,u\nb,3,v\n", {"id": "s"}, "The id 'a' is on several rows"),
        ("s,x,y\nOslo,1,u\noslo,3,v\n", {"group": "s"}, "'Oslo' and 'oslo' count as different"),
        ("s,x,y\nNA,1,u\nEU,3,v\n", {"group": "s"}, "'NA' counts as a value"),
    ],
)
def test_a_likely_leak_gets_a_warning(read, content, options, message):
    with pytest.warns(DataWarning, match=message):
        read(content, **options)


def test_the_standard_layout_names_its_columns_after_the_features():
    layout = Layout.standard(["a", "a_std"], ["spread"], ["r"])
    assert list(layout.columns()) == ["id", "a", "a_std2", "a_std", "a_std_std", "r"]
    frame = pd.DataFrame([[1, 2, 3, 4, 5]], columns=list(layout.columns())[1:])
    data, ids = layout.examples(frame)
    assert (data.mean.tolist(), data.std.tolist(), ids) == ([[1, 3]], [[2, 4]], None)
    assert layout.examples(frame.set_axis(pd.Index(["007"], name="id")))[1].tolist() == ["007"]


def test_from_frame_neither_drops_rows_nor_changes_the_frame():
    frame = pd.DataFrame({"a": [1.0, -9.0], "b": pd.array([None, 2], dtype="Int64")})
    before = frame.copy()
    with pytest.raises(InputError, match="labels would no longer match"):
        UncertainData.from_frame(frame, missing="drop")
    with pytest.raises(InputError, match="row 0, in 'b'"):
        UncertainData.from_frame(frame)
    data = UncertainData.from_frame(frame, flags=-9, missing="keep")
    assert_array_equal(data.mean, [[1, np.nan], [np.nan, 2]])
    assert frame.equals(before)
