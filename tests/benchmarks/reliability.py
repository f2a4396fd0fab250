"""How often `native` and `auto` solve hard problems, and whether any certificate is false.

python tests/benchmarks/reliability.py [--first SEED] [--count N]
"""

from collections import Counter

import click
from joblib import Parallel, delayed
from reliability_problems import hard_problem, judge


@click.command(help=__doc__)
@click.option("--first", default=0)
@click.option("--count", default=1000)
def main(first, count):
    seeds, totals = range(first, first + count), Counter()
    for seed, findings in zip(seeds, Parallel(-1)(map(delayed(judge), seeds)), strict=True):
        totals.update(name for name, true in findings.items() if true)
        if failed := [name for name, true in findings.items() if not true]:
            click.echo(f"Seed {seed} ({hard_problem(seed)[1]}) fails: {', '.join(failed)}.")
    for name in findings:
        click.echo(f"{name}: {totals[name]:,} of {count:,}")


if __name__ == "__main__":
    main()
