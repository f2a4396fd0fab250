"""Losses that average over Gaussian noise, whose standard deviation in the score is the reach."""

import numpy as np

from hedgerow import Floats, Loss

_LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2
# So many standard deviations out, the normal density and tail are 0 in double precision.
_FAR = 40.0


class ExpectedHinge(Loss):
    """The hinge, averaged over the noise: the SVM-GSU of Tzelepis, Mezaris and Patras.

    With u = margin - score it is u Phi(u / reach) + reach phi(u / reach). It is convex, and for an
    exact example it is the hinge.
    """

    name = "expected_hinge"

    def values(self, scores: Floats, reaches: Floats, margins: Floats) -> Floats:
        by_score, by_reach = self.slopes(scores, reaches, margins)
        return (scores - margins) * by_score + reaches * by_reach

    def slopes(self, scores: Floats, reaches: Floats, margins: Floats) -> tuple[Floats, Floats]:
        from scipy.special import ndtr

        shortfalls = margins - scores
        near = np.abs(shortfalls) < _FAR * reaches
        z = np.divide(shortfalls, reaches, out=np.copysign(_FAR, shortfalls), where=near)
        return -ndtr(z), np.exp(-z * z / 2 - _LOG_ROOT_TWO_PI)


class Probit(Loss):
    """Minus the log of the label's chance, Phi(score / sqrt(1 + reach^2)). It gives probabilities.

    A noisy example counts for less, where the hinge losses charge it more. It is not convex.
    """

    name = "probit"

    def values(self, scores: Floats, reaches: Floats, margins: Floats) -> Floats:
        from scipy.special import log_ndtr

        values: Floats = -log_ndtr(scores / np.sqrt(1 + reaches**2))
        return values

    def slopes(self, scores: Floats, reaches: Floats, margins: Floats) -> tuple[Floats, Floats]:
        from scipy.special import erfcx

        widths = np.sqrt(1 + reaches**2)
        z = scores / widths
        hazard = np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))  # phi(z) / Phi(z), in both tails.
        return -hazard / widths, hazard * z * reaches / widths**2

    def probabilities(self, scores: Floats, reaches: Floats) -> Floats:
        from scipy.special import ndtr

        chances: Floats = ndtr(scores / np.sqrt(1 + reaches**2))
        return chances
