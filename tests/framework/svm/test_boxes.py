import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from hedgerow import BoxEllipsoids, Boxes
from hedgerow.svm.sets.boxes import bennett_scales, bernstein_scales


def sigma(u):
    return bernstein_scales(np.array([[1 + u]]), np.array([[1 - u]])).item()


@pytest.mark.parametrize("u", [-0.95, -0.3, 0.0, 0.3, 0.9])
def test_sigma_is_the_least_constant_that_bounds_the_two_point_cumulant(u):
    z = np.linspace(-8, 8, 160_000)
    needed = np.sqrt(2 * (np.log(np.cosh(z) + u * np.sinh(z)) - u * z) / z**2)
    assert sigma(u) == pytest.approx(needed.max(), abs=1e-6)


@pytest.mark.parametrize(("b", "v"), [(1, 1 / 3), (1, 0.04), (0.7, 0.1), (1.3, 0.91), (0.2, 0.3)])
def test_a_known_variance_gives_the_least_scale_that_bounds_bennetts_law(b, v):
    t = np.geomspace(1e-5, 50, 100_000)
    cumulant = np.log1p((v * np.expm1(b * t) + b**2 * np.expm1(-v * t / b)) / (b**2 + v))
    scale = bennett_scales(*np.array([b, 9.0, math.sqrt(v)])[:, None, None])
    assert scale.item() == pytest.approx(np.sqrt(2 * cumulant / t**2).max(), abs=2e-6)


def test_a_variance_too_large_for_the_bounds_gives_the_far_side_the_scale_without_one():
    assert bennett_scales(*np.array([1.3, 0.7, 5])[:, None, None]) == pytest.approx(sigma(0.3))


def test_a_mean_on_its_bound_cannot_move():
    assert sigma(1.0) == sigma(-1.0) == 0


@pytest.mark.parametrize(("epsilon", "worst"), [(0.9, 0.365549), (0.5, -0.627315), (0.1, -1.5)])
def test_the_worst_score_of_a_worked_case(epsilon, worst):
    radius = math.sqrt(2 * math.log(1 / epsilon))
    sets = BoxEllipsoids.bernstein(
        np.array([[1, 0.25]]), np.zeros((1, 2)), np.array([[2.0, 1]]), radius
    )
    assert 1 - sets.reach(np.array([[1.0, -2.0]])) == pytest.approx(worst, abs=1e-6)


def test_the_worst_point_is_the_one_that_a_general_optimizer_finds(rng):
    below, above, scales = rng.uniform(0.1, 1, (3, 20, 5))
    directions = rng.normal(size=(20, 5))
    shifts = BoxEllipsoids(np.zeros((20, 5)), below, above, scales, 1.7).worst_shifts(directions)

    for i, g in enumerate(directions):
        inside = {"type": "ineq", "fun": lambda v, i=i: 1.7**2 - np.sum((v / scales[i]) ** 2)}
        bounds = np.column_stack([-below[i], above[i]])
        best = minimize(g.dot, np.zeros(5), bounds=bounds, constraints=inside, tol=1e-12)
        assert_allclose(shifts[i], best.x, atol=1e-4)


def test_centred_means_fill_the_box_once_the_radius_is_the_root_of_d(rng):
    half_widths, directions = rng.uniform(0.1, 1, (10, 4)), rng.normal(size=(10, 4))
    box = Boxes.between(-half_widths, half_widths).reach(directions)

    def reach(radius):
        sets = BoxEllipsoids.bernstein(0 * half_widths, -half_widths, half_widths, radius)
        return sets.reach(directions)

    assert_allclose(reach(2.0), box)
    assert (reach(1.99) < box).all()
