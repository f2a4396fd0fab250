"""Quick models of three kinds of learner, and the populations that they were trained on."""

import numpy as np
import pytest

from hedgerow import Model, UncertainClassifier, UncertainData, UncertainRegressor


class Populations:
    @staticmethod
    def classes(rng, count, ill=0.5, offset=0.0):
        """The log odds of "ill" are 2 x0 - 2 at equal shares, when the instrument has no offset."""
        is_ill = rng.random(count) < ill
        values = rng.normal(size=(count, 2)) + np.outer(is_ill, [2, 0]) + offset
        return UncertainData(values, std=0.1), np.where(is_ill, "ill", "well")

    @staticmethod
    def numbers(rng, count, centre=0.0, bias=0.0, scatter=0.5):
        values = rng.normal(centre, size=(count, 2))
        truth = values[:, 0] + bias + rng.normal(0, scatter, count)
        return UncertainData(values, std=0.1), truth


def library(estimator):
    return {"name": "sklearn", "estimator": f"sklearn.{estimator}", "errors": "ignore"}


@pytest.fixture(scope="session")
def draw():
    return Populations


@pytest.fixture(scope="session")
def classifier(draw):
    estimator = UncertainClassifier(library("naive_bayes.GaussianNB"), random_state=0)
    return Model.of(estimator.fit(*draw.classes(np.random.default_rng(1), 1500)))


@pytest.fixture(scope="session")
def regressor(draw):
    """Its learner gives values alone."""
    estimator = UncertainRegressor(library("linear_model.Ridge"), random_state=0)
    return Model.of(estimator.fit(*draw.numbers(np.random.default_rng(1), 1500)))


@pytest.fixture(scope="session")
def svm(draw):
    """It has scores and guarantees, but neither probabilities nor held-out predictions."""
    estimator = UncertainClassifier("svm", random_state=0)
    return Model.of(estimator.fit(*draw.classes(np.random.default_rng(1), 500)))
