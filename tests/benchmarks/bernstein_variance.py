"""What a known variance gains in Bernstein sets under uniform noise, and how fast they are solved.

python tests/benchmarks/bernstein_variance.py [--only accuracy|speed]
"""

import time
import warnings

import click
import numpy as np
from printing import markdown

from hedgerow import RobustSVC, UncertainData, sets_of
from hedgerow_plugins.uncertainty import Bernstein

EPSILON, FEATURES, SEEDS, DRAWS = 0.1, 30, range(100, 120), 2000


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["accuracy", "speed"]))
def main(only):
    warnings.simplefilter("ignore")
    if only != "speed":
        click.echo(markdown([accuracy(widest) for widest in (0.5, 1, 1.5, 2)]) + "\n")
    if only != "accuracy":
        click.echo(markdown([speed()]))


def measured(rng, count, widest):
    """Unit Gaussians 3 apart, with uniform noise whose half-width varies by feature and by cell."""
    signs, direction = rng.choice([-1, 1], count), rng.normal(size=FEATURES)
    true = rng.normal(1.5 * np.outer(signs, direction / np.linalg.norm(direction)))
    widths = widest * rng.uniform(0.3, 1, FEATURES) * rng.uniform(0.5, 1, true.shape)
    mean = true + rng.uniform(-widths, widths)
    bounds = {"lower": mean - widths, "upper": mean + widths}
    return UncertainData(mean, std=widths / np.sqrt(3), **bounds), signs


def trial(seed, widest, variance):
    """The test error, whether it collapsed, and how often noise breaks the most broken margin."""
    rng, sets = np.random.default_rng(seed), Bernstein(epsilon=EPSILON, variance=variance)
    X, signs = measured(rng, 5300, widest)
    train, y = X[:300], signs[:300]
    model = RobustSVC(sets).fit(train, y)
    w = model.coef_[0]
    scores = y * model.decision_function(train)
    promised = np.minimum(scores - sets_of(train, sets).reach(np.outer(y, w)), 1)
    noise = rng.uniform(-1, 1, (DRAWS, FEATURES)) @ ((train.upper - train.mean) * w).T
    broken = np.mean(scores + y * noise < promised - 1e-9, axis=0).max()
    return 1 - model.score(X[300:], signs[300:]), model.status_ == "collapsed", broken


def accuracy(widest):
    trials = np.array([[trial(seed, widest, known) for seed in SEEDS] for known in (False, True)])
    errors, collapsed, broken = trials.transpose(2, 0, 1)
    gains = 100 * (errors[0] - errors[1])
    return {
        "Largest half-width": f"{widest:g}",
        "Error": " / ".join(f"{100 * each.mean():.1f}" for each in errors),
        "Gain": f"{gains.mean():.2f} ± {gains.std(ddof=1) / np.sqrt(len(gains)):.2f}",
        "Collapsed": " / ".join(f"{100 * each.mean():.0f}" for each in collapsed),
        "Worst violation rate": " / ".join(f"{100 * each.max():.1f}" for each in broken),
    }


def speed():
    X, y = measured(np.random.default_rng(100), 2000, 0.6)
    sets = Bernstein(epsilon=EPSILON, variance=True)
    loose = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-7)
    native = RobustSVC(sets, solver="native")
    clarabel = RobustSVC(sets, solver={"name": "cvxpy", "solver": "CLARABEL", "options": loose})

    def seconds(model, rows=slice(None)):
        start = time.perf_counter()
        model.fit(X[rows], y[rows])
        return time.perf_counter() - start

    seconds(clarabel, slice(20))  # So that no import is timed.
    ours, theirs = np.median([seconds(native) for _ in range(21)]), seconds(clarabel)
    assert native.gap_ <= 1e-6
    assert abs(native.objective_ / clarabel.objective_ - 1) <= 1e-5
    return {
        "N x d": f"2,000 x {FEATURES}",
        "native": f"{1000 * ours:.1f} ms",
        "Clarabel": f"{theirs:.1f} s",
        "Speed-up": f"{theirs / ours:,.0f}x",
    }


if __name__ == "__main__":
    main()
