import json

import pytest
from rich.console import Console

from hedgerow.reports.terminal import print_comparison
from hedgerow.reports.verdict import verdict
from hedgerow.reports.verdict_file import verdict_json

CONFIG = """
data: {name: synthetic, examples: 2000, features: 1}
split: {folds: 4}
models:
  svm: {uncertainty: none}
  robust: {uncertainty: gaussian}
"""
SVM = [0.20, 0.30, 0.25, 0.25]
# The differences -8, -12, -10, -10 have a variance of 8/3, and so a corrected standard error of
# sqrt((1/4 + 1/3) 8/3) = 1.247. Student's t is 3.182, which makes the interval -10 +- 3.97.
BETTER = [0.12, 0.18, 0.15, 0.15]


@pytest.mark.parametrize(
    ("robust", "recommended", "ties", "uncertainty"),
    [
        (BETTER, "robust", [], "helped"),
        ([0.28, 0.42, 0.35, 0.35], "svm", [], "harmed"),
        ([0.10, 0.32, 0.15, 0.27], "robust", ["svm"], "unclear"),
        ([error - 0.002 for error in SVM], "robust", ["svm"], "unclear"),
        ("collapsed", "svm", [], "unclear"),
    ],
    ids=["better", "worse", "within chance", "one example on every split", "collapsed"],
)
def test_both_answers_follow_the_paired_interval(compare, robust, recommended, ties, uncertainty):
    [found] = json.loads(verdict_json(compare(CONFIG, {"svm": SVM, "robust": robust})))

    assert (found["recommended"], found["uncertainty"]) == (recommended, uncertainty)
    assert found["not_measurably_worse"] == ties


def test_the_first_two_lines_are_the_answers_with_their_figures(compare):
    config = CONFIG + "measures: [nominal_error, robust_error]"

    assert verdict(compare(config, {"svm": SVM, "robust": BETTER})).splitlines() == [
        "Use robust (models/robust.json). Ranked by nominal_error, it comes first, with 15.0% ±"
        " 1.9%. Measurably worse: svm. No model is measurably better on robust_error.",
        "Using the uncertainty helped on nominal_error. robust has nominal_error 15.0%, and its"
        " twin svm, the same model on the values alone, has 25.0%: a gain of 10.0 points (95%"
        " interval 6.0 to 14.0). It also helped on robust_error (15.0% against 25.0%).",
    ]


def test_a_measure_is_judged_in_its_own_direction(compare):
    given = {"svm": SVM, "robust": BETTER, "constant": [0.1] * 4}
    [found] = json.loads(verdict_json(compare(CONFIG + "measures: [auc]", given)))

    assert (found["recommended"], found["uncertainty"]) == ("svm", "harmed")
    assert found["twin"]["measures"]["auc"]["interval"] == pytest.approx([-0.14, -0.06], abs=1e-3)


@pytest.mark.parametrize(
    "errors", [[0.5, 0.6, 0.5, 0.6], [0.4] * 4, [0.2, 0.5, 0.3, 0.4]], ids=["worse", "same", "luck"]
)
def test_a_model_that_is_not_measurably_better_than_the_constant_is_not_recommended(
    compare, errors
):
    [found] = json.loads(verdict_json(compare(CONFIG, {"svm": errors, "robust": [0.7] * 4})))

    assert (found["recommended"], found["model_file"], found["best"]) == (None, None, "svm")
    assert found["constant"]["gain"] == pytest.approx(0.4 - sum(errors) / 4)
    assert "none is measurably better than the constant" in found["warnings"][0]


def test_the_trade_on_another_measure_is_stated_in_both_answers(compare):
    # The same values are better as an error, and worse as an AUC.
    config = CONFIG + "measures: [nominal_error, auc]"
    [found] = json.loads(verdict_json(compare(config, {"svm": SVM, "robust": BETTER})))

    assert "The trade: svm is better on auc (0.250 against 0.150)." in found["text"]
    assert "helped on nominal_error, but did harm on auc." in found["text"]
    assert found["trades"]["auc"]["gain"] == pytest.approx(-0.1)
    assert "robust is worse than the constant model on auc (0.150 against 0.400)" in found["text"]


@pytest.mark.parametrize(("scale", "shown"), [(1e40, "1.50e+39"), (1e-17, "1.50e-18")])
def test_a_measure_in_extreme_units_gets_an_exponent(compare, scale, shown):
    errors = {"svm": SVM, "robust": BETTER, "constant": [0.4] * 4}
    given = {name: [scale * value for value in values] for name, values in errors.items()}
    console = Console(width=200, record=True)
    print_comparison(compare(CONFIG + "measures: [log_loss, nominal_error]", given), console)

    assert f"comes first, with {shown} ± " in console.export_text()


def test_a_kernels_gain_is_not_put_down_to_the_uncertainty(compare):
    config = CONFIG.replace("gaussian", "gaussian, kernel: rbf")
    said = verdict(compare(config, {"svm": SVM, "robust": BETTER, "twin": BETTER}))

    assert said.startswith("Use robust")
    assert "Using the uncertainty made no clear difference" in said


def test_the_best_of_many_rows_must_win_by_more(compare):
    # A gain of 5 points is 4.0 standard errors: past t = 3.18 for one row, short of 5.84 for five.
    given = {"svm": SVM, "twin": SVM, "robust": [error + 0.05 for error in BETTER]}
    swept = CONFIG.replace("gaussian", "gaussian, sweep: {C: [1, 2, 3, 4, 5]}")

    assert "helped on" in verdict(compare(CONFIG, given))
    assert "made no clear difference" in verdict(compare(swept, given))


@pytest.mark.parametrize(
    ("old", "new", "twin", "said"),
    [
        ("gaussian", "none, C: 2", None, "unclear: no model uses it"),
        ("split:", "measures: [{name: nominal_error, data: train}]\nsplit:", None, "training data"),
        ("split:", "sweep: {seed: [1, 2]}\nsplit:", None, "helped in all 2 settings"),
        ("none", "none, C: 2", "failed", "unclear: the twin of robust is marked failed"),
        ("none", "none, C: 2", ("collapsed", SVM), "The twin of robust collapsed"),
    ],
)
def test_the_verdict_claims_no_more_than_the_experiment_can_show(compare, old, new, twin, said):
    given = {"svm": SVM, "robust": BETTER, "twin": twin}
    assert said in verdict(compare(CONFIG.replace(old, new), given))


@pytest.mark.parametrize("width", [40, 100])
def test_the_table_is_ranked_with_flags_last_and_no_figure_is_folded(compare, width):
    given = {"svm": SVM, "robust": BETTER, "[red]b": "collapsed"}
    console = Console(width=width, record=True)
    print_comparison(compare(CONFIG + '  "[red]b": {uncertainty: box}', given), console)
    text = " ".join(console.export_text().split())

    rows = "robust 15.0 ± 1.9 svm 25.0 ± 3.1 [red]b 0.0 ± 0.0 collapsed (constant) 40.0 ± 0.0"
    assert rows in text
    assert "robust -10.0 [-14.0, -6.0]" in text
