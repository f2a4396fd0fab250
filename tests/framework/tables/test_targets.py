import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import DataWarning, InputError, UncertainData
from hedgerow.plugin.validation import build
from hedgerow.tables import Layout, read_labelled
from hedgerow_plugins.sources import Table

NUMBERS = "id,x,z,z_err,w\n007,1,0.5,0.1,1\n-1,2,1.5,0.2,0\nc,3,2.5,0,2\n"
TARGET = {"label": None, "target": "z", "target_error": "z_err", "weight": "w", "id": "id"}


def test_a_target_its_error_and_the_weights_are_no_features(read):
    dataset = read(NUMBERS, **TARGET)
    assert dataset.data.feature_names == ("x",)
    target = dataset.as_target()
    assert target.values.tolist() == [0.5, 1.5, 2.5]
    assert target.std.tolist() == [0.1, 0.2, 0]
    assert target.weights.tolist() == [1, 0, 2]
    assert dataset.ids.tolist() == ["007", "-1", "c"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5", "high", "line 3, column 'z': 'high' is not a number.*`label`"),
        ("1.5", "inf", "line 3, column 'z': 'inf' is infinite"),
        ("1.5", "", "1 missing cell .z 1.*line 3"),
        ("0.2", "-0.2", "line 3, column 'z_err': '-0.2' is a negative"),
        (",0,2", ",0,-2", "line 4, column 'w': -2 is a negative weight"),
    ],
)
def test_a_bad_target_or_weight_is_refused_with_its_place(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(NUMBERS.replace(old, new), **TARGET)


@pytest.fixture
def numbers(read):
    return lambda text, **options: read(text, label=None, target="z", **options)


def test_a_target_can_be_a_limit_in_each_way_and_then_needs_no_error(numbers):
    text = "x,z,e,q,dl\n1,<2,,,\n2,3,0.1,>,\n3,,,,4\n4,5,0.2,,4\n"
    options = {"target_error": "e", "target_limit": "q", "target_detection_limit": "dl"}
    dataset = numbers(text, **options, target_range=[0, None])
    target = dataset.as_target()
    assert (target.values.tolist(), target.limits.tolist()) == ([2, 3, 4, 5], [-1, 1, -1, 0])
    assert (dataset.data.feature_names, target.range) == (("x",), (0, np.inf))


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ("<1 <2", {}, "line 2, column 'z': This target and every other is a limit"),
        ("1 <", {}, "line 3, column 'z': '<' is a limit with no number"),
        ("1 <0", {"target_range": [0, None]}, "line 3, column 'z': 0 lies outside"),
        ("1 >7", {"target_range": [0, 5]}, "line 3, column 'z': 7 lies outside"),
        ("1 2", {"target_range": [5, 0]}, "least value first"),
    ],
)
def test_impossible_limits_are_refused_with_their_row(numbers, cells, options, message):
    with pytest.raises(InputError, match=message):
        numbers("x,z\n1,{}\n2,{}\n".format(*cells.split()), **options)


def test_a_targets_error_takes_a_features_forms(numbers):
    text = "x,z,lo,hi\n1,10,-1,4\n2,20,2,6\n"
    dataset = numbers(text, target_error={"minus": "lo", "plus": "hi"}, sigmas={"z": 2})
    assert (dataset.target_minus.tolist(), dataset.target_plus.tolist()) == ([0.5, 1], [2, 3])
    assert_allclose(numbers(text, target_error={"percent": "hi"}).target_error, [0.4, 1.2])
    assert numbers("x,z\n1,2 ± 0.5\n2,3 ± 1\n").target_error.tolist() == [0.5, 1]


def test_replicated_targets_give_their_mean_and_its_standard_error(numbers):
    text = "s,x,z\np,1,1\np,2,2\np,3,6\nq,1,4\nq,2,<6\nr,1,9\n"
    with pytest.warns(DataWarning, match="single replicate"):
        dataset = numbers(text, replicates="s")
    assert (dataset.target.tolist(), dataset.target_limits.tolist()) == ([3, 5, 9], [0, -1, 0])
    pooled = (2 * 7 + 1 * 2) / 3
    assert_allclose(dataset.target_error**2, [7 / 3, 2 / 2, pooled])
    repeated = numbers(
        "s,x,z,e\np,1,1,.5\np,2,1,.5\nq,1,4,1\nq,2,4,1\n", replicates="s", target_error="e"
    )
    assert repeated.target_error.tolist() == [0.5, 1]


def test_a_correlation_with_the_target_is_read_only_in_training(numbers):
    frame = pd.DataFrame(
        {"a": 1, "a_e": 1, "b": 2, "b_e": 1, "z": [1, 2], "z_e": 1, "r": [0.5, -1]}
    )
    options = {"columns": {"std": "{}_e"}, "target_error": "z_e", "correlations": {"r": ["z", "b"]}}
    dataset = numbers(frame.to_csv(index=False), **options)
    for data in (dataset.data, UncertainData.from_frame(frame, target="z", **options)):
        assert data.target_correlations.tolist() == [[0, 0.5], [0, -1]]
    assert dataset.layout.examples(frame.iloc[:, :4])[0].target_correlations is None


CHANCES = "x,p_10,p_9,y\n1,0.9,0.1,9\n2,0.33,0.66,9\n3,1,0,10\n"


@pytest.mark.parametrize(
    ("options", "labels", "first"),
    [
        ({}, [9, 9, 10], [0.1, 0.9]),
        ({"label": None, "exclude": "y"}, [10, 9, 10], [0.1, 0.9]),
        ({"positive": 9}, [9, 9, 10], [0.9, 0.1]),
    ],
)
def test_probabilities_follow_the_order_of_the_classes(read, options, labels, first):
    dataset = read(CHANCES, label_probabilities="p_{}", **options)
    assert (dataset.data.feature_names, dataset.labels.tolist()) == (("x",), labels)
    assert_allclose(dataset.as_target().probabilities[0], first)


@pytest.mark.parametrize(("cell", "message"), [("0.5", "sum to 0.83"), ("66", "no probability")])
def test_probabilities_that_cannot_be_are_placed(read, cell, message):
    with pytest.raises(InputError, match=f"line 3, column 'p_.*{message}"):
        read(CHANCES.replace("0.66", cell), label_probabilities="p_{}")


def test_a_saved_layout_reads_a_labelled_table_by_the_same_grammar(numbers):
    dataset = numbers("x,z,e\n1,ND,\n2,3,1\n", target_error="e", detection_limits={"z": 0.5})
    layout = build(Layout, dataset.layout.spec())
    frame = pd.DataFrame({"Z": ["BDL", "", ">9", "4 ± 1"], "x": 1})
    labelled = read_labelled(frame, layout, {}, None)
    assert_array_equal([labelled.truth, labelled.limits], [[0.5, np.nan, 9, 4], [-1, 0, 1, 0]])


def test_labelled_classes_are_the_models_own(read):
    layout = read("s,x,y\np,1,1\np,2,1\nq,1,2\nq,2,2\n", replicates="s").layout
    frame = pd.DataFrame({"s": list("aabb"), "x": range(4), "y": [None, 2.0, None, None]})
    assert read_labelled(frame, layout, {}, [1, 2]).truth.tolist() == [2, None]
    with pytest.raises(InputError, match="row 0, column 'y': '3' is not one of the model's"):
        read_labelled(frame.assign(y=3), layout, {}, [1, 2])
    split = read("x,y\n1,1\n2,5\n", threshold=2)
    truth = read_labelled(frame, split.layout, {}, split.classes).truth
    assert truth.tolist() == [None, "y <= 2", None, None]


def test_a_constant_target_is_refused(read):
    with pytest.raises(InputError, match="column 'z': The target is constant"):
        read("x,z\n1,2\n3,2\n", label=None, target="z")


@pytest.mark.parametrize("flags", [-1, {"z": -1}])
def test_a_flagged_target_is_dropped_and_the_rest_keep_their_positions(read, flags):
    dataset = read("x,z\n1,2\n3,-1\n4,5\n", label=None, target="z", flags=flags, missing="drop")
    assert (dataset.target.tolist(), dataset.ids.tolist()) == ([2, 5], [0, 2])


def test_a_label_that_is_a_measurement_points_to_target(read):
    with pytest.raises(InputError, match="name it as `target`"):
        read("x,y\n" + "".join(f"1,{i}.5\n" for i in range(12)))


@pytest.fixture
def given(tmp_path):
    def given(train, test=None, column=None, values=(), **options):
        (tmp_path / "train.csv").write_text(train)
        path = test and tmp_path / "test.csv"
        if path:
            path.write_text(test)
        source = Table(path=tmp_path / "train.csv", label="y", **options)
        return source.load_given(np.random.default_rng(0), path, column, list(values))

    return given


def test_a_test_file_is_read_by_the_training_layout_and_may_lack_a_class(given):
    dataset = given("a,b,y\n1,2,u\n3,4,v\n", "Y;B;more;A\nv;6,5;0;5\n", classes=["u", "v"])
    assert dataset.data.mean.tolist() == [[1, 2], [3, 4], [5, 6.5]]
    assert dataset.labels.tolist() == ["u", "v", "v"]
    assert dataset.is_test.tolist() == [False, False, True]


def test_a_mistake_in_the_test_file_is_placed_there(given):
    with pytest.raises(InputError, match=r"test\.csv, line 2, column 'y': 'V' differs"):
        given("a,y\n1,u\n3,v\n", "a,y\n5,V\n")


def test_replicates_in_both_files_stay_apart_and_get_a_warning(given):
    train = "s,a,y\np,1,u\np,3,u\nq,5,v\nq,7,v\n"
    with pytest.warns(DataWarning, match=r"share 1 value of 's' \(q\)"):
        dataset = given(train, "s,a,y\nq,10,v\nq,20,v\n", replicates="s")
    assert dataset.data.mean.ravel().tolist() == [2, 6, 15]
    assert dataset.is_test.tolist() == [False, False, True]


def test_a_column_marks_the_test_rows_and_is_no_feature(given):
    table = "a,set,y\n1,A,u\n2,B,v\n3,A,v\n4,b,u\n"
    dataset = given(table, column="set", values=["B"])
    assert dataset.data.feature_names == ("a",)
    assert dataset.is_test.tolist() == [False, True, False, True]
    with pytest.raises(InputError, match="No row has 'C' in 'set'"):
        given(table, column="set", values=["C"])


def test_noise_may_carry_a_target_a_little_outside_its_range(numbers):
    text, options = "x,z,e\n1,{},0.05\n2,3,0.1\n", {"target_error": "e", "target_range": [0, None]}

    assert numbers(text.format(-0.02), **options).as_target().values[0] == -0.02
    with pytest.raises(InputError, match="line 2, column 'z': -2 lies outside"):
        numbers(text.format(-2), **options)


def test_a_class_that_is_never_the_likeliest_keeps_its_probability(read):
    text = "x,p_a,p_b,p_c\n1,0.6,0.3,0.1\n2,0.1,0.4,0.5\n"
    target = read(text, label=None, label_probabilities="p_{}").as_target()

    assert target.classes.tolist() == ["a", "b", "c"]
    assert_allclose(target.probabilities[:, 1], [0.3, 0.4])
