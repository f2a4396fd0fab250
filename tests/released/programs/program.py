"""Uses the Python interface of the first release, and writes what it gets to expected.json."""

import json
import runpy
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import hedgerow
from hedgerow import Model, RobustSVC, UncertainData
from hedgerow_plugins.measures import RobustError
from hedgerow_plugins.transforms import Denoise, Standardize


def figures():
    rng = np.random.default_rng(0)
    y = rng.choice(["a", "b", "c"], 60)
    std = rng.uniform(0.1, 0.5, (60, 3))
    mean = rng.normal(size=(60, 3)) + 2.5 * (y[:, None] == ["a", "b", "c"])
    X = UncertainData(mean, std=std, lower=mean - 2 * std, upper=mean + 2 * std)

    model = RobustSVC(uncertainty={"name": "bernstein", "epsilon": 0.5}, C=1.0).fit(X, y)
    smooth = make_pipeline(Standardize(), Denoise(), RobustSVC(loss="probit")).fit(X, y == "a")
    scorer = RobustError(uncertainty={"name": "ellipsoid", "radius": 2})
    pipeline = make_pipeline(Standardize(), RobustSVC("gaussian"))
    grid = {"robustsvc__uncertainty__confidence": [0.6, 0.9]}
    search = GridSearchCV(pipeline, grid, scoring=scorer, cv=2).fit(X, y)
    Model.of(search).save("model.json")
    loaded = Model.load("model.json")
    summary = hedgerow.run("stars.yaml")
    found = {
        "coef": model.coef_,
        "objective": model.objective_,
        "labels": model.predict(X),
        "probabilities": smooth.predict_proba(X[:5]),
        "scores": cross_val_score(pipeline, X, y, scoring=scorer, cv=2),
        "best": search.best_score_,
        "error": loaded.error("expected_error", X, y),
        **{f"explain.{name}": column for name, column in loaded.explain(X[:5], "box").items()},
        **{f"summary.{name}": column for name, column in summary.fillna("").items()},
    }
    return {name: np.asarray(value).tolist() for name, value in found.items()}


if __name__ == "__main__":
    found = figures()
    runpy.run_path("plugins.py")["check_all"]()
    Path("expected.json").write_text(json.dumps(found) + "\n")
