"""How much faster `native` fits than the general solvers, and how it scales.

python tests/benchmarks/speed.py [--only general|scale]
"""

import math
import multiprocessing
import statistics
import time
import tracemalloc
import warnings

import click
import cvxpy
from printing import markdown
from sklearn.svm import LinearSVC
from speed_data import MODELS, arrays, dataset

from hedgerow import RobustSVC, SolverError, UncertainData

AXIS_ALIGNED = ("ellipsoid", "box", "bernstein")
#: The sets to time, by N x d.
CASES = {
    (2000, 30): (*AXIS_ALIGNED, "covariance"),
    (10_000, 50): AXIS_ALIGNED,
    (80, 1000): AXIS_ALIGNED,
}
#: Each general solver's tolerances, and the values to try for them, loosest and so quickest first.
TOLERANCES = {
    "CLARABEL": (["tol_gap_abs", "tol_gap_rel", "tol_feas"], [1e-7, 1e-9]),
    "SCS": (["eps_abs", "eps_rel"], [1e-4, 1e-5, 1e-6, 1e-7, 1e-8]),
    "ECOS": (["abstol", "reltol", "feastol"], [1e-7, 1e-9]),
    "QOCO": (["abstol", "reltol"], [1e-7, 1e-9]),
}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["general", "scale"]))
def main(only):
    warnings.simplefilter("ignore")
    if only != "scale":
        rows = [against_general(kind, *size) for size, kinds in CASES.items() for kind in kinds]
        click.echo(markdown(rows) + "\n")
    if only != "general":
        click.echo(markdown([at_scale(kind) for kind in AXIS_ALIGNED]))


def timed(model, X, y):
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def median_time(model, X, y):
    """Of at least three fits, and as many as take two seconds."""
    times = []
    while len(times) < 3 or sum(times) < 2:
        times.append(timed(model, X, y))
    return statistics.median(times)


def native(kind):
    return RobustSVC(uncertainty=MODELS[kind], solver="native")


def against_general(kind, n, d):
    (X, y), model = dataset(kind, n, d), native(kind)
    medians = [median_time(model, X, y)]
    assert model.gap_ <= 1e-6
    times, best = {}, math.inf
    for solver in (name for name in TOLERANCES if name in cvxpy.installed_solvers()):
        times[solver] = general_time(solver, kind, X, y, model.objective_, limit=best)
        best = min(times["CLARABEL"], times.get("SCS", math.inf))
        medians.append(median_time(model, X, y))  # In turns, since a machine's speed drifts.
    seconds = statistics.median(medians)
    row = {
        "N x d": f"{n:,} x {d:,}",
        "Sets": kind,
        "native": f"{1000 * seconds:.1f} ms",
        **{name: f"{t:.2f} s" if t < math.inf else "slower" for name, t in times.items()},
        "Speed-up": f"{best / seconds:,.0f}x",
    }
    click.echo(", ".join(row.values()), err=True)
    return row


def general_time(solver, kind, X, y, optimum, limit):
    """The time of its first fit to reach the optimum to 1e-6; infinite if that is past `limit`."""
    names, tolerances = TOLERANCES[solver]
    for tolerance in tolerances:
        spec = {"name": "cvxpy", "solver": solver, "options": dict.fromkeys(names, tolerance)}
        model = RobustSVC(uncertainty=MODELS[kind], solver=spec)
        model.fit(*dataset(kind, 10, 2))  # So that no import is timed.
        with multiprocessing.get_context("fork").Pool(1) as pool:  # A process can be stopped.
            try:
                attempt = pool.apply_async(_attempt, (model, X, y))
                seconds, objective = attempt.get(min(1.2 * limit + 0.5, 3600))
            except (multiprocessing.TimeoutError, SolverError):
                break
        if objective <= optimum * (1 + 1e-6):
            return seconds
    return math.inf


def _attempt(model, X, y):
    return timed(model, X, y), model.objective_


def at_scale(kind):
    X, y = dataset(kind, 100_000, 50)
    seconds = median_time(native(kind), X, y)
    plain = LinearSVC(loss="hinge", max_iter=10**8, random_state=0)
    plain_seconds = timed(plain, X.mean, y)

    fields, y = arrays(kind, 1_000_000, 50)
    X, size = UncertainData(**fields), sum(array.nbytes for array in fields.values())
    large = timed(native(kind), X, y)
    tracemalloc.start()
    native(kind).fit(UncertainData(**fields), y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {
        "Sets": kind,
        "100,000 x 50": f"{seconds:.2f} s",
        "LinearSVC": f"{plain_seconds:.2f} s",
        "Ratio": f"{seconds / plain_seconds:.2f}",
        "1,000,000 x 50": f"{large:.1f} s",
        "Growth": f"{large / seconds:.1f}x",
        "Peak memory, with the input": f"{1 + peak / size:.2f}x",
    }


if __name__ == "__main__":
    main()
