"""What a user would pick instead: scikit-learn's classifiers, with the error bars as columns.

A rival is a list of candidates. Each maps a `PreparedSplit` to its test error, and whether it
is unsound.
"""

import functools

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

TREES = (10, 25, 50, 100)


def rivals():
    return {
        "Logistic": [functools.partial(logistic, C) for C in (0.01, 0.1, 1, 10, 100)],
        "RBF SVM": [
            functools.partial(rbf, C, width) for C in (1, 10, 100) for width in (0.01, 0.1, 1)
        ],
        "Boosting": [
            functools.partial(boosting, leaves, trees) for leaves in (4, 16) for trees in TREES
        ],
    }


def columns(side):
    data = side.data
    return np.hstack([data.mean, data.std]) if data.spread else data.mean


def logistic(C, split):
    return _scaled_error(LogisticRegression(C=C, max_iter=2000), split)


def rbf(C, width, split):
    """`width` is gamma, as a multiple of scikit-learn's default."""
    return _scaled_error(SVC(C=C, gamma=width / columns(split.train).shape[1]), split)


def boosting(leaves, trees, split):
    return _errors_by_stage(leaves, split)[trees - 1], False


def _scaled_error(classifier, split):
    """A missing value becomes its column's mean, and is marked in a column of its own."""
    model = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler(), classifier)
    model.fit(columns(split.train), split.train.target.values)
    return 1 - model.score(columns(split.test), split.test.target.values), False


@functools.lru_cache(maxsize=1)
def _errors_by_stage(leaves, split):
    """One fit serves every number of trees. Boosting takes missing values as they are."""
    model = HistGradientBoostingClassifier(
        max_iter=max(TREES),
        max_leaf_nodes=leaves,
        min_samples_leaf=min(20, len(split.train_rows) // 10),
        early_stopping=False,
    ).fit(columns(split.train), split.train.target.values)
    stages = model.staged_predict(columns(split.test))
    return [np.mean(labels != split.test.target.values) for labels in stages]
