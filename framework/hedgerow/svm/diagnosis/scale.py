"""A warning, before any fit, of values whose size alone will spoil it."""

import math
import warnings

import numpy as np

from hedgerow.data.inputs import Inputs
from hedgerow.data.target import NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning
from hedgerow.svm.settings import SVMSettings

# Solvers begin to fail at 1e15, and at 1e-6 no feature can move a score by enough to count.
_HUGE, _TINY = 1e13, 1e-9


def warn_of_scale(svm: SVMSettings, data: UncertainData, target: Target) -> None:
    """Scaling the features by s is the same as scaling C by s^2, so the two are judged together."""
    unit = 1.0
    if isinstance(target, NumericTarget) and np.ptp(target.values):
        unit = float(np.abs(target.values).max())
        if not _TINY < unit < _HUGE:
            message = (
                f"The target has values of size {unit:.0e}, a scale at which the SVM's `C` and"
                " `epsilon` do not work. Give it in other units, or take its logarithm."
            )
            warnings.warn(message, DataWarning, stacklevel=2)
            return
    if svm.margin or svm.curved_kernel:  # These adapt to the scale.
        return

    gain = svm.norm_bound / unit if svm.norm_bound else math.sqrt((svm.C or 1.0) / unit)
    if np.ptp(data.mean) * gain <= _HUGE and np.abs(data.mean[0]).min() >= _TINY:
        return  # The usual case, seen without a slow pass for each feature.
    low, high = data.mean.min(axis=0), data.mean.max(axis=0)
    sizes = np.maximum(-low, high)
    for extreme, effect in [
        ((high - low) * gain > _HUGE, "large that solvers are slow and may not converge"),
        ((high > low) & (sizes < _TINY) & (sizes * gain < _TINY), "small that the SVM ignores it"),
    ]:
        if extreme.any():
            first, others = extreme.argmax(), extreme.sum() - 1
            also = f" The same goes for {others} more." if others else ""
            message = (
                f"The feature '{Inputs.of(data).names[first]}' has values of size"
                f" {sizes[first]:.0e}, a scale so {effect}.{also} Put `standardize` before the"
                " model."
            )
            warnings.warn(message, DataWarning, stacklevel=2)
