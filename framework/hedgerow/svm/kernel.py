"""Kernels."""

import copy
from abc import abstractmethod
from typing import ClassVar, Self

from hedgerow.arrays import Floats
from hedgerow.errors import NotAvailableError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import checked, fault
from hedgerow.plugin.declared import param


class Kernel(Plugin):
    """A plugin that gives an inner product k(x, x') in a feature space, where the SVM is linear.

    Attributes
    ----------
    linear : whether k(x, x') = x'x, under which every set keeps its shape.
    """

    kind = "kernel"
    noun = "kernel"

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
        """Compute the kernel between two batches of points.

        Parameters
        ----------
        a, b : (M, d) and (L, d).

        Returns
        -------
        k(a_i, b_j), of shape (M, L).
        """

    def feature_distance(self, distances: Floats) -> Floats:
        """Bound how far apart two points can be in feature space. Sets need this.

        Parameters
        ----------
        distances : (M,), between pairs of points that may be anywhere.

        Returns
        -------
        The bounds, of shape (M,).
        """
        raise NotAvailableError(
            f"The kernel '{self.name}' maps exact points and replicates, but not sets. Use the"
            " 'rbf' kernel, or `uncertainty: none` with a `feature_radius` on the kernel."
        )

    def adapted(self, points: Floats) -> Self:
        """Fill in any parameter that depends on the training points.

        Parameters
        ----------
        points : (M, d), the centres of the training sets.
        """
        return self


def adapt_kernel(kernel: Kernel, points: Floats) -> Kernel:
    """A copy for these training points, so that nothing learned from them reaches another fit."""
    adapted = copy.copy(kernel).adapted(points)
    if not isinstance(adapted, Kernel):
        raise fault(kernel, f"returned {type(adapted).__name__} from `adapted`, not a kernel")
    return adapted.set_params(landmarks=kernel.landmarks, feature_radius=kernel.feature_radius)


def feature_radii(kernel: Kernel, radii: Floats) -> Floats:
    """The radii of spheres in feature space that hold the images of sets with these radii."""
    if not radii.any():
        return radii
    return checked(kernel, "feature distances", kernel.feature_distance(radii), radii.shape)
