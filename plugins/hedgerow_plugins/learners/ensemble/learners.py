"""`boosting`, `network` and `auto`: which members each one has."""

from dataclasses import replace
from functools import partial

from hedgerow import UncertainData, param
from hedgerow_plugins.learners.ensemble.base import Ensemble
from hedgerow_plugins.learners.ensemble.columns import SmoothColumns, TreeColumns
from hedgerow_plugins.learners.ensemble.exact_trees import lightgbm_loads, train_exact_trees
from hedgerow_plugins.learners.ensemble.likelihoods import FixedGaussians, FreeGaussians
from hedgerow_plugins.learners.ensemble.linear import train_linear
from hedgerow_plugins.learners.ensemble.members import LearnerRecipe, ModelRecipe, Recipe
from hedgerow_plugins.learners.ensemble.network import train_networks
from hedgerow_plugins.learners.ensemble.outcomes import NumericOutcome
from hedgerow_plugins.learners.ensemble.trees import train_trees
from hedgerow_plugins.learners.mixture import MixtureLearner

NETWORK = ModelRecipe(
    name="network",
    robust=True,
    copies=8,
    columns=SmoothColumns.fit,
    numbers=partial(NumericOutcome.fit, shape=FreeGaussians, components=5),
    train=train_networks,
)
TREES = ModelRecipe(
    name="boosting",
    robust=True,
    copies=2,
    columns=partial(TreeColumns.fit, denoised=True),
    numbers=partial(NumericOutcome.fit, shape=FixedGaussians, components=26),
    train=partial(train_trees, rate=0.25),
)
EXACT_TREES = ModelRecipe(
    name="exact splits",
    robust=False,
    hedged=True,
    columns=partial(TreeColumns.fit, denoised=False),
    numbers=partial(NumericOutcome.fit, shape=FreeGaussians, components=1),
    train=train_exact_trees,
)
#: Stands in for the one above on a machine where LightGBM cannot load.
PLAIN_TREES = replace(EXACT_TREES, name="boosting, no copies", train=train_trees)
LINEAR = ModelRecipe(
    name="linear",
    robust=True,
    copies=2,
    columns=partial(SmoothColumns.fit, errors=False),
    numbers=partial(NumericOutcome.fit, shape=FreeGaussians, components=1, linear=True),
    train=train_linear,
)
#: For numbers, the error bars set the width of the distribution.
LINE = replace(LINEAR, columns=SmoothColumns.fit)
PLAIN_LINEAR = replace(LINE, name="linear, no copies", robust=False, copies=0)
MIXTURE = LearnerRecipe(
    name="mixture", robust=True, learner=MixtureLearner(components=3, restarts=1, steps=10)
)

#: With fewer rows than this, held-out rows cannot tell whether anything beats a linear model.
_MIN_ROWS_FOR_NONLINEAR = 50
#: A mixture is worth its time only up to these many rows, and rows times squared features.
_MAX_MIXTURE_ROWS, _MIXTURE_COST = 1000, 600_000


class Boosting(Ensemble):
    """Boosted trees on denoised values and their error bars, trained also on degraded copies."""

    name = "boosting"

    rate: float = param("How much of each tree's step is taken.", default=0.15, gt=0, le=1)
    depth: int = param("The depth of each tree.", default=5, ge=1, le=8)
    rounds: int = param(
        "The most trees. Held-out rows decide how many are kept.", default=400, ge=1
    )

    def recipes(self, data: UncertainData) -> list[Recipe]:
        train = partial(train_trees, rate=self.rate, depth=self.depth, rounds=self.rounds)
        return [replace(TREES, train=train)]


class Network(Ensemble):
    """A small neural network on denoised values and error bars, trained also on degraded copies."""

    name = "network"

    width: int = param("The units in each of the two hidden layers.", default=64, ge=1, le=4096)
    effort: float = param(
        "The most training steps, as a multiple of the usual 15 sqrt(N).", default=1.0, gt=0
    )

    def recipes(self, data: UncertainData) -> list[Recipe]:
        train = partial(train_networks, width=self.width, effort=self.effort)
        return [replace(NETWORK, train=train)]


class Auto(Ensemble):
    """A weighted average of a network, boosted trees and linear models, with nothing to set."""

    name = "auto"

    def recipes(self, data: UncertainData) -> list[Recipe]:
        count, d = data.shape
        classes, nonlinear = self.n_classes_ is not None, count >= _MIN_ROWS_FOR_NONLINEAR
        noisy = self.noise_model and bool(data.knowledge)
        few = count <= _MAX_MIXTURE_ROWS and count * d**2 <= _MIXTURE_COST
        suitable = {
            LINEAR: classes,
            PLAIN_LINEAR: classes and nonlinear,
            LINE: not classes,
            TREES: nonlinear,
            EXACT_TREES if nonlinear and lightgbm_loads() else PLAIN_TREES: nonlinear,
            NETWORK: nonlinear and count > d,
            MIXTURE: nonlinear and classes and noisy and few,
        }
        return [recipe for recipe, suits in suitable.items() if suits]
