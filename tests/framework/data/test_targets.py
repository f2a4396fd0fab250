import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hedgerow import ClassTarget, InputError, NumericTarget


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"values": [1, np.nan, 3], "limits": [0, -1, 0]}, "A limit has no number at row 1"),
        ({"limits": [0, 2, 0]}, "another value at row 1"),
        ({"limits": [True, False, False]}, "-1 where the truth is below"),
        ({"limits": [-1, 0, 0], "range": [1, None]}, "A limit is outside the range.* at row 0"),
        ({"limits": [0, 0, 1], "range": [0, 2.5]}, "A limit is outside the range.* at row 2"),
        ({"range": [1.5, None]}, "The target is outside the range.* at row 0"),
        ({"range": [3, 1]}, "a lower and a higher end"),
        ({"minus": 1.0}, "together"),
        ({"std": [1, -1, 1]}, "negative or not finite at row 1"),
    ],
)
def test_a_bad_number_is_refused_with_its_row(given, message):
    with pytest.raises(InputError, match=message):
        NumericTarget.of(**{"values": [1.0, 2.0, 3.0]} | given)


def test_noise_may_carry_a_measurement_outside_the_range():
    assert NumericTarget.of([-0.1, 2.0], std=0.2, range=[0, None]).range == (0, np.inf)
    with pytest.raises(InputError, match=r"outside the range .* at row 0"):
        NumericTarget.of([-999, 2.0], std=0.2, range=[0, None])


def test_only_numbers_that_pile_up_against_zero_get_a_floor(rng):
    skewed = rng.lognormal(size=200)

    assert NumericTarget.of(skewed).range == (0, np.inf)
    for free in (skewed - 0.5, rng.normal(170, 10, 200), skewed[:5]):
        assert NumericTarget.of(free).range == (-np.inf, np.inf)
    assert NumericTarget.of(skewed, range=[None, None]).range == (-np.inf, np.inf)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_shares_under_limits_are_those_of_kaplan_and_meier(sign, rng):
    true, limits = rng.exponential(size=(2, 80))
    seen, censored = np.minimum(true, limits), true > limits
    censored[seen.argmax()] = False
    shares = NumericTarget.of(sign * seen, limits=sign * censored).shares()

    expected = stats.ecdf(stats.CensoredData.right_censored(seen, censored)).cdf
    assert shares[np.argsort(seen)].cumsum() == pytest.approx(expected.probabilities, abs=1e-3)


def test_uncertain_labels_are_matched_by_column_and_become_weighted_copies():
    chances = pd.DataFrame({"star": [0.75, 0.0], "dust": [0.25, 0.0], "galaxy": [0.0, 1.0]})
    for labels in (None, ["star", "galaxy"]):
        target = ClassTarget.of(labels, probabilities=chances, weights=[2, 1])
        rows, copies = target.as_certain()

        found = zip(rows, copies.decode(copies.values), copies.weights, strict=True)
        assert set(found) == {(0, "star", 1.5), (0, "dust", 0.5), (1, "galaxy", 1.0)}
        assert target.decode(target.values).tolist() == ["star", "galaxy"]


def test_probabilities_that_do_not_sum_to_one_are_refused_with_their_row():
    with pytest.raises(InputError, match=r"sum to 0\.7, not 1, at row 1"):
        ClassTarget.of(["a", "b"], probabilities=[[0.5, 0.5], [0.2, 0.5]])


def test_lower_limits_do_not_hide_the_floor(rng):
    for numbers, floor in [(rng.lognormal(size=200), 0), (rng.normal(170, 10, 200), -np.inf)]:
        limit = np.quantile(numbers, 0.4)
        assert (
            NumericTarget.of(numbers.clip(max=limit), limits=1 * (numbers > limit)).range[0]
            == floor
        )


def test_a_cell_that_is_no_number_or_no_label_is_named():
    with pytest.raises(InputError, match=r"'<0.5' at row 1.*y_limits"):
        NumericTarget.of(["1", "<0.5"])
    with pytest.raises(InputError, match=r"missing .* at row 2"):
        ClassTarget.of(["a", "b", None])
