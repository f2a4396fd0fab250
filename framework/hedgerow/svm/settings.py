"""The parameters of the `svm` learner, and which of them go together."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from hedgerow.arrays import Floats, ratio
from hedgerow.data.target import ClassTarget, NumericTarget, Target, class_index
from hedgerow.errors import InputError, under
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.declared import default_of, param
from hedgerow.svm.kernel import Kernel
from hedgerow.svm.loss import Loss
from hedgerow.svm.rule import PredictionRule
from hedgerow.svm.solver import Solver

_EPSILON = 0.1
#: The parameters that mean nothing for each kind of target.
_UNUSED = {"classes": ["epsilon"], "numbers": ["margin", "rule", "class_weight", "multiclass"]}


class SVMSettings(Learner):
    """What every step of a fit reads. `SVM` adds the steps."""

    uncertainty: UncertaintyModel | None = param(
        "The sets to train on. Default: the data's own.", default=None
    )
    C: float | None = param(
        "The weight of the loss against |w|^2 / 2. Default: 1.", default=None, gt=0
    )
    norm_bound: float | None = param("Bound |w| by this, in place of `C`.", default=None, gt=0)
    margin: Literal["radius"] | None = param(
        "Make each sphere's radius its margin, with |w| <= 1, in place of `C`.", default=None
    )
    loss: Loss = param("What an example costs.", default="worst_case_hinge")
    kernel: Kernel | None = param("Makes the boundary nonlinear.", default=None)
    solver: Solver = param("What solves the problem.", default="auto")
    rule: PredictionRule = param("How an uncertain example gets its label.", default="mean")
    class_weight: Literal["balanced"] | dict[Any, float] | None = param(
        "A weight per label, or `balanced` to give all classes the same total.", default=None
    )
    tol: float = param("The relative duality gap to reach.", default=1e-6, gt=0, lt=1)
    multiclass: Literal["one_vs_rest", "joint"] = param(
        "Fit more than two classes one at a time, or all in one program.", default="one_vs_rest"
    )
    worst_case_share: float = param(
        "The share of an example's loss that is taken at its worst point, and not at its mean.",
        default=1.0,
        ge=0,
        le=1,
    )
    epsilon: float | None = param(
        f"For a numeric target, the largest error that costs nothing. Default: {_EPSILON}.",
        default=None,
        ge=0,
    )

    def validate(self) -> None:
        forms = [name for name in ("C", "norm_bound", "margin") if getattr(self, name) is not None]
        if len(forms) > 1:
            raise InputError(
                f"`{forms[0]}` and `{forms[1]}` select different forms of the problem. Keep one."
            )
        if self.loss.smooth and forms and forms != ["C"]:
            raise InputError(f"The loss '{self.loss.name}' takes `C`, not `{forms[0]}`.")
        if self.margin and self.worst_case_share < 1:
            raise InputError(
                "`margin: radius` gives a mean no margin, so it cannot share the loss. Use `C` or"
                " `norm_bound`.",
                ("worst_case_share",),
            )

    @property
    def tube(self) -> float:
        """The half-width of the tube around a numeric prediction: `epsilon` or its default."""
        return _EPSILON if self.epsilon is None else self.epsilon

    @property
    def curved_kernel(self) -> Kernel | None:
        """The kernel, unless the boundary is straight."""
        return self.kernel if self.kernel and not self.kernel.linear else None

    def _require_suitable(self, target: Target) -> None:
        for name in _UNUSED[target.kind]:
            value, default = getattr(self, name), default_of(self.__dataclass_fields__[name])
            if (value.name if isinstance(value, Plugin) else value) != default:
                raise InputError(
                    f"This has no meaning in predicting {target.kind}. Remove it.", (name,)
                )
        if isinstance(target, NumericTarget) and self.loss.has_probabilities():
            message = (
                f"The loss '{self.loss.name}' is for classes. Use 'expected_hinge' for a number."
            )
            raise InputError(message, ("loss",))
        several = isinstance(target, ClassTarget) and len(target.classes) > 2
        if several and self.multiclass == "joint" and self.loss.smooth:
            raise InputError(
                f"The joint program takes the worst-case hinge, not the loss '{self.loss.name}'."
                " Remove `loss` or `multiclass`.",
                ("multiclass",),
            )

    def training_weights(self, target: Target) -> Floats:
        if not isinstance(target, ClassTarget):
            return target.weights
        classes = target.classes
        totals = np.bincount(target.values, target.weights, minlength=len(classes))
        by_class = np.ones(len(classes))
        if self.class_weight == "balanced":
            by_class = ratio(totals.mean(), totals.astype(np.float64))
        elif isinstance(self.class_weight, Mapping):
            known = classes.tolist()
            for label, weight in self.class_weight.items():
                with under("class_weight"):
                    k = known.index(label) if label in known else class_index(classes, label)
                by_class[k] = weight
        if not (present := totals * by_class > 0).all():
            raise InputError(
                f"The class {classes.tolist()[present.argmin()]!r} has no example of a weight"
                " above zero. Give it some, or leave the class out."
            )
        weights: Floats = target.weights * by_class[target.values]
        return weights
