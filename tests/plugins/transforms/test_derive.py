import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import InputError, NotAvailableError, UncertainData
from hedgerow_plugins.transforms import Derive

NAMES = ["u", "g", "r"]
COLOURS = {"u_g": "u - g", "g_r": "g - r"}
EXPRESSIONS = [
    "log10(u) - 2.5 * ln(g / r)",
    "-u^2 / sqrt(g) + exp(-r)",
    "10 ** (-0.4 * u) * asinh(g) - log2(r)",
    "(u - 3) ** 2 + g ** r",
]


def derived(data, features, **options):
    return Derive(features=features, **options).fit_transform(data)


def test_colours_that_share_a_band_are_correlated():
    data = UncertainData([[20, 19, 17]], std=[[1, 2, 3]], feature_names=NAMES)
    colours = derived(data, COLOURS, keep=False)
    assert (colours.feature_names, colours.mean.tolist()) == (("u_g", "g_r"), [[1, 2]])
    assert_allclose(colours.covariance, [[[5, -4], [-4, 13]]])
    assert_allclose(derived(data, COLOURS).covariance[0, 1], [0, 4, 0, -4, 4])
    diagonal = derived(data, COLOURS, keep=["r"], covariance="diagonal")
    assert_allclose(diagonal.covariance, [np.diag([9, 5, 13])])


def test_a_new_feature_can_take_an_old_ones_place_and_names_can_be_quoted():
    data = UncertainData([[100, 3]], std=[[10, 1]], feature_names=["[Fe/H]", "\N{MICRO SIGN}"])
    new = derived(data, {"[Fe/H]": "log10(`[Fe/H]`)", "\N{MICRO SIGN}": "2 * \N{MICRO SIGN}"})
    assert_allclose([new.mean[0], new.std[0]], [[2, 6], [0.1 / np.log(10), 2]])


def test_small_correlated_errors_agree_with_sampling(rng):
    root = rng.normal(size=(3, 3)) * 1e-4
    mean, features = np.array([2.0, 3, 1.5]), dict(zip("abcd", EXPRESSIONS, strict=True))
    u, g, r = (mean + rng.normal(size=(50_000, 3)) @ root).T
    sampled = [
        np.log10(u) - 2.5 * np.log(g / r),
        -(u**2) / np.sqrt(g) + np.exp(-r),
        10 ** (-0.4 * u) * np.arcsinh(g) - np.log2(r),
        (u - 3) ** 2 + g**r,
    ]
    data = UncertainData([mean], covariance=root.T @ root, feature_names=NAMES)
    new = derived(data, features, keep=False)
    assert_allclose(new.mean[0], np.mean(sampled, axis=1), rtol=1e-4)
    scale = np.outer(new.std[0], new.std[0])
    assert_allclose(new.covariance[0] / scale, np.cov(sampled) / scale, atol=0.02)


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_bounds_hold_every_value_within_the_old_ones(rng, text):
    box = UncertainData(lower=[[2, 1, 0.5]], upper=[[5, 2, 3]], feature_names=NAMES)
    points = UncertainData(rng.uniform(*box.bounds, (2000, 3)), feature_names=NAMES)
    (lower, upper), values = derived(box, {"x": text}).bounds, derived(points, {"x": text}).mean
    assert ((lower <= values) & (values <= upper)).all()


def test_replicates_are_mapped_one_by_one():
    data = UncertainData.from_replicates([[[10.0], [1000]]], feature_names=["u"])
    assert_allclose(derived(data, {"u": "log10(u)"}).replicates.values.ravel(), [1, 3])


def test_limits_and_gaps_carry_over():
    mean, limits = [[5, 2, 1], [5, 2, 1], [np.nan, 2, 1]], [[0, -1, 0], [1, 1, 0], [0, 0, 0]]
    data = UncertainData(mean, std=0.1, limits=limits, feature_names=NAMES)
    new = derived(data, COLOURS, keep=False)
    assert_array_equal(new.mean, [[3, 1], [np.nan, 1], [np.nan, 1]])
    assert new.limits.tolist() == [[1, -1], [0, 1], [0, 0]]
    assert_allclose(new.std[2], [0, 0.02**0.5])


def test_only_linear_expressions_let_sets_through():
    data = UncertainData([[20, 19, 17]], std=1, feature_names=NAMES)
    linear = Derive(features={"a": "(u - g) / 2", "b": "-3 * g + 1"}, keep=False).fit(data)
    assert linear.pull_back(data, np.array([[2.0, 1]])).tolist() == [[1, -4, 0]]
    with pytest.raises(NotAvailableError):
        Derive(features={"a": "u * g"}, keep=False).fit(data).pull_back(data, np.ones((1, 1)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("print(u)", "Cannot read"),
        ("u.real", "Cannot read"),
        ("u # - g", "Cannot read"),
        ("u -", "Cannot read"),
        ("-" * 299 + "w", "no feature 'w'"),
        ("u" + " + u" * 100, "limit of 300 characters"),
        ("9 ** 9 ** 9 ** 9", "uses no feature"),
        ("log10(g)", "no finite value for 1 of 2 rows, as where g is -1"),
        ("sqrt(r)", "no finite error"),
        ("1 / (u - 1.5)", "no finite bounds"),
    ],
)
def test_a_bad_expression_is_refused(text, message):
    mean = np.array([[1, 2, 0], [4, -1, 1]])
    data = UncertainData(mean, std=1, lower=mean, upper=mean + 1, feature_names=NAMES)
    with pytest.raises(InputError, match=message):
        derived(data, {"x": text})


def test_a_falling_function_swaps_the_sides_of_an_error():
    data = UncertainData([[4, 1, 1]], minus=[[0.1, 0, 0]], plus=[[3, 0, 0]], feature_names=NAMES)
    new = derived(data, {"negated": "-2 * u"}, keep=["u"])
    sides = [new.mean[0], new.noise.minus[0], new.noise.plus[0]]
    assert_allclose(sides, [[4, -8], [0.1, 6], [3, 0.2]])


@pytest.mark.parametrize("expression", ["u - 2 * g", "u + g + r"])
def test_a_sum_of_two_sided_errors_keeps_its_mean_and_variance(rng, expression):
    data = UncertainData(np.ones((100_000, 3)), minus=0.2, plus=1.0, feature_names=NAMES)
    truths = UncertainData(data.mean - data.noise.draw(rng), feature_names=NAMES)
    new, sampled = (derived(own, {"sum": expression}, keep=False) for own in (data[:1], truths))
    moments = [(new.mean + new.noise.shift).item(), new.noise.std.item()]
    assert_allclose(moments, [sampled.mean.mean(), sampled.mean.std()], atol=0.02)


def test_correlations_with_the_targets_error_follow():
    data = UncertainData(
        [[20, 19, 17]], std=[[3, 4, 0]], target_correlations=[[0.5, -0.25, 0]], feature_names=NAMES
    )
    assert_allclose(derived(data, COLOURS).target_correlations, [[0.5, -0.25, 0, 0.5, -0.25]])
