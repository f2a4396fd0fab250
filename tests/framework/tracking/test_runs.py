import html
import json
import re
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
import pytest
from click.testing import CliRunner
from mlflow import MlflowClient

from hedgerow import Model
from hedgerow.cli import main
from hedgerow.tracking.execution import RunRecord
from hedgerow.tracking.keys import markdown

pytestmark = pytest.mark.xdist_group("logged")


def runs_in(store):
    client = MlflowClient(store)
    return client.search_runs([client.get_experiment_by_name("study").experiment_id])


def test_a_child_run_has_its_rows_figures_params_and_provenance(logged):
    run = logged.runs["robust radius=1.25"]
    row = logged.summary.set_index("uncertainty.radius").loc[1.25]
    splits = logged.client.get_metric_history(run.info.run_id, "robust_error_by_split")

    assert run.data.tags["mlflow.parentRunId"] == logged.runs["study"].info.run_id
    assert run.data.metrics["robust_error"] == row.robust_error
    assert run.data.metrics["robust_error_se"] == row.robust_error_se
    assert sum(metric.value for metric in splits) / 3 == pytest.approx(row.robust_error)
    assert run.data.params["uncertainty.radius"] == "1.25"
    assert re.fullmatch("[0-9a-f]{64}", run.data.tags["hedgerow.data_sha256"])
    assert f"numpy {version('numpy')}" in run.data.tags["hedgerow.versions"]
    plugin = f"uncertainty ellipsoid from hedgerow {version('hedgerow')}"
    assert plugin in run.data.tags["hedgerow.plugins"]


def test_a_collapsed_fit_is_flagged_and_ranked_last(logged):
    run = logged.runs["robust radius=50 (collapsed)"]
    assert run.data.tags["hedgerow.status"] == "collapsed"
    assert (run.data.metrics["collapsed"], run.data.metrics["rank"]) == (1, 5)


def test_mlflows_own_order_is_the_parent_then_the_recommended_run_then_the_ranks(logged):
    parent, first, *rest = logged.runs.values()  # As a search gave them: the latest first.
    ranks = [run.data.metrics["rank"] for run in rest]

    assert (parent.info.run_name, first.data.tags["hedgerow.recommended"]) == ("study", "true")
    assert ranks == sorted(ranks)


def test_the_listed_model_has_the_measures_which_its_run_holds_once(logged):
    run = next(run for run in logged.runs.values() if "hedgerow.recommended" in run.data.tags)
    [model] = logged.client.search_logged_models([run.info.experiment_id])

    measures = {key: run.data.metrics[key] for key in ("expected_error", "robust_error")}
    assert {metric.key: metric.value for metric in model.metrics} == measures
    assert len(logged.client.get_metric_history(run.info.run_id, "robust_error")) == 1


def test_the_parent_run_has_the_verdict_and_the_files(logged):
    parent = logged.runs["study"]
    files = {file.path for file in logged.client.list_artifacts(parent.info.run_id)}

    assert re.match(r"\[Ranked table]\(\S+\) Use ", parent.data.tags["mlflow.note.content"])
    assert files == {path.name for path in (logged.folder / "out").glob("[!.]*")}
    assert [run.info.status for run in logged.runs.values()] == ["FINISHED"] * 6


def test_the_recommended_model_is_marked_and_loads_by_the_printed_uri(study, store):
    said = CliRunner().invoke(main, study).stdout
    [uri] = re.findall(r"models:/\S+", said)
    [marked] = [run for run in runs_in(store) if "hedgerow.recommended" in run.data.tags]
    cells = pd.read_csv("cells.csv")

    assert marked.info.run_name == "m"
    expected = Model.load("results/study/models/m.json").explain(cells)
    pd.testing.assert_frame_equal(mlflow.pyfunc.load_model(uri).predict(cells), expected)


def test_executions_are_named_by_what_differed(study, store):
    for more in [[], ["--set", "models.m.C=3"]]:
        CliRunner().invoke(main, [*study, *more])
    Path("cells.csv").write_text(Path("cells.csv").read_text().replace("c1,ok", "c1,ill"))
    CliRunner().invoke(main, [*study, *more])

    names = sorted(run.info.run_name for run in runs_in(store) if run.data.metrics["rank"] == 0)
    assert names == ["study", "study #2 (models.m.C=3)", "study #3 (other data)"]


def test_names_that_mlflow_would_refuse_lose_no_figure(study, store):
    measures = "[{name: nominal_error, label: 'a (%)'}, {name: robust_error, label: 'a [%]'}]"
    assert CliRunner().invoke(main, [*study, "--set", f"measures={measures}"]).exit_code == 0
    [child] = [run for run in runs_in(store) if run.info.run_name == "m"]
    assert child.data.metrics["a ___"] < child.data.metrics["a ____2"]


def test_no_run_stays_running_after_a_resume(study, store):
    CliRunner().invoke(main, study)
    for run in runs_in(store):  # As SIGKILL would have left them.
        MlflowClient(store).update_run(run.info.run_id, "RUNNING")
    CliRunner().invoke(main, study)
    assert sorted(run.info.status for run in runs_in(store)) == ["FINISHED"] * 2 + ["KILLED"] * 2


def test_a_deleted_experiment_is_named_with_the_cure(study, store):
    client = MlflowClient(store)
    client.delete_experiment(client.create_experiment("study"))
    result = CliRunner().invoke(main, study)

    assert result.exit_code == 1
    assert "mlflow experiments restore" in result.stderr


def described(run):
    return html.unescape(run.data.tags["mlflow.note.content"].replace("&emsp;", ""))


def test_the_parent_has_the_datas_notes_and_the_new_tables_verdict_and_estimates(lab):
    parent, out = lab.runs["lab"], lab.folder / "out"
    [said] = json.loads((out / "verdict.json").read_text())
    mean = pd.read_csv(out / "new_table/estimates.csv").iloc[0]
    figures = [file.path for file in lab.client.list_artifacts(parent.info.run_id, "figures")]

    assert parent.data.tags["hedgerow.new_table"] == "like"
    for text in ["'Total'", said["new_table"]["text"], f"| mean | {mean.estimate:.2f} |"]:
        assert text in described(parent)
    assert parent.data.metrics["new_table.mean"] == pytest.approx(mean.estimate)
    drawn = ["effects", "line", "new-table-features", "new-table-histogram"]
    assert {f"figures/{name}.svg" for name in drawn} <= set(figures)


def test_the_parent_has_the_warnings_about_the_data(study, store):
    cells = pd.read_csv("cells.csv")
    cells.assign(copy=1 * (cells.kind == "ill"), copy_err=0.01).to_csv("cells.csv", index=False)
    CliRunner().invoke(main, study)
    parent = runs_in(store)[0]

    assert "'copy'" in (warning := parent.data.tags["hedgerow.data_warnings"])
    assert f"Warning: {warning}" in described(parent)


def test_a_run_has_its_effects_as_metrics_and_as_a_table(lab):
    run = lab.runs["line"]
    low, slope, high = (run.data.metrics[f"effect.iron{end}"] for end in ("_lower", "", "_upper"))

    assert low < 2 < high
    assert slope == pytest.approx(pd.read_csv(lab.folder / "out/effects.csv").estimate[0])
    for one in run, lab.runs["lab"]:
        assert float(re.search(r"\| iron \| (\S+) ±", described(one))[1]) == round(slope, 2)


def test_a_model_no_better_than_the_constant_is_neither_marked_nor_listed(study, store):
    cells = pd.read_csv("cells.csv")
    cells.assign(kind=cells.kind.sort_values().to_numpy()).to_csv("cells.csv", index=False)
    said = CliRunner().invoke(main, study).stdout
    parent, child = runs_in(store)

    assert "No model can be recommended" in described(parent)
    assert "hedgerow.recommended" not in child.data.tags
    assert not MlflowClient(store).search_logged_models([child.info.experiment_id])
    assert "models:/" not in said


def test_a_description_keeps_text_as_text_and_is_cut_between_lines():
    assert markdown("`a_b.c` <b> `<i>` |") == "`a_b.c` &#60;b&#62; &#96;&#60;i&#62;&#96; &#124;"
    cut = RunRecord("", {}, {"note": "| 0.123456 |\n" * 1000}, []).clipped().tags["note"]
    assert len(cut) <= 8000
    assert set(cut.splitlines()) == {"| 0.123456 |", "", "…"}
