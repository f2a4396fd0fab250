import numpy as np
import pytest

from hedgerow import UncertainData
from hedgerow.models.novelty import Novelty


def sample(rng, count, width, tails=None):
    values = rng.standard_t(tails, (count, width)) if tails else rng.normal(size=(count, width))
    return values, rng.lognormal(-2, 0.5, (count, width))


@pytest.mark.parametrize(("count", "width", "tails"), [(3000, 5, 0), (3000, 5, 2), (1000, 300, 0)])
def test_about_one_like_row_in_a_hundred_is_unusual(rng, count, width, tails):
    known, new = (
        UncertainData(values, std=errors)
        for values, errors in (sample(rng, size, width, tails) for size in (count, 5000))
    )
    assert 0.003 < Novelty.of(known).unusual(new).mean() < 0.025


@pytest.mark.parametrize("width", [3, 300])
def test_one_wild_value_or_error_bar_is_unusual(rng, width):
    values, errors = sample(rng, 1000, width)
    novelty = Novelty.of(UncertainData(values, std=errors))
    values, errors = np.zeros((4, width)), np.full((4, width), 0.13)
    values[1, 0], values[2, 1], errors[3, 2] = -9999, 60, 50

    assert novelty.unusual(UncertainData(values, std=errors)).tolist() == [False, True, True, True]


def test_the_usual_flag_is_unusual_even_within_the_features_range(rng):
    novelty = Novelty.of(UncertainData(rng.normal(0, 1e4, (500, 1))))
    assert novelty.unusual(UncertainData([[-9998.0], [-9999.0]])).tolist() == [False, True]


def test_values_that_are_each_usual_can_be_unusual_together(rng):
    twins = rng.normal(size=(1000, 1)) + rng.normal(0, 0.1, (1000, 2))
    new = UncertainData([[1.0, 1.0], [1.0, -1.0]])
    assert Novelty.of(UncertainData(twins)).unusual(new).tolist() == [False, True]
