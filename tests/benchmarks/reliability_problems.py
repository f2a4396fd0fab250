"""Seeded problems that are hard for a solver: badly scaled, degenerate or collapsing."""

import contextlib
from dataclasses import replace

import numpy as np

from hedgerow import (
    AxisSpread,
    BoxEllipsoids,
    Boxes,
    Ellipsoids,
    FactorSpread,
    JointProblem,
    Points,
    Problem,
    SolverError,
    TwoSidedEllipsoids,
)
from hedgerow.svm.solve import ask, solve
from hedgerow_plugins.losses import WorstCaseHinge
from hedgerow_plugins.solvers import Auto, Clarabel, Native

SHAPES = ("points", "spheres", "diagonal", "shared", "full", "low-rank", "box", "bernstein")


def judge(seed, task="two classes"):
    """What should be true of this problem, and whether it is."""
    problem, _ = TASKS[task](seed)
    native = ask(Native(), problem)
    planes = [native]
    with contextlib.suppress(SolverError):
        planes.append(ask(Clarabel(), problem))
    least = min(problem.objective(plane.w, plane.b) for plane in planes)
    certified = solve(problem, Native()).converged
    return {
        "native certifies": certified,
        "auto solves": certified or solve(problem, Auto()).converged,  # It tries `native` first.
        "Clarabel gives a hyperplane": len(planes) == 2,
        "the lower bound is true": problem.gap(least, native.lower_bound) >= -1e-9,
    }


def drawn_size(rng, most_features=100):
    """A problem's examples and features, which are the first draws from its seed."""
    return round(_log_uniform(rng, 4, 500)), round(_log_uniform(rng, 1, most_features))


def hard_problem(seed, most_features=100):
    """The problem, and a line that describes it. Seeds take the shapes in turn."""
    rng = np.random.default_rng(seed)
    shape = SHAPES[seed % len(SHAPES)]
    n, d = drawn_size(rng, most_features)
    traits = [
        trait
        for trait in ("scaled", "separable", "repeated", "both labels", "100:1", "unknown", "exact")
        if rng.random() < (0.5 if trait == "scaled" else 0.25)
    ]

    signs = np.where(rng.random(n) < (0.01 if "100:1" in traits else 0.5), 1.0, -1.0)
    signs[:2] = 1, -1
    direction = rng.normal(size=d)
    distance = 6 if "separable" in traits else rng.uniform(0, 2)
    mean = rng.normal(size=(n, d)) + distance * np.outer(
        signs, direction / np.hypot.reduce(direction)
    )
    width = 0.0 if rng.random() < 0.05 else _log_uniform(rng, 1e-3, 10)
    widths = width * rng.uniform(0.1, 1, (n, d))
    if "exact" in traits:
        widths *= (rng.random((n, 1)) < 0.7) * (rng.random(d) < 0.7)
    if "unknown" in traits:
        widths[rng.integers(n, size=3), rng.integers(d, size=3)] = 1e6
    if "repeated" in traits:
        rows = np.r_[0, 1, rng.integers(n // 2, size=n - 2)]
        mean, widths, signs = mean[rows], widths[rows], signs[rows]
    if "both labels" in traits:
        mean[1], widths[1] = mean[0], widths[0]
    scales = _log_uniform(rng, 1e-2, 1e3, d) if "scaled" in traits else np.ones(d)
    sets = _sets(rng, shape, (mean - mean.mean(axis=0)) * scales, widths * scales)

    costs = _log_uniform(rng, 0.1, 10, n) if rng.random() < 0.25 else np.ones(n)
    margins, norm_bound = np.ones(n), None
    if (draw := rng.random()) < 0.3 and shape == "spheres" and sets.radius.any():
        sets, margins, norm_bound, form = Points(sets.centres), sets.radius, 1.0, "margin: radius"
    elif draw > 0.7:
        norm_bound = _log_uniform(rng, 1e-2, 200)
        form = f"norm_bound {norm_bound:.2g}"
    else:
        costs *= (c := _log_uniform(rng, 1e-3, 1e4))
        form = f"C {c:.2g}"
    problem = Problem(
        sets=sets,
        signs=signs,
        costs=costs,
        margins=margins,
        loss=WorstCaseHinge(),
        norm_bound=norm_bound,
    )
    return problem, ", ".join([f"{shape} {n} x {d}", f"width {width:.2g}", form, *traits])


def hard_joint_problem(seed):
    """The same, with up to 30 features, and with its negative class cut into two to five."""
    problem, line = hard_problem(seed, most_features=30)
    rng, last = np.random.default_rng(seed), problem.sets.centres[:, -1]
    blurred = last + rng.choice([0, 0.5]) * last.std() * rng.normal(size=len(last))
    parts = blurred.argsort().argsort() * rng.integers(2, 6) // len(last)
    labels = np.unique(np.where(problem.signs > 0, -1, parts), return_inverse=True)[1]
    fields = {name: value for name, value in vars(problem).items() if name != "signs"}
    return JointProblem(labels=labels, **fields), f"{line}, {labels.max() + 1} classes"


def hard_tube(seed):
    """The same sets, with a number for each: from 1e-2 to 1e3 in size, exact to noisy."""
    problem, line = hard_problem(seed)
    rng, centres = np.random.default_rng(seed), problem.sets.centres
    n, d = centres.shape
    slopes = rng.normal(size=d) / np.sqrt(d) / (centres.std(axis=0) + 1e-9)
    y = centres @ slopes + rng.choice([0, 0.1, 1]) * rng.normal(size=n)
    y *= _log_uniform(rng, 1e-2, 1e3)
    twice, signs = np.tile(np.arange(n), 2), np.repeat([1.0, -1.0], n)
    margins = signs * y[twice] - rng.choice([0, 0.1, 1]) * y.std()
    sets, costs = problem.sets.take(twice), problem.costs[twice]
    return replace(problem, sets=sets, signs=signs, costs=costs, margins=margins), line


def hard_two_sided(seed):
    """The diagonal ellipsoids and the Bernstein sets, with other scales upward than downward."""
    shape = ("diagonal", "bernstein")[seed % 2]
    problem, line = hard_problem(len(SHAPES) * seed + SHAPES.index(shape))
    rng, sets = np.random.default_rng(seed), problem.sets
    shares = rng.uniform(-0.1, 1.1, sets.centres.shape).clip(0, 1)  # Some sides are 0.
    if shape == "diagonal":
        std = sets.spread.std
        sets = TwoSidedEllipsoids(sets.centres, std * shares, std * (1 - shares), sets.radius)
    else:
        bounds = sets.centres - sets.below, sets.centres + sets.above
        sets = BoxEllipsoids.bernstein(sets.centres, *bounds, sets.radius, shares * sets.scales)
    return replace(problem, sets=sets), line


TASKS = {
    "two classes": hard_problem,
    "joint": hard_joint_problem,
    "tube": hard_tube,
    "two sides": hard_two_sided,
}


def _sets(rng, shape, mean, widths):
    n, d = mean.shape
    if shape == "points":
        return Points(mean)
    if shape == "spheres":
        return Ellipsoids.spheres(mean, widths[:, rng.integers(d)])
    if shape == "box":
        return Boxes(mean, widths)
    if shape == "bernstein":
        position = rng.uniform(-1.1, 1.1, (n, d)).clip(-1, 1)  # Some means lie on a bound.
        lower, upper = mean - (1 + position) * widths, mean + (1 - position) * widths
        return BoxEllipsoids.bernstein(mean, lower, upper, rng.uniform(0.1, 4))
    radius = rng.uniform(0.5, 3, n)
    if shape == "diagonal":
        return Ellipsoids(mean, AxisSpread(widths), radius)
    if shape == "shared" and rng.random() < 0.3:
        return Ellipsoids(mean, AxisSpread(widths[:1]), radius)
    count = 1 if shape == "shared" else n
    rank = {"full": d, "shared": rng.integers(1, d + 1), "low-rank": rng.integers(1, 4)}[shape]
    factors = rng.normal(size=(count, rank, d)) / np.sqrt(rank) * widths[:count, None]
    return Ellipsoids(mean, FactorSpread(factors), radius)


def _log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))
