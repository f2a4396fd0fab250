"""The fit and the prediction that `boosting`, `network` and `auto` share."""

import itertools
from abc import abstractmethod
from collections.abc import Mapping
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
    NumericTarget,
    Predictions,
    Target,
    UncertainData,
    param,
    progress,
)
from hedgerow_plugins.learners.ensemble.blend import Blend, ClassBlend, NumberBlend
from hedgerow_plugins.learners.ensemble.censoring import completed_by_line
from hedgerow_plugins.learners.ensemble.extrapolation import Extrapolation
from hedgerow_plugins.learners.ensemble.gate import Gate
from hedgerow_plugins.learners.ensemble.members import Member, Recipe, TrainingSet
from hedgerow_plugins.learners.ensemble.noise import Features, NoiseModel
from hedgerow_plugins.learners.ensemble.rows import canonical, held_out_rows, without_skew
from hedgerow_plugins.learners.ensemble.warp import choose_warp
from hedgerow_plugins.learners.ensemble.weighing import HeldOutSummaries

#: Copies are made until they hold about this many cells, but at least one of each kind.
_COPIED_CELLS = 250_000
_MAX_BLENDED_ROWS = 4000
#: A member with less than this share of the result is not worth the time that it takes to predict.
_LEAST_SHARE = 0.03
#: Members are fitted side by side, on no more threads than NumPy may use: one, in a run's workers.
_MAX_THREADS = 2
_CELLS_PER_BLOCK, _MAX_ROWS_PER_BLOCK = 1 << 18, 4096


class Ensemble(Learner):
    """Members that share one noise model and one set of folds, and a blend of their predictions."""

    targets = ("classes", "numbers")
    gives = ("probabilities", "quantiles")
    accepts_missing = True
    uses_limits = True
    accepts_target_limits = True
    uses_label_probabilities = True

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
        threads = min([_MAX_THREADS, *(pool["num_threads"] for pool in _thread_pools().info())])
        # Sums are rounded differently on more threads, and the matrices are too small to gain.
        with _thread_pools().limit(limits=1):
            self.noise_ = NoiseModel.fit(data, target.weights, self.noise_model, rng)
            real, *copies = self._blocks(data, max(recipe.copies for recipe in recipes), rng)
            self.gate_ = Gate.fit(real, copies[:2]) if copies else None
            self.extrapolation_: Extrapolation | None = None
            completed = target.values
            if isinstance(target, NumericTarget):
                target, completed = self._prepare_numbers(without_skew(target), real)
            training = TrainingSet([real, *copies], target, completed, held_out_rows(target, seed))
            members = _fit_members(recipes, training, rng, threads)
            self._fit_blend(recipes, members, training, rng)
            self.held_out_ = self._held_out_predictions(training, places)

    def predict(self, data: UncertainData) -> Predictions:
        step = int(np.clip(_CELLS_PER_BLOCK // data.shape[1], 1, _MAX_ROWS_PER_BLOCK))
        pooled = []
        with _thread_pools().limit(limits=1):
            for start in progress(range(0, len(data), step), "Predicting"):
                features = self.noise_.features(data[start : start + step])
                summaries = np.array([member.summary(features) for member in self.members_])
                pooled.append(self._pool(summaries, features))
        return self.blend_.predictions(np.hstack(pooled))

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state({"extrapolation_": None, **state})  # Files of format 2 have none.

    def _blocks(self, data: UncertainData, most: int, rng: np.random.Generator) -> list[Features]:
        """The real rows, and then each degraded copy of them."""
        count = int(np.clip(_COPIED_CELLS // data.mean.size, 2, most)) if self.noise_model else 0
        return [self.noise_.features(data), *self.noise_.degraded_copies(data, count, rng)]

    def _prepare_numbers(
        self, target: NumericTarget, real: Features
    ) -> tuple[NumericTarget, Floats]:
        """The target as the members learn it, and its values with a likely one for each limit."""
        x, measured = real.uncompressed, self.noise_.uncompressed(real.measured)
        warp = choose_warp(target, x)
        learned = warp.of_target(target)
        completed = completed_by_line(learned, x)
        self.extrapolation_ = Extrapolation.fit(measured, x, target, warp.undo(completed), warp)
        return learned, completed

    def _fit_blend(
        self,
        recipes: list[Recipe],
        members: list[Member],
        training: TrainingSet,
        rng: np.random.Generator,
    ) -> None:
        """Fit the weights on held-out rows: the real ones, and a copy of each kind."""
        blocks, folds = training.blocks[:3], training.held_out
        folds = folds & (rng.random(folds.shape[1]) < _MAX_BLENDED_ROWS / folds.sum())
        rows = np.nonzero(folds)[1]
        target = training.target[np.tile(rows, len(blocks))]
        shares = np.repeat([1, 0.5, 0.5][: len(blocks)], len(rows))
        held_out = HeldOutSummaries(
            recipes=recipes,
            summaries=np.dstack([_held_out_summaries(members, block, folds) for block in blocks]),
            noisier=np.concatenate([self._noisier(block[rows]) for block in blocks]),
            target=replace(target, weights=target.weights * shares),
        )
        fit = ClassBlend.fit if self.n_classes_ else NumberBlend.fit
        blend: Blend = fit(held_out)
        used = blend.shares.max(axis=0) >= _LEAST_SHARE
        self.members_ = list(itertools.compress(members, used))
        self.blend_ = blend if used.all() else fit(held_out.of_members(used))
        if len(recipes) > 1:
            self.summary_ = FitSummary(tables={"The members' weights": self._table(recipes, used)})

    def _table(self, recipes: list[Recipe], used: Bools) -> dict[str, list[Any]]:
        shares = np.zeros((2, len(recipes)))
        shares[:, used] = self.blend_.shares
        alike, noisier = shares.round(3).tolist()
        table: dict[str, list[Any]] = {"member": [r.name for r in recipes], "weight": alike}
        return table | ({"weight on noisier rows": noisier} if self.gate_ else {})

    def _held_out_predictions(self, training: TrainingSet, places: Ints) -> Floats:
        """Probabilities or values for the rows as given, with NaN where no fold held one out."""
        real, rows = training.blocks[0], np.nonzero(training.held_out)[1]
        summaries = _held_out_summaries(self.members_, real, training.held_out)
        found = self.blend_.predictions(self._pool(summaries, real[rows]))
        outputs = found.probabilities if self.n_classes_ else found.values
        every_row = np.full((len(real) + 1, *outputs.shape[1:]), np.nan)
        every_row[rows] = outputs
        return every_row[places]

    def _noisier(self, features: Features) -> Floats:
        return self.gate_.noisier(features) if self.gate_ else np.zeros(len(features))

    def _pool(self, summaries: Floats, features: Features) -> Floats:
        pooled = self.blend_.pool(summaries, self._noisier(features))
        if not self.extrapolation_:
            return pooled
        measured = self.noise_.uncompressed(features.measured)
        return self.extrapolation_.apply(pooled, measured, features.uncompressed)


def _fit_members(
    recipes: list[Recipe], training: TrainingSet, rng: np.random.Generator, threads: int
) -> list[Member]:
    """Each member has random numbers of its own, so the threads do not change the result."""
    from joblib import Parallel, delayed

    own_rngs = rng.spawn(len(recipes))
    fits = [
        delayed(recipe.fit)(training, own) for recipe, own in zip(recipes, own_rngs, strict=True)
    ]
    fitted = Parallel(threads, backend="threading", return_as="generator")(fits)
    return [next(fitted) for _ in progress(recipes, "Fitting members")]


def _held_out_summaries(members: list[Member], features: Features, folds: Bools) -> Floats:
    return np.array([member.held_out_summary(features, folds) for member in members])


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the loaded libraries takes as long as a small fit, so it is done once."""
    return ThreadpoolController()
