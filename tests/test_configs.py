"""Every shipped config is valid, and a cut-down run of each of the papers' shows a claim."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hedgerow.config.loading import load_experiment
from hedgerow.experiment.outputs import summary_table
from hedgerow.experiment.results import Results
from hedgerow.experiment.trials import TrialRunner
from hedgerow.running import checked_plan

CONFIGS = Path(__file__).parents[1] / "configs"
FEWER_FITS = ("split={folds: 2}", "tuning.folds=2")


def summary(name, *assignments):
    """The table of `summary.csv`, without the report and the tracking of a whole run."""
    experiment, plan = checked_plan(CONFIGS / f"{name}.yaml", assignments)
    perform = TrialRunner(plan)
    outcomes = {task: perform(task) for task in plan.trials()}
    table = summary_table(Results.of(experiment, plan, outcomes))
    assert set(table.status) <= {"solved", "collapsed"}, table.note
    return table.set_index("model")


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    """A file laid out like GSE2187, whose probes know each compound but nothing of its class."""
    rng = np.random.default_rng(0)
    compound = np.arange(288) // 9
    values = rng.normal(size=(32, 12))[compound] + rng.normal(scale=0.05, size=(288, 12))
    table = pd.DataFrame(values).add_prefix("probe_")
    table["treatment"] = [f"t{row // 3}" for row in table.index]
    table["compound"] = [f"c{number}" for number in compound]
    table["label"] = np.array(list("AFST"))[compound % 4]
    path = tmp_path_factory.mktemp("arrays") / "arrays.csv.gz"
    table.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_config_is_valid(config, arrays):
    checked_plan(config, [f"data.path={arrays}"] if config.stem == "bhadra_gse2187" else [])


def test_on_sonar_a_small_bound_underfits_and_a_large_one_overfits():
    table = summary(
        "bhattacharyya_norm_bound",
        "sweep.data=[sonar]",
        "models.svm.sweep.norm_bound=[0.5, 5, 200]",
    )
    small, middle, large = table.nominal_error
    assert table.nominal_error_train.is_monotonic_decreasing
    assert middle < min(small, large)


def test_on_wisconsin_the_robust_classifiers_have_under_half_the_worst_case_error():
    table = summary(
        "bhattacharyya_noise",
        "sweep={prepare.spherical_noise.rho: [0.2]}",
        "split.repeats=3",
    )
    errors = table.worst_case_error
    assert max(errors.robust_16, errors.robust_19) < errors.nominal / 2


def test_without_noise_the_three_classifiers_agree():
    first = load_experiment(CONFIGS / "bhattacharyya_noise.yaml").points[0].swept
    table = summary("bhattacharyya_noise", f"sweep=[{first}]", "split.repeats=2")
    assert table[["worst_case_error", "robust_error", "nominal_error"]].stack().nunique() == 1


def test_on_wdbc_the_box_collapses_and_bernstein_lowers_opt_error():
    table = summary("bhadra_wdbc", *FEWER_FITS, "tuning.measure=opt_error")
    assert table.status.to_dict() == {"IC-M": "solved", "IC-BH": "collapsed", "IC-MBH": "solved"}
    assert table.nominal_error["IC-BH"] == pytest.approx(212 / 569, abs=1e-3)
    assert table.opt_error["IC-MBH"] < table.opt_error["IC-M"]


def test_on_generated_intervals_bernstein_errs_less_than_the_box():
    table = summary("bhadra_synthetic", *FEWER_FITS, "sweep.data.noise=[uniform]")
    assert table.nominal_error["IC-MBH"] < table.nominal_error["IC-BH"]


def test_ungrouped_splits_flatter_a_model_that_only_recognises_compounds(arrays):
    table = summary(
        "bhadra_gse2187",
        f"data.path={arrays}",
        "sweep.data.classes=[[A, T]]",
        "models={IC-M: {uncertainty: none, C: 10}}",
    )
    ungrouped, grouped = table.nominal_error
    assert ungrouped < 0.1 < 0.25 < grouped
