"""Models whose sets are single points."""

from hedgerow import Points, UncertainData, UncertaintyModel


class NoUncertainty(UncertaintyModel):
    """The mean alone: the plain SVM, or IC-M."""

    name = "none"
    ignores_uncertainty = True

    def sets(self, data: UncertainData) -> Points:
        return Points(data.mean)


class EachReplicate(UncertaintyModel):
    """Every replicate as a training point of its own, with its example's weight: IC-R."""

    name = "replicates"
    needs = ("replicates",)

    def sets(self, data: UncertainData) -> Points:
        assert data.replicates is not None
        return Points(data.replicates.values, owners=data.replicates.owners)
