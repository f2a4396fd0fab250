"""Simulated tables with known effects, of which the first is 1."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from hedgerow import ClassTarget, NumericTarget, UncertainData

#: Between any two features. The noise leaves each a reliability of 0.5 to 0.7.
CORRELATION = 0.3
EFFECTS = np.array([1, -0.5, 0.5, -0.25, 0.25])
SCATTER = 0.5


def even(rng, normal):
    return normal, rng.normal(normal, 0.9), np.full(normal.shape, 0.9)


def uneven(rng, normal):
    std = rng.uniform(0.1, 1.7, normal.shape)
    return normal, rng.normal(normal, std), std


def skewed(rng, normal):
    truth = 1.25 * np.exp(0.6 * normal)
    return truth, rng.normal(truth, 0.7), np.full(normal.shape, 0.7)


def percent_of_true(rng, normal):
    truth = np.exp(1 + 0.33 * normal)
    return truth, rng.normal(truth, truth / 4), truth / 4


def percent_of_measured(rng, normal):
    truth, measured, _ = percent_of_true(rng, normal)
    return truth, measured, np.abs(measured) / 4


def survey(rng, normal):
    """A share of 15 to 59 people, in eighths, with the binomial error of the measured share."""
    share, asked = expit(0.6 * normal - 1), rng.integers(15, 60, normal.shape)
    measured = rng.binomial(asked, share) / asked
    return 8 * share, 8 * measured, 8 * np.sqrt(measured * (1 - measured) / asked)


NOISES = {
    "Even": even,
    "Uneven": uneven,
    "Even, on skewed features": skewed,
    "25% of the true value": percent_of_true,
    "25% of the measured value": percent_of_measured,
    "A survey's share": survey,
}


@dataclass(frozen=True)
class Problem:
    """`censored` is "target" or "feature", whose lowest 30% become limits.

    A `bystander` is one more feature, which is exact, follows the first, and has no effect.
    """

    noise: str
    count: int
    d: int
    classes: bool = False
    censored: str = ""
    bystander: bool = False

    def draw(self, seed):
        rng = np.random.default_rng(seed)
        shared, own = rng.normal(size=(self.count, 1)), rng.normal(size=(self.count, self.d))
        normal = np.sqrt(CORRELATION) * shared + np.sqrt(1 - CORRELATION) * own
        truth, measured, std = NOISES[self.noise](rng, normal)
        signal = truth @ EFFECTS[: self.d]
        if self.bystander:
            measured = np.c_[measured, rng.normal(0.6 * normal[:, 0], 0.8)]
            std = np.c_[std, np.zeros(self.count)]
        limits = np.zeros(measured.shape, int)
        if self.censored == "feature":
            measured[:, 0], limits[:, 0] = censor(measured[:, 0])
            std[limits != 0] = 0
        data = UncertainData(measured, std=std, limits=limits if limits.any() else None)
        if self.classes:
            return data, ClassTarget.of(rng.random(self.count) < expit(signal - signal.mean()))
        y = rng.normal(signal, SCATTER)
        if self.censored == "target":
            y, sides = censor(y)
            return data, NumericTarget.of(y, limits=sides)
        return data, NumericTarget.of(y)


def censor(values):
    floor = np.quantile(values, 0.3)
    return np.maximum(values, floor), -1 * (values < floor)
