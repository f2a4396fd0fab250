"""An experiment from its config to its results: check it, fit it, report it, and log it."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from hedgerow.config.loading import Experiment, load_experiment
from hedgerow.experiment.applying import Applied, check_new_table
from hedgerow.experiment.folder import OutputFolder
from hedgerow.experiment.follow_up import follow_up
from hedgerow.experiment.outputs import result_files, summary_table
from hedgerow.experiment.plan import Plan, make_plan
from hedgerow.experiment.preflight import preflight, recorded_warnings
from hedgerow.experiment.results import Results, file_name
from hedgerow.experiment.runner import run_plan
from hedgerow.plugin.blame import blamed
from hedgerow.predicting.apply import FOLDER as NEW_TABLE
from hedgerow.reports.comparison import Comparison
from hedgerow.streams import any_text_printable
from hedgerow.tracking.execution import Logged
from hedgerow.tracking.loggers import Logger, logger
from hedgerow.tracking.store import Store
from hedgerow.tracking.view import link
from hedgerow.workers import Workers

_say = partial(print, flush=True)


def checked_plan(config: Path, assignments: Sequence[str]) -> tuple[Experiment, Plan]:
    """Load and check an experiment, and say what it holds."""
    with recorded_warnings() as warnings:
        experiment = load_experiment(config, assignments)
        plan = make_plan(experiment)
        lines = [line for study in plan.studies for line in [study.describe(), *study.notes]]
        _say("\n".join(dict.fromkeys(lines)))
        preflight(plan, experiment.document)
    check_new_table(plan.studies[0], experiment.document)
    rows = sum(len(study.models) for study in plan.studies)
    _say(f"{plan.count_fits():,} fits, for {rows:,} {'row' if rows == 1 else 'rows'} of results.")
    return experiment, replace(plan, warnings=warnings)


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Let neither a plugin's `sys.exit` nor a character that cannot be printed end the caller."""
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
    force: bool = False,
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
    force : whether to write the results even over files that were edited, or are not a run's.

    Returns
    -------
    The table of `summary.csv`, as a DataFrame.
    """
    store = Store.at(tracking_uri)
    experiment, plan = checked_plan(Path(config), assignments)
    store.check(experiment.name)
    path = Path(out or Path("results", file_name(experiment.name)))
    folder = OutputFolder(path, _inputs(experiment, path, assignments), force)
    waiting = partial(_say, f"Waiting for another run in {folder.path}.")
    with folder.claimed(waiting), logger(store, plan.count_fits()) as begin_logging:
        if not (out or force):
            folder.require_owner(experiment)
        fit = partial(run_plan, folder=folder, jobs=jobs, scheduler=scheduler, fresh=fresh)
        fits = fit(plan, fail_fast=fail_fast, on_resume=_say_reused)
        fit_more = partial(fit, description="Twins and importances")
        results = follow_up(Results.of(experiment, plan, fits), fit_more)
        comparison = Comparison.of(results)
        if apply := plan.studies[0].config.apply:
            row, workers = comparison.leading.recommended, Workers(jobs, scheduler)
            comparison = replace(comparison, new_table=Applied.of(apply, row, path, workers, force))
        with _seldom_collecting():
            _say_logged(_report(comparison, folder, begin_logging), store)
    if comparison.new_table and (error := comparison.new_table.error):
        raise error
    return summary_table(results)


def _inputs(experiment: Experiment, out: Path, assignments: Sequence[str]) -> list[Path]:
    """The files that the run reads. A run's own `config.yaml` may be run again as it stands."""
    words = (token for token in yaml.scan(experiment.resolved) if hasattr(token, "value"))
    named = [path for word in words if (path := Path(word.value)).is_absolute()]
    config = experiment.document.path
    rerun = not assignments and config.resolve() == (out / "config.yaml").resolve()
    return named if rerun else [config, *named]


def _report(comparison: Comparison, folder: OutputFolder, begin_logging: Logger) -> Logged:
    """Write the files and print the comparison. MLflow ends last, so its failure loses nothing."""
    from rich.console import Console

    from hedgerow.reports.page import report_files
    from hedgerow.reports.terminal import print_comparison
    from hedgerow.tracking.records import execution_of

    config = comparison.results.experiment.document.path
    files: dict[str, str | bytes] = {**result_files(comparison.results)}
    if found := comparison.new_table and comparison.new_table.found:
        files |= found.files()
    try:
        finish_logging = begin_logging(execution_of(comparison, folder.path))
        files |= report_files(comparison)
    except Exception:  # A figure that cannot be drawn must not cost the numbers.
        folder.publish(files, config)
        raise
    folder.publish(files, config)
    print_comparison(comparison, Console())
    for stale in [] if found else (folder.path / NEW_TABLE).glob("predictions*"):
        _say(f"{stale} is from an earlier run.")
    _say(f"Report: {folder.path / 'report.html'}")
    return finish_logging(list(files))


def _say_logged(logged: Logged, store: Store) -> None:
    if store.address:
        _say(f"MLflow: {link(store.address, logged.experiment, logged.execution)}")
    else:
        _say(f"MLflow: {store} (see `hedgerow ui`)")
    for name, uri in logged.models:
        _say(f"The recommended model, {name}, in MLflow: {uri}")


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Matplotlib and MLflow make millions of small objects. Scanning them would take seconds."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _say_reused(reused: int, total: int) -> None:
    _say(f"Reusing {reused:,} of {total:,} results of an earlier run.")
