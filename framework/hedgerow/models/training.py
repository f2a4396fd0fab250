"""`Training`: the one way from examples and a learner to a `Model`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from hedgerow.data.inputs import Inputs
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import TableLayout, UncertainData
from hedgerow.errors import InputError
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.transform import Transform, fit_transforms
from hedgerow.models.held_out import HeldOutPredictions
from hedgerow.models.model import Model
from hedgerow.models.novelty import Novelty
from hedgerow.models.record import TrainingRecord
from hedgerow.shift.profile import PendingProfile

_FOLDS = 3
#: With this many held-out predictions in every class, no further fold is fitted.
_ENOUGH = 1000


class Training:
    """Training examples, with what all the models that are fitted on them share.

    Attributes
    ----------
    data, target : the examples as they were given.
    prepare : the transforms, fitted on them.
    prepared : the examples after the transforms, which is what a learner gets.
    """

    def __init__(
        self,
        data: UncertainData,
        target: Target,
        prepare: Sequence[Transform] = (),
        layout: TableLayout | None = None,
    ) -> None:
        if len(target) != len(data):
            raise InputError(f"y has {len(target)} values; give one for each of {len(data)} rows.")
        self.data, self.target, self._inputs = data, target, Inputs.of(data, layout)
        self.prepare, self.prepared = fit_transforms(prepare, data, target.strata)

    def fit(self, learner: Learner, seed: int, hold_out: bool = True) -> Model:
        """Fit a model. Without `hold_out` it lacks what takes further fits, such as label sets."""
        fitted, target = learner.fitted(self.prepared, self.target, seed), self.target
        held = None
        if hold_out and (fitted.held_out_ is not None or _needs_held_out(fitted)):
            held = HeldOutPredictions.of(fitted, self.prepared, target, seed, _FOLDS, _ENOUGH)
        record = TrainingRecord.of(fitted, target, self._profile, held, seed)
        if not self._profile:
            record = replace(record, novelty=Novelty.box_around(self.data))
        return Model(
            inputs=self._inputs,
            prepare=self.prepare,
            learner=fitted,
            classes_=target.classes if isinstance(target, ClassTarget) else None,
            training=record,
        )

    @cached_property
    def _profile(self) -> PendingProfile | None:
        return PendingProfile.of(self.data, self.target)


def _needs_held_out(fitted: Learner) -> bool:
    """Whether the model needs held-out predictions: for label sets, or to make intervals."""
    return "probabilities" in fitted.gives if fitted.n_classes_ else "quantiles" not in fitted.gives
