"""`hedgerow run`."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import click

from hedgerow.cli.check import config_argument, set_option
from hedgerow.cli.options import force_option, jobs_option, scheduler_option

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
@jobs_option
@scheduler_option
@tracking_option
@click.option("--fresh", is_flag=True, help="Do every fit again, even those already finished.")
@click.option("--fail-fast", is_flag=True, help="Stop at the first fit that fails.")
@force_option
def command(config: Path, assignments: Sequence[str], **options: Any) -> None:
    """Run an experiment, print the comparison, and log it to MLflow."""
    # macOS's BLAS can be held to one thread only so, and only before NumPy is imported.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    with interruptible("Stopped. Finished fits are kept: the same command resumes."):
        from hedgerow.running import run

        summary = run(config, *assignments, **options)
    if (summary["status"] == "failed").any():
        raise SystemExit(1)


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
