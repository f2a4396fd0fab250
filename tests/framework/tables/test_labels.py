import pytest

from hedgerow import InputError


def table(*labels):
    return "x,y\n" + "".join(f"{i * i},{label}\n" for i, label in enumerate(labels))


@pytest.mark.parametrize(
    ("written", "options", "classes"),
    [
        (["b", " a ", "a"], {}, ["a", "b"]),
        (["10", "2", "2.0"], {}, [2, 10]),
        (["+1", "-1"], {}, [-1, 1]),
        (["01", "1"], {}, ["01", "1"]),
        (["None", "Mild"], {}, ["Mild", "None"]),
        (["NA", "EU"], {"classes": ["NA", "EU"]}, ["EU", "NA"]),
        (["AA", "Aa", "aa"], {"classes": ["AA", "aa"]}, ["AA", "aa"]),
        (["ill", "well"], {"positive": "ill"}, ["well", "ill"]),
        (["0", "1"], {"positive": 0}, [1, 0]),
        (["FALSE", "TRUE"], {"positive": False}, ["TRUE", "FALSE"]),
        (["3", "2.2", "1"], {"threshold": 2.2}, ["y <= 2.2", "y > 2.2"]),
    ],
)
def test_the_classes_come_in_order_with_the_positive_one_last(read, written, options, classes):
    assert read(table(*written), **options).encoded()[0].tolist() == classes


def test_a_value_on_the_threshold_is_negative(read):
    assert read(table(3, 2.2, 1), threshold=2.2).encoded()[1].tolist() == [1, 0, 0]


def test_rows_of_other_classes_are_counted_and_their_gaps_are_not(read):
    dataset = read("x,y\n1,a\n,c\n3,b\n4,\n", classes=["a", "b"])
    assert dataset.data.mean.tolist() == [[1], [3]]
    assert dataset.notes == ["Left out 2 rows of other classes (c 1, no label 1)."]


@pytest.mark.parametrize(
    ("written", "options", "message"),
    [
        (["yes", "no", "Yes"], {}, "line 4, column 'y': 'Yes' differs from the label 'yes'"),
        (["yes", "no", "yes."], {"classes": ["yes", "no"]}, "line 4, column 'y': 'yes.' differs"),
        (["a", "b", "NA"], {}, "line 4, column 'y': 'NA' may be a class or a missing label"),
        ([i + 0.5 for i in range(11)], {}, "11 different values.*`threshold`"),
        (["cat", "dog"], {"classes": ["cat", "dogs"]}, "classes: .* Did you mean 'dog'"),
        (["cat", "dog"], {"classes": "cat"}, "two or more"),
        (["a", "b", "c"], {"positive": "a"}, "Choose two with `classes`"),
        ([1, 2], {"threshold": 5}, "runs from 1 to 2"),
        ([1, -999, 3], {"threshold": 2, "flags": -999}, "line 3, in 'y'"),
        (["a", "b"], {"threshold": 5}, "line 2, column 'y': 'a' is not a number"),
        ([1, 2], {"threshold": 1, "positive": 2}, "remove `classes`, `positive`"),
    ],
)
def test_doubtful_labels_are_refused(read, written, options, message):
    with pytest.raises(InputError, match=message):
        read(table(*written), **options)
