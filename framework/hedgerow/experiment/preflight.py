"""Finding, before any fit, what would stop one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from hedgerow.config.grids import Point
from hedgerow.config.loading import Candidate, Case, describe
from hedgerow.config.reading import Document
from hedgerow.errors import InputError, NotAvailableError
from hedgerow.experiment.plan import Plan, Setting
from hedgerow.experiment.trial import Trial
from hedgerow.experiment.tuning import inner_rows
from hedgerow.plugin.calls import adapt_kernel, take_measure
from hedgerow.prediction.boundary import Expansion

_PROBED_ROWS = 4


def preflight(plan: Plan, document: Document) -> None:
    """Take the data through every transform, model and measure, up to the solver's door."""
    try:
        for setting in plan.settings:
            _check_setting(setting)
    except InputError as error:
        raise document.locate(error) from None


def _check_setting(setting: Setting) -> None:
    variant, rows = setting.variant, np.arange(len(setting.examples.labels))
    with _at(variant.swept, "prepare"):
        trial = Trial(setting, rows, rows)
    for index, label in enumerate(variant.config.measure_labels):
        with _at(variant.swept, "measures", index):
            trial.measure(None, [label])
    for case in variant.cases:
        for candidate in case.candidates:
            with _at(variant.swept | case.swept | candidate.tuned, "models", case.name):
                _, data = trial.own_transforms(candidate.model)
                candidate.model.check(data, setting.examples.classes, trial.train.labels)
                if len(case.candidates) > 1:
                    _check_tunable(case, candidate, trial)
        if len(case.candidates) > 1:
            with _at(variant.swept | case.swept, "models", case.name):
                for fold in setting.folds:
                    inner_rows(case, setting, fold.train)


def _check_tunable(case: Case, candidate: Candidate, trial: Trial) -> None:
    """Take the tuning measure of a blank boundary with the candidate's transforms and kernel."""
    own, data = trial.own_transforms(candidate.model)
    boundary, kernel = replace(trial.constant(), transforms=own), candidate.model.kernel
    boundary = replace(boundary, w=np.zeros((len(boundary.b), data.shape[1])))
    if kernel and not kernel.linear:
        blank = np.zeros((1, len(boundary.b)))
        expansion = Expansion(adapt_kernel(kernel, data.mean), data.mean[:1], blank)
        boundary = replace(boundary, expansion=expansion)
    measure = trial.setting.variant.config.labelled_measures[str(case.tuning.measure)]
    sample, labels = trial.train.data[:_PROBED_ROWS], trial.train.labels[:_PROBED_ROWS]
    try:
        take_measure(measure, boundary, sample, labels, labels)
    except NotAvailableError as error:
        raise InputError(
            f"Cannot tune on '{case.tuning.measure}'. {error} Name another in `tuning.measure`."
        ) from None


@contextmanager
def _at(point: Point, *keys: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        where = f" (At {describe(point)}.)" if point else ""
        raise InputError(error.message + where, (*keys, *error.path)) from None
