"""What is reused, what is done again, and what a failure stops."""

import importlib
import io

import pandas as pd
import pytest

from hedgerow import HedgerowError
from hedgerow.experiment.outputs import result_files

CONFIG = """
data: blobs
models:
  a: {solver: {name: watched, folder: HERE}}
  b: {solver: {name: watched, folder: HERE}, C: 2}
split: {folds: 2}
"""
PER_MODEL = 3  # Two folds and the refit.


def test_a_second_run_fits_nothing_and_has_the_same_results(perform, fits):
    first, second = perform(CONFIG), perform(CONFIG)

    assert len(fits()) == 2 * PER_MODEL
    assert [row.splits for row in second.rows] == [row.splits for row in first.rows]


@pytest.mark.parametrize(
    ("assignment", "models"),
    [
        ("name=other", 0),
        ("models.b.C=3", 1),
        ("models.b.prepare=standardize", 1),
        ("seed=1", 2),
        ("data.count=51", 2),
        ("prepare=standardize", 2),
        ("measures=robust_error", 2),
    ],
)
def test_a_change_repeats_just_the_fits_that_depend_on_it(perform, fits, assignment, models):
    perform(CONFIG)
    perform(CONFIG, assignment)
    assert len(fits()) == (2 + models) * PER_MODEL


def test_a_changed_plugin_repeats_every_fit(perform, fits, tmp_path):
    perform(CONFIG)
    with (tmp_path / "probes.py").open("a") as file:
        file.write("# Edited.\n")
    perform(CONFIG)
    assert len(fits()) == 4 * PER_MODEL


def test_a_changed_cell_of_the_data_file_repeats_every_fit(perform, fits, tmp_path):
    for last in ["0.1", "0.2"]:
        rows = f"x,x_se,y\n0,0.1,a\n1,0.1,a\n4,0.1,b\n5,{last},b\n"
        (tmp_path / "t.csv").write_text(rows)
        perform(
            CONFIG, "data={name: table, path: t.csv, label: y, columns: {mean: '{}', std: '{}_se'}}"
        )
    assert len(fits()) == 4 * PER_MODEL


READER = """
from pathlib import Path
from hedgerow import Transform, register

@register
class Reads(Transform):
    name = "reads"
    files: list[Path]

    def learn(self, data, labels):
        self.scale_ = float(self.files[0].read_text())

    def apply(self, data):
        return data.map_features(scale=self.scale_)
"""


def test_a_changed_file_or_a_reloaded_module_repeats_every_fit(
    perform, fits, tmp_path, monkeypatch, registry
):
    (tmp_path / "reads_a_file.py").write_text(READER)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("reads_a_file")
    config = CONFIG + "prepare: [{name: reads, files: [scale.txt]}]"
    for scale in "112":
        (tmp_path / "scale.txt").write_text(scale)
        perform(config)
    assert len(fits()) == 4 * PER_MODEL

    (tmp_path / "reads_a_file.py").write_text(READER.replace("float(", "2 * float("))
    importlib.reload(module)
    perform(config)
    assert len(fits()) == 6 * PER_MODEL


@pytest.mark.parametrize("fresh", [False, True])
def test_a_run_with_other_settings_keeps_the_finished_fits(perform, fits, fresh):
    perform(CONFIG)
    perform(CONFIG, "seed=7", fresh=fresh)
    perform(CONFIG)
    assert len(fits()) == 4 * PER_MODEL


def test_past_the_journals_limit_the_oldest_spare_fits_go(perform, fits, tmp_path, monkeypatch):
    perform(CONFIG)
    one_run = (tmp_path / "out/.hedgerow/fits.jsonl").stat().st_size
    monkeypatch.setattr("hedgerow.experiment.journal.SPARE_BYTES", 1.05 * one_run)
    for seed in [1, 2, 1]:
        perform(CONFIG, f"seed={seed}")
    assert len(fits()) == 6 * PER_MODEL
    perform(CONFIG)
    assert len(fits()) == 8 * PER_MODEL


def test_a_plugin_that_exits_fails_its_fit_and_is_named(perform, tmp_path):
    (tmp_path / "exit").touch()
    failed, other = perform(CONFIG, "models.b.solver=auto").rows

    assert (failed.status, other.status) == ("failed", "solved")
    assert "'watched'" in failed.worst.note
    assert "SystemExit" in failed.worst.note


def test_fresh_starts_over(perform, fits):
    perform(CONFIG)
    perform(CONFIG, fresh=True)
    assert len(fits()) == 4 * PER_MODEL


def test_a_record_that_a_crash_cut_short_is_done_again(perform, fits, tmp_path):
    perform(CONFIG)
    journal = tmp_path / "out/.hedgerow/fits.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])
    perform(CONFIG)
    perform(CONFIG)
    assert len(fits()) == 2 * PER_MODEL + 1


def test_a_failed_fit_is_marked_with_its_cause_and_tried_again_next_time(perform, tmp_path):
    (tmp_path / "broken").touch()
    failed, other = perform(CONFIG, "models.b.solver=auto").rows
    assert (failed.status, failed.model_file, other.status) == ("failed", None, "solved")
    assert "out of order" in failed.worst.note

    (tmp_path / "broken").unlink()
    assert perform(CONFIG, "models.b.solver=auto").rows[0].status == "solved"


def test_fail_fast_stops_at_the_first_failure(perform, fits, tmp_path):
    (tmp_path / "broken").touch()
    with pytest.raises(HedgerowError, match=r"'a' on split 0 FAILED: .*out of order"):
        perform(CONFIG, fail_fast=True)
    assert len(fits()) == 1


def test_swept_keys_that_name_a_column_keep_columns_of_their_own(perform):
    results = perform("""
data: blobs
sweep: {split: [{folds: 2}], prepare: [[]]}
models: {m: {sweep: {solver: [auto], prepare: [[standardize]]}}}
""")
    row = pd.read_csv(io.StringIO(result_files(results)["splits.csv"])).iloc[1]

    assert (row["config.split"], row["split"]) == ("{folds: 2}", 1)
    assert (row["model.solver"], row["solver"]) == ("auto", "native")
    assert (row["model.prepare"], row["prepare"]) == ("[standardize]", "[]")
