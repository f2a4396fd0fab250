"""How an SVM's fit went, judged by what the model does with its training examples."""

import warnings
from dataclasses import replace

import numpy as np

from hedgerow.data.target import ClassTarget
from hedgerow.errors import DataWarning
from hedgerow.interfaces.learner import FitSummary
from hedgerow.svm.diagnosis.advice import collapse_cures, convergence_cures, either
from hedgerow.svm.diagnosis.fit import Fit
from hedgerow.svm.diagnosis.outliers import huge_error_bars


def summarize(fit: Fit) -> FitSummary:
    solutions = fit.solutions
    summary = FitSummary(
        solver="+".join(dict.fromkeys(solution.solver for solution in solutions)),
        objective=sum(solution.objective for solution in solutions),
        gap=float(np.max([solution.gap for solution in solutions])),
        note=fit.note,
    )
    if not fit.converged:
        fault = f"The solver '{summary.solver}' did not converge: {_said_by(summary)}."
        advice = f"{fault} Try {either(convergence_cures(fit))}."
        return replace(summary, status="unconverged", advice=advice)

    outliers = huge_error_bars(fit)
    if fit.is_constant:
        cure = outliers or f"Try {either(collapse_cures(fit))}."
        advice = f"The fit collapsed: it gives every training example {_answer(fit)}. {cure}"
        return replace(summary, status="collapsed", note=_joined(fit.note, outliers), advice=advice)
    if outliers:
        warnings.warn(outliers, DataWarning, stacklevel=2)
    advice = " ".join(filter(None, [_never_predicted(fit), outliers]))
    return replace(summary, note=_joined(fit.note, advice), advice=advice)


def _said_by(summary: FitSummary) -> str:
    return summary.note.removeprefix(f"{summary.solver}: ").rstrip(".") or "it gave no reason"


def _answer(fit: Fit) -> str:
    if isinstance(fit.target, ClassTarget):
        return "the same label"
    return "nearly the same number" if fit.has_slope else "the same number"


def _never_predicted(fit: Fit) -> str:
    if not isinstance(fit.target, ClassTarget) or fit.predicted.all():
        return ""
    names = [repr(label) for label in fit.target.classes[~fit.predicted].tolist()]
    return f"On its training examples, the model never predicts {either(names)}."


def _joined(solver_note: str, sentences: str) -> str:
    return ". ".join(filter(None, [solver_note, sentences]))
