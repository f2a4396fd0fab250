"""The measures on cases worked by hand."""

import math

import numpy as np
import pytest

from hedgerow import Boundary, UncertainData
from hedgerow_plugins.measures import (
    ExpectedError,
    NominalError,
    OptError,
    RobustError,
    WorstCaseError,
)
from hedgerow_plugins.uncertainty import Box, Ellipsoid

ABOVE_ZERO = Boundary(np.array([[1.0]]), np.array([0.0]))


def phi(z):
    return (1 + math.erf(z / math.sqrt(2))) / 2


def take(measure, boundary, data, truth):
    return measure.evaluate(boundary, data, np.array(truth), boundary.labels(data))


@pytest.mark.parametrize(
    ("mean", "nominal", "worst_case", "robust", "opt", "expected"),
    [
        (2.0, 0, 0, 0, 0, phi(-2)),
        (0.5, 0, 1, 1, math.exp(-0.125), phi(-0.5)),
        (-0.5, 1, 0, 1, 1, phi(0.5)),  # The paper's rule flips this wrong label to the right one.
        (-2.0, 1, 1, 1, 1, phi(2)),
        (1.0, 0, 1, 1, math.exp(-0.5), phi(-1)),  # The set touches 0, which is the negative class.
    ],
)
def test_a_positive_example_with_error_bars_of_one(
    mean, nominal, worst_case, robust, opt, expected
):
    data = UncertainData([[mean]], std=1, lower=[[mean - 1]], upper=[[mean + 1]])
    measures = [NominalError(), WorstCaseError(), RobustError(), OptError(), ExpectedError()]

    values = [take(measure, ABOVE_ZERO, data, [1]) for measure in measures]
    assert values == pytest.approx([nominal, worst_case, robust, opt, expected])


def test_opt_error_of_a_box_with_its_mean_off_centre():
    boundary = Boundary(np.array([[1.0, -2.0]]), np.array([0.5]))
    data = UncertainData([[1, 0.25]], lower=[[0, 0]], upper=[[2, 1]])
    assert take(OptError(), boundary, data, [1]) == pytest.approx(0.769705, abs=1e-6)


def test_opt_error_charges_in_full_for_the_rules_wrong_label():
    data = UncertainData([[5.0]], lower=[[4]], upper=[[6]])
    assert OptError().evaluate(ABOVE_ZERO, data, np.array([1]), np.array([0])) == 1


def test_a_measure_takes_its_sets_from_its_own_parameter():
    mean = np.array([[0.5], [1.5], [2.5], [3.5]])
    data = UncertainData(mean, std=1, lower=mean - 3, upper=mean)
    measures = [
        RobustError(),
        RobustError(uncertainty=Ellipsoid(radius=2)),
        RobustError(uncertainty=Box()),
    ]

    assert [take(m, ABOVE_ZERO, data, [1] * 4) for m in measures] == [0.25, 0.5, 0.75]


def test_with_three_classes_a_label_must_beat_every_rival_over_the_whole_set():
    # Scores x, y and -x - y. At (5, 4) the first class's own score stays positive within the unit
    # disc, but its lead of 1 over the second falls by sqrt(2). At (5, 1) it leads by 4 and by 11.
    boundary = Boundary(np.array([[1.0, 0], [0, 1], [-1, -1]]), np.zeros(3))
    data = UncertainData([[5, 4], [5, 1]], std=1)

    assert take(RobustError(), boundary, data, [0, 0]) == 0.5
    assert take(WorstCaseError(), boundary, data, [1, 0]) == 0
    chances = [phi(-lead / 2**0.5) + phi(-last / 5**0.5) for lead, last in [(1, 14), (4, 11)]]
    assert take(ExpectedError(), boundary, data, [0, 0]) == pytest.approx(np.mean(chances))
