"""Finding, before any fit, what would stop one."""

import itertools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hedgerow.config.grids import Point
from hedgerow.config.loading import Search, describe
from hedgerow.config.reading import Document
from hedgerow.errors import DataWarning, InputError, NotAvailableError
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


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """On leaving, the list has the text of each `DataWarning`. Every warning is still given."""
    texts: list[str] = []
    try:
        with warnings.catch_warnings(record=True, action="always", category=DataWarning) as caught:
            yield texts
    finally:
        for one in {(one.category, str(one.message)): one for one in caught}.values():
            texts += [str(one.message)] if issubclass(one.category, DataWarning) else []
            warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)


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
    with _at(study.swept, "measures"):
        _check_measurable(split)


def _check_degraded(split: PreparedSplit) -> None:
    """The transforms took the examples as they are, so any refusal now is due to the noise."""
    try:
        _ = split.test_prepared
    except InputError as error:
        message = f"The noise that this adds is too much for `prepare`. Lower it. {error.message}"
        raise InputError(message) from None


def _check_tunable(search: Search, learner: Learner, split: PreparedSplit) -> None:
    if reason := _why_unavailable(str(search.tuning.measure), learner, split):
        raise InputError(
            f"Cannot tune on '{search.tuning.measure}'. {reason} Name another in `tuning.measure`."
        )


def _check_measurable(split: PreparedSplit) -> None:
    learners = [one.model.whole for search in split.study.models for one in search.candidates]
    reasons: dict[str, str] = {}
    for learner, label in itertools.product(learners, split.study.measures):
        if not (reason := _why_unavailable(label, learner, split)):
            return
        reasons.setdefault(label, f"{label}: {reason}")
    raise InputError(
        f"Every measure would be n/a for every model. {' '.join(reasons.values())} Add another"
        " measure, or a model that has what these need."
    )


def _why_unavailable(label: str, learner: Learner, split: PreparedSplit) -> str | None:
    """Take the measure of right answers, in the form that the learner's predictions will have."""
    data, target = split.training.prepared, split.training.target
    try:
        if sample := learner.sample_predictions(data, target):
            right = {"labels" if target.kind == "classes" else "values": target.values}
            score(split.study.measures[label], sample.replace(**right), data, target)
    except NotAvailableError as error:
        return str(error)
    return None


@contextmanager
def _at(point: Point, *keys: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        where = f" (At {describe(point)}.)" if point else ""
        raise InputError(error.message + where, (*keys, *error.path)) from None
