"""An EM step against pyGMMis and astroML, and the worth of limits.

pip install pygmmis astroML
OMP_NUM_THREADS=1 python tests/benchmarks/deconvolution.py [--only speed|limits]
"""

import os
import time

import click
import numpy as np
from printing import markdown

from hedgerow import UncertainData
from hedgerow_plugins.deconvolution import Measurements, Mixture, fit_mixture
from hedgerow_plugins.deconvolution.mixture_em import Penalty, em_step
from hedgerow_plugins.transforms import Denoise

#: Examples, features and components.
SIZES = [(20_000, 5, 8), (10_000, 12, 4)]


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["speed", "limits"]))
def main(only):
    if only in (None, "speed"):
        click.echo(markdown([speeds(*size) for size in SIZES]) + "\n")
    if only in (None, "limits"):
        click.echo(markdown([censored(components) for components in (1, 4)]) + "\n")


def clusters(rng, count, d, k):
    """True values around k centres, with correlated features."""
    mixing = (np.eye(d) + 0.5 * rng.normal(size=(d, d))) / np.sqrt(1 + d / 4)
    centres = 1.5 * rng.normal(size=(k, d))
    return (centres[rng.integers(k, size=count)] + rng.normal(size=(count, d))) @ mixing


def speeds(count, d, k):
    """CPU seconds for a step, workers included. All three must reach the same means."""
    rng = np.random.default_rng(0)
    std = rng.uniform(0.1, 1, (count, d))
    data = UncertainData(rng.normal(clusters(rng, count, d, k), std), std=std)
    start = fit_mixture(Measurements.of(data), k, steps=1)
    seconds = {}
    for run, steps in [(hedgerow, 30), (pygmmis, 6), (astroml, 1)]:
        run(start, data[:100], 1)  # Imports are not timed.
        # A difference between two runs leaves out the cost of setting up.
        (short, reached), (long, _) = (timed(run, start, data, n) for n in (1, 1 + steps))
        np.testing.assert_allclose(reached, hedgerow(start, data, 1), atol=1e-5)
        seconds[run] = (long - short) / steps
    ratio = min(seconds[pygmmis], seconds[astroml]) / seconds[hedgerow]
    return {
        "Examples x features, components": f"{count:,} x {d}, {k}",
        "Hedgerow": f"{seconds[hedgerow]:.3f} s",
        "pyGMMis": f"{seconds[pygmmis]:.2f} s",
        "astroML": f"{seconds[astroml]:.2f} s",
        "Speed over the faster": f"{ratio:.0f}x",
    }


def timed(run, *arguments):
    def cpu():
        return time.process_time() + os.times().children_user + os.times().children_system

    times = []
    for _ in range(3):
        before, result = cpu(), run(*arguments)
        times.append(cpu() - before)
    return min(times), result


def hedgerow(mixture: Mixture, data, steps):
    count, d = data.shape
    seen = Measurements.of(data)
    for _ in range(steps):
        mixture, _ = em_step(mixture, seen, np.ones(count), Penalty(np.eye(d), 0))
    return mixture.means


def pygmmis(mixture, data, steps):
    from pygmmis import GMM, fit

    model = GMM(*mixture.means.shape)
    model.amp[:], model.mean[:], model.covar[:] = vars(mixture).values()
    fit(model, data.mean, np.array(data.covariance), init_method="none", maxiter=steps, tol=0)
    return model.mean


def astroml(mixture, data, steps):
    from astroML.density_estimation import XDGMM

    model, noise = XDGMM(len(mixture.weights)), np.array(data.covariance)
    model.alpha, model.mu, model.V = vars(mixture).values()
    for _ in range(steps):
        model._EMstep(data.mean, noise)
    return model.mu


def censored(components):
    """The error of denoised values when the lowest third of each feature is reported as a limit."""
    errors = {"As limits": [], "Dropped": [], "As values": []}
    for seed in range(10):
        rng = np.random.default_rng(seed)
        truth = clusters(rng, 2000, 5, 3)
        measured = rng.normal(truth, 0.3)
        floor = np.quantile(measured, 1 / 3, axis=0)
        below, reported = measured < floor, np.maximum(measured, floor)
        readings = [
            (reported, -1 * below),
            (np.where(below, np.nan, measured), None),
            (reported, None),
        ]
        for found, (values, limits) in zip(errors.values(), readings, strict=True):
            data = UncertainData(values, std=0.3, limits=limits)
            estimates = Denoise(components=components).fit(data[:1000]).transform(data[1000:]).mean
            found.append(np.sqrt(np.mean((estimates - truth[1000:]) ** 2)))
    return {"`components`": str(components)} | {k: f"{np.mean(v):.2f}" for k, v in errors.items()}


if __name__ == "__main__":
    main()
