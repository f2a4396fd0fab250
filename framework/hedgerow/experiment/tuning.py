"""Choosing among a model's candidates by cross-validation inside one training set."""

import math
from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Ints
from hedgerow.config.loading import Candidate, Case, describe
from hedgerow.config.schema import Split
from hedgerow.errors import InputError, SolverError
from hedgerow.experiment.plan import Setting
from hedgerow.experiment.splits import make_folds
from hedgerow.experiment.trial import Trial
from hedgerow.prediction.predictor import Predictor
from hedgerow.training.recipe import Training


@dataclass(frozen=True, eq=False)
class Choice:
    candidate: Candidate
    predictor: Predictor
    training: Training
    notes: list[str]


def fit_best(case: Case, trial: Trial) -> Choice:
    """Fit the best candidate. One that collapses, inside or here, comes after all that do not."""
    notes: list[str] = []
    ranked = _ranked(case, trial, notes) if len(case.candidates) > 1 else case.candidates
    fallback = None
    for candidate in ranked:
        try:
            choice = Choice(candidate, *trial.fit(candidate.model), notes)
        except SolverError as error:
            if len(ranked) == 1:
                raise
            notes.append(_passed_over(candidate, error))
            continue
        if choice.training.status == "solved":
            return choice
        fallback = fallback or choice
    if fallback is None:
        raise SolverError(f"No candidate could be tuned: {'; '.join(notes)}")
    return fallback


def inner_rows(case: Case, setting: Setting, rows: Ints) -> list[tuple[Ints, Ints]]:
    """Training and test rows within `rows`. A fold that would train without a class is skipped."""
    examples = setting.examples
    labels = examples.labels[rows]
    split = Split(folds=case.tuning.folds, repeats=case.tuning.repeats)
    folds = make_folds(split, labels, examples.groups[rows], (setting.variant.config.seed, 2))
    usable = [
        (rows[fold.train], rows[fold.test])
        for fold in folds
        if fold.is_test.any() and len(np.unique(labels[fold.train])) == len(examples.classes)
    ]
    if not usable:
        raise InputError("A training set has too few examples or groups to tune on.", ("tune",))
    return usable


def _ranked(case: Case, trial: Trial, notes: list[str]) -> list[Candidate]:
    """Best first; of equals, the one listed first."""
    label = str(case.tuning.measure)
    totals, unsound = np.zeros(len(case.candidates)), np.zeros(len(case.candidates), dtype=bool)
    for train, test in inner_rows(case, trial.setting, trial.train_rows):
        inner = Trial(trial.setting, train, test)
        for index, candidate in enumerate(case.candidates):
            if math.isnan(totals[index]):
                continue
            try:
                predictor, training = inner.fit(candidate.model)
            except SolverError as error:
                totals[index] = math.nan
                notes.append(_passed_over(candidate, error))
                continue
            totals[index] += inner.measure(predictor, [label])[label] * len(test)
            unsound[index] |= training.status != "solved"
    order = np.lexsort((totals.round(9), unsound))
    return [case.candidates[index] for index in order if not math.isnan(totals[index])]


def _passed_over(candidate: Candidate, error: SolverError) -> str:
    return f"{describe(candidate.tuned)} was passed over: {error}"
