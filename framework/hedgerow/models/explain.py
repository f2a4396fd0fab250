"""The table of `Model.explain`: predictions, each with how far to trust it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.errors import InputError, NotAvailableError
from hedgerow.interfaces.distributions import MODE_LEVELS, modes
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.models.conformal import nested
from hedgerow.models.record import TrainingRecord
from hedgerow.plugin.validation import build
from hedgerow.shift.assessment import Assessment

_USUAL_COVERAGE = 0.9


@dataclass(frozen=True)
class Options:
    """The arguments of `Model.explain`."""

    uncertainty: UncertaintyModel | None
    coverage: float | None
    priors: Any
    levels: Floats

    @classmethod
    def of(cls, uncertainty: Any, coverage: Any, priors: Any, quantiles: Any) -> Self:
        if priors is not None and uncertainty is not None:
            raise InputError(
                "A guarantee is about the labels as trained, which priors change. Give the priors"
                " or the uncertainty, not both."
            )
        sets = None if uncertainty is None else build(UncertaintyModel, uncertainty)
        levels = np.empty(0) if quantiles is None else checked_levels(quantiles)
        return cls(sets, None if coverage is None else checked_coverage(coverage), priors, levels)


def checked_coverage(coverage: Any) -> float:
    if not (isinstance(coverage, Real) and 0 < float(coverage) < 1):
        message = f"Give a number between 0 and 1, such as 0.9, not {coverage!r}."
        raise InputError(message, ("coverage",))
    return float(coverage)


def checked_levels(levels: Any) -> Floats:
    with suppress(TypeError, ValueError):
        wanted = np.atleast_1d(np.asarray(levels, dtype=float))
        if wanted.ndim == 1 and ((wanted > 0) & (wanted < 1)).all():
            return wanted
    raise InputError("Give a list of levels between 0 and 1, such as [0.05, 0.95].")


def columns_of(
    rows: Assessment | Predictions,
    classes: NDArray[Any] | None,
    training: TrainingRecord,
    options: Options,
) -> dict[str, Any]:
    """`rows` are the bare predictions, for a model that has no summary of its training rows."""
    given = shown = rows.shown if isinstance(rows, Assessment) else rows
    if classes is None:
        return _number_columns(given, training, options)
    if options.priors is not None and isinstance(rows, Assessment):
        # The priors come first, or they would make a far row's even probabilities certain.
        reweighted = training.reweighted(rows.corrected, options.priors, classes)
        shown = replace(rows, corrected=reweighted).shown
    elif options.priors is not None:
        shown = training.reweighted(given, options.priors, classes)
    columns = _class_columns(shown, classes, options)
    if options.coverage:  # Each class has its own threshold, which priors would not change.
        members = training.label_sets(given, classes, options.coverage)
        if isinstance(rows, Assessment):
            members[rows.is_far] = True
        columns["label_set"] = _joined(nested(members, shown.probabilities, shown.labels), classes)
    return columns


def _class_columns(shown: Predictions, classes: NDArray[Any], options: Options) -> dict[str, Any]:
    if len(options.levels):
        raise InputError("The model predicts a class, which has no quantiles.", ("quantiles",))
    labels = shown.labels
    rows, columns = np.arange(len(labels)), {"label": classes[labels]}
    if shown.has("scores"):
        scores = shown.scores
        columns["score"] = decision_values(scores) if len(classes) == 2 else scores[rows, labels]
    if shown.has("guarantee") or options.uncertainty:
        columns |= shown.guarantee.columns(labels, options.uncertainty)
    if shown.has("probabilities"):
        columns["probability"] = shown.probabilities[rows, labels]
        columns |= {f"p_{label}": shown.probabilities[:, k] for k, label in enumerate(classes)}
    return columns


def _number_columns(
    given: Predictions, training: TrainingRecord, options: Options
) -> dict[str, Any]:
    if options.priors is not None:
        raise InputError("The model predicts a number, which has no classes.", ("priors",))
    columns, coverage = {"value": given.values}, options.coverage or _USUAL_COVERAGE
    if given.has("quantiles") or options.coverage or len(options.levels):
        training.require_intervals(given, coverage)
        levels = {"lower": (1 - coverage) / 2, "upper": (1 + coverage) / 2, "median": 0.5}
        asked = {f"q_{level:.10g}": level for level in options.levels}
        table = given.quantiles(np.r_[[*levels.values(), *asked.values()], MODE_LEVELS]).T
        columns |= dict(zip(levels, table, strict=False))
        columns["mode"] = modes(table[-len(MODE_LEVELS) :].T)
        columns |= dict(zip(asked, table[len(levels) :], strict=False))
    sets = options.uncertainty
    with suppress(*[] if sets else [NotAvailableError]):
        columns["value_min"], columns["value_max"] = given.guarantee.value_range(sets)
    return columns


def _joined(members: Bools, classes: NDArray[Any]) -> NDArray[Any]:
    """Each row's classes, joined by `|`."""
    distinct, indices = np.unique(members, axis=0, return_inverse=True)
    return np.array(["|".join(map(str, classes[row])) for row in distinct], object)[indices.ravel()]


def without_guarantees(columns: dict[str, Any]) -> dict[str, Any]:
    """The columns of a model that did not converge.

    Such a model may never change its label, so its guarantee means nothing.
    The warning is a column too, since a served model's clients see no other.
    """
    blanks = {"holds": None, "flip_risk": np.nan, "risk_kind": "not available"}
    withheld = {name: blank for name, blank in blanks.items() if name in columns}
    return columns | withheld | {"warning": "the model did not converge"}


def decision_values(scores: NDArray[Any]) -> NDArray[Any]:
    """Scores as scikit-learn gives them: of two classes, the positive one's lead."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def with_ids(frame: Any, ids: Any) -> Any:
    """The DataFrame, with the named Series of ids, if any, as its first column."""
    if ids is not None:
        frame.insert(0, "id" if ids.name in frame else ids.name, ids.to_numpy())
    return frame


def with_index(frame: Any, X: Any) -> Any:
    """The DataFrame, with the row index of X if X has one and its rows are the examples."""
    index = getattr(X, "index", None)
    has_index = index is not None and not callable(index) and len(index) == len(frame)
    return frame.set_axis(index) if has_index else frame
