"""Progress bars on the terminal, for work that turns out to be long."""

import multiprocessing
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

T = TypeVar("T")

_QUIET_SECONDS = 1.0


def progress(items: Collection[T], description: str) -> Iterator[T]:
    """Iterate, and show a progress bar if that takes more than a second.

    The bar appears only on a terminal, never in a worker process, and goes when the loop ends.

    Parameters
    ----------
    items : anything with a length, such as a `range` or a list.
    description : what the bar says, such as "Fitting trees".

    Returns
    -------
    An iterator over `items`.
    """
    with progress_bar(description) as update:
        for done, item in enumerate(items):
            update(done, len(items))
            yield item


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int | None], None]]:
    """A function to call with how many steps are done, and how many there are, if known."""
    visible = sys.stderr and sys.stderr.isatty() and not multiprocessing.parent_process()
    start, task = time.monotonic(), None
    with ExitStack() as stack:

        def update(done: int, total: int | None) -> None:
            nonlocal task
            if visible and time.monotonic() - start > _QUIET_SECONDS:
                task = stack.enter_context(_task(description)) if task is None else task
                _display().update(task, completed=done, total=total)

        yield update


@contextmanager
def _task(description: str) -> Iterator["TaskID"]:
    """A line of the one display, which nested bars share."""
    display = _display()
    display.start()
    task = display.add_task(description)
    try:
        yield task
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
