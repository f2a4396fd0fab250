"""Each plugin here is a sound one with a single mistake, which the kit must put into words."""

import subprocess
import sys
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from hedgerow import (
    Boxes,
    Dataset,
    DataSource,
    Ellipsoids,
    InputError,
    PluginError,
    Points,
    Sets,
    Transform,
    UncertainData,
    UncertaintyModel,
    testing,
)
from hedgerow_plugins.kernels import RBF
from hedgerow_plugins.losses import Probit, WorstCaseHinge
from hedgerow_plugins.measures import NominalError
from hedgerow_plugins.rules import MeanRule
from hedgerow_plugins.solvers import Clarabel
from hedgerow_plugins.transforms import Standardize
from hedgerow_plugins.uncertainty import Box, Ellipsoid


def variant(base, **changes):
    return type("Variant", (base,), {"name": "variant", "__module__": __name__, **changes})


def complaint(plugin):
    with pytest.raises(PluginError) as raised:
        getattr(testing, f"check_{plugin.kind}")(plugin)
    assert "'variant' from the module" in str(raised.value) or "The sets" in str(raised.value)
    return str(raised.value)


class Lopsided(Sets):
    """A box around the mean. It is not symmetric, so signs matter."""

    below: np.ndarray
    above: np.ndarray

    def worst_shifts(self, directions):
        return np.where(directions > 0, -self.below, self.above)

    def constraints(self, w, signs, room):
        g = cp.outer(signs, w)
        harms = cp.maximum(cp.multiply(self.below, g), -cp.multiply(self.above, g))
        return [cp.sum(harms, axis=1) <= room]


def model_of(shape):
    def sets(self, data):
        return shape(data.mean, data.mean - data.lower, data.upper - data.mean)

    return variant(Box, sets=sets)


def test_the_sound_shape_passes():
    testing.check_uncertainty(model_of(Lopsided))


shifts, constraints = Lopsided.worst_shifts, Lopsided.constraints


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"worst_shifts": lambda s, g: shifts(s, -g)}, "The sign is wrong"),
        ({"constraints": lambda s, w, y, room: constraints(s, w, -y, room)}, "mirror images"),
        ({"constraints": lambda s, w, y, room: constraints(s, w, y**2, room)}, "how `signs` enter"),
        ({"constraints": lambda s, w, y, room: constraints(s, w, y, -room)}, "room is unbounded"),
        ({"worst_shifts": lambda s, g: 1.001 * shifts(s, g)}, "Check the radius"),
        ({"constraints": lambda s, w, y, room: constraints(s, w, y, room / 2)}, "Check the radius"),
        ({"worst_shifts": lambda s, g: shifts(s, g) * np.abs(g)}, "the length of g"),
        ({"worst_shifts": lambda s, g: shifts(s, g)[:, 0]}, "of shape (8,), not (8, 4)"),
        ({"worst_shifts": lambda s, g: np.where(g == 0, np.nan, shifts(s, g))}, "NaN"),
        ({"constraints": lambda s, w, y, room: [room <= cp.norm(w)]}, "not DCP"),
        ({"constraints": lambda s, w, y, room: room >= 0}, "a list of cvxpy constraints"),
        ({"radii": lambda s, maps=None: s.below.min(axis=1)}, "has `radii` of"),
        ({"reach_along": lambda s, w, y: s.below @ np.abs(w)}, "has a `reach_along` of"),
        (
            {"take": lambda s, rows: replace(Sets.take(s, rows), below=s.below[::-1][rows])},
            "loses track of its rows",
        ),
        ({"constraints": lambda self, w, y, room: self.typo}, "raised AttributeError"),
    ],
)
def test_a_mistake_in_a_shape_is_named(mistake, words):
    assert words in complaint(model_of(variant(Lopsided, **mistake)))


def overwrites(self, data):
    data.mean.base[0, 0] += 1
    return Points(data.mean)


@pytest.mark.parametrize(
    ("base", "sets", "words"),
    [
        (Ellipsoid, lambda s, data: Ellipsoids(data.mean, data.spread, -1.0), "The sign is wrong"),
        (Box, lambda s, data: Boxes(data.mean, data.mean[0]), "or override `take`"),
        (Box, lambda s, data: data.bounds, "returned tuple, not Sets"),
        (Box, overwrites, "writes to the arrays"),
        (UncertaintyModel, lambda s, data: Boxes.between(data.lower, data.upper), "`needs` admit"),
    ],
)
def test_a_mistake_in_using_a_core_shape_is_named(base, sets, words):
    assert words in complaint(variant(base, sets=sets))


def altered(change):
    """A solver that solves each problem, and then changes its answer."""
    return variant(Clarabel, solve=lambda self, p: change(Clarabel.solve(self, p)))


def misreading(change):
    """A solver that solves a changed problem, and has no bound that would give it away."""

    def solve(self, problem):
        return replace(Clarabel.solve(self, change(problem)), lower_bound=None, duals=None)

    return variant(Clarabel, solve=solve)


@pytest.mark.parametrize(
    ("solver", "words"),
    [
        (altered(lambda s: replace(s, w=0.99 * s.w, lower_bound=None)), "claims to have converged"),
        (altered(lambda s: replace(s, lower_bound=s.lower_bound * 1.0001)), "false lower bound"),
        (altered(lambda s: replace(s, lower_bound=0.0)), "its own bound leaves a gap"),
        (altered(lambda s: replace(s, converged=False)), "did not converge on an easy problem"),
        (altered(lambda s: replace(s, duals=-s.duals)), "duals outside"),
        (altered(lambda s: replace(s, duals=s.duals / 2)), "duals that are not optimal"),
        (altered(lambda s: replace(s, w=s.w[None])), "w of shape (1, 3), not (3,)"),
        (misreading(lambda p: replace(p, sets=Points(p.sets.centres))), "(Case: spheres.)"),
        (misreading(lambda p: replace(p, norm_bound=None)), "(Case: points, with a `norm_bound`"),
        (misreading(lambda p: replace(p, costs=p.costs * 0 + 1)), "claims to have converged"),
        (variant(Clarabel, refusal=lambda self, problem: "anything"), "refused every case"),
    ],
)
def test_a_solver_that_lies_or_errs_is_caught(solver, words):
    assert words in complaint(solver)


def test_a_solver_that_stops_early_and_forges_a_matching_bound_is_caught():
    def solve(self, problem):
        early = Clarabel(max_iter=2).solve(problem)
        return replace(early, converged=True, lower_bound=problem.objective(early.w, early.b))

    assert "false lower bound" in complaint(variant(Clarabel, solve=solve))


def learns(name, value):
    def learn(self, data, labels):
        Standardize.learn(self, data, labels)
        setattr(self, name, value)

    return variant(Standardize, learn=learn)


def source(make):
    return variant(DataSource, load=lambda self, rng: make())


def transform(apply):
    return variant(Standardize, apply=apply)


def measure(evaluate):
    return variant(NominalError, evaluate=lambda self, *given: evaluate(*given))


@pytest.mark.parametrize(
    ("plugin", "words"),
    [
        (source(lambda: Dataset(UncertainData(np.eye(2)), [0, 0])), "only one class"),
        (source(lambda: Dataset(UncertainData(np.eye(2)), [0, 1, 1])), "labels of shape (3,)"),
        (
            source(lambda: Dataset(UncertainData(np.random.default_rng().random((2, 2))), [0, 1])),
            "Draw only from `rng`",
        ),
        (transform(lambda s, x: UncertainData(x.mean / s.scale_)), "drops the uncertainty"),
        (
            transform(lambda s, x: UncertainData(x.mean / s.scale_, std=x.std)),
            "does not map the spread",
        ),
        (transform(lambda s, x: x.map_features(shift=-x.mean.mean(0))), "depending on the others"),
        (variant(Standardize, pull_back=lambda s, x, g: g * s.scale_), "`pull_back` that gives"),
        (variant(Standardize, pullback=lambda s, x, g: g), "to `pull_back` if meant"),
        (learns("median", 1.0), "Call it `median_`"),
        (learns("names_", [len]), "`names_` is not a number"),
        (variant(RBF, gram=lambda s, a, b: 1 - RBF.gram(s, a, b)), "is no inner product"),
        (variant(RBF, gram=lambda s, a, b: RBF.gram(s, a, 2 * b)), "is not symmetric"),
        (variant(RBF, gram=lambda s, a, b: RBF.gram(s, b, a)), "of shape (30, 5), not (5, 30)"),
        (variant(RBF, feature_distance=lambda s, r: RBF.feature_distance(s, r / 2)), "too small"),
        (variant(RBF, linear=True), "sets `linear`"),
        (variant(Probit, values=lambda s, z, r, m: Probit.values(s, -z, r, m)), "sign is wrong"),
        (
            variant(Probit, slopes=lambda s, z, r, m: (Probit.slopes(s, z, r, m)[0], 0 * r)),
            "slope of 0 in the reach",
        ),
        (variant(Probit, probabilities=lambda s, z, r: 1.0 * (z < 0)), "fall as the score rises"),
        (variant(WorstCaseHinge, smooth=True), "has no `slopes`"),
        (variant(WorstCaseHinge, values=lambda s, z, r, m: (m - z) ** 2), "leave `smooth` true"),
        (variant(MeanRule, predict=lambda s, b, x, u: 2 * b.labels(x) - 1), "other than 0 to 1"),
        (variant(MeanRule, predict=lambda s, b, x, u: b.scores(x).argmin(1)), "contradicts"),
        (variant(MeanRule, predict=lambda s, b, x, u: np.sort(b.labels(x))), "other examples"),
        (measure(lambda b, x, truth, found: np.mean(found == truth)), "Lower must be better"),
        (measure(lambda b, x, truth, found: 100 * np.mean(found != truth)), "not a fraction"),
        (measure(lambda b, x, truth, found: 0.0 if b.w.any() else np.nan), "NaN"),
        (
            measure(lambda b, x, truth, found: np.mean((x.mean @ b.w[0] + b.b[0] > 0) != truth)),
            "not its `w`",
        ),
    ],
)
def test_a_mistake_in_another_kind_is_named(plugin, words):
    assert words in complaint(plugin)


def test_a_plugin_that_needs_special_data_is_checked_on_the_data_given(rng):
    model = Ellipsoid(radius="trust")
    with pytest.raises(PluginError, match=r"refused every case.*no extra column 'trust'"):
        testing.check_uncertainty(model)
    data = UncertainData(rng.random((5, 2)), std=0.1, extras={"trust": rng.random(5)})
    testing.check_uncertainty(model, data=data)


def test_the_check_of_another_kind_points_to_the_right_one():
    with pytest.raises(InputError, match="Use `check_kernel`"):
        testing.check_loss(RBF)


def test_the_kit_works_without_pytest_and_without_assertions():
    script = """
import sys
sys.modules["pytest"] = None
from hedgerow import Kernel, testing

class Negative(Kernel):
    name = "negative"
    def gram(self, a, b):
        return -a @ b.T

testing.check_kernel(Negative)
"""
    done = subprocess.run([sys.executable, "-O", "-c", script], capture_output=True, text=True)
    assert "The kernel 'negative' from the module __main__ is no inner product" in done.stderr


def test_a_rotation_must_map_the_correlations_too():
    mixing = np.tril(np.ones((4, 4)))

    class Mixed(Transform):
        name = "mixed"

        def learn(self, data, labels):
            pass

        def apply(self, data):
            return UncertainData(data.mean @ mixing.T, covariance=mixing @ self.of(data) @ mixing.T)

        def of(self, data):
            return data.covariance

    class Independent(Mixed):
        def of(self, data):
            return data.covariance * np.eye(4)

    testing.check_transform(Mixed)
    with pytest.raises(PluginError, match="does not map the spread"):
        testing.check_transform(Independent)
