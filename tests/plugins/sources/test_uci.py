import numpy as np
import pytest

from hedgerow_plugins.sources import Ionosphere, Sonar, Wisconsin


@pytest.mark.parametrize(
    ("source", "features", "counts", "extremes"),
    [
        (Wisconsin, 9, {"benign": 444, "malignant": 239}, (1, 10)),
        (Sonar, 60, {"rock": 97, "mine": 111}, (0, 1)),
        (Ionosphere, 34, {"bad": 126, "good": 225}, (-1, 1)),
    ],
)
def test_a_table_has_its_published_size_and_classes(source, features, counts, extremes, rng):
    dataset = source().load(rng)
    classes, labels = dataset.encoded()
    assert list(zip(classes, np.bincount(labels), strict=True)) == list(counts.items())
    assert dataset.data.shape == (sum(counts.values()), features)
    assert (dataset.data.mean.min(), dataset.data.mean.max()) == extremes
    assert not dataset.data.knowledge


def test_only_wisconsin_leaves_rows_out_and_it_says_so(rng):
    assert Wisconsin().load(rng).notes == ["Left out 16 of 699 rows, which have a missing value."]
    assert not Sonar().load(rng).notes
    assert not Ionosphere().load(rng).notes
