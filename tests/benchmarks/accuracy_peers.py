"""What a user would pick instead: LightGBM or CatBoost, with the error bars as extra columns.

Each maps training data, a target and a seed to a function. That maps test data, and a target that
it ignores, to probabilities or to the quantiles at `LEVELS`.
"""

import lightgbm
import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from sklearn.model_selection import GridSearchCV, cross_val_predict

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
    if target.kind == "numbers":
        return _with_residuals(data, target, seed)
    objective = {"objective": "multiclass", "num_class": len(target.classes)}
    binary = len(target.classes) == 2
    fits = _stopped_early(data, target, seed, {"objective": "binary"} if binary else objective)

    def predict(new, _):
        p = np.mean([booster.predict(columns(new)) for booster, _ in fits], axis=0)
        return np.column_stack([1 - p, p]) if binary else p

    return predict


def tuned(data, target, seed):
    """A grid search of 12 points and 3 folds, on the log loss or the squared error."""
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in target.folds(3, seed)]
    numeric, table = target.kind == "numbers", columns(data)
    kind = lightgbm.LGBMRegressor if numeric else lightgbm.LGBMClassifier
    model = kind(n_jobs=1, verbose=-1, random_state=seed, min_child_samples=_least_leaf(data))
    scoring = "neg_mean_squared_error" if numeric else _minus_log_loss
    search = GridSearchCV(model, GRID, scoring=scoring, cv=folds, error_score="raise")
    best = search.fit(table, target.values).best_estimator_
    if numeric:
        residuals = target.values - cross_val_predict(best, table, target.values, cv=folds)
        return lambda new, _: best.predict(columns(new))[:, None] + np.quantile(residuals, LEVELS)
    return lambda new, _: _every_class(best, columns(new), len(target.classes))


def catboost(data, target, seed):
    """CatBoost's defaults, stopped early on a fifth of the rows. A number gets their residuals."""
    numeric, table, held = target.kind == "numbers", columns(data), target.holdout(0.2, seed)
    held &= numeric | np.isin(target.values, target.values[~held])
    kind = CatBoostRegressor if numeric else CatBoostClassifier
    model = kind(thread_count=1, verbose=0, random_seed=seed, allow_writing_files=False)
    checked = table[held], target.values[held]
    model.fit(table[~held], target.values[~held], eval_set=checked, early_stopping_rounds=50)
    if numeric:
        offsets = np.quantile(target.values[held] - model.predict(table[held]), LEVELS)
        return lambda new, _: model.predict(columns(new))[:, None] + offsets
    return lambda new, _: _every_class(model, columns(new), len(target.classes))


def _with_residuals(data, target, seed):
    """The reference's regression, plus the quantiles of its held-out residuals."""
    fits = _stopped_early(data, target, seed, {"objective": "l2"})
    residuals = [target.values[held] - b.predict(columns(data[held])) for b, held in fits]
    offsets = np.quantile(np.concatenate(residuals), LEVELS)
    return lambda new, _: np.mean([b.predict(columns(new)) for b, _ in fits], 0)[:, None] + offsets


def _every_class(model, table, count):
    """The model's probabilities, with 0 for a class that it never saw."""
    probabilities = np.zeros((len(table), count))
    probabilities[:, model.classes_] = model.predict_proba(table)[:, : len(model.classes_)]
    return probabilities


def _minus_log_loss(model, table, truth):
    probabilities = _every_class(model, table, 1 + max(truth.max(), model.classes_.max()))
    return np.log(probabilities[np.arange(len(truth)), truth] + 1e-15).mean()


def _least_leaf(data):
    """Small tables get smaller leaves."""
    return min(20, max(2, len(data) // 10))


def _stopped_early(data, target, seed, objective, repeats=3):
    """Boosters, each with the rows that it held out."""
    table, fits = columns(data), []
    settings = SETTINGS | objective | {"min_data_in_leaf": _least_leaf(data)}
    for repeat in range(repeats):
        held = target.holdout(0.2, [seed, repeat])
        train = lightgbm.Dataset(table[~held], target.values[~held])
        check = lightgbm.Dataset(table[held], target.values[held])
        stop = lightgbm.early_stopping(30, verbose=False)
        fits.append((lightgbm.train(settings, train, 1000, [check], callbacks=[stop]), held))
    return fits
