"""What `auto` costs beside a LightGBM grid search, how it grows, and what `predict` needs.

    python tests/benchmarks/speed_auto.py FOLDER [--only grid|growth|predict]

The folder is that of accuracy.py. Everything runs on one thread.
"""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import accuracy_peers as peers
import accuracy_tables as tables
import click
import numpy as np
import pandas as pd
from printing import markdown
from threadpoolctl import threadpool_limits

from hedgerow import ClassTarget, Model, NumericTarget, UncertainClassifier, UncertainData
from hedgerow.cli import main as hedgerow
from hedgerow_plugins.learners import Auto

GRID_CASES = [("quasars", 2000), ("quasars", 20_000), ("tess_toi", 2000), ("kepler", 2000)]
PREDICTED_ROWS, BLOCK = 5_000_000, 250_000


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(["grid", "growth", "predict"]))
def main(folder, only):
    if only in (None, "grid"):
        click.echo(markdown([against_grid(folder, *case) for case in GRID_CASES]) + "\n")
    if only in (None, "growth"):
        click.echo(markdown([growth(count) for count in (10_000, 100_000)]) + "\n")
    if only in (None, "predict"):
        click.echo(markdown([prediction()]))


def seconds(function, *arguments):
    with threadpool_limits(1):
        start = time.process_time()
        function(*arguments)
        return time.process_time() - start


def against_grid(folder, name, count):
    data, target = tables.load(folder, name)
    rows = np.random.default_rng(0).permutation(len(data))[:count]
    data, target = data[rows], target[rows]
    Auto().fitted(data[:200], target[:200], 0)  # So that no import is timed.
    ours, theirs = (seconds(fit, data, target, 0) for fit in (Auto().fitted, peers.tuned))
    return {
        "Table": f"`{name}`",
        "N x d": f"{count:,} x {data.shape[1]}",
        "`auto`": f"{ours:.1f} s",
        "Grid search": f"{theirs:.1f} s",
        "Ratio": f"{ours / theirs:.2f}",
    }


def sample(count, width, seed=0):
    """Measurements with uneven errors, and a number that is a curved function of the truth."""
    rng = np.random.default_rng(seed)
    truth, std = rng.normal(size=(count, width)), rng.lognormal(-1.5, 0.7, (count, width))
    number = truth[:, 0] * truth[:, 1] + np.sin(2 * truth[:, 2]) + truth[:, 3:].sum(axis=1) / width
    return UncertainData(rng.normal(truth, std), std=std), number


def alone(function, *arguments):
    """The function's seconds, and the peak memory in GB of a process that does nothing else."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def _with_peak(function, *arguments):
    return function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def growth(count):
    row = {"N x d": f"{count:,} x 20"}
    for kind in ("Classes", "A number"):
        row[kind] = "{:.0f} s, {:.2f} GB".format(*alone(_fit, count, kind))
    return row


def _fit(count, kind):
    data, number = sample(count, 20)
    target = ClassTarget.of(number > 0) if kind == "Classes" else NumericTarget.of(number)
    return seconds(Auto().fitted, data, target, 0)


def frame(count, seed):
    data, number = sample(count, 5, seed)
    names = [f"x{j}{suffix}" for suffix in ("", "_err") for j in range(5)]
    return pd.DataFrame(np.hstack([data.mean, data.std]).round(4), columns=names), number > 0


def prediction():
    with tempfile.TemporaryDirectory() as folder:
        model, table, out = (f"{folder}/{name}" for name in ("model.json", "new.csv", "out.csv"))
        known, labels = frame(2000, 0)
        data = UncertainData.from_frame(known, columns={"std": "{}_err"})
        Model.of(UncertainClassifier("auto", random_state=0).fit(data, labels)).save(model)
        for block in range(PREDICTED_ROWS // BLOCK):
            frame(BLOCK, 1 + block)[0].to_csv(table, mode="a", header=not block, index=False)
        elapsed, peak = alone(_predict, ["predict", model, table, "--out", out])
    return {"Rows": f"{PREDICTED_ROWS:,}", "Time": f"{elapsed:.0f} s", "Peak": f"{peak:.2f} GB"}


def _predict(arguments):
    return seconds(lambda: hedgerow(arguments, standalone_mode=False))


if __name__ == "__main__":
    main()
