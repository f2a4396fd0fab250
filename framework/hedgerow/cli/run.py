"""`hedgerow run`, and the same from Python."""

import gc
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

import click

from hedgerow.cli.check import checked_plan, config_argument, set_option
from hedgerow.cli.streams import any_text_printable
from hedgerow.errors import InputError
from hedgerow.progress_bars import progress_bar

if TYPE_CHECKING:
    from hedgerow.experiment.folder import OutputFolder
    from hedgerow.experiment.results import Results
    from hedgerow.experiment.runner import Progress
    from hedgerow.tracking.store import Store

#: From this many fits on, they last long enough for an idle core to create a new store meanwhile.
_LONG_RUN = 500

tracking_option = click.option(
    "--tracking-uri", metavar="URI", help="Default: MLFLOW_TRACKING_URI, or ./mlflow.db."
)


@click.command("run")
@config_argument
@set_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. Default: results/<name>.",
)
@click.option("--jobs", default=1, metavar="N", help="Worker processes; -1 for one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@tracking_option
@click.option("--fresh", is_flag=True, help="Do every fit again, even those already finished.")
@click.option("--fail-fast", is_flag=True, help="Stop at the first fit that fails.")
def command(config: Path, assignments: Sequence[str], **options: Any) -> None:
    """Run an experiment, print the comparison, and log it to MLflow."""
    # macOS's BLAS can be held to one thread only so, and only before NumPy is imported.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    with interruptible("Stopped. Finished fits are kept: the same command resumes."):
        summary = run(config, *assignments, **options)
    if (summary["status"] == "failed").any():
        raise SystemExit(1)


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Let neither a plugin's `sys.exit` nor a character that cannot be printed end the caller."""
    from hedgerow.plugin.blame import blamed

    try:
        with any_text_printable():
            yield
    except SystemExit as stop:
        raise blamed(stop) or stop from None


@_as_a_command()
def run(
    config: str | PathLike[str],
    *assignments: str,
    out: str | PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    tracking_uri: str | None = None,
    fresh: bool = False,
    fail_fast: bool = False,
) -> Any:
    """Do what `hedgerow run` does, with the plugins that this process has registered.

    Parameters
    ----------
    config : the YAML file.
    *assignments : changes to its keys, as for `--set`, such as "models.svm.C=10".
    out : the folder for the results. Default: `results/<name>`.
    jobs : the number of worker processes; -1 for one per core.
    scheduler : the address of a Dask cluster to run on.
    tracking_uri : the MLflow store. Default: MLFLOW_TRACKING_URI, or `mlflow.db`.
    fresh : whether to do every fit again, even those already finished.
    fail_fast : whether to stop at the first fit that fails.

    Returns
    -------
    The table of `summary.csv`, as a DataFrame.
    """
    from hedgerow.experiment.folder import OutputFolder
    from hedgerow.experiment.follow_up import follow_up
    from hedgerow.experiment.outputs import summary_table
    from hedgerow.experiment.results import Results, file_name
    from hedgerow.experiment.runner import run_plan
    from hedgerow.tracking import database
    from hedgerow.tracking.store import Store

    if jobs == 0:
        raise InputError("`jobs` is 0. Give 1 or more, or -1 for one per core.")
    store = Store.at(tracking_uri)
    experiment, plan = checked_plan(Path(config), assignments)
    store.check(experiment.name)
    if store.path and jobs == 1 and plan.count_fits() >= _LONG_RUN:
        database.ensure_soon(store.path)
    folder = OutputFolder(Path(out or Path("results", file_name(experiment.name))))
    with folder.claimed(lambda: click.echo(f"Waiting for another run in {folder.path}.")):
        if not out:
            folder.require_owner(experiment)
        fit = partial(run_plan, folder=folder, jobs=jobs, scheduler=scheduler, fresh=fresh)
        with _progress_bar() as progress:
            fits = fit(plan, progress=progress, fail_fast=fail_fast)
        with progress_bar("Twins and importances") as bar:
            fit = partial(fit, progress=lambda reused, done, total: bar(done, total))
            results = follow_up(Results.of(experiment, plan, fits), fit)
        with _seldom_collecting():
            _report(results, folder, store)
    return summary_table(results)


def _report(results: "Results", folder: "OutputFolder", store: "Store") -> None:
    """Write the files and print the comparison. MLflow comes last, so its failure loses nothing."""
    from rich.console import Console

    from hedgerow.experiment.outputs import result_files
    from hedgerow.reports.comparison import Comparison
    from hedgerow.reports.page import report_files
    from hedgerow.reports.terminal import print_comparison

    comparison, config = Comparison.of(results), results.experiment.document.path
    files: dict[str, str | bytes] = {**result_files(results)}
    try:
        files |= report_files(comparison)
    except Exception:  # A figure that cannot be drawn must not cost the numbers.
        folder.publish(files, config)
        raise
    folder.publish(files, config)
    print_comparison(comparison, Console())
    click.echo(f"Report: {folder.path / 'report.html'}")

    from hedgerow.tracking.runs import log_execution
    from hedgerow.tracking.view import link

    logged = log_execution(store, comparison, folder.path, files)
    if store.address:
        click.echo(f"MLflow: {link(store.address, logged.experiment, logged.execution)}")
    else:
        click.echo(f"MLflow: {store} (see `hedgerow ui`)")
    for name, uri in logged.models:
        click.echo(f"The recommended model, {name}, in MLflow: {uri}")


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Matplotlib and MLflow make millions of small objects. Scanning them would take seconds."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    with progress_bar("Fitting") as bar:

        def update(reused: int, done: int, total: int) -> None:
            if reused and done == reused:
                click.echo(f"Reusing {reused:,} of {total:,} results of an earlier run.")
            bar(done, total)

        yield update


@contextmanager
def interruptible(farewell: str) -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, and end either with a message and the usual status."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise KeyboardInterrupt(number)

    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except KeyboardInterrupt as stop:
        click.echo(farewell, err=True)
        raise SystemExit(128 + (stop.args[0] if stop.args else signal.SIGINT)) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
