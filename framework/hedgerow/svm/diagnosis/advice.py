"""The changes that could mend a failed fit, given its data and its settings."""

from collections.abc import Iterator, Sequence

import numpy as np

from hedgerow.data.target import ClassTarget
from hedgerow.svm.diagnosis.fit import Fit, mean_deviation

# Features are off scale if the widest spans less than the first, or more than the second.
_SMALL, _LARGE = 0.1, 1e3
# Classes are uneven if the heaviest weighs this many times the lightest.
_UNEVEN = 1.2


def either(options: Sequence[str]) -> str:
    *first, last = options
    return f"{', '.join(first)} or {last}" if first else last


def convergence_cures(fit: Fit) -> list[str]:
    if not _SMALL**3 < (widest := _widest_feature(fit)) < _LARGE**3:
        return [f"`standardize` before the model: the widest feature spans {widest:.0e}"]
    cures = [] if _SMALL < widest < _LARGE else ["`standardize` before the model"]
    if "max_iter" in fit.note:
        cures.append("a larger `max_iter` for the solver")
    return [*cures, "a larger `tol`", *([] if fit.svm.loss.smooth else ["another `solver`"])]


def collapse_cures(fit: Fit) -> list[str]:
    if _widest_feature(fit) < _SMALL**3 and not fit.svm.margin:
        return [f"`standardize` before the model: no feature spans over {_widest_feature(fit):.0e}"]
    cures = [*_for_the_penalty(fit), *_for_the_sets(fit), *_for_the_target(fit)]
    unexplained = isinstance(fit.target, ClassTarget) and not (fit.has_slope or fit.has_wide_sets)
    if (unexplained or not cures) and not fit.svm.curved_kernel:
        cures.append("a `kernel`, since no straight line beats a constant")
    return cures or ["other features"]


def _for_the_penalty(fit: Fit) -> Iterator[str]:
    """If w = 0 is optimal, then it is so at any C, and at any scale of the features."""
    if fit.has_slope and not fit.svm.margin:
        yield "a larger `norm_bound`" if fit.svm.norm_bound else "a larger `C`"
        if _widest_feature(fit) < _SMALL:
            yield "`standardize` before the model"


def _for_the_sets(fit: Fit) -> Iterator[str]:
    svm = fit.svm
    if not fit.has_wide_sets:
        return
    if svm.kernel and svm.kernel.feature_radius:
        yield "a smaller `feature_radius`"
    if svm.uncertainty is None and fit.data.knowledge:
        yield "an `uncertainty` with narrower sets"
    elif svm.uncertainty and not svm.uncertainty.ignores_uncertainty:
        yield svm.uncertainty.narrower
    if not svm.margin:
        yield f"a `worst_case_share` below {svm.worst_case_share:g}"


def _for_the_target(fit: Fit) -> Iterator[str]:
    svm, terms = fit.svm, fit.terms
    if not isinstance(fit.target, ClassTarget):
        if svm.tube > (spread := mean_deviation(terms.values)) / 2:
            yield f"an `epsilon` well below the target's spread of {spread:.2g}"
        return
    if len(fit.solutions) > 1 and not svm.loss.smooth:
        yield "`multiclass: joint`"
    totals = np.bincount(terms.values, terms.weights)
    if svm.class_weight != "balanced" and totals.max() > _UNEVEN * totals.min():
        yield "`class_weight: balanced`"


def _widest_feature(fit: Fit) -> float:
    """The widest range of a feature; 1 where the scale plays no part."""
    return 1.0 if fit.svm.curved_kernel else float(np.ptp(fit.data.mean, axis=0).max()) or 1.0
