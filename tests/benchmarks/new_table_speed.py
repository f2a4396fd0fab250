"""What comparing a table adds to the time that `auto` takes to predict it.

    python tests/benchmarks/new_table_speed.py FOLDER [--rows N] [--only TABLE]...

FOLDER is as for accuracy.py. Each table's rows are repeated, and each time is the least of three.
"""

import time
import timeit
from dataclasses import replace
from pathlib import Path

import click
import new_table_cases as cases
import numpy as np
from printing import markdown
from threadpoolctl import threadpool_limits

from hedgerow_plugins.learners import Auto

TABLES = ["quasars", "vvds_photoz", "kepler", "acs_county_vote"]


def seconds(function):
    return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=3))


def timed(folder, name, rows):
    case = cases.Case.of(*cases.load(folder, name), "like", 0)
    model, table = case.training.fit(Auto(), 0), case.data[np.arange(rows) % len(case.data)]
    bare = replace(model, training=replace(model.training, summary=None))
    without = seconds(lambda: bare.explain(table))
    comparing = seconds(lambda: model.compare(table).summary)
    return {
        "Table": f"`{name}`",
        "N x d": f"{rows:,} x {table.shape[1]}",
        "Predicting": f"{without:.2f} s",
        "Comparing": f"{comparing:.2f} s",
        "Ratio": f"{comparing / without:.2f}",
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--rows", default=100_000)
@click.option("--only", multiple=True)
def main(folder, rows, only):
    with threadpool_limits(1):
        click.echo(markdown([timed(folder, name, rows) for name in only or TABLES]))


if __name__ == "__main__":
    main()
