import numpy as np
import pytest

from hedgerow import DataWarning, InputError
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
