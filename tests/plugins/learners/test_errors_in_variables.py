import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from bces.bces import bces
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, softmax
from scipy.stats import norm

from hedgerow import (
    ClassTarget,
    DataWarning,
    InputError,
    Model,
    NumericTarget,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)
from hedgerow_plugins.learners import ErrorsInVariables


def regressor(X, y, **about_y):
    return UncertainRegressor("errors_in_variables").fit(X, y, **about_y)


def classifier(X, y):
    return UncertainClassifier("errors_in_variables").fit(X, y)


def log_odds(X, y):
    """The slopes and their ends, without the further fits that an estimator makes."""
    effects = ErrorsInVariables().fitted(X, ClassTarget.of(y), 0).effects_
    return effects.estimates[:, :-1], *effects.ends(0.99)[:, :, :-1]


def assert_holds(effects, truth, width):
    rows = effects.iloc[: len(truth)]
    assert ((rows.lower < truth) & (truth < rows.upper)).all(), rows
    assert (rows.upper - rows.lower < width).all(), rows


@pytest.fixture
def few_imputations(monkeypatch):
    monkeypatch.setattr("hedgerow_plugins.learners.errors_in_variables.imputation._IMPUTATIONS", 6)


def test_without_errors_it_is_least_squares(rng):
    x, weights = rng.normal([100, -3], [20, 0.01], (40, 2)), rng.uniform(0.5, 2, 40)
    y = x @ [0.1, 200] + rng.normal(size=40)
    theirs = sm.WLS(y, np.c_[x, np.ones(40)], weights / weights.mean()).fit(cov_type="HC3")
    ours = regressor(x, y, sample_weight=weights).effects()

    assert list(ours.index) == ["x0", "x1", "intercept"]
    assert_allclose([ours.estimate, ours.naive], [theirs.params] * 2)
    assert_allclose(ours.std_error, theirs.bse)
    assert ours.scatter["intercept"] == pytest.approx(np.sqrt(theirs.scale))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_without_errors_it_is_logistic_regression(rng, n_classes):
    x = rng.normal([5, 0], [2, 0.1], (300, 2))
    y = (rng.gumbel(size=(300, 3)) + (x - [5, 0]) @ [[0, 0.5, -0.3], [0, 5, 9]])[:, :n_classes]
    theirs = sm.MNLogit(y.argmax(axis=1), np.c_[x, np.ones(300)]).fit(disp=0, cov_type="HC0")
    ours = classifier(x, np.array(["a", "b", "c"])[y.argmax(axis=1)]).effects()

    assert_allclose(ours.estimate, theirs.params.T.ravel(), rtol=1e-5)
    assert_allclose(ours.odds_ratio, np.exp(ours.estimate))
    assert_allclose(ours.std_error, theirs.bse.T.ravel(), rtol=0.04)
    assert list(ours["class"] + ours.against) == ["ba"] * 3 + ["ca"] * 3 * (n_classes - 2)


def test_with_correlated_errors_it_is_bces_but_for_the_small_sample_correction(rng):
    truth = rng.exponential(size=3000)
    errors = rng.multivariate_normal([0, 0], 0.36 * np.array([[1, 0.8], [0.8, 1]]), 3000)
    x, y = truth + errors[:, 0], rng.normal(1 + truth / 2, 0.3) + errors[:, 1]
    X = UncertainData(x[:, None], std=0.6, target_correlations=0.8)
    ours = regressor(X, y, y_std=0.6).effects()
    slope, intercept, *_ = bces(x, np.full(3000, 0.6), y, np.full(3000, 0.6), np.full(3000, 0.288))

    assert_allclose(ours.estimate, [slope[0], intercept[0]], rtol=1e-3)
    assert_holds(ours, [0.5, 1], 0.1)
    assert ours.naive["x0"] == pytest.approx((0.5 + 0.288) / 1.36, abs=0.03)
    assert ours.reliability["x0"] == pytest.approx(1 / 1.36, abs=0.03)
    assert ours.scatter_lower["intercept"] < 0.3 < ours.scatter_upper["intercept"] < 0.35


def even(rng, truth):
    return UncertainData(rng.normal(truth, 0.7), std=0.7)


def uneven(rng, truth):
    std = rng.lognormal(-0.5, 1.2, truth.shape)
    return UncertainData(rng.normal(truth, std), std=std)


def percent(rng, truth):
    measured = truth * rng.normal(1, 0.2, truth.shape)
    return UncertainData(measured, std=0.2 * np.abs(measured))


def correlated(rng, truth):
    covariance = [[0.5, -0.3], [-0.3, 0.4]]
    errors = rng.multivariate_normal([0, 0], covariance, len(truth))
    return UncertainData(truth + errors, covariance=covariance)


def bounds(rng, truth):
    middle = truth + rng.uniform(-1.2, 1.2, truth.shape)
    return UncertainData(lower=middle - 1.2, upper=middle + 1.2)


def replicates(rng, truth):
    counts = rng.integers(2, 4, len(truth))
    stacks = [rng.normal(row, 1, (count, 2)) for row, count in zip(truth, counts, strict=True)]
    return UncertainData.from_replicates(stacks)


def two_sided(rng, truth):
    sizes = np.where(rng.random(truth.shape) < 0.75, 1.05, -0.35)
    return UncertainData(
        truth - sizes * np.abs(rng.normal(size=truth.shape)), minus=0.35, plus=1.05
    )


@pytest.mark.parametrize(
    "measure", [even, uneven, percent, correlated, bounds, replicates, two_sided]
)
def test_each_kind_of_error_is_corrected_for(rng, measure):
    truth = 2 + rng.gamma(4, 0.5, (3000, 2))
    X, signal = measure(rng, truth), truth @ [1, -0.5] - 2
    effects = regressor(X, rng.normal(signal, 0.3)).effects(1 - 0.01 / 21)  # 21 must hold at once.
    assert_holds(effects, [1, -0.5, -2], [0.27, 0.27, 1.5])
    assert effects.naive.iloc[0] < effects.lower.iloc[0]

    _, lower, upper = log_odds(X, rng.random(3000) < expit(signal))
    assert ((lower < [1, -0.5]) & (upper > [1, -0.5]) & (upper - lower < 0.6)).all()


def test_three_classes_are_corrected_for(rng):
    truth, slopes = rng.normal(size=(4000, 2)), np.array([[0, 0], [1, 0], [-1, 1]])
    y = (rng.gumbel(size=(4000, 3)) + truth @ slopes.T).argmax(axis=1)
    X = even(rng, truth)
    assert_allclose(log_odds(X, y)[0], slopes[1:], atol=0.15)
    new = UncertainData([[1.0, 0.0], [np.nan, np.nan]], std=0.0)
    expected = [softmax(slopes[:, 0]), np.bincount(y) / 4000]
    assert_allclose(classifier(X[:2000], y[:2000]).predict_proba(new), expected, atol=0.05)


def test_a_percent_error_of_the_measured_value_leaves_no_bias(rng):
    truth = rng.lognormal(1, 0.3, 100_000)
    x = truth * rng.normal(1, 0.25, 100_000)
    effects = regressor(UncertainData(x[:, None], std=np.abs(x[:, None]) / 4), truth).effects()
    assert effects.estimate["x0"] == pytest.approx(1, abs=0.015)


def test_one_hopeless_example_does_not_spoil_a_fit_with_percent_errors(rng):
    truth = rng.lognormal(1, 0.5, (500, 1))
    X = percent(rng, truth)
    X = UncertainData(np.r_[[[300.0]], X.mean[1:]], std=np.r_[[[400.0]], X.std[1:]])
    assert_holds(regressor(X, rng.normal(truth[:, 0], 0.3)).effects(0.99), [1], 0.4)


def test_an_exact_bystander_is_not_significant(rng):
    truth = rng.normal(size=1000)
    X = UncertainData(np.c_[rng.normal(truth, 0.8), rng.normal(truth)], std=np.array([[0.8, 0]]))
    bystander = regressor(X, rng.normal(truth, 0.5)).effects().loc["x1"]
    assert bystander.lower < 0 < bystander.upper < bystander.naive_lower


def test_repeating_rows_within_groups_does_not_narrow_the_intervals(rng):
    truth = rng.normal(size=(200, 1))
    X, y, rows = even(rng, truth), rng.normal(truth[:, 0]), np.arange(200).repeat(4)
    once, repeated = regressor(X, y).effects(), regressor(X[rows], y[rows], groups=rows).effects()
    assert_allclose(repeated.std_error, once.std_error, rtol=0.05)


def test_limits_on_the_target_give_tobits_estimates(rng):
    x = rng.normal(size=300)
    y = np.maximum(rng.normal(1 + x, 0.7), 1)

    def loss(p):
        mean = p[0] * x + p[1]
        return -np.where(y > 1, norm.logpdf(y, mean, p[2]), norm.logcdf(1, mean, p[2])).sum()

    tobit = minimize(loss, [1, 1, 1], bounds=[(0, 2), (0, 2), (0.1, 2)]).x
    ours = regressor(x[:, None], y, y_limits=-1 * (y == 1)).effects()
    assert_allclose([*ours.estimate, ours.scatter["intercept"]], tobit, atol=0.03)
    assert_holds(ours, [1, 1], 0.35)


@pytest.mark.usefixtures("few_imputations")
def test_limits_without_error_bars_and_gaps_that_follow_the_target(rng):
    truth = rng.normal(size=(1200, 2))
    x, y = even(rng, truth).mean, rng.normal(truth @ [1, -1], 0.3)
    below = (x < -0.6) * [1, 0]
    x = np.where(below, -0.6, np.where((y[:, None] > 1) * [0, 1], np.nan, x))
    X = UncertainData(x, std=0.7 * (1 - below), limits=-below)
    effects = regressor(X, y).effects(0.99)
    assert_holds(effects, [1, -1], [1.0, 0.45])  # The first has an unseen tail.
    assert_allclose(effects.estimate[:2], [1, -1], atol=0.1)


@pytest.mark.usefixtures("few_imputations")
def test_limits_on_a_feature_of_classes(rng):
    truth = rng.normal(size=(1500, 1))
    x, y = even(rng, truth).mean, rng.random(1500) < expit(truth[:, 0])
    censored = UncertainData(np.minimum(x, 0.6), std=0.7, limits=1 * (x > 0.6))
    assert_allclose(log_odds(censored, y)[0], log_odds(UncertainData(x, std=0.7), y)[0], atol=0.12)


def test_predictions_come_from_the_true_line_and_survive_a_file(rng):
    truth = rng.normal(size=(2000, 1))
    y = rng.normal(rng.normal(2 * truth[:, 0], 0.5), 0.5)
    model = regressor(UncertainData(rng.normal(truth, 0.2), std=0.2), y, y_std=0.5)
    std = np.array([[0.0], [0.5], [2.0]])
    new, trust = UncertainData(np.ones((3, 1)), std=std), 1 / (1 + std**2)
    expected = norm.ppf([0.05, 0.95], 2 * trust, np.sqrt(0.25 + 4 * (1 - trust)))
    assert_allclose(model.learner_.predictions(new).quantiles([0.05, 0.95]), expected, atol=0.2)

    loaded = Model.from_json(Model.of(model).to_json())
    pd.testing.assert_frame_equal(loaded.effects(), model.effects())
    np.testing.assert_array_equal(loaded.predict(new), model.predict(new))


@pytest.mark.parametrize("std", [1.0, 1.5])
def test_a_feature_that_is_all_noise_has_an_unbounded_effect(rng, std):
    truth = rng.normal(size=(400, 2)) * [0.1, 1]
    X = UncertainData(rng.normal(truth, [1, 0]), std=np.array([[std, 0]]))
    y = rng.normal(truth.sum(axis=1), 0.3)
    for model in (regressor(X, y), classifier(X, rng.random(400) < expit(y))):
        with pytest.warns(DataWarning, match="'x0'.* cannot be known"):
            weak = model.effects().loc["x0"]
        assert (weak.lower, weak.upper, weak.std_error) == (-np.inf, np.inf, np.inf)
    assert regressor(X, y).score(X, y) > 0.8


def test_categories_are_compared_with_the_first(rng):
    site, x = rng.integers(3, size=90), rng.normal(size=90)
    y = x + np.array([1, 3, 0])[site] + rng.normal(0, 0.1, 90)
    X = pd.DataFrame(np.c_[x, np.eye(4)[site]], columns=["x", *(f"site={s}" for s in "abcd")])
    with pytest.warns(DataWarning, match="'site=d' cannot be known"):
        effects = regressor(X, y).effects()
    assert_allclose(effects.estimate, [1, 0, 2, -1, np.nan, 1], atol=0.1)
    assert effects.note["site=b"] == "Compared with site=a."


def test_a_category_of_one_example_gets_a_wide_interval(rng):
    X = np.c_[rng.normal(size=100), np.arange(100) == 0]
    assert regressor(X, rng.normal(size=100)).effects().std_error["x1"] > 0.8


def test_collinear_features_are_named_and_the_others_estimated(rng):
    x = rng.normal(size=(100, 3))
    X = pd.DataFrame(np.c_[x, x[:, 0] - 2 * x[:, 1]], columns=["u", "g", "r", "colour"])
    model = regressor(X, x.sum(axis=1))
    with pytest.warns(DataWarning, match="'u', 'g', 'colour' are collinear"):
        assert_allclose(model.effects().estimate[:4], [np.nan, np.nan, 1, np.nan])
    assert_allclose(model.predict(X), x.sum(axis=1), atol=1e-6)


def test_features_that_separate_the_classes_are_named(rng):
    x = rng.normal(size=(200, 2))
    with pytest.warns(DataWarning, match="separated by 'x0'"):
        assert classifier(UncertainData(x, std=0.1), x[:, 0] > 0).effects().estimate.isna().all()
    marked = x[:, 1] > 1
    y = marked | (rng.random(200) < expit(x[:, 0]))
    with pytest.warns(DataWarning, match="separated by 'x1':"):
        effects = classifier(np.c_[x[:, 0], marked], y).effects(0.99)
    assert_holds(effects, [1], 1.5)
    assert np.isnan(effects.odds_ratio["x1"])


def test_error_bars_that_exceed_the_residuals_are_pointed_out(rng):
    x = rng.normal(size=(200, 1))
    model = regressor(UncertainData(x, std=0.4), rng.normal(x[:, 0], 0.05))
    assert "closer to the line than their error bars allow" in model.learner_.summary_.advice


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (UncertainData(np.eye(6, 9)), "6 examples of 9 features, 'x0' to 'x8'"),
        (UncertainData(np.ones((6, 2))), "Every feature is constant"),
        (
            UncertainData(np.eye(6, 2), std=0.1, target_correlations=0.8),
            r"cannot have the correlations given, as with 'x0' \(0.8\), 'x1'",
        ),
    ],
)
def test_what_cannot_be_fitted_is_refused_beforehand(X, message):
    with pytest.raises(InputError, match=message):
        ErrorsInVariables().verify(X, NumericTarget.of(np.arange(6.0), std=0.1))


def test_it_still_predicts_where_overstated_errors_leave_the_effects_unknown(rng):
    x = rng.normal(size=(600, 1)) + rng.normal(0, 0.3, (600, 3))
    X, y = UncertainData(x, std=rng.uniform(0.2, 0.8, x.shape)), rng.normal(x @ [2, -1, 0], 0.3)
    number, classes = regressor(X, y), classifier(X, y > 0)
    with pytest.warns(DataWarning, match="cannot be known"):
        assert np.isinf([number.effects().upper["x0"], classes.effects().upper["x0"]]).all()
    assert number.score(X, y) > 0.6
    assert classes.score(X, y > 0) > 0.8


@pytest.mark.usefixtures("few_imputations")
def test_limits_without_error_bars_among_uneven_errors(rng):
    truth, std = rng.normal(size=(3000, 1)), rng.uniform(0.1, 1.7, (3000, 1))
    x, y = rng.normal(truth, std), rng.normal(truth[:, 0], 0.5)
    below = x < -0.7
    X = UncertainData(np.maximum(x, -0.7), std=std * ~below, limits=-1 * below)
    assert regressor(X, y).effects().estimate["x0"] == pytest.approx(1, abs=0.06)


def test_an_interval_allows_for_a_tail_that_no_row_shows(rng):
    share, asked = expit(rng.normal(-1, 0.6, (1000, 1))), rng.integers(15, 60, (1000, 1))
    x, y = rng.binomial(asked, share) / asked, rng.normal(share[:, 0], 0.06)
    below, std = x < 0.2, np.sqrt(x * (1 - x) / asked)
    X = UncertainData(np.maximum(x, 0.2), std=std * ~below, limits=-1 * below)
    assert_holds(regressor(X, y).effects(), [1], 0.5)


def test_with_uneven_errors_it_is_the_gaussian_likelihoods_line(rng):
    truth, std = rng.normal(3, 1, 1000), rng.uniform(0.1, 1.7, 1000)
    x, y = rng.normal(truth, std), rng.normal(2 + truth, 0.5)

    def loss(p):
        slope, intercept, scatter, mean, spread = p
        trust = spread**2 / (spread**2 + std**2)
        line = intercept + slope * (mean + trust * (x - mean))
        width = np.sqrt(scatter**2 + slope**2 * trust * std**2)
        return -(norm.logpdf(x, mean, np.hypot(spread, std)) + norm.logpdf(y, line, width)).sum()

    theirs = minimize(loss, [1, 2, 0.5, 3, 1], jac="3-point")
    ours = regressor(UncertainData(x[:, None], std=std[:, None]), y).effects()
    assert_allclose(ours.estimate, theirs.x[:2], rtol=0.01)
    assert_allclose(ours.std_error, np.sqrt(theirs.hess_inv.diagonal()[:2]), rtol=0.2)


def test_errors_that_go_with_another_feature_leave_no_bias(rng):
    site = rng.random(20_000) < 0.5
    truth, std = rng.normal(size=20_000), np.where(site, 1.2, 0.3)
    other = rng.normal(np.where(site, 2 * truth, 0))
    X = UncertainData(np.c_[rng.normal(truth, std), other], std=np.c_[std, 0 * std])
    assert_holds(regressor(X, rng.normal(truth, 0.3)).effects(0.99), [1, 0], 0.1)
