"""How `auto` does with limits on the target, and with two-sided errors.

    python tests/benchmarks/censoring.py FOLDER [--only PART]... [--seed N]

The folder is that of accuracy.py. Real targets are censored from below, and predictions are scored
against the hidden truth. Each row of a table is printed as soon as it is known.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import accuracy_tables as tables
import click
import numpy as np
import xgboost
from accuracy import FIRST_SEED, auto, class_measures, number_measures
from accuracy_peers import LEVELS, columns
from printing import markdown
from scipy.special import ndtri
from scipy.stats import sem
from threadpoolctl import threadpool_limits

from hedgerow import ClassTarget, NumericTarget, UncertainData
from hedgerow.interfaces.measure import score
from hedgerow_plugins.learners import Auto
from hedgerow_plugins.measures import Coverage

TABLES = ["exoplanet_radius_reg", "svi_tract_uninsured", "boss_photoz_reg", "vvds_photoz"]
#: Its target is a logarithm, which is undone to halve a limit, and for the AFT loss.
LOGARITHMIC = "exoplanet_radius_reg"
MAX_TRAIN, MAX_TEST = 1000, 1500


def detection_limits(values, share, varying, rng):
    """A limit for each value, with `share` of them below. Varying limits are set by chance."""
    if not varying:
        return np.full(len(values), np.quantile(values, share))
    levels = np.clip(share + 0.8 * min(share, 1 - share) * rng.uniform(-1, 1, len(values)), 0, 1)
    return np.quantile(values, levels)


def censored(target, limits):
    below = target.values < limits
    values, std = np.maximum(target.values, limits), np.where(below, 0, target.std)
    return replace(target, values=values, std=std, limits=-below.astype(np.int8))


def censored_split(data, target, share, varying, seed):
    """The training data and its censored target; the test data, its truth, and its limits."""
    train, known, new, truth = tables.split(data, target, "random", seed)
    train, known, new, truth = (
        train[:MAX_TRAIN],
        known[:MAX_TRAIN],
        new[:MAX_TEST],
        truth[:MAX_TEST],
    )
    values, rng = np.concatenate([known.values, truth.values]), np.random.default_rng(seed)
    limits, new_limits = np.split(detection_limits(values, share, varying, rng), [len(known)])
    return train, censored(known, limits), new, truth, new_limits


def substitutes(data, target, logarithmic):
    """The usual ways to be rid of limits, each as data and a target."""
    below, plain = target.limits < 0, replace(target, limits=np.zeros_like(target.limits))
    halves = target.values - np.log10(2) if logarithmic else target.values / 2
    return {
        "Dropped": (data[~below], plain[~below]),
        "The limit": (data, plain),
        "Half of it": (data, replace(plain, values=np.where(below, halves, target.values))),
    }


def aft(data, target, new, logarithmic, seed):
    """XGBoost's log-normal AFT quantiles. Held-out rows choose its width and its rounds."""
    values = 10**target.values if logarithmic else target.values
    floor = values[values > 0].min()
    lower, upper = np.where(target.limits < 0, 0, values.clip(floor)), values.clip(floor)
    table, held = columns(data), target.holdout(0.2, seed)
    train, check = (
        xgboost.DMatrix(table[rows], label_lower_bound=lower[rows], label_upper_bound=upper[rows])
        for rows in (~held, held)
    )
    fits = {}
    for width in np.log(upper).std() * np.array([0.2, 0.35, 0.6, 1, 1.7]):
        settings = {"objective": "survival:aft", "aft_loss_distribution_scale": width}
        settings |= {"eta": 0.1, "max_depth": 4, "nthread": 1, "base_score": np.median(upper)}
        options = {"evals": [(check, "")], "early_stopping_rounds": 20, "verbose_eval": False}
        fits[width] = xgboost.train(settings, train, 500, **options)
    width, booster = min(fits.items(), key=lambda fit: fit[1].best_score)
    rounds = (0, booster.best_iteration + 1)
    medians = booster.predict(xgboost.DMatrix(columns(new)), iteration_range=rounds)
    quantiles = medians[:, None] * np.exp(width * ndtri(LEVELS))
    return np.log10(quantiles) if logarithmic else quantiles


def limits(name, folder, seed):
    """The CRPS of `auto` over each other way's, and how often its 90% intervals hold the truth."""
    for share, varying in [(0.2, False), (0.2, True), (0.5, False), (0.5, True)]:
        split = censored_split(*tables.load(folder, name), share, varying, seed)
        data, target, new, truth, new_limits = split
        predictions = Auto().fitted(data, target, seed).predictions(new)
        ours = predictions.as_measured(truth).quantiles(LEVELS)
        others = {
            way: auto(*training, seed)(new, truth)
            for way, training in substitutes(data, target, name == LOGARITHMIC).items()
        } | {"AFT": aft(data, target, new, name == LOGARITHMIC, seed)}
        crps, covered = number_measures(ours, truth.values)
        above = truth.values >= new_limits
        reported = score(Coverage(), predictions, new, censored(truth, new_limits))
        yield (
            {"Table": name, "Censored": f"{share:.0%}", "Limits": ["one", "by row"][varying]}
            | {k: f"{crps / number_measures(q, truth.values)[0]:.3f}" for k, q in others.items()}
            | {"Covered": f"{covered:.1f}", "Reported": f"{100 * reported:.1f}"}
            | {"Above limits": f"{number_measures(ours[above], truth.values[above])[1]:.1f}"}
        )


def line(folder, seed):
    """The slope of the predicted means, where y = 2 x + noise and half the targets are limits."""
    slopes, grid = [], np.linspace(-1.5, 1.5, 31)
    for repeat in range(10):
        rng = np.random.default_rng([seed, repeat])
        x = rng.normal(size=(400, 1))
        target = censored(NumericTarget.of(rng.normal(2 * x[:, 0], 1)), 0.0)
        fitted = Auto().fitted(UncertainData(rng.normal(x, 0.3), std=0.3), target, seed)
        found = fitted.predictions(UncertainData(grid[:, None], std=0.3)).values
        slopes.append(np.polyfit(grid, found, 1)[0] * (1 + 0.3**2) / 2)
    yield {"Slope over the true one": f"{np.mean(slopes):.3f} ± {sem(slopes):.3f}"}


def lopsided(numeric, seed):
    """Four features whose errors are three times as wide on one side, chosen at random."""
    rng = np.random.default_rng(seed)
    x, size = rng.normal(size=(2500, 4)), rng.lognormal(-0.7, 0.5, (2500, 4))
    plus = size * rng.choice([0.5, 1.5], x.shape)
    minus = 2 * size - plus
    sides = np.where(rng.random(x.shape) < plus / (plus + minus), plus, -minus)
    y = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] / 2 + rng.normal(0, 0.2, len(x))
    data = UncertainData(x - sides * np.abs(rng.normal(size=x.shape)), minus=minus, plus=plus)
    return data, NumericTarget.of(y) if numeric else ClassTarget.of(y > 0)


def two_sided(folder, seed):
    """The log loss or the CRPS with both sides kept, over that with the sides averaged."""
    problems = {
        "Simulated classes": lopsided(False, seed),
        "Simulated number": lopsided(True, seed),
    }
    for name in ("kepler", "presolar_sic"):
        problems[name] = tables.load(folder, name, two_sided=True)
    for name, (data, target) in problems.items():
        train, known, new, truth = tables.split(data, target, "random", seed)
        averaged = (UncertainData(own.mean, std=own.std) for own in (train, new))
        ratio = loss(train, new, known, truth, seed) / loss(*averaged, known, truth, seed)
        yield {"Table": name, "Two sides over their average": f"{ratio:.3f}"}


def loss(data, new, target, truth, seed):
    found = auto(data, target, seed)(new, truth)
    if target.kind == "numbers":
        return number_measures(found, truth.values)[0]
    return class_measures(found, truth.values)[1]


PARTS = {name: partial(limits, name) for name in TABLES} | {"line": line, "two-sided": two_sided}


@click.command(help=__doc__)
@click.argument("folder", envvar="HEDGEROW_DATA", default=".", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)), default=PARTS)
@click.option("--seed", default=FIRST_SEED)
def main(folder, only, seed):
    with threadpool_limits(1):
        for part in only:
            for index, row in enumerate(PARTS[part](folder, seed)):
                click.echo(markdown([row]).splitlines()[-1] if index else f"\n{markdown([row])}")


if __name__ == "__main__":
    main()
