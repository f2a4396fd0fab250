"""The `pipeline` learner: a model's own transforms, and the learner after them."""

from collections.abc import Sequence
from typing import Self
from weakref import WeakKeyDictionary

from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.guarantee import DecisionBoundary
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.tags import Role
from hedgerow.interfaces.transform import Transform, apply_transforms, fit_transforms
from hedgerow.interfaces.wrapper import Wrapper
from hedgerow.plugin.declared import param

_Fitted = tuple[list[Transform], UncertainData]

#: Fitted transforms, kept while their training set lives, so that a sweep fits each chain once.
_FITTED: WeakKeyDictionary[Target, dict[object, _Fitted]] = WeakKeyDictionary()


class PipelineLearner(Wrapper):
    """Transforms followed by a learner. A model with its own `prepare` is one.

    Guarantees and measures are about the data as it is before the transforms.
    """

    name = "pipeline"
    accepts_missing = True  # The transforms may fill them in. If not, the learner says so.
    uses_limits = True

    prepare: list[Transform] = param("The transforms, in order.", default=[])
    learner: Learner = param("The learner that gets their output.")

    @classmethod
    def of_fitted(cls, transforms: Sequence[Transform], learner: Learner) -> Self:
        """Join parts that are fitted already.

        Parameters
        ----------
        transforms : fitted transforms.
        learner : fitted on their output.

        Returns
        -------
        The fitted pipeline.
        """
        pipeline = cls(prepare=list(transforms), learner=learner)
        pipeline._hold(transforms, learner)
        return pipeline

    @property
    def inner(self) -> Learner:
        return self.learner

    @property
    def inner_(self) -> Learner:
        return self.learner_

    @property
    def uses_uncertainty(self) -> bool:
        return self.learner.uses_uncertainty or any(step.estimates for step in self.prepare)

    @property
    def role(self) -> Role:
        return None if self.uses_uncertainty else self.learner.role

    def check(self, data: UncertainData, target: Target) -> None:
        _, mapped, learner = self._stages(data, target)
        learner.verify(mapped, target)

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        transforms, mapped, learner = self._stages(data, target)
        self._hold(transforms, learner.fitted(mapped, target, seed))

    def predict(self, data: UncertainData) -> Predictions:
        predictions = self.learner_.predictions(apply_transforms(self.transforms_, data))
        return behind(predictions, self.transforms_, data)

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions | None:
        transforms, mapped, learner = self._stages(data, target)
        sample = learner.sample_predictions(mapped, target)
        return sample and behind(sample, transforms, data)

    def get_boundary(self) -> DecisionBoundary | None:
        boundary = self.learner_.get_boundary()
        return boundary and boundary.behind(self.transforms_)

    def can_predict(self, data: UncertainData) -> bool:
        return self.learner_.can_predict(apply_transforms(self.transforms_, data))

    def _hold(self, transforms: Sequence[Transform], learner: Learner) -> None:
        self.transforms_, self.learner_ = list(transforms), learner
        self.n_classes_, self.summary_ = learner.n_classes_, learner.summary_
        self.held_out_ = learner.held_out_

    def _stages(
        self, data: UncertainData, target: Target
    ) -> tuple[list[Transform], UncertainData, Learner]:
        """The fitted transforms, the data after them, and the learner that is to get it."""
        if absorbing := self.learner.absorb(self.prepare):
            return [], data, absorbing
        known = _FITTED.setdefault(target, {})
        key = (data, *((type(step), repr(step.spec())) for step in self.prepare))
        if key not in known:
            known[key] = fit_transforms(self.prepare, data, target.strata)
        return *known[key], self.learner


def behind(given: Predictions, transforms: list[Transform], data: UncertainData) -> Predictions:
    """The predictions, with their boundary and guarantee restated for the data before the steps."""
    if not transforms:
        return given
    return given.replace(
        boundary=given.boundary.behind(transforms) if given.has("boundary") else None,
        guarantee=given.guarantee.behind(transforms, data) if given.has("guarantee") else None,
    )
