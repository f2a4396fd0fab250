import pytest
from rich.console import Console

from hedgerow.reports.terminal import print_comparison
from hedgerow.reports.verdict import verdict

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
    ("robust", "said"),
    [
        (BETTER, "helped on nominal_error (15.0% for robust against 25.0% for svm)"),
        ([0.28, 0.42, 0.35, 0.35], "did not measurably help. It did harm on nominal_error"),
        ([0.10, 0.32, 0.15, 0.27], "did not measurably help. It made no clear difference on"),
        ([error - 0.002 for error in SVM], "It made no clear difference on"),
        ("collapsed", "No verdict: every model that could have helped is marked collapsed."),
    ],
    ids=["better", "worse", "within chance", "one example on every split", "collapsed"],
)
def test_the_verdict_follows_the_paired_interval(compare, robust, said):
    assert said in verdict(compare(CONFIG, {"svm": SVM, "robust": robust}))


@pytest.mark.parametrize(
    ("n_classes", "svm", "said"),
    [
        (3, SVM, "against 25.0% for svm). The baseline collapsed for a class"),
        (3, [0.4] * 4, "No verdict: the baseline, svm, is marked collapsed."),
        (2, SVM, "No verdict: the baseline, svm, is marked collapsed."),
    ],
    ids=["one class of three", "no better than the constant", "two classes"],
)
def test_a_baseline_may_collapse_for_one_class_of_many(compare, tmp_path, n_classes, svm, said):
    rows = (f"{i},1,{'abc'[i % n_classes]}\n" for i in range(600))
    (tmp_path / "t.csv").write_text("x,x_err,kind\n" + "".join(rows))
    table = "{name: table, path: t.csv, label: kind, columns: {std: '{}_err'}}"
    config = CONFIG.replace("{name: synthetic, examples: 2000, features: 1}", table)

    assert said in verdict(compare(config, {"svm": ("collapsed", svm), "robust": BETTER}))


def test_the_best_of_many_rows_must_win_by_more(compare):
    # A gain of 5 points is 4.0 standard errors: past t = 3.18 for one row, short of 5.84 for five.
    given = {"svm": SVM, "robust": [error + 0.05 for error in BETTER]}
    swept = CONFIG.replace("gaussian", "gaussian, sweep: {C: [1, 2, 3, 4, 5]}")

    assert "helped on" in verdict(compare(CONFIG, given))
    assert "did not measurably help" in verdict(compare(swept, given))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("uncertainty: none", "uncertainty: box", "there is no plain SVM"),
        ("{name: synthetic, examples: 2000, features: 1}", "wisconsin", "Replacing svm helped"),
        ("gaussian", "none, C: 2", "no other model uses the uncertainty"),
        ("folds: 4", "name: holdout", "a single split"),
        ("split:", "measures: [{name: nominal_error, data: train}]\nsplit:", "training data"),
        ("split:", "sweep: {seed: [1, 2]}\nsplit:", "helped on nominal_error (in all 2 settings)"),
        ("gaussian", "gaussian, kernel: rbf", "though they also differ in their kernel"),
    ],
)
def test_the_verdict_claims_no_more_than_the_experiment_can_show(compare, old, new, said):
    assert said in verdict(compare(CONFIG.replace(old, new), {"svm": SVM, "robust": BETTER}))


@pytest.mark.parametrize("width", [40, 100])
def test_the_table_is_ranked_with_flags_last_and_no_figure_is_folded(compare, width):
    given = {"svm": SVM, "robust": BETTER, "[red]b": "collapsed"}
    console = Console(width=width, record=True)
    print_comparison(compare(CONFIG + '  "[red]b": {uncertainty: box}', given), console)
    text = " ".join(console.export_text().split())

    rows = "robust 15.0 ± 1.9 svm 25.0 ± 3.1 [red]b 0.0 ± 0.0 collapsed (constant) 40.0 ± 0.0"
    assert rows in text
    assert "robust -10.0 [-14.0, -6.0]" in text
