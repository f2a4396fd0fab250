"""How often `native` and `auto` solve hard problems, and whether any certificate is false.

python tests/benchmarks/reliability.py [--first SEED] [--count N] [--task TASK]
"""

from collections import Counter

import click
from joblib import Parallel, delayed
from reliability_problems import TASKS, judge


@click.command(help=__doc__)
@click.option("--first", default=0)
@click.option("--count", default=1000)
@click.option("--task", type=click.Choice(list(TASKS)), default="two classes")
def main(first, count, task):
    seeds, totals = range(first, first + count), Counter()
    judged = Parallel(-1)(delayed(judge)(seed, task) for seed in seeds)
    for seed, findings in zip(seeds, judged, strict=True):
        totals.update(name for name, true in findings.items() if true)
        if failed := [name for name, true in findings.items() if not true]:
            click.echo(f"Seed {seed} ({TASKS[task](seed)[1]}) fails: {', '.join(failed)}.")
    for name in findings:
        click.echo(f"{name}: {totals[name]:,} of {count:,}")


if __name__ == "__main__":
    main()
