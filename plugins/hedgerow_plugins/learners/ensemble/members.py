"""The members of an ensemble. Each is fitted once for every fold."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hedgerow import (
    Bools,
    ClassTarget,
    Floats,
    InputError,
    Learner,
    NumericTarget,
    State,
    Target,
    UncertainData,
)
from hedgerow_plugins.learners.constant import Constant
from hedgerow_plugins.learners.ensemble.columns import ColumnMap
from hedgerow_plugins.learners.ensemble.likelihoods import Reals
from hedgerow_plugins.learners.ensemble.noise import Features
from hedgerow_plugins.learners.ensemble.outcomes import ClassOutcome, Outcome
from hedgerow_plugins.learners.ensemble.training import Examples, FoldModel

# A learner that is not trained on its log loss can be far too sure.
_LEAST_PROBABILITY = 1e-4


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What every member is fitted on.

    Attributes
    ----------
    blocks : the real rows, and then each degraded copy of them.
    completed : (N,), the target's values, with a likely one in place of each limit.
    held_out : (F, N), the rows that each fit holds out.
    """

    blocks: list[Features]
    target: Target
    completed: Floats
    held_out: Bools


class Member(State, ABC):
    """A fitted member. It predicts summaries: probabilities, or quantiles."""

    @abstractmethod
    def summary(self, features: Features, folds: slice = slice(None)) -> Floats:
        """What the models of these folds predict together, (S, N)."""

    def held_out_summary(self, features: Features, held_out: Bools) -> Floats:
        """Predictions for the rows that each fold holds out, fold after fold."""
        parts = [self.summary(features[rows], slice(i, i + 1)) for i, rows in enumerate(held_out)]
        return np.hstack(parts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe(ABC):
    """How to fit a member.

    Attributes
    ----------
    name : what the report calls it.
    robust : whether it is meant for rows that are noisier than the training rows.
    hedged : whether it keeps a say on noisier rows, whatever the degraded copies show.
    copies : the most degraded copies to train on. Together they weigh as much as the real rows.
    """

    name: str
    robust: bool
    hedged: bool = False
    copies: int = 0

    @abstractmethod
    def fit(self, training: TrainingSet, rng: np.random.Generator) -> Member: ...


class ModelMember(Member):
    columns: ColumnMap
    outcome: Outcome
    models: list[FoldModel]

    def summary(self, features: Features, folds: slice = slice(None)) -> Floats:
        table = self.columns.of(features)
        outputs = np.array([model.outputs(table) for model in self.models[folds]])
        return self.outcome.summary(outputs, features)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelRecipe(Recipe):
    """Trees, a network or a linear model, trained on some columns.

    Attributes
    ----------
    numbers : fits the outcome of a numeric target.
    """

    columns: Callable[[list[Features]], ColumnMap]
    numbers: Callable[[NumericTarget, Floats, list[Features]], tuple[Outcome, Reals]]
    train: Callable[[Examples, np.random.Generator], list[FoldModel]]

    def fit(self, training: TrainingSet, rng: np.random.Generator) -> Member:
        blocks, target = training.blocks[: 1 + self.copies], training.target
        columns, copies = self.columns(blocks[:2]), len(blocks) - 1
        if isinstance(target, NumericTarget):
            outcome, truth = self.numbers(target, training.completed, blocks)
        else:
            assert isinstance(target, ClassTarget)
            outcome, truth = ClassOutcome.fit(target, blocks)
        shares = [0.5] + [0.5 / copies] * copies if copies else [1.0]
        examples = Examples(
            table=np.vstack([columns.of(block).astype(np.float32) for block in blocks]),
            truth=truth.clip(-1e12, 1e12).astype(np.float32),
            weights=np.outer(shares, target.weights).ravel().astype(np.float32),
            held_out=np.tile(training.held_out, len(blocks)),
            likelihood=outcome.likelihood,
        )
        return ModelMember(columns, outcome, self.train(examples, rng))


class LearnerMember(Member):
    learners: list[Learner]

    def summary(self, features: Features, folds: slice = slice(None)) -> Floats:
        data = _as_data(features)
        each = [learner.predictions(data).probabilities for learner in self.learners[folds]]
        probabilities: Floats = np.mean(each, axis=0).T + _LEAST_PROBABILITY
        probabilities /= probabilities.sum(axis=0)
        return probabilities


@dataclass(frozen=True, eq=False, kw_only=True)
class LearnerRecipe(Recipe):
    """Another learner of classes, which is given the scaled measurements with their error bars."""

    learner: Learner

    def fit(self, training: TrainingSet, rng: np.random.Generator) -> Member:
        data, target, seed = _as_data(training.blocks[0]), training.target, int(rng.integers(2**31))
        learners: list[Learner] = []
        for rows in ~training.held_out:
            try:
                learners.append(self.learner.fitted(data[rows], target[rows], seed))
            except InputError:  # Such as that no feature varies in this fold.
                learners.append(Constant().fitted(data[rows], target[rows], seed))
        return LearnerMember(learners)


def _as_data(features: Features) -> UncertainData:
    limits = features.limits if features.limits.any() else None
    return UncertainData(features.values, std=np.nan_to_num(features.errors), limits=limits)
