"""Choosing among a model's candidates by cross-validation inside one training set."""

import numpy as np

from hedgerow.arrays import Ints
from hedgerow.config.loading import Candidate, Search, describe
from hedgerow.config.splits import Split
from hedgerow.errors import InputError, SolverError
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.splits import make_folds
from hedgerow.experiment.study import Study
from hedgerow.models.model import Model


def fit_best(search: Search, split: PreparedSplit, notes: list[str]) -> tuple[Candidate, Model]:
    """The best candidate and its fit. `notes` gains the reason for any that was passed over.

    A candidate that collapses or does not converge, in tuning or here, comes after all the others.
    """
    ranked = _ranked(search, split, notes) if len(search.candidates) > 1 else search.candidates
    fallback = None
    for candidate in ranked:
        try:
            model = split.fit(candidate.model.whole)
        except SolverError as error:
            if len(ranked) == 1:
                raise
            notes.append(_passed_over(candidate, error))
            continue
        if model.learner.summary_.status == "solved":
            return candidate, model
        fallback = fallback or (candidate, model)
    if fallback is None:
        raise SolverError(f"No candidate could be tuned: {'; '.join(notes)}")
    return fallback


def inner_rows(search: Search, study: Study, rows: Ints) -> list[tuple[Ints, Ints]]:
    """Training and test rows within `rows`. A fold that would train without a class is skipped."""
    target = study.target[rows]
    split = Split(folds=search.tuning.folds, repeats=search.tuning.repeats)
    usable = [
        (rows[fold.train], rows[fold.test])
        for fold in make_folds(split, target, (study.config.seed, 2))
        if fold.is_test.any() and not target[fold.train].lacking()
    ]
    if not usable:
        raise InputError("A training set has too few examples or groups to tune on.", ("tune",))
    return usable


def _ranked(search: Search, split: PreparedSplit, notes: list[str]) -> list[Candidate]:
    """Best first; of equals, the one listed first."""
    label, candidates = str(search.tuning.measure), search.candidates
    folds = inner_rows(search, split.study, split.train_rows)
    values = np.full((len(candidates), len(folds)), np.nan)
    flagged, failed = np.zeros((2, len(candidates)), dtype=bool)
    reasons: dict[int, object] = {}
    for fold, rows in enumerate(folds):
        inner = PreparedSplit(split.study, *rows, is_inner=True)
        for index in np.flatnonzero(~failed).tolist():
            try:
                model = inner.fit(candidates[index].model.whole)
            except SolverError as error:
                failed[index], reasons[index] = True, error
                continue
            measured, unavailable = inner.measure(model, [label])
            values[index, fold] = measured[label]
            flagged[index] |= model.learner.summary_.status != "solved"
            reasons[index] = unavailable.get(label, reasons.get(index))

    # A fold on which the measure is undefined for all, such as AUC on one class, is left out.
    defined = np.isfinite(values).any(axis=0)
    sizes = np.array([split.study.target.weights[test].sum() for _, test in folds])
    means = values[:, defined] @ sizes[defined] / (sizes[defined].sum() or 1)
    usable = np.isfinite(means) & ~failed & defined.any()
    notes += [
        _passed_over(candidates[index], reasons[index])
        for index in np.flatnonzero(~usable).tolist()
    ]
    measure = split.study.config.labelled_measures[label]
    losses = np.array([_rounded(measure.as_loss(mean)) for mean in means])
    order = np.lexsort((losses, flagged))
    return [candidates[index] for index in order if usable[index]]


def _rounded(loss: float) -> float:
    """So that losses tie if they differ by rounding error alone, in any unit."""
    return float(f"{loss:.11g}")


def _passed_over(candidate: Candidate, reason: object) -> str:
    return f"{describe(candidate.tuned)} was passed over: {reason}"
