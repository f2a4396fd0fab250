"""What is to be predicted for each example: a class or a number."""

from hedgerow.data.target.base import Target, TargetKind
from hedgerow.data.target.classes import ClassTarget, class_index
from hedgerow.data.target.numbers import NumericTarget, strata_of

__all__ = ["ClassTarget", "NumericTarget", "Target", "TargetKind", "class_index", "strata_of"]
