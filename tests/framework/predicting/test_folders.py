import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from hedgerow import Model, UncertainData, UncertainRegressor


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder).glob("*.parquet")}


def test_a_folder_gives_the_rows_and_the_comparison_of_one_file(hedgerow, printed):
    whole = hedgerow("predict kind.json new.csv")
    hedgerow("predict kind.json new --out out")
    hedgerow("predict kind.json new --out out.parquet")

    assert hedgerow("predict kind.json new").stderr == whole.stderr
    for frame in printed("predict kind.json new"), *map(pd.read_parquet, ["out", "out.parquet"]):
        assert_frame_equal(frame, printed("predict kind.json new.csv"), check_dtype=False)
    assert not list(Path().glob(".*"))


@pytest.mark.xdist_group("dask")
@pytest.mark.parametrize("option", ["--jobs", "--scheduler"])
def test_workers_give_the_results_of_one_process(hedgerow, option, request):
    value = "2" if option == "--jobs" else request.getfixturevalue("dask_cluster")
    for line in "predict kind.json new", "estimate kind.json new.csv":
        there, here = hedgerow(line, option, value), hedgerow(line)
        assert (there.stdout, there.stderr) == (here.stdout, here.stderr)

    pd.read_csv("new.csv").assign(a_err=-1).to_csv("new.csv", index=False)
    assert "a_err" in hedgerow("predict kind.json new.csv", option, value, status=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "predict kind.json new --out out",
        "predict kind.json new --out o.csv",
        "estimate kind.json new",
    ],
)
def test_a_job_that_stopped_goes_on_from_its_finished_files(hedgerow, line):
    expected = hedgerow(line)
    shutil.rmtree("out", ignore_errors=True)
    last = pd.read_parquet("new/2.parquet")
    last.assign(b_err=-1.0).to_parquet("new/2.parquet")
    assert "2.parquet" in hedgerow(line, status=2).stderr
    last.to_parquet("new/2.parquet")
    resumed = hedgerow(line)

    assert resumed.stdout == expected.stdout
    assert resumed.stderr == f"Reused 2 of 3 files, finished earlier.\n{expected.stderr}"


def test_nothing_stale_is_reused_or_left(hedgerow):
    hedgerow("predict mass.json new --out out")
    first = stamps("out")
    pd.read_parquet("new/1.parquet").assign(a=0.0).to_parquet("new/1.parquet")
    Path("new/2.parquet").unlink()
    hedgerow("predict mass.json new --out out")
    assert {name: stamp == first[name] for name, stamp in stamps("out").items()} == {
        "0.parquet": True,
        "1.parquet": False,
    }

    Path("out/0.parquet").unlink()
    assert "Reused 1 of 2" in hedgerow("predict mass.json new --out out").stderr
    assert "Reused" not in hedgerow("predict mass.json new --out out --coverage 0.5").stderr
    shutil.copy("kind.json", "mass.json")
    assert "Reused" not in hedgerow("predict mass.json new --out out --coverage 0.5").stderr


def test_a_file_that_the_job_did_not_write_is_kept_and_named(hedgerow):
    hedgerow("predict kind.json new --out out")
    shutil.copy("out/0.parquet", "out/mine.parquet")
    assert "also has mine.parquet" in hedgerow("predict kind.json new --out out").stderr
    assert "mine.parquet" in stamps("out")


def test_a_job_that_cannot_work_leaves_the_earlier_results(hedgerow):
    hedgerow("predict kind.json new --out out")
    first = stamps("out")
    hedgerow("predict kind.json new --out out --quantiles 0.5", status=2)
    assert stamps("out") == first


def test_the_table_and_other_tables_are_not_written_into(hedgerow):
    shutil.copytree("new", "copy")
    before = stamps("new"), stamps("copy")

    assert "--force" in hedgerow("predict kind.json new --out copy", status=2).stderr
    for out in "new", "new/out", "new/out.parquet":
        assert "part of the table" in hedgerow("predict kind.json new --out", out, status=2).stderr
    assert (stamps("new"), stamps("copy")) == before


def test_files_whose_columns_differ_are_refused_before_any_work(hedgerow):
    part = pd.read_parquet("new/1.parquet")
    part.iloc[:, ::-1].to_parquet("new/1.parquet")
    hedgerow("predict kind.json new")
    part.rename(columns={"name": "title"}).to_parquet("new/1.parquet")

    message = hedgerow("predict kind.json new --out out", status=2).stderr
    assert "1.parquet lacks 'name' and also has 'title'" in message
    assert not Path("out").exists()


def test_a_partitioned_folder_can_be_grouped_by_its_folders(hedgerow, printed):
    pd.read_parquet("new").to_parquet("parts", partition_cols=["field"])
    Path("parts/_SUCCESS").touch()
    assert_frame_equal(*(printed("estimate mass.json --by field", t) for t in ("parts", "new.csv")))


def test_replicates_that_two_files_share_are_refused(hedgerow, rng):
    X = UncertainData.from_replicates(rng.normal(size=(12, 2, 1)))
    Model.of(UncertainRegressor("constant").fit(X, np.arange(12.0))).save("own.json")
    for part in range(3):
        pd.DataFrame({"id": [part, part, 2], "x0": 0.0}).to_parquet(f"new/{part}.parquet")
    assert "'id' is '2' are one example" in hedgerow("predict own.json new", status=2).stderr
