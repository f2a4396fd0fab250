"""The fit and the prediction that `boosting`, `network` and `auto` share."""

from abc import abstractmethod
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from hedgerow import (
    Bools,
    FitSummary,
    Floats,
    Ints,
    Learner,
    Predictions,
    Target,
    UncertainData,
    param,
    progress,
)
from hedgerow_plugins.learners.ensemble.blend import (
    Blend,
    ClassBlend,
    HeldOutSummaries,
    NumberBlend,
)
from hedgerow_plugins.learners.ensemble.gate import Gate
from hedgerow_plugins.learners.ensemble.members import Recipe, TrainingSet
from hedgerow_plugins.learners.ensemble.noise import Features, NoiseModel
from hedgerow_plugins.learners.ensemble.rows import canonical, held_out_rows

#: Copies are made until they hold about this many cells, but at least one of each kind.
_COPIED_CELLS = 250_000
_MAX_BLENDED_ROWS = 4000
_NEGLIGIBLE_WEIGHT = 1e-9
_CELLS_PER_BLOCK, _MAX_ROWS_PER_BLOCK = 1 << 18, 2048


class Ensemble(Learner):
    """Members that share one noise model and one set of folds, and a blend of their predictions."""

    targets = ("classes", "numbers")
    gives = ("probabilities", "quantiles")
    accepts_missing = True
    uses_limits = True

    noise_model: bool = param(
        "Whether to deconvolve the measurements, and to train on degraded copies of them. Without"
        " it, error bars are only extra columns.",
        default=True,
    )

    @abstractmethod
    def recipes(self, data: UncertainData) -> list[Recipe]:
        """The members that suit these training rows."""

    def check(self, data: UncertainData, target: Target) -> None:
        canonical(data, target)

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        data, target, places = canonical(data, target)
        recipes, rng = self.recipes(data), np.random.default_rng(seed)
        # Sums are rounded differently on more threads, and the matrices are too small to gain.
        with _thread_pools().limit(limits=1):
            self.noise_ = NoiseModel.fit(data, target.weights, self.noise_model, rng)
            real, *copies = self._blocks(data, max(recipe.copies for recipe in recipes), rng)
            self.gate_ = Gate.fit(real, copies[:2]) if copies else None
            training = TrainingSet([real, *copies], target, held_out_rows(target, seed))
            self.members_ = [
                recipe.fit(training, rng) for recipe in progress(recipes, "Fitting members")
            ]
            self.blend_ = self._fit_blend(recipes, training, rng)
            if len(recipes) > 1:
                self.summary_ = FitSummary(tables={"The members' weights": self._table(recipes)})
            self._drop_unused_members()
            self.held_out_ = self._held_out_predictions(training, places)

    def predict(self, data: UncertainData) -> Predictions:
        step = int(np.clip(_CELLS_PER_BLOCK // data.shape[1], 1, _MAX_ROWS_PER_BLOCK))
        starts = progress(range(0, len(data), step), "Predicting")
        with _thread_pools().limit(limits=1):
            pooled = np.hstack([self._pooled(data[start : start + step]) for start in starts])
        return self.blend_.predictions(pooled)

    def _blocks(self, data: UncertainData, most: int, rng: np.random.Generator) -> list[Features]:
        """The real rows, and then each degraded copy of them."""
        count = int(np.clip(_COPIED_CELLS // data.mean.size, 2, most)) if self.noise_model else 0
        return [self.noise_.features(data), *self.noise_.degraded_copies(data, count, rng)]

    def _fit_blend(
        self, recipes: list[Recipe], training: TrainingSet, rng: np.random.Generator
    ) -> Blend:
        """Fit the weights on held-out rows: the real ones, and a copy of each kind."""
        blocks, folds = training.blocks[:3], training.held_out
        folds = folds & (rng.random(folds.shape[1]) < _MAX_BLENDED_ROWS / folds.sum())
        rows = np.nonzero(folds)[1]
        target = training.target[np.tile(rows, len(blocks))]
        shares = np.repeat([1, 0.5, 0.5][: len(blocks)], len(rows))
        held_out = HeldOutSummaries(
            summaries=np.dstack([self._held_out_summaries(block, folds) for block in blocks]),
            noisier=np.concatenate([self._noisier(block[rows]) for block in blocks]),
            target=replace(target, weights=target.weights * shares),
        )
        start = np.array([[1.0, recipe.robust] for recipe in recipes]).T
        kind = ClassBlend if self.n_classes_ else NumberBlend
        blend = kind.fit(held_out, start / start.sum(axis=1, keepdims=True))
        return blend if self.gate_ else replace(blend, weights=blend.weights[[0, 0]])

    def _table(self, recipes: list[Recipe]) -> dict[str, list[Any]]:
        """Each member's share of the weights, whose sum only calibrates."""
        weights = self.blend_.weights + _NEGLIGIBLE_WEIGHT
        alike, noisier = (weights / weights.sum(axis=1, keepdims=True)).round(3).tolist()
        table = {"member": [recipe.name for recipe in recipes], "weight": alike}
        return table | ({"weight on noisier rows": noisier} if self.gate_ else {})

    def _drop_unused_members(self) -> None:
        """A member of no weight is neither saved nor asked. One stays even if none has any."""
        largest = self.blend_.weights.max(axis=0)
        used = np.flatnonzero(largest >= min(_NEGLIGIBLE_WEIGHT, largest.max()))
        self.members_ = [self.members_[index] for index in used]
        self.blend_ = replace(self.blend_, weights=self.blend_.weights[:, used])

    def _held_out_predictions(self, training: TrainingSet, places: Ints) -> Floats:
        """Probabilities or values for the rows as given, with NaN where no fold held one out."""
        real, rows = training.blocks[0], np.nonzero(training.held_out)[1]
        summaries = self._held_out_summaries(real, training.held_out)
        found = self.blend_.predictions(self.blend_.pool(summaries, self._noisier(real[rows])))
        outputs = found.probabilities if self.n_classes_ else found.values
        every_row = np.full((len(real) + 1, *outputs.shape[1:]), np.nan)
        every_row[rows] = outputs
        return every_row[places]

    def _held_out_summaries(self, features: Features, folds: Bools) -> Floats:
        return np.array([member.held_out_summary(features, folds) for member in self.members_])

    def _noisier(self, features: Features) -> Floats:
        return self.gate_.noisier(features) if self.gate_ else np.zeros(len(features))

    def _pooled(self, data: UncertainData) -> Floats:
        features = self.noise_.features(data)
        summaries = np.array([member.summary(features) for member in self.members_])
        return self.blend_.pool(summaries, self._noisier(features))


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries takes as long as a small fit, so it is done once."""
    return ThreadpoolController()
