"""Effects in a run's files, tables and figures."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest

from hedgerow.experiment.outputs import result_files
from hedgerow.reports.figures import effects
from hedgerow.reports.figures.sheet import house_style
from hedgerow.reports.page import report_files
from hedgerow.reports.units import NumberFormat

CONFIG = """
data: {name: table, path: t.csv, columns: {std: "{}_err"}, %s}
prepare: [standardize]
split: {folds: 4}
models: {m: {learner: errors_in_variables}}
"""


@pytest.fixture
def table(tmp_path, rng):
    """y = 2 x + 0.001 dose, and `<vague>` is all noise."""
    x, dose = rng.normal(size=200), rng.normal(0, 1000, 200)
    y = rng.normal(2 * x + dose / 1000, 0.5)
    cells = pd.DataFrame({"x": rng.normal(x, 0.5), "x_err": 0.5, "dose": dose, "dose_err": 0})
    cells = cells.assign(y=y, kind=np.digitize(rng.normal(y, 3), [-1, 1]))
    cells["<vague>"], cells["<vague>_err"] = rng.normal(size=200), 1
    cells.to_csv(tmp_path / "t.csv", index=False)
    return cells


def texts(comparison):
    """Each figure's pieces of text, by its name."""
    with house_style():
        drawn = {picture.name: picture.svg.decode() for picture in effects.draw(comparison)}
    return {k: set(map(html.unescape, re.findall(">(.+)</text>", v))) for k, v in drawn.items()}


def test_a_slope_is_written_in_its_own_units_and_drawn_as_a_line(compare, table):
    found = compare(CONFIG % "target: y, features: [x]")
    written = pd.read_csv(io.StringIO(result_files(found.results)["effects.csv"]))
    slope, drawn = written.iloc[0], texts(found)
    (variance, covariance), _ = np.cov(table.x, table.y)

    assert written[["model", "feature"]].to_numpy().tolist() == [["m", "x"], ["m", "intercept"]]
    assert slope.naive == pytest.approx(covariance / variance)
    assert slope.estimate == pytest.approx(covariance / (variance - 0.5**2), rel=0.01)
    assert {"corrected", "naive", "x", "change in y"} <= drawn["effects"]
    assert {"95% band", "naive", "x", "y"} <= drawn["line"]


@pytest.mark.usefixtures("no_figures")
def test_an_effect_that_noise_hides_gets_no_number_and_a_tiny_one_a_larger_step(compare, table):
    found = compare(CONFIG % "target: y, features: [x, dose, <vague>]")
    page, drawn = report_files(found)["report.html"], texts(found)

    assert re.search(r"&lt;vague&gt; </th>\s*<td[^>]*>cannot be known", page)
    assert "<vague>" not in page
    assert list(drawn) == ["effects"]
    assert {"dose, per 1000", "cannot be known"} <= drawn["effects"]


@pytest.mark.usefixtures("no_figures")
def test_each_class_gets_its_odds_ratios_against_the_first(compare, table):
    found = compare(CONFIG % "label: kind, features: [x]")
    page, written = report_files(found)["report.html"], found.results.rows[0].effects

    assert written["class"].tolist() == [1, 1, 2, 2]
    assert f">{written.odds_ratio[2]:.1f}" in page.split("&#39;2&#39; against &#39;0&#39;")[1]
    assert {"1: x", "2: x"} <= texts(found)["effects"]


@pytest.mark.usefixtures("no_figures")
def test_a_step_that_bends_the_features_withholds_the_effects_and_says_why(compare, table):
    found = compare((CONFIG % "target: y, features: [x]").replace("standardize", "denoise"))

    assert "effects.csv" not in result_files(found.results)
    assert re.search("No effects: m. .*denoise", report_files(found)["report.html"])


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ((0.98765, 0.86, 1.12), "0.99 from 0.86 to 1.12"),
        ((1.001004, 1.00063, 1.00141), "1.00100 from 1.00063 to 1.00141"),
        ((-0.0001, -2, 2), "0.0 from -2.0 to 2.0"),
        ((3.14159e-17, 2.9e-17, 3.4e-17), "3.14e-17 from 2.90e-17 to 3.40e-17"),
        ((5.4321e12, 4e12, 7e12), "5.4e+12 from 4.0e+12 to 7.0e+12"),
        ((12.345, -np.inf, np.inf), "12.3 from unbounded"),
    ],
)
def test_a_number_has_the_digits_that_its_interval_warrants(figures, expected):
    show = NumberFormat.of(*figures)
    assert f"{show(figures[0])} from {show.interval(*figures[1:])}" == expected
