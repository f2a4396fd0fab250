"""How much faster `native` fits than Clarabel, on the joint program and on the tube.

python tests/benchmarks/speed_programs.py [--only joint|tube]
"""

import statistics
import time
import warnings
from functools import partial

import click
from printing import markdown
from speed_data import MODELS, dataset

from hedgerow import RobustSVC, RobustSVR

PROGRAMS = {
    "joint": (partial(RobustSVC, multiclass="joint"), "five classes"),
    "tube": (partial(RobustSVR, intervals=False), "numbers"),
}
# Clarabel gets the loosest tolerance at which it reaches the optimum to 1e-6.
CLARABEL = {
    "name": "cvxpy",
    "solver": "CLARABEL",
    "options": dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-7),
}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(list(PROGRAMS)))
def main(only):
    warnings.simplefilter("ignore")
    programs = [only] if only else PROGRAMS
    kinds = ("ellipsoid", "box", "bernstein")
    click.echo(markdown([compare(program, kind) for program in programs for kind in kinds]))


def cpu_seconds(model, X, y):
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def compare(program, kind):
    estimator, target = PROGRAMS[program]
    native, general = (estimator(MODELS[kind], solver=solver) for solver in ("native", CLARABEL))
    general.fit(*dataset("ellipsoid" if kind == "ellipsoid" else "box", 50, 5, target))  # Imports.
    X, y = dataset(kind, 2000, 30, target)
    times = [cpu_seconds(native, X, y) for _ in range(4)]
    slow = cpu_seconds(general, X, y)
    times += [cpu_seconds(native, X, y) for _ in range(3)]  # Again, since a machine's speed drifts.

    assert native.gap_ <= 1e-6
    assert abs(native.objective_ / general.objective_ - 1) <= 2e-6
    quick = statistics.median(times)
    row = {
        "Program": program,
        "Sets": kind + ", collapsed" * (native.status_ == "collapsed"),
        "native": f"{1000 * quick:.0f} ms",
        "Steps": str(native.n_iter_),
        "Clarabel": f"{slow:.1f} s",
        "Speed-up": f"{slow / quick:,.0f}x",
    }
    click.echo(", ".join(row.values()), err=True)
    return row


if __name__ == "__main__":
    main()
