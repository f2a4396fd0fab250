"""How much of the loss due to noise comes back if a fifth of the rows have a cell measured again.

    python tests/benchmarks/remeasure.py FOLDER [TABLE ...]

The folder is that of accuracy.py. `auto` is trained on a table, whose test rows are then made three
times as noisy. Measuring a cell again restores it. The loss is the log loss, or for a number the
CRPS. The method was chosen on quasars, tess_toi, chandra_muwclass, quasar_redshift,
exoplanet_radius_reg and boss_photoz_reg, with another seed. Only the last is among the defaults.
"""

import sys
import time
from pathlib import Path

import accuracy_tables as tables
import numpy as np
from printing import markdown
from scipy.special import entr
from threadpoolctl import threadpool_limits

from hedgerow import ClassTarget, Model, UncertainClassifier, UncertainData, UncertainRegressor

TABLES = [
    "wdbc",
    "kepler",
    "acs_county_vote",
    "dwarf_galaxy_abundances",
    "zircon_strata",
    "presolar_sic",
    "vvds_star_galaxy",
    "vvds_photoz",
    "boss_photoz_reg",
    "svi_tract_uninsured",
]
SEED, FACTOR, MAX_ROWS = 100, 3, 1500
LEVELS = (np.arange(19) + 0.5) / 19


def losses(predictions, target):
    if isinstance(target, ClassTarget):
        own = predictions.probabilities[np.arange(len(target)), target.values]
        return -np.log(np.maximum(own, 1e-6))
    misses = target.values[:, None] - predictions.quantiles(LEVELS)
    return 2 * np.maximum(LEVELS * misses, (LEVELS - 1) * misses).mean(axis=1)


def doubts(predictions):
    if predictions.has("probabilities"):
        return entr(predictions.probabilities).sum(axis=1)
    return np.diff(predictions.quantiles(np.array([0.16, 0.84])))[:, 0]


def measured(folder, name):
    """The share that each rule wins back, and the predictions' time that each feature takes."""
    data, target = tables.load(folder, name)
    data = UncertainData(data.mean, std=data.noise.std)
    train, known, clean, truth = tables.split(data, target, "random", SEED)
    clean, truth = clean[:MAX_ROWS], truth[:MAX_ROWS]
    estimator = UncertainClassifier if isinstance(known, ClassTarget) else UncertainRegressor
    model = Model.of(estimator("auto", random_state=SEED).fit(train, known.values))
    noisy = clean.degraded(FACTOR, np.random.default_rng(SEED))
    count, d = noisy.shape

    def restored(j):
        is_own = np.arange(d) == j
        mean, std = np.where(is_own, clean.mean, noisy.mean), np.where(is_own, clean.std, noisy.std)
        return losses(model.predictions(UncertainData(mean, std=std)), truth)

    before = losses(model.predictions(noisy), truth)
    due_to_noise = (before - losses(model.predictions(clean), truth)).sum()
    won = before[:, None] - np.column_stack([restored(j) for j in range(d)])
    can_improve = (clean.std > 0) & ~np.isnan(clean.mean)

    start = time.process_time()
    doubt = doubts(model.predictions(noisy))
    middle = time.process_time()
    # Pooled with the noisy value, a measurement with this error bar has the original's.
    errors = np.where(can_improve, clean.std / np.sqrt(1 - FACTOR**-2), np.nan)
    gains = model.remeasure(noisy, std=errors).to_numpy()
    cost = (time.process_time() - middle) / (middle - start) / d

    def share(of_cells, of_rows=None):
        of_cells = np.where(can_improve, of_cells, -np.inf)
        rows = np.argsort(-(of_cells.max(axis=1) if of_rows is None else of_rows))[: count // 5]
        return won[rows, of_cells[rows].argmax(axis=1)].sum() / due_to_noise

    noisiness = noisy.std / np.nanstd(train.mean, axis=0)
    return {
        "Random cells": won[can_improve].mean() * (count // 5) / due_to_noise,
        "The noisiest cells": share(noisiness),
        "The noisiest cell of the most doubtful rows": share(noisiness, doubt),
        "`remeasure`": share(gains),
    }, cost


def main(folder, *names):
    with threadpool_limits(1):
        results = {name: measured(Path(folder), name) for name in names or TABLES}
    shares, costs = zip(*results.values(), strict=True)
    for label, summary in ("Mean", np.mean), ("Median", np.median):
        pooled = {rule: summary([own[rule] for own in shares]) for rule in shares[0]}
        results[label] = pooled, summary(costs)
    lines = [
        {"Table": name}
        | {rule: f"{share:.0%}" for rule, share in own.items()}
        | {"Predictions' time a feature": f"{cost:.1f}"}
        for name, (own, cost) in results.items()
    ]
    print(markdown(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
