"""`hedgerow check`, and the first half of `hedgerow run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from hedgerow.config.loading import Experiment
    from hedgerow.experiment.plan import Plan

config_argument = click.argument("config", type=click.Path(dir_okay=False, path_type=Path))
set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a key of the config, such as models.svm.C=10. May be repeated.",
)


@click.command("check")
@config_argument
@set_option
def command(config: Path, assignments: Sequence[str]) -> None:
    """Validate a config and its data, and count the fits."""
    checked_plan(config, assignments)
    click.echo(f"{config} is ready to run.")


def checked_plan(config: Path, assignments: Sequence[str]) -> tuple["Experiment", "Plan"]:
    """Load and check an experiment, and say what it holds."""
    from hedgerow.config.loading import load_experiment
    from hedgerow.experiment.plan import make_plan
    from hedgerow.experiment.preflight import preflight

    experiment = load_experiment(config, assignments)
    plan = make_plan(experiment)
    lines = []
    for study in plan.studies:
        (count, features), knowledge = study.dataset.data.shape, study.dataset.data.knowledge
        known, target = " and ".join(sorted(knowledge)) or "no uncertainty", study.target.describe()
        lines += [f"{count:,} examples of {features:,} features, with {known}: {target}."]
        lines += study.notes
    click.echo("\n".join(dict.fromkeys(lines)))
    preflight(plan, experiment.document)
    rows = sum(len(study.models) for study in plan.studies)
    click.echo(
        f"{plan.count_fits():,} fits, for {rows:,} {'row' if rows == 1 else 'rows'} of results."
    )
    return experiment, plan
