"""Processes that start at once: they are forked from one that has done the slow imports."""

import multiprocessing
from unittest import mock

import hedgerow

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "cvxpy",
        "hedgerow.reports.page",
        "hedgerow.tracking.runs",
        "hedgerow_plugins",
        "lightgbm",
        "mlflow.store.tracking.sqlalchemy_store",
    ]
)


def started(function, *arguments, **options):
    process = _CONTEXT.Process(target=function, args=arguments, kwargs=options)
    process.start()
    return process


def exit_code(process):
    process.join()
    return process.exitcode


def run_without_figures(*arguments, **options):
    """For `started`, since a test's patches do not reach that process."""
    with mock.patch("hedgerow.reports.page.draw_figures", return_value=[]):
        hedgerow.run(*arguments, **options)
