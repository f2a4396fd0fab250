"""Finding the model inside scikit-learn's wrappers."""

from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from hedgerow.errors import InputError
from hedgerow.plugin.kinds import Transform
from hedgerow.prediction.predictor import Predictor
from hedgerow.training.estimator import RobustSVC


def predictor_in(fitted: Any) -> Predictor:
    *transforms, last = _steps(fitted)
    if not isinstance(last, RobustSVC) or not all(isinstance(t, Transform) for t in transforms):
        raise InputError("Pass a fitted RobustSVC, or a pipeline of Hedgerow's transforms and one.")
    check_is_fitted(last)
    predictor = last._predictor
    if not transforms:
        return predictor
    own = next((i for i, step in enumerate(transforms) if step.estimates), len(transforms))
    return replace(
        predictor,
        inputs=transforms[0].inputs_,
        prepare=transforms[:own],
        boundary=replace(predictor.boundary, transforms=transforms[own:]),
    )


def _steps(fitted: Any) -> list[Any]:
    if isinstance(fitted, Pipeline):
        active = [step for _, step in fitted.steps if step not in (None, "passthrough")]
        return [inner for step in active for inner in _steps(step)]
    return _steps(fitted.best_estimator_) if hasattr(fitted, "best_estimator_") else [fitted]
