"""Models for values that lie between hard bounds."""

import math
from typing import Literal

from hedgerow import BoxEllipsoids, Boxes, InputError, UncertainData, UncertaintyModel, param


class Box(UncertaintyModel):
    """Every point between the bounds: IC-BH."""

    name = "box"
    needs = ("bounds",)
    risk = "bernstein"
    narrower = "the narrower sets of `uncertainty: bernstein`"

    def sets(self, data: UncertainData) -> Boxes:
        return Boxes.between(*data.bounds)


class Bernstein(UncertaintyModel):
    """Each margin fails with chance at most `epsilon`, if features are independent: IC-MBH.

    The set is the box, cut by an ellipsoid of radius sqrt(2 ln(1 / epsilon)) around the mean. It
    grows from the mean alone at epsilon 1 to the whole box.
    """

    name = "bernstein"
    needs = ("bounds",)
    narrower = "a larger `uncertainty.epsilon`"

    epsilon: float = param("The greatest chance that a margin fails.", default=0.1, gt=0, le=1)
    variance: bool = param(
        "Also use each value's variance, for smaller sets. It must describe the same noise as the"
        " bounds.",
        default=False,
    )

    @property
    def risk(self) -> Literal["bennett", "bernstein"]:
        return "bennett" if self.variance else "bernstein"

    def sets(self, data: UncertainData) -> BoxEllipsoids:
        if self.variance and not data.spread:
            raise InputError(
                "`variance: true` needs standard deviations or replicates as well as bounds, and"
                " the data has bounds alone. Give them, or remove `variance`."
            )
        radius = math.sqrt(abs(2 * math.log(self.epsilon)))
        std = data.std if self.variance else None
        return BoxEllipsoids.bernstein(data.mean, *data.bounds, radius, std)
