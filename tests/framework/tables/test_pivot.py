import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from hedgerow import InputError, UncertainData

PIVOT = {"names": "gene", "values": "ct"}
LONG = "s,gene,ct,y\np,A,1,u\nq,B,30,v\np,A,3,u\np,B,10,u\np,B,20,u\nq,A,5,v\nq,A,7,v\nq,B,50,v\n"


def test_a_long_table_gives_what_the_wide_one_does(read):
    long = read(LONG, pivot=PIVOT, replicates="s")
    wide = read("s,A,B,y\np,1,10,u\np,3,20,u\nq,5,30,v\nq,7,50,v\n", replicates="s")
    assert long.digest() == wide.digest()
    assert long.layout.columns() == {"s": "text", "ct": "number", "gene": "text"}


@pytest.mark.parametrize("pattern", ["{}_sd", "ct_sd"])
def test_errors_limits_and_other_columns_follow(read, pattern):
    text = "s,gene,ct,ct_sd,age,y\np,A,1,.1,9,u\np,B,<2,,9,u\nq,B,4,.4,8,v\nq,A,3,.3,8,v\n"
    dataset = read(text, pivot=PIVOT, id="s", columns={"std": pattern}, exact=["age"])
    assert dataset.data.mean.tolist() == [[1, 2, 9], [3, 4, 8]]
    assert dataset.data.std.tolist() == [[0.1, 0, 0], [0.3, 0.4, 0]]
    assert dataset.data.limits.tolist() == [[0, -1, 0], [0, 0, 0]]

    new = pd.DataFrame({"s": "r", "gene": ["other", "b"], "ct": [0, 6], "ct_sd": 1, "age": 7})
    data, ids = dataset.layout.examples(new)
    assert_array_equal(data.mean, [[float("nan"), 6, 7]])
    assert ids.tolist() == ["r"]


def test_other_keys_speak_of_the_new_features(read):
    dataset = read(
        LONG, pivot=PIVOT, replicates="s", exclude=["A"], flags={"B": 50}, missing="keep"
    )
    assert dataset.data.mean.tolist() == [[15], [30]]


def test_a_long_dataframe():
    frame = pd.DataFrame(
        {"s": [7, 7, 8, 8], "gene": list("ABBA"), "ct": [1, 2, 4, 3]}, list("wxyz")
    )
    data = UncertainData.from_frame(frame, pivot=PIVOT, id="s")
    assert (data.mean.tolist(), data.index.tolist()) == ([[1, 2], [3, 4]], ["w", "y"])


@pytest.mark.parametrize(
    ("old", "new", "key", "message"),
    [
        ("", "", "id", "line 4, column 'gene': 'A' is measured again"),
        ("", "", "group", "as `id` or `replicates`"),
        ("20,u", "x,u", "replicates", "line 6, column 'ct': 'x' is not a number"),
        ("20,u", "20,v", "replicates", "line 6, column 'y': 'v' differs"),
        ("p,B,10", "p,,10", "replicates", "line 5, column 'gene': '' is empty"),
    ],
)
def test_a_mistake_is_placed_in_the_long_table(read, old, new, key, message):
    with pytest.raises(InputError, match=message):
        read(LONG.replace(old, new), pivot=PIVOT, **{key: "s"})
