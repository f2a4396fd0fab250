"""What a user would pick instead: LightGBM, with the error bars as extra columns.

A classifier here maps training data, a target and a seed to a function from data to
probabilities. A regressor maps them to a function from data to the quantiles at `LEVELS`.
"""

import lightgbm
import numpy as np
from sklearn.model_selection import GridSearchCV

LEVELS = (np.arange(100) + 0.5) / 100
SETTINGS = {"num_leaves": 16, "learning_rate": 0.06, "num_threads": 1, "verbose": -1}
GRID = {"num_leaves": [7, 15, 31], "learning_rate": [0.03, 0.1], "n_estimators": [100, 300]}


def columns(data):
    """Values and error bars. The error bar of an interval is its width."""
    if not data.knowledge:
        return data.mean
    errors = data.std if data.spread else data.upper - data.lower
    return np.hstack([data.mean, np.where(np.isnan(data.mean), np.nan, errors)])


def reference(data, target, seed):
    """The mean of three fits, each stopped early on a fifth of the rows."""
    objective = {"objective": "multiclass", "num_class": len(target.classes)}
    binary = len(target.classes) == 2
    fits = _stopped_early(data, target, seed, {"objective": "binary"} if binary else objective)

    def predict(new):
        p = np.mean([booster.predict(columns(new)) for booster, _ in fits], axis=0)
        return np.column_stack([1 - p, p]) if binary else p

    return predict


def tuned(data, target, seed):
    """A grid search of 12 points and 3 folds, on the log loss."""
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in target.folds(3, seed)]
    model = lightgbm.LGBMClassifier(n_jobs=1, verbose=-1, random_state=seed)
    search = GridSearchCV(model, GRID, scoring="neg_log_loss", cv=folds, error_score="raise")
    search.fit(columns(data), target.values)

    def predict(new):
        probabilities = np.zeros((len(new), len(target.classes)))
        probabilities[:, search.classes_] = search.predict_proba(columns(new))
        return probabilities

    return predict


def with_residuals(data, target, seed):
    """The reference's regression, plus the quantiles of its held-out residuals."""
    fits = _stopped_early(data, target, seed, {"objective": "l2"})
    residuals = [target.values[held] - b.predict(columns(data[held])) for b, held in fits]
    offsets = np.quantile(np.concatenate(residuals), LEVELS)
    return lambda new: np.mean([b.predict(columns(new)) for b, _ in fits], 0)[:, None] + offsets


def quantile_regression(data, target, seed):
    """One fit for each of nine levels, stopped early, with straight lines between them."""
    levels = [0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99]
    boosters = [
        _stopped_early(data, target, seed, {"objective": "quantile", "alpha": level}, 1)[0][0]
        for level in levels
    ]

    def predict(new):
        knots = np.sort([booster.predict(columns(new)) for booster in boosters], axis=0).T
        return np.array([np.interp(LEVELS, levels, row) for row in knots])

    return predict


def _stopped_early(data, target, seed, objective, repeats=3):
    """Boosters, each with the rows that it held out. Small tables get smaller leaves."""
    table, fits = columns(data), []
    settings = SETTINGS | objective | {"min_data_in_leaf": min(20, max(2, len(data) // 10))}
    for repeat in range(repeats):
        held = target.holdout(0.2, [seed, repeat])
        train = lightgbm.Dataset(table[~held], target.values[~held])
        check = lightgbm.Dataset(table[held], target.values[held])
        stop = lightgbm.early_stopping(30, verbose=False)
        fits.append((lightgbm.train(settings, train, 1000, [check], callbacks=[stop]), held))
    return fits
