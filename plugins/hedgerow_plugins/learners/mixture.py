"""The learner that models the true values themselves, by extreme deconvolution."""

from dataclasses import replace
from functools import partial

import numpy as np

from hedgerow import (
    Floats,
    InputError,
    Ints,
    Learner,
    NumericTarget,
    Predictions,
    Target,
    UncertainData,
    param,
    progress,
)
from hedgerow_plugins.deconvolution import Measurements, Mixture, fit_mixture
from hedgerow_plugins.deconvolution.mixture_em import require_narrow
from hedgerow_plugins.transforms import RobustScale

_CELLS_PER_BLOCK = 1 << 18
_STEPS_FOR_A_LINE = 500
_MEAN_NODES = 32


class MixtureLearner(Learner):
    """A mixture of Gaussians for the true values, which each example's own noise then blurs.

    Each class has its own mixture, and Bayes' rule gives the probabilities. For a number, one
    mixture covers the features and the target together, and gives the true target's distribution.
    A limit counts by the probability beyond it. It takes at most 64 columns.
    """

    name = "mixture"
    targets = ("classes", "numbers")
    gives = ("probabilities", "quantiles")
    accepts_missing = True
    uses_limits = True
    accepts_target_limits = True

    components: int = param(
        "The most Gaussians to mix; each needs 2 d examples. Above 1, `robust_scale` comes first.",
        default=8,
        ge=1,
        le=256,
    )
    restarts: int = param("How many fits to average.", default=3, ge=1, le=100)
    steps: int = param("The most EM steps in a fit of several Gaussians.", default=25, ge=1)

    def check(self, data: UncertainData, target: Target) -> None:
        data = data[target.weights > 0]
        d = len(_varying(data))
        if not d:
            raise InputError("Every feature is constant, so a mixture has nothing to learn from.")
        require_narrow(d + isinstance(target, NumericTarget))

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        self.check(data, target)
        data, target = data[target.weights > 0], target[target.weights > 0]
        self.features_ = _varying(data)
        self.scale_ = RobustScale().fit(data) if self.components > 1 else None
        self.pooled_ = self._scaled(data).noise.pooled_variances()
        self.widening_ = 1.0
        seen = self._measurements(data)
        if isinstance(target, NumericTarget):
            joint = seen.with_target(target, data.map_features(keep=self.features_))
            self._fit_number(joint, target, seed)
        else:
            self._fit_classes(seen, target, seed)

    def predict(self, data: UncertainData) -> Predictions:
        from scipy.special import ndtri, softmax

        seen, mixtures = self._measurements(data), [Mixture(**state) for state in self.mixtures_]
        if self.n_classes_:
            joint = np.full((len(data), self.n_classes_), -np.inf)
            for label, share, mixture in zip(self.labels_, self.shares_, mixtures, strict=True):
                joint[:, label] = np.log(share) + mixture.log_likelihood(seen)
            return Predictions(probabilities=softmax(joint, axis=1))
        weights, means, variances = mixtures[0].last_feature(seen.with_feature(0.0, np.inf))
        quantiles = partial(_quantiles, weights, means, np.sqrt(self.widening_ * variances))
        values = (weights * means).sum(axis=1)
        if not hasattr(self, "unseen_"):
            return Predictions(values=values, quantiles=quantiles, of_true_target=True)
        squeezed = partial(_squeezed, self.unseen_[0], self.unseen_[1])
        scores = ndtri((np.arange(_MEAN_NODES) + 0.5) / _MEAN_NODES)
        nodes = [(weights * squeezed(means + z * np.sqrt(variances))).sum(axis=1) for z in scores]
        return Predictions(
            values=np.mean(nodes, axis=0),
            quantiles=lambda levels: squeezed(quantiles(levels)),
            of_true_target=True,
        )

    def _fit_number(self, seen: Measurements, target: NumericTarget, seed: int) -> None:
        weights = target.weights
        if self.components > 1:
            mixture = self._fit_mixture(seen, weights, seed, keep_scatter=bool(target.limits.any()))
            floor, lowest = target.range[0], target.values.min()
            if (target.limits < 0).any() and -np.inf < floor < lowest:
                self.unseen_ = np.array([floor, lowest])
        else:
            count, d = seen.values.shape
            mixture = fit_mixture(seen, 1, weights=weights, seed=seed, steps=_STEPS_FOR_A_LINE)
            self.widening_ = (count + d) / max(count - d, 1)  # For the error in the line itself.
        self.mixtures_ = [vars(mixture)]

    def _fit_classes(self, seen: Measurements, target: Target, seed: int) -> None:
        """A class with few examples borrows the covariance that the classes have on average."""
        self.labels_ = np.unique(target.values)
        self.shares_ = np.bincount(target.values, target.weights)[self.labels_]
        self.shares_ /= self.shares_.sum()
        members = [target.weights * (target.values == label) for label in self.labels_]
        rough = partial(fit_mixture, seen, 1, seed=seed, steps=1)
        overall = rough(weights=target.weights)
        classes = Mixture.blend(
            [rough(weights=own, toward=overall) for own in members], self.shares_
        )
        within = replace(classes, means=np.broadcast_to(overall.means, classes.means.shape))
        self.mixtures_ = [
            vars(self._fit_mixture(seen, own, seed, within))
            for own in progress(members, "Fitting each class")
        ]

    def _fit_mixture(
        self,
        seen: Measurements,
        weights: Floats,
        seed: int,
        toward: Mixture | None = None,
        keep_scatter: bool = False,
    ) -> Mixture:
        return fit_mixture(
            seen,
            self.components,
            weights=weights,
            seed=seed,
            steps=self.steps,
            restarts=self.restarts,
            toward=toward,
            keep_scatter=keep_scatter,
        )

    def _scaled(self, data: UncertainData) -> UncertainData:
        return self.scale_.apply(data) if self.scale_ else data

    def _measurements(self, data: UncertainData) -> Measurements:
        return Measurements.of(self._scaled(data), self.pooled_).features(self.features_)


def _varying(data: UncertainData) -> Ints:
    """The features that take more than one value. The others have no density to compare."""
    return np.flatnonzero(np.fmax.reduce(data.mean) > np.fmin.reduce(data.mean))


def _squeezed(floor: float, lowest: float, values: Floats) -> Floats:
    """Bring all that lies below the `lowest` training target, a limit, above the range's `floor`.

    The likelihood is the same however that part is spread. Gaussians would spill past the floor.
    """
    room = lowest - floor
    return np.where(values < lowest, floor + room**2 / (room + np.abs(lowest - values)), values)


def _quantiles(weights: Floats, means: Floats, stds: Floats, levels: Floats) -> Floats:
    """The quantiles (N, Q) of N mixtures of K Gaussians in one dimension."""
    from scipy.optimize.elementwise import find_root
    from scipy.special import ndtr, ndtri

    def excess(x: Floats, rows: Ints, level: Floats) -> Floats:
        below = weights[rows] * ndtr((x[..., None] - means[rows]) / stds[rows])
        total: Floats = below.sum(axis=-1)
        return total - level

    quantiles = np.empty((len(means), len(levels)))
    step = _CELLS_PER_BLOCK // (means.shape[1] * len(levels)) + 1
    for start in range(0, len(means), step):
        rows = np.arange(start, min(start + step, len(means)))[:, None]
        # A mixture's quantile lies between the least and the greatest of its components'.
        own = means[rows] + stds[rows] * ndtri(levels)[:, None]
        bracket = (own - stds[rows]).min(axis=2), (own + stds[rows]).max(axis=2)
        found = find_root(excess, bracket, args=(rows, levels), tolerances={"fatol": 1e-12})
        quantiles[rows[:, 0]] = found.x
    return quantiles
