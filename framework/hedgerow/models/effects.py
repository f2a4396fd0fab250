"""A model's effects in the user's own units: as a table, and as a line to draw."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats
from hedgerow.data.inputs import Inputs
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning, InputError, NotAvailableError
from hedgerow.interfaces.effects import Effects
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.interfaces.units import Units
from hedgerow.models.calibration import CalibratedLearner
from hedgerow.models.pipeline import PipelineLearner

_LINE_POINTS = 101
_TOO_NOISY = (
    "The errors may be all of the spread that tells the features' effects apart{}. Check the error"
    " bars, or leave out the noisiest features and those that nearly repeat others."
)


class Fitted(Protocol):
    """The parts of a `Model` that its effects depend on."""

    @property
    def inputs(self) -> Inputs: ...
    @property
    def prepare(self) -> Sequence[Transform]: ...
    @property
    def learner(self) -> Learner: ...
    @property
    def classes_(self) -> NDArray[Any] | None: ...


@dataclass(frozen=True, eq=False)
class Line:
    """A number against one feature: the `points`, and at each `x` the line and its band."""

    feature: str
    points: UncertainData
    x: Floats
    estimate: Floats
    lower: Floats
    upper: Floats
    naive: Floats


def has_effects(model: Fitted) -> bool:
    """Whether the model's learner estimates effects. Its transforms may still withhold them."""
    return _parts(model)[1].effects_ is not None


def effects_table(model: Fitted, coverage: float) -> Any:
    """The DataFrame that `Model.effects` describes."""
    import pandas as pd

    effects, units = _in_own_units(model, coverage)
    d, n_predictors = len(units.names), len(effects.estimates)
    estimates, errors, lower, upper = _at_zero(effects, coverage)
    columns: dict[str, Any] = {"estimate": estimates, "std_error": errors}
    columns |= {"lower": lower, "upper": upper}
    naive = _at_zero(effects.naive, coverage) if effects.naive else np.full((4, len(lower)), np.nan)
    columns |= {"naive": naive[0], "naive_lower": naive[2], "naive_upper": naive[3]}
    if model.classes_ is not None:
        first, *others = model.classes_[slice(None) if effects.classes is None else effects.classes]
        with np.errstate(over="ignore"):
            odds = np.exp([estimates, lower, upper])
        columns |= dict(zip(["odds_ratio", "odds_lower", "odds_upper"], odds, strict=True))
        columns |= {"class": np.repeat(others, d + 1), "against": first}
    if effects.reliabilities is not None:
        columns["reliability"] = np.tile([*effects.reliabilities, np.nan], n_predictors)
    if effects.scatter is not None:
        for name, value in _scatter(effects, coverage).items():
            columns[name] = [np.nan] * d + [value]

    names = np.array([*units.names, "intercept"] * n_predictors, dtype=object)
    notes = np.array([*(effects.notes or [""] * d), ""] * n_predictors, dtype=object)
    unbounded = np.isinf(errors) & (np.arange(len(names)) % (d + 1) < d)
    overlap = "" if model.classes_ is None else ", or all of the classes' overlap"
    notes[unbounded & ~np.isnan(estimates)] = _TOO_NOISY.format(overlap)
    for note in dict.fromkeys(notes[unbounded]):
        listed = ", ".join(
            f"'{name}'" for name in dict.fromkeys(names[unbounded & (notes == note)])
        )
        warnings.warn(f"The effect of {listed} cannot be known. {note}", DataWarning, stacklevel=3)
    return pd.DataFrame(columns | {"note": notes}, pd.Index(names, name="feature"))


def line_of(model: Fitted, data: UncertainData, coverage: float = 0.95) -> Line | None:
    """The line across the data, for a number and one feature; otherwise None."""
    effects, units = _in_own_units(model, coverage)
    if model.classes_ is not None or len(units.names) != 1:
        return None
    points = apply_transforms(_parts(model)[0], data)
    points = points.map_features(shift=-units.shift * units.scale, scale=1 / units.scale)
    x = np.linspace(np.nanmin(points.mean), np.nanmax(points.mean), _LINE_POINTS)
    estimate, _, lower, upper = _heights(effects, x[:, None], coverage)[:, 0]
    naive = _heights(effects.naive, x[:, None], coverage)[0, 0] if effects.naive else x * np.nan
    return Line(units.names[0], points, x, estimate, lower, upper, naive)


def _parts(model: Fitted) -> tuple[list[Transform], Learner]:
    """All the model's transforms, and the learner after them."""
    transforms, learner = list(model.prepare), model.learner
    # Other wrappers, such as `certified`, may fit their learner to other data than they get.
    while isinstance(learner, PipelineLearner | CalibratedLearner):
        transforms += learner.transforms_ if isinstance(learner, PipelineLearner) else []
        learner = learner.inner_
    return transforms, learner


def _in_own_units(model: Fitted, coverage: float) -> tuple[Effects, Units]:
    if not 0 < coverage < 1:
        raise InputError(
            f"The coverage is {coverage}. Give a number between 0 and 1, such as 0.95."
        )
    transforms, learner = _parts(model)
    if learner.effects_ is None:
        raise NotAvailableError(
            f"The learner '{learner.name}' gives no effects. Use `errors_in_variables`."
        )
    units = Units.of(model.inputs.names)
    for transform in transforms:
        units = transform.map_units(units)
    return learner.effects_.rescaled(units.shift, units.scale), units


def _heights(effects: Effects, points: Floats, coverage: float) -> Floats:
    """What `Effects.combine` gives for the predictors at some points."""
    offsets = points if effects.centre is None else points - effects.centre
    return effects.combine(np.c_[offsets, np.ones(len(points))], coverage)


def _at_zero(effects: Effects, coverage: float) -> Floats:
    """Estimates, errors and ends, (4, C (d + 1)), with the intercept where every feature is 0."""
    p = effects.estimates.shape[1]
    slopes = effects.combine(np.eye(p)[:-1], coverage)
    table = np.concatenate([slopes, _heights(effects, np.zeros((1, p - 1)), coverage)], axis=2)
    return table.reshape(4, -1)


def _scatter(effects: Effects, coverage: float) -> dict[str, float]:
    """A variance is skewed as chi-squared is, so its interval is even on a logarithmic scale."""
    from scipy.special import stdtrit

    assert effects.scatter is not None
    (variance, error), freedom = effects.scatter, np.max(effects.freedom)
    relative = max(np.sqrt(2 / freedom), 1e-6)
    reach = stdtrit(freedom, (1 + coverage) / 2) * relative
    lower, upper = max(variance, 0) + error * np.expm1([-reach, reach]) / relative
    if np.isinf(replace(effects, estimates=np.nan_to_num(effects.estimates)).ends(coverage)).any():
        lower, upper = 0, np.inf
    sizes = np.sqrt(np.maximum([variance, lower, upper], 0))
    return dict(zip(["scatter", "scatter_lower", "scatter_upper"], sizes, strict=True))
