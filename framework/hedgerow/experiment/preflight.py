"""Finding, before any fit, what would stop one."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hedgerow.config.grids import Point
from hedgerow.config.loading import Search, describe
from hedgerow.config.reading import Document
from hedgerow.errors import InputError, NotAvailableError
from hedgerow.experiment.plan import Plan
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.study import Study
from hedgerow.experiment.tuning import inner_rows
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import score


def preflight(plan: Plan, document: Document) -> None:
    """Take the data through every transform and measure, and through each learner's checks."""
    try:
        for study in plan.studies:
            _check_study(study)
    except InputError as error:
        raise document.locate(error) from None


def _check_study(study: Study) -> None:
    rows = np.arange(len(study.target))
    with _at(study.swept, "prepare"):
        split = PreparedSplit(study, rows, rows)
    if study.config.split.degrade:
        with _at(study.swept, "split", "degrade"):
            _check_degraded(split)
    constant = split.fit(study.searches[0].candidates[0].model.whole)
    for index, label in enumerate(study.config.measure_labels):
        with _at(study.swept, "measures", index):
            split.measure(constant, [label])
    for search in study.models:
        is_tuned = len(search.candidates) > 1
        for candidate in search.candidates:
            with _at(study.swept | search.swept | candidate.tuned, "models", search.name):
                candidate.model.whole.verify(split.training.prepared, split.training.target)
                if is_tuned:
                    _check_tunable(search, candidate.model.whole, split)
        with _at(study.swept | search.swept, "models", search.name):
            for fold in study.folds if is_tuned else []:
                inner_rows(search, study, fold.train)


def _check_degraded(split: PreparedSplit) -> None:
    """The transforms took the examples as they are, so any refusal now is due to the noise."""
    try:
        _ = split.test_prepared
    except InputError as error:
        message = f"The noise that this adds is too much for `prepare`. Lower it. {error.message}"
        raise InputError(message) from None


def _check_tunable(search: Search, learner: Learner, split: PreparedSplit) -> None:
    """Take the tuning measure of made-up predictions, in the form that the learner's will have."""
    measure = split.study.config.labelled_measures[str(search.tuning.measure)]
    try:
        if sample := learner.sample_predictions(split.training.prepared, split.training.target):
            score(measure, sample, split.training.prepared, split.training.target)
    except NotAvailableError as error:
        raise InputError(
            f"Cannot tune on '{search.tuning.measure}'. {error} Name another in `tuning.measure`."
        ) from None


@contextmanager
def _at(point: Point, *keys: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        where = f" (At {describe(point)}.)" if point else ""
        raise InputError(error.message + where, (*keys, *error.path)) from None
