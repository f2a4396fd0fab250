import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from hedgerow import AxisSpread, Boxes, DataWarning, Ellipsoids
from hedgerow.reports.figures import geometry, ranking, sweeps, trade
from hedgerow.reports.figures.geometry import outlines
from hedgerow.reports.figures.sheet import house_style
from hedgerow.reports.page import report_files

CONFIG = """
data: {name: synthetic, examples: 24, features: 2, shift: 1.5}
split: {folds: 2}
models:
  svm: {uncertainty: none}
  "<script>$x^$": {uncertainty: bernstein, sweep: {uncertainty.epsilon: [0.5, 0.9]}}
measures: [nominal_error, robust_error]
"""


def test_the_page_needs_no_other_file_and_keeps_names_as_text(compare):
    files = report_files(compare(CONFIG))
    page = files.pop("report.html")

    assert "<script" not in page
    assert "&lt;script&gt;$x^$ epsilon=0.5" in page
    sources = re.findall(r'(?:src|href)="([^#].{21})', page)
    assert sources == ["data:image/svg+xml;bas"] * sum(name.endswith(".svg") for name in files)


@pytest.mark.parametrize(
    ("changes", "figures"),
    [
        ({}, ["comparison", "sweep-uncertainty.epsilon", "trade", "geometry"]),
        ({"features: 2": "features: 3", "0.5, ": "", ", robust_error": ""}, ["comparison"]),
        ({"robust_error": "log_loss", "0.5, ": ""}, ["comparison", "geometry"]),
        (
            {
                "split:": "sweep: {data.noise: [uniform, beta], data.scale: [0, 9]}\nsplit:",
                "features: 2": "features: 1",
                "robust_error": "{name: nominal_error, data: train}",
            },
            ["comparison", "sweep-data.scale", "sweep-uncertainty.epsilon"],
        ),
    ],
)
def test_just_the_figures_that_apply_are_drawn(compare, changes, figures):
    text = CONFIG
    for old, new in changes.items():
        text = text.replace(old, new)
    found = compare(text)
    with house_style():
        drawn = [p for kind in (ranking, sweeps, trade, geometry) for p in kind.draw(found)]

    assert [picture.name for picture in drawn] == figures
    for picture in drawn:
        colours = imread(io.BytesIO(picture.png))[..., :3]
        assert (np.ptp(colours, axis=2) > 0.3).sum() > 100


def test_what_the_checks_found_reaches_the_page_and_the_verdict_as_text(compare, tmp_path):
    cells = pd.DataFrame({"<i>": [*range(59), None], "kind": ["a", "b"] * 30})
    cells.assign(copy=[0, 1] * 30).to_csv(tmp_path / "cells.csv", index=False)
    config = "data: {name: table, path: cells.csv, label: kind, missing: drop}\n"
    with pytest.warns(DataWarning, match="copy") as caught:
        found = compare(config + "models: {m: {uncertainty: none}}", {"m": "failed"})
    files = report_files(found)
    [verdict] = json.loads(files["verdict.json"])

    assert verdict["data_warnings"] == [str(one.message) for one in caught]
    assert any("<i>" in note for note in verdict["data_notes"])
    page = files["report.html"]
    assert "Warning about the data" in page
    assert "&lt;i&gt;" in page
    assert "`" not in page


def test_an_outline_lies_on_its_sets_edge():
    centres, widths = np.array([[1.0, -2.0]]), np.array([[3.0, 0.01]])
    [ellipse] = (outlines(Ellipsoids(centres, AxisSpread(widths), 2.0)) - centres) / widths
    [box] = (outlines(Boxes(centres, widths)) - centres) / widths

    np.testing.assert_allclose(np.linalg.norm(ellipse, axis=1), 2)
    assert np.unique(box.round(9), axis=0).tolist() == [[-1, -1], [-1, 1], [1, -1], [1, 1]]
