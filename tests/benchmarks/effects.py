"""The bias, coverage, efficiency and speed of effects, by simulation.

OMP_NUM_THREADS=1 python tests/benchmarks/effects.py [--only NAME] [--repeats N] [--cache FOLDER]
"""

import timeit
import warnings
from functools import partial
from itertools import product

import click
import numpy as np
from effects_problems import EFFECTS, NOISES, SCATTER, Problem
from joblib import Memory
from printing import markdown

from hedgerow import ClassTarget, NumericTarget, UncertainData, UncertainRegressor
from hedgerow_plugins.learners import ErrorsInVariables, MixtureLearner

BATCH = 10
WIDTHS = (1, 5)
KINDS = {"number": False, "classes": True}


def effects(data, target):
    return ErrorsInVariables().fitted(data, target, 0).effects_


def batch(problem, start):
    """For each fit and feature: the estimate, its 95% interval, and the same of the naive fit."""
    fits = [effects(*problem.draw(seed)) for seed in range(start, start + BATCH)]
    parts = [[f.estimates, *f.ends(0.95), f.naive.estimates, *f.naive.ends(0.95)] for f in fits]
    return np.array(parts)[:, :, 0, :-1]


def likelihood_batch(problem, start):
    """The slopes of the Gaussian likelihood, which is the right one for "Uneven"."""
    corners = UncertainData(np.eye(problem.d + 1, problem.d), std=0.0)
    fits = (
        MixtureLearner(components=1).fitted(*problem.draw(seed), 0)
        for seed in range(start, start + BATCH)
    )
    heights = np.array([fit.predictions(corners).values for fit in fits])
    return heights[:, :-1] - heights[:, -1:]


def held(lower, upper, truth):
    return np.mean((lower <= truth) & (truth <= upper))


def summary(fits):
    """The median estimate of the effect of 1, and how often its interval holds."""
    estimates, lower, upper = fits[:, :3, 0].T
    return f"{np.median(estimates):.2f}, {held(lower, upper, 1):.1%}"


def by_noise(cell):
    columns = list(product(KINDS, WIDTHS))
    return [
        {"Noise": noise} | {f"{kind}, {d}": cell(noise, d, KINDS[kind]) for kind, d in columns}
        for noise in NOISES
    ]


def many_rows(repeat):
    rows = by_noise(lambda noise, d, classes: summary(repeat(Problem(noise, 500, d, classes))))
    for row in rows:
        row["Ignoring it"] = summary(repeat(Problem(row["Noise"], 500, 1))[:, 3:])
    return rows


def few_rows(repeat):
    def cell(noise, d, classes):
        fits = repeat(Problem(noise, 50, d, classes))
        return f"{summary(fits)}, {np.isinf(fits[:, 2, 0]).mean():.0%} unbounded"

    return by_noise(cell)


def bystander(repeat):
    """How often an exact feature with no effect is significant; and when the noise is ignored."""

    def cell(noise, d, classes):
        fits = repeat(Problem(noise, 500, d, classes, bystander=True))[:, :, -1].T
        return f"{1 - held(*fits[1:3], 0):.1%} ({1 - held(*fits[4:], 0):.0%})"

    return by_noise(cell)


def limits(repeat):
    cases = {"Target": (False, "target"), "Feature": (False, "feature")}
    cases["Feature, classes"] = (True, "feature")
    columns = {
        f"{name}, {d}": [repeat(Problem(noise, 500, d, *case)) for noise in NOISES]
        for (name, case), d in product(cases.items(), WIDTHS)
    }
    return [
        {"Noise": noise}
        | {name: summary([*fits, np.concatenate(fits)][k]) for name, fits in columns.items()}
        for k, noise in enumerate([*NOISES, "All"])
    ]


def efficiency(repeat):
    rows = []
    for d in WIDTHS:
        problem = Problem("Uneven", 500, d)
        both = repeat(problem)[:, 0], repeat(problem, likelihood_batch)
        ours, theirs = (np.sqrt(np.mean((slopes - EFFECTS[:d]) ** 2)) for slopes in both)
        errors = {"RMSE": f"{ours:.4f}", "The likelihood's": f"{theirs:.4f}"}
        rows.append({"Features": str(d), **errors, "Ratio": f"{ours / theirs:.2f}"})
    return rows


def odr_batch(problem, start):
    """Our slope and that of orthogonal distance regression, with errors on both axes."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from scipy import odr

    (noise, scatter), slopes = problem, []
    for seed in range(start, start + BATCH):
        rng = np.random.default_rng(seed)
        truth = rng.normal(size=200)
        x_std, y_std = rng.uniform(*noise, (2, 200))
        x, y = rng.normal(truth, x_std), rng.normal(rng.normal(truth, scatter), y_std)
        ours = effects(UncertainData(x[:, None], std=x_std), NumericTarget.of(y, std=y_std))
        theirs = odr.ODR(odr.RealData(x, y, x_std, y_std), odr.unilinear, np.polyfit(x, y, 1))
        slopes.append([ours.estimates[0, 0], theirs.run().beta[0]])
    return np.array(slopes)


def against_odr(repeat):
    rows = []
    for noise, scatter in product([(0.5, 0.5), (0.1, 0.9)], [0.0, 0.5]):
        ours, theirs = np.sqrt(np.mean((repeat((noise, scatter), odr_batch) - 1) ** 2, axis=0))
        case = {"Errors": "{} to {}".format(*noise), "Scatter": str(scatter)}
        rows.append(case | {"RMSE": f"{ours:.4f}", "scipy.odr": f"{theirs:.4f}"})
    return rows


def weak_batch(problem, start):
    """The interval of an effect of 1, whose feature has some reliability."""
    (reliability, classes), ends = problem, []
    for seed in range(start, start + BATCH):
        rng, std = np.random.default_rng(seed), np.sqrt(1 / reliability - 1)
        truth = rng.normal(size=500)
        data = UncertainData(rng.normal(truth, std)[:, None], std=std)
        labels = ClassTarget.of(rng.logistic(truth) > 0)
        target = labels if classes else NumericTarget.of(rng.normal(truth, SCATTER))
        ends.append(effects(data, target).ends(0.95)[:, 0, 0])
    return np.array(ends)


def mostly_noise(repeat):
    def cell(*problem):
        lower, upper = repeat(problem, weak_batch).T
        return f"{held(lower, upper, 1):.1%}, {np.isinf(upper).mean():.0%} unbounded"

    return [
        {"Reliability": str(share)} | {kind: cell(share, flag) for kind, flag in KINDS.items()}
        for share in (0.25, 0.1, 0.02)
    ]


def censored_batch(learner, start):
    """The slope of the predictions, for a line whose lower half of 500 targets are limits."""
    slopes = []
    for seed in range(start, start + BATCH):
        rng = np.random.default_rng(seed)
        truth = rng.normal(size=(500, 1))
        data, y = UncertainData(rng.normal(truth, 0.3), std=0.3), rng.normal(truth[:, 0], SCATTER)
        target = NumericTarget.of(np.maximum(y, 0), limits=-1 * (y < 0))
        predicted = learner.fitted(data, target, 0).predictions(UncertainData(truth, std=0.0))
        slopes.append(np.polyfit(truth[:, 0], predicted.values, 1)[0])
    return np.array(slopes)


def half_censored(repeat):
    return [
        {"Learner": repr(learner), "Mean slope": f"{repeat(learner, censored_batch).mean():.3f}"}
        for learner in (MixtureLearner(components=1), MixtureLearner(), ErrorsInVariables())
    ]


def seconds(run):
    return min(timeit.repeat(run, number=1, repeat=3))


def speed_of_limits(count):
    """The time that `mixture` takes with half of its targets limits, over that with none."""
    rng = np.random.default_rng(0)
    truth, measured, std = NOISES["Uneven"](rng, rng.normal(size=(count, 5)))
    data, y = UncertainData(measured, std=std), rng.normal(truth @ EFFECTS, SCATTER)
    targets = NumericTarget.of(np.maximum(y, 0), limits=-1 * (y < 0)), NumericTarget.of(y)

    def row(components):
        learner = MixtureLearner(components=components)
        censored, whole = (seconds(partial(learner.fitted, data, own, 0)) for own in targets)
        times = {"Limits": f"{censored:.2f} s", "None": f"{whole:.2f} s"}
        return {"`components`": str(components), **times, "Ratio": f"{censored / whole:.2f}"}

    return [row(components) for components in (8, 1)]


def speed(count):
    """The best of three times, against NumPy's least squares on the same table."""

    def row(noise):
        rng = np.random.default_rng(0)
        truth, measured, std = NOISES[noise](rng, rng.normal(size=(count, 10)))
        y, design = rng.normal(truth.sum(axis=1)), np.c_[measured, np.ones(count)]
        data = UncertainData(measured, std=std)
        ours = seconds(lambda: UncertainRegressor("errors_in_variables").fit(data, y).effects())
        theirs = seconds(lambda: np.linalg.lstsq(design, y))
        times = {"Hedgerow": f"{ours:.2f} s", "Least squares": f"{theirs:.2f} s"}
        return {f"Noise, {count:,} x 10": noise, **times, "Ratio": f"{ours / theirs:.1f}"}

    return [row(noise) for noise in ("Even", "Uneven", "25% of the measured value")]


SIMULATIONS = [many_rows, few_rows, bystander, limits, efficiency, against_odr]
TABLES = {table.__name__: table for table in [*SIMULATIONS, mostly_noise, half_censored]}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice([*TABLES, "speed"]), multiple=True)
@click.option("--repeats", default=500)
@click.option("--rows", default=1_000_000, help="The size of the table that is timed.")
@click.option("--cache", help="A folder for the fits, so that a stopped run can go on.")
def main(only, repeats, rows, cache):
    memory = Memory(cache, verbose=0)

    def repeat(problem, fit=batch):
        cached = memory.cache(fit)
        return np.concatenate([cached(problem, start) for start in range(0, repeats, BATCH)])

    for name in only or [*TABLES, "speed"]:
        tables = (
            [speed(rows), speed_of_limits(rows // 200)]
            if name == "speed"
            else [TABLES[name](repeat)]
        )
        click.echo("\n\n".join([name, *map(markdown, tables), ""]))


if __name__ == "__main__":
    main()
