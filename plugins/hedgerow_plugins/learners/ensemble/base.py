"""The fit and the prediction that `boosting`, `network` and `auto` share."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from hedgerow import (
    FitSummary,
    Floats,
    InputError,
    Learner,
    Predictions,
    Target,
    UncertainData,
    param,
    progress,
)
from hedgerow_plugins.learners.ensemble.blend import Blend, ClassBlend, HeldOut, NumberBlend
from hedgerow_plugins.learners.ensemble.gate import Gate
from hedgerow_plugins.learners.ensemble.members import Member, Recipe, TrainingSet
from hedgerow_plugins.learners.ensemble.noise import Features, NoiseModel, degraded_copies
from hedgerow_plugins.learners.ensemble.rows import canonical, held_out_rows
from hedgerow_plugins.learners.ensemble.state import pack, unpack

#: Copies are made until they hold about this many cells, but at least one of each kind.
_COPIED_CELLS = 250_000
_MAX_BLENDED_ROWS = 2000
_NEGLIGIBLE_WEIGHT = 1e-9
_CELLS_PER_BLOCK, _MAX_ROWS_PER_BLOCK = 1 << 18, 2048


class Ensemble(Learner):
    """Members that share one noise model and one set of folds, and a blend of their predictions."""

    targets = ("classes", "numbers")
    gives = ("probabilities", "quantiles")
    accepts_missing = True

    noise_model: bool = param(
        "Whether to deconvolve the measurements, and to train on degraded copies of them. Without"
        " it, error bars are only extra columns.",
        default=True,
    )

    @property
    def uses_limits(self) -> bool:
        return True

    @abstractmethod
    def recipes(self, count: int, d: int) -> list[Recipe]:
        """The members that suit this many distinct rows of d features."""

    def check(self, data: UncertainData, target: Target) -> None:
        _distinct_rows(data, target)

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        data, target = _distinct_rows(data, target)
        recipes, rng = self.recipes(*data.shape), np.random.default_rng(seed)
        # Sums are rounded differently on more threads, and the matrices are too small to gain.
        with _thread_pools().limit(limits=1):
            self.noise_ = NoiseModel.fit(data, target.weights, self.noise_model, rng)
            blocks = self._blocks(data, max(recipe.copies for recipe in recipes), rng)
            training = TrainingSet(blocks, target, held_out_rows(target, seed))
            members = [recipe.fit(training, rng) for recipe in progress(recipes, "Fitting members")]
            real, *copies = blocks[:3]
            self.gate_ = Gate.fit(real, copies) if copies else None
            blend = self._blend(members, recipes, training, rng)
        # A member of no weight is neither saved nor asked. One is kept even if none has any.
        largest = blend.weights.max(axis=0)
        used = np.flatnonzero(largest >= min(_NEGLIGIBLE_WEIGHT, largest.max()))
        self.members_ = [members[index] for index in used]
        self.blend_ = replace(blend, weights=blend.weights[:, used])
        if len(recipes) > 1:
            self.summary_ = FitSummary(tables={"The members' weights": self._table(recipes, blend)})

    def predict(self, data: UncertainData) -> Predictions:
        step = int(np.clip(_CELLS_PER_BLOCK // data.shape[1], 1, _MAX_ROWS_PER_BLOCK))
        starts = progress(range(0, len(data), step), "Predicting")
        pooled = np.hstack([self._pooled(data[start : start + step]) for start in starts])
        return self.blend_.predictions(pooled)

    def get_state(self) -> dict[str, Any]:
        return {name: pack(value) for name, value in super().get_state().items()}

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({name: unpack(value) for name, value in state.items()})

    def _blocks(self, data: UncertainData, most: int, rng: np.random.Generator) -> list[Features]:
        """The real rows, and then each degraded copy of them."""
        seen = self.noise_.measurements(data)
        count = int(np.clip(_COPIED_CELLS // seen.values.size, 2, most)) if self.noise_model else 0
        return [self.noise_.features(own) for own in [seen, *degraded_copies(seen, count, rng)]]

    def _blend(
        self,
        members: list[Member],
        recipes: list[Recipe],
        training: TrainingSet,
        rng: np.random.Generator,
    ) -> Blend:
        """Fit the weights on held-out rows: real ones, and a copy of each kind."""
        folds, blocks = training.held_out, training.blocks[:3]
        if folds.sum() > 2 * _MAX_BLENDED_ROWS:
            folds = folds & (rng.random(folds.shape[1]) < 2 * _MAX_BLENDED_ROWS / folds.sum())
        rows = np.nonzero(folds)[1]
        summaries = [[member.held_out_summary(b, folds) for b in blocks] for member in members]
        target = training.target[np.tile(rows, len(blocks))]
        shares = np.repeat([1, 0.5, 0.5][: len(blocks)], len(rows))
        held_out = HeldOut(
            summaries=np.array([np.hstack(own) for own in summaries]),
            noisier=np.concatenate([self._noisier(block[rows]) for block in blocks]),
            target=replace(target, weights=target.weights * shares),
        )
        start = np.array([[1, 1 if recipe.robust else 1e-3] for recipe in recipes]).T
        kind = NumberBlend if self.n_classes_ is None else ClassBlend
        blend = kind.fit(held_out, start / start.sum(axis=1, keepdims=True))
        return blend if self.gate_ else replace(blend, weights=blend.weights[[0, 0]])

    def _noisier(self, features: Features) -> Floats:
        return self.gate_.noisier(features) if self.gate_ else np.zeros(len(features))

    def _pooled(self, data: UncertainData) -> Floats:
        features = self.noise_.features(self.noise_.measurements(data))
        summaries = [member.summary(features) for member in self.members_]
        return self.blend_.pool(np.array(summaries), self._noisier(features))

    def _table(self, recipes: list[Recipe], blend: Blend) -> dict[str, list[Any]]:
        alike, noisier = blend.weights.round(3).tolist()
        table = {"member": [recipe.name for recipe in recipes], "weight": alike}
        return table | ({"weight on noisier rows": noisier} if self.gate_ else {})


def _distinct_rows(data: UncertainData, target: Target) -> tuple[UncertainData, Target]:
    data, target = canonical(data, target)
    if len(data) < 2:
        raise InputError("There is only 1 sample to learn from. Give two or more that differ.")
    return data, target


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries takes as long as a small fit, so it is done once."""
    return ThreadpoolController()
