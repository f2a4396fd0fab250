"""The Wisconsin diagnostic breast cancer data, read as uncertain features."""

import numpy as np

from hedgerow import Dataset, DataSource, UncertainData


class WDBC(DataSource):
    """569 tumours, with 10 features of their cell nuclei (Wolberg, Street and Mangasarian, 1995).

    Each feature has a mean, a standard error (`std`) and a worst value (`upper`). The data has no
    least value, so `lower` is an assumption: the worst value mirrored in the mean, but not below 0.
    Malignant is the positive class.
    """

    name = "wdbc"

    def load(self, rng: np.random.Generator) -> Dataset:
        from sklearn.datasets import load_breast_cancer

        bunch = load_breast_cancer()
        mean, std, worst = np.split(bunch.data, 3, axis=1)
        names = [name.removeprefix("mean ").replace(" ", "_") for name in bunch.feature_names[:10]]
        lower = np.maximum(0, 2 * mean - worst)
        data = UncertainData(mean, std=std, lower=lower, upper=worst, feature_names=names)
        return Dataset(data, bunch.target_names[bunch.target])
