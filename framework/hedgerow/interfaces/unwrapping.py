"""Finding the fitted model inside scikit-learn's pipelines and searches."""

from typing import Any

from hedgerow.errors import InputError
from hedgerow.interfaces.transform import Transform


def model_in(fitted: Any) -> Any:
    """The `Model` in an estimator, with the transforms of any pipeline around it."""
    *transforms, last = _steps(fitted)
    if not hasattr(last, "_fitted_model") or not all(isinstance(t, Transform) for t in transforms):
        raise InputError(
            "Pass a fitted Hedgerow estimator, such as RobustSVC or UncertainClassifier, or a"
            " pipeline of Hedgerow's transforms and one."
        )
    return last._fitted_model()._after(transforms)


def _steps(fitted: Any) -> list[Any]:
    from sklearn.pipeline import Pipeline

    if isinstance(fitted, Pipeline):
        active = [step for _, step in fitted.steps if step not in (None, "passthrough")]
        return [inner for step in active for inner in _steps(step)]
    return _steps(fitted.best_estimator_) if hasattr(fitted, "best_estimator_") else [fitted]
