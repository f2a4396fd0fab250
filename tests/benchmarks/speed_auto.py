"""What `auto` costs beside LightGBM, with limits, on two cores, and as the rows grow.

    python tests/benchmarks/speed_auto.py FOLDER [--only peers|limits|cores|growth]...

The folder is that of accuracy.py. All but `cores` run on one thread.
"""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import accuracy_peers as peers
import accuracy_tables as tables
import click
import numpy as np
from printing import markdown
from threadpoolctl import threadpool_limits

from hedgerow import ClassTarget, NumericTarget, UncertainData
from hedgerow_plugins.learners import Auto

CASES = [
    ("quasars", 2000),
    ("quasars", 20_000),
    ("tess_toi", 2000),
    ("kepler", 2000),
    ("quasar_redshift", 2000),
]
PARTS = ["peers", "limits", "cores", "growth"]
PREDICTED_ROWS = 30_000


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(PARTS), default=PARTS)
@click.option("--shrink", default=1, help="Divide the rows by this, for a quick trial.")
def main(folder, only, shrink):
    def cases(chosen):
        return [(name, *rows_of(folder, name, count // shrink)) for name, count in chosen]

    Auto().fitted(*rows_of(folder, "wdbc", 60), 0)  # So that no import is timed.
    if "peers" in only:
        click.echo(markdown([against_peers(*case) for case in cases(CASES)]) + "\n")
    if "limits" in only:
        chosen = cases((name, 2000) for name in tables.NUMBERS[2:])
        click.echo(markdown([with_limits(*case) for case in chosen]) + "\n")
    if "cores" in only:
        click.echo(markdown([on_two_cores(*case) for case in cases(CASES[1:])]) + "\n")
    if "growth" in only:
        click.echo(markdown([growth(count // shrink) for count in (10_000, 100_000)]))


def rows_of(folder, name, count):
    data, target = tables.load(folder, name)
    rows = np.random.default_rng(0).permutation(len(data))[:count]
    return data[rows], target[rows]


def timed(function, *arguments, threads=1):
    """The seconds that it takes, and its result."""
    with threadpool_limits(threads):
        start = time.perf_counter()
        result = function(*arguments)
        return time.perf_counter() - start, result


def case_cells(name, data):
    return {"Table": f"`{name}`", "N x d": f"{len(data):,} x {data.shape[1]}"}


def against_peers(name, data, target):
    fit, fitted = timed(Auto().fitted, data, target, 0)
    search = timed(peers.tuned, data, target, 0)[0]
    new = data[np.arange(PREDICTED_ROWS) % len(data)]
    ours = timed(fitted.predictions, new)[0]
    theirs = timed(peers.reference(data, target, 0), new, None)[0]
    return case_cells(name, data) | {
        "Fit": f"{fit:.1f} s",
        "Over the grid search": f"{fit / search:.2f}",
        "Predicted rows a second": f"{len(new) / ours:,.0f}",
        "Time over bagged LightGBM's": f"{ours / theirs:.2f}",
    }


def with_limits(name, data, target):
    """The lower half of the targets become limits."""
    median = np.median(target.values)
    below = target.values < median
    censored = NumericTarget.of(target.values.clip(median), std=target.std, limits=-1 * below)
    plain, limited = (timed(Auto().fitted, data, own, 0)[0] for own in (target, censored))
    return case_cells(name, data) | {"With limits, over without": f"{limited / plain:.2f}"}


def on_two_cores(name, data, target):
    one, two = (timed(Auto().fitted, data, target, 0, threads=count)[0] for count in (1, 2))
    return case_cells(name, data) | {"Two threads' time over one's": f"{two / one:.2f}"}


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
    return timed(Auto().fitted, data, target, 0)[0]


if __name__ == "__main__":
    main()
