import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from hedgerow import Measure, NotAvailableError, NumericTarget, Predictions, UncertainData
from hedgerow.interfaces.measure import score
from hedgerow.plugin.validation import build


def measured(spec, centres, y, limits=None):
    centres = np.array(centres, dtype=float)
    given = Predictions(values=centres, quantiles=lambda q: stats.norm.ppf(q, centres[:, None]))
    target = NumericTarget.of(y, limits=limits)
    return score(build(Measure, spec), given, UncertainData(centres[:, None]), target)


def test_a_point_prediction_pays_only_for_what_a_limit_rules_out():
    assert measured("mae", [0, 3, 0, 3], [1, 1, 2, 2], [-1, -1, 1, 1]) == (2 + 2) / 4


@pytest.mark.parametrize("sign", [1, -1])
def test_the_crps_of_a_limit_is_that_of_the_censored_number(sign):
    expected = quad(lambda x: stats.norm.sf(x) ** 2, -0.5, np.inf)[0]

    assert measured("crps", [0], [0.5 * sign], [sign]) == pytest.approx(expected, rel=0.01)


def test_coverage_under_limits_is_what_the_hidden_truth_would_give(rng):
    centres = rng.normal(size=20_000)
    true = rng.normal(centres)
    seen, limits = true.clip(-0.2, 1.5), 1 * (true > 1.5) - (true < -0.2)

    hidden = measured("coverage", centres, true)
    assert measured("coverage", centres, seen, limits) == pytest.approx(hidden, abs=0.006)
    assert measured("interval_width", centres, seen, limits) == pytest.approx(2 * 1.645, abs=1e-3)


def test_the_measures_of_redshifts_are_those_of_a_hand_calculation():
    predicted, z = [1.2, 0.9, 3.4, 0.0], [1.0, 1.0, 3.0, 1.0]  # Over 1 + z: .1, -.05, .1, -.5.

    def of(name):
        return measured({"name": name, "normalize": True}, predicted, z)

    assert measured("bias", predicted, z) == pytest.approx(-0.125)
    assert (of("bias"), of("outlier_rate")) == pytest.approx((-0.0875, 0.25))
    assert of("nmad") == pytest.approx(1.4826 * 0.075)


def test_a_measure_that_knows_no_limits_is_not_available_for_them():
    class Largest(Measure):
        name, targets = "largest", ("numbers",)

        def evaluate_predictions(self, predictions, data, target):
            return np.abs(predictions.values - target.values).max()

    with pytest.raises(NotAvailableError, match="limits for values"):
        measured(Largest(), [0, 1], [0, 1], [-1, 0])


def test_coverage_under_limits_counts_a_lump_at_the_end_of_the_range(rng):
    centres = rng.normal(size=(4000, 1))
    true = rng.normal(centres[:, 0]).clip(0)
    given = Predictions(values=centres[:, 0], quantiles=lambda q: centres + stats.norm.ppf(q))
    hidden, seen = (
        score(build(Measure, "coverage"), given.within(0, np.inf), UncertainData(centres), target)
        for target in (
            NumericTarget.of(true),
            NumericTarget.of(true.clip(0.5), limits=-1 * (true < 0.5)),
        )
    )

    assert seen == pytest.approx(hidden, abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_nmad_under_limits_is_the_scatter_of_the_hidden_truth(sign, rng):
    centres = rng.normal(size=3000)
    true = rng.normal(centres, 0.3)
    limits = sign * (sign * true > -0.2)
    seen = np.where(limits, -0.2 * sign, true)

    assert measured("nmad", centres, seen, limits) == pytest.approx(0.3, rel=0.1)
    with pytest.raises(NotAvailableError, match="Too many"):
        measured("nmad", 0 * centres, seen, limits)
