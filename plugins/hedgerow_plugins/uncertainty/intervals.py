"""Models for values that lie between hard bounds."""

import math

from hedgerow import BoxEllipsoids, Boxes, UncertainData, UncertaintyModel, param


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
    risk = "bernstein"
    narrower = "a larger `uncertainty.epsilon`"

    epsilon: float = param("The greatest chance that a margin fails.", default=0.1, gt=0, le=1)

    def sets(self, data: UncertainData) -> BoxEllipsoids:
        radius = math.sqrt(abs(2 * math.log(self.epsilon)))
        return BoxEllipsoids.bernstein(data.mean, *data.bounds, radius)
