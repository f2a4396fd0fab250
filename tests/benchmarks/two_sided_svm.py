"""What the SVM gains by keeping the two sides of an error apart, over averaging them.

python tests/benchmarks/two_sided_svm.py [--seeds N]
"""

import warnings

import click
import numpy as np
from printing import markdown

from hedgerow import Model, UncertainClassifier, UncertainData, UncertainRegressor

TRAINING, TESTED, FEATURES = 500, 2000, 5
CASES = [
    ("log_loss", {}),
    ("log_loss", {"uncertainty": "gaussian"}),
    ("log_loss", {"loss": "probit"}),
    ("crps", {}),
    ("crps", {"uncertainty": "gaussian"}),
    ("crps", {"loss": "expected_hinge"}),
]


@click.command(help=__doc__)
@click.option("--seeds", default=10)
def main(seeds):
    warnings.simplefilter("ignore")
    click.echo(markdown([compare(measure, settings, seeds) for measure, settings in CASES]))


def measured(rng):
    """Unit Gaussians with split normal errors of 3 to 1, of which each leans up or down at random.

    Returns the data with both sides, the data with their average, and a noisy linear function of
    the true values.
    """
    true, slopes = rng.normal(size=(TRAINING + TESTED, FEATURES)), rng.normal(size=FEATURES)
    average, up = rng.uniform(0.1, 0.6, true.shape), rng.random(true.shape) < 0.5
    plus = average * np.where(up, 1.5, 0.5)
    minus = 2 * average - plus
    sides = np.where(rng.random(true.shape) * 2 * average < plus, plus, -minus)
    values = true - sides * np.abs(rng.normal(size=true.shape))
    y = rng.normal(true @ slopes / np.linalg.norm(slopes), 0.2)
    return UncertainData(values, minus=minus, plus=plus), UncertainData(values, std=average), y


def trial(measure, settings, seed):
    """The test loss with both sides, and with their average."""
    *versions, y = measured(np.random.default_rng(100 + seed))
    estimator, y = (UncertainRegressor, y) if measure == "crps" else (UncertainClassifier, y > 0)
    calibrate = settings.get("loss") != "probit"
    svm = estimator({"name": "svm", **settings}, calibrate=calibrate, random_state=seed)
    return [
        Model.of(svm.fit(X[:TRAINING], y[:TRAINING])).error(measure, X[TRAINING:], y[TRAINING:])
        for X in versions
    ]


def compare(measure, settings, seeds):
    both, averaged = np.transpose([trial(measure, settings, seed) for seed in range(seeds)])
    ratios = both / averaged
    return {
        "Measure": measure,
        "Settings": ", ".join(f"{name}: {value}" for name, value in settings.items()) or "default",
        "Both sides": f"{both.mean():.4f}",
        "Averaged": f"{averaged.mean():.4f}",
        "Ratio": f"{ratios.mean():.3f} ± {ratios.std(ddof=1) / np.sqrt(seeds):.3f}",
    }


if __name__ == "__main__":
    main()
