"""The interface of each kind of plugin, in the order in which data meets them.

Inside the framework a label is its class's index, 0 to K - 1. Of two classes, 1 is the positive.
"""

from abc import abstractmethod
from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.dataset import Dataset
from hedgerow.data.inputs import Inputs
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.declared import param
from hedgerow.sets import Sets

if TYPE_CHECKING:
    from hedgerow.prediction.boundary import Boundary
    from hedgerow.training.problem import Problem, Solution


class DataSource(Plugin):
    """Options -> labelled examples."""

    kind = "source"
    noun = "data source"

    @abstractmethod
    def load(self, rng: np.random.Generator) -> Dataset:
        """The examples. Anything random is drawn from `rng`, which the config's seed fixes."""


class Transform(Plugin):
    """Learns from training data, then maps values and their uncertainty together.

    What it learns goes in attributes that end in an underscore and hold numbers or arrays; a saved
    model stores those. It is also a scikit-learn transformer.
    """

    kind = "transform"
    noun = "transform"

    #: Whether it replaces measurements by estimates. In a scikit-learn pipeline, guarantees and
    #: measures are then about the data before it.
    estimates: ClassVar[bool] = False

    if TYPE_CHECKING:  # Set by the framework after `learn`; not a parameter.
        inputs_: Inputs = field(init=False)

    @abstractmethod
    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        """Set the learned attributes. `labels` is None only if `fit` was called without any."""

    @abstractmethod
    def apply(self, data: UncertainData) -> UncertainData:
        """The mapped examples, in the same order."""

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        """A_i' g_i, if `apply` maps example i of `data` by x -> A_i x + c_i.

        `directions` is (N, d after) and the result (N, d before). With this, a set can be measured
        through the transform when it is part of a model's own `prepare`.
        """
        raise NotAvailableError(f"Sets cannot pass through the transform '{self.name}'.")

    def fit(self, X: Any, y: Any = None) -> Self:
        from hedgerow.plugin.calls import fit_transform_step

        labels = None if y is None else np.unique(y, return_inverse=True)[1]
        vars(self).update(vars(fit_transform_step(self, X, labels)))
        return self

    def transform(self, X: Any) -> UncertainData:
        from hedgerow.plugin.calls import apply_transforms

        return apply_transforms([self], X)

    def fit_transform(self, X: Any, y: Any = None) -> UncertainData:
        return self.fit(X, y).transform(X)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), transformer_tags=TransformerTags())


class UncertaintyModel(Plugin):
    """What is known of each example -> the set that it may lie in."""

    kind = "uncertainty"
    noun = "uncertainty model"

    #: The kind of probability that predictions give with these sets. None: the data decides.
    risk: ClassVar[Literal["gaussian", "chebyshev", "bernstein"] | None] = None

    @abstractmethod
    def sets(self, data: UncertainData) -> Sets:
        """One set per example, or several with `owners`."""


class Kernel(Plugin):
    """An inner product k(x, x') in a feature space, where the boundary is a hyperplane."""

    kind = "kernel"
    noun = "kernel"

    #: Whether k(x, x') = x'x, under which every set keeps its shape.
    linear: ClassVar[bool] = False

    landmarks: int = param(
        "The fit is exact up to this many points; of more, Nystroem's method draws this many.",
        default=1000,
        ge=1,
    )
    feature_radius: float | str = param(
        "A radius stated in feature space and added to each set's; or an extra column of them.",
        default=0.0,
        ge=0,
    )

    @abstractmethod
    def gram(self, a: Floats, b: Floats) -> Floats:
        """k(a_i, b_j), of shape (len(a), len(b))."""

    def feature_distance(self, distances: Floats) -> Floats:
        """How far apart in feature space two points at these distances can be, anywhere."""
        raise NotAvailableError(
            f"The kernel '{self.name}' maps exact points and replicates, but not sets. Use the"
            " 'rbf' kernel, or `uncertainty: none` with a `feature_radius` on the kernel."
        )

    def adapted(self, points: Floats) -> Self:
        """The kernel with any parameter that depends on the training points filled in."""
        return self


class Loss(Plugin):
    """The price of an example, from its signed score y (w'centre + b) and its set's reach.

    All arguments are (M,). `margins` are 1, except under `margin: radius`.
    """

    kind = "loss"
    noun = "loss"

    #: Whether it averages over Gaussian noise whose standard deviation is the reach, and has
    #: `slopes`. Only the worst-case hinge does not.
    smooth: ClassVar[bool] = True

    @abstractmethod
    def values(self, scores: Floats, reaches: Floats, margins: Floats) -> Floats:
        """Each example's loss."""

    def slopes(self, scores: Floats, reaches: Floats, margins: Floats) -> tuple[Floats, Floats]:
        """The derivatives of `values` in the score and in the reach."""
        raise NotAvailableError(f"The loss '{self.name}' has no `slopes`.")

    def probabilities(self, scores: Floats, reaches: Floats) -> Floats:
        """The chance of the positive class, for unsigned scores. Gives `predict_proba`."""
        raise NotAvailableError(f"The loss '{self.name}' gives no probabilities. Use 'probit'.")

    @classmethod
    def has_probabilities(cls) -> bool:
        return cls.probabilities is not Loss.probabilities


class Solver(Plugin):
    """Problem -> hyperplane, status, lower bound and duals."""

    kind = "solver"
    noun = "solver"

    @abstractmethod
    def solve(self, problem: "Problem") -> "Solution":
        """The best hyperplane found. Raise `SolverError` if there is none."""

    def refusal(self, problem: "Problem") -> str | None:
        """What it cannot handle in this problem, as in "it cannot take ...", or None."""
        return f"the loss '{problem.loss.name}'" if problem.loss.smooth else None


class PredictionRule(Plugin):
    """Boundary and data -> labels."""

    kind = "rule"
    noun = "prediction rule"

    @abstractmethod
    def predict(
        self, boundary: "Boundary", data: UncertainData, uncertainty: UncertaintyModel | None
    ) -> Ints:
        """Each example's class. `uncertainty` is the one that the model was trained with."""


class ErrorMeasure(Plugin):
    """Boundary, data, true and predicted labels -> a number; lower is better.

    An instance is also a scikit-learn scorer, which gives the negated error.
    """

    kind = "measure"
    noun = "error measure"

    label: str | None = param("The column's name, if not the measure's.", default=None)
    data: Literal["test", "train"] = param("The side of the split to measure.", default="test")

    @abstractmethod
    def evaluate(
        self, boundary: "Boundary", data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        """The error, as a fraction. Any sets come from `data`, never from the model."""

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        from hedgerow.prediction.model import Model

        return -Model.of(estimator).error(self, X, y)


KINDS: dict[str, type[Plugin]] = {kind.kind: kind for kind in Plugin.__subclasses__()}
