"""A run whose config has `apply`."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hedgerow import InputError, Model
from hedgerow.reports import page
from hedgerow.reports.figures import new_table
from hedgerow.reports.figures.sheet import house_style
from hedgerow.running import run

CONFIG = """
data: {name: table, path: bright.csv, label: kind, features: [x], columns: {std: "{}_err"}}
split: {folds: 4}
models: {m: {loss: probit}}
apply: {path: new.csv}
"""
OUT = Path("results/study")


def sources(rng, count, error=0.3):
    is_star = rng.random(count) < 0.4
    x = rng.normal(10 + 2 * is_star, 0.5)
    cells = pd.DataFrame({"x": rng.normal(x, error), "x_err": error, "z": x / 10})
    kind, field = np.where(is_star, "<star>", "galaxy"), rng.choice(["<n>", "s"], count)
    return cells.assign(kind=kind, field=field)


@pytest.fixture
def applied(tmp_path, monkeypatch, rng, no_mlflow, no_figures):
    """A new table and some `--set`s -> what `verdict.json` says of that table."""
    monkeypatch.chdir(tmp_path)
    sources(rng, 200).to_csv("bright.csv", index=False)
    Path("study.yaml").write_text(CONFIG)

    def said(table, *assignments):
        table.drop(columns=["kind", "z"]).to_csv("new.csv", index=False)
        run("study.yaml", *assignments)
        return json.loads((OUT / "verdict.json").read_text())[0]["new_table"]

    return said


def draw_figures(comparison):
    with house_style():
        return list(new_table.draw(comparison))


@pytest.mark.parametrize(
    ("truth", "assignments", "figures"),
    [
        ("kind", [], ["features", "groups", "shares"]),
        (
            "z",
            ["data.label=null", "data.target=z", "apply.bins=[0.9, 1.1, 1.3]"],
            ["features", "histogram", "mean"],
        ),
    ],
)
def test_a_noisier_table_is_not_trusted_until_labels_measure_the_error(
    applied, rng, monkeypatch, truth, assignments, figures
):
    faint = sources(rng, 600, error=1.5)
    assignments = [*assignments, "models.m={learner: errors_in_variables}", "apply.by=field"]
    assert applied(faint, *assignments)["text"].startswith("Do not rely on the predictions of m")

    labels = pd.read_csv(sample := OUT / "new_table/to_label.csv", dtype=str)
    labels.assign(**{truth: faint[truth][labels.row.astype(int)].to_numpy()}).to_csv(sample)
    monkeypatch.setattr(page, "draw_figures", draw_figures)
    said = applied(faint, *assignments, f"apply.labels={sample}")

    predicted = Model.load(OUT / "models/m.json").predict(faint)
    error = 100 * (predicted != faint.kind) if truth == "kind" else abs(predicted - faint.z)
    low, high = re.search(r"90% interval ([\d.]+)%? to ([\d.]+)", said["text"]).groups()
    assert float(low) < error.mean() < float(high)
    assert (said["verdict"], said["rows"], said["labelled"]) == ("different", 600, 100)
    assert sorted(path.stem[10:] for path in OUT.glob("figures/*.svg")) == figures
    report = (OUT / "report.html").read_text()
    assert "&lt;n&gt;: " in report
    assert not re.search("<n>|<star>", report)


def test_a_like_table_is_trusted_though_the_model_cannot_be_saved(applied, rng):
    like = sources(rng, 400)
    said = applied(like, "models.m={learner: sklearn, estimator: sklearn.naive_bayes.GaussianNB}")
    error = pd.read_csv(OUT / "summary.csv").nominal_error[0]

    assert f"as far as in training: expect {error:.1%} of the labels wrong" in said["text"]
    assert (pd.read_csv(OUT / "new_table/predictions.csv").label == like.kind).mean() > 0.9


def test_a_column_in_another_unit_is_named_in_the_verdict(applied, rng):
    like = sources(rng, 400)
    said = applied(like.assign(x=1000 * like.x, x_err=300))

    assert "until you have checked its units" in said["text"]
    assert "In new.csv: 'x' is about 1,000 times larger" in said["warnings"][0]


def test_without_a_recommended_model_nothing_is_predicted(applied, rng):
    said = applied(sources(rng, 50), "models.m={learner: constant}")

    assert said["text"] == "new.csv was not predicted, since no model is recommended."
    assert not (OUT / "new_table").exists()


def test_a_fault_in_the_new_table_is_found_before_the_fits_or_costs_no_result(applied, rng):
    like = sources(rng, 50)
    with pytest.raises(InputError, match=r"line 5: apply\.path: .*x_err"):
        applied(like.drop(columns="x_err"))
    assert not OUT.exists()

    (OUT / "new_table").mkdir(parents=True)
    (OUT / "new_table/predictions.csv").write_text("mine")
    with pytest.raises(InputError, match=r"predictions\.csv exists"):
        applied(like)
    assert "new.csv could not be predicted" in (OUT / "report.html").read_text()
    assert (OUT / "models/m.json").exists()
    assert (OUT / "new_table/predictions.csv").read_text() == "mine"
