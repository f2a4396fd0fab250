"""The plain answer to missing values."""

import numpy as np

from hedgerow import Floats, Ints, NotAvailableError, Transform, UncertainData, Units


class Impute(Transform):
    """Fill each missing value with its feature's training mean, as if it had been measured.

    A missing cell of one replicate gets the mean of the example's other replicates. `denoise`
    uses the other features too, and gives the guess an error bar.
    """

    name = "impute"

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        counts = np.count_nonzero(~np.isnan(data.mean), axis=0)
        self.means_: Floats = np.nansum(data.mean, axis=0) / np.maximum(counts, 1)
        self.filled_ = bool((counts < len(data)).any())

    def apply(self, data: UncertainData) -> UncertainData:
        return data.filled(self.means_)

    def map_units(self, units: Units) -> Units:
        if self.filled_:
            raise NotAvailableError(
                "`impute` passed off means as measurements, which biases effects. Remove it:"
                " `errors_in_variables` takes gaps."
            )
        return units

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        return np.where(np.isnan(data.mean), 0.0, directions)
