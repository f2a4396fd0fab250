"""`Wrapper`: the base of learners that hold another."""

from abc import abstractmethod

from hedgerow.arrays import Floats
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.guarantee import DecisionBoundary
from hedgerow.interfaces.learner import Learner


class Wrapper(Learner):
    """A learner that holds another, and has that one's `Tags` unless it sets its own.

    In `fit` and `predict`, call the inner learner's `fitted` and `predictions`, which add the
    framework's checks.
    """

    @property
    @abstractmethod
    def inner(self) -> Learner:
        """The learner inside, before any fit. It is one of the parameters."""

    @property
    @abstractmethod
    def inner_(self) -> Learner:
        """The fitted learner inside."""

    def check(self, data: UncertainData, target: Target) -> None:
        self.inner.verify(data, target)

    def get_boundary(self) -> DecisionBoundary | None:
        return self.inner_.get_boundary() if "boundary" in self.gives else None

    def can_predict(self, data: UncertainData) -> bool:
        return self.inner_.can_predict(data)

    def training_weights(self, target: Target) -> Floats:
        return self.inner.training_weights(target)

    @property
    def _defaults(self) -> Learner:
        return self.inner
