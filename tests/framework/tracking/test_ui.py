"""A real server. The ranked table's format is internal to MLflow, so a browser checks it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from mlflow import MlflowClient
from playwright.sync_api import expect

from hedgerow.cli import main
from hedgerow.tracking import runs, server
from hedgerow.tracking.store import Store

pytestmark = pytest.mark.xdist_group("logged")


@pytest.fixture(scope="module")
def ui(logged, tmp_path_factory):
    """`hedgerow ui` in a copy of the project. Its start is slow, so the tests share it."""
    folder = shutil.copytree(logged.folder, tmp_path_factory.mktemp("ui") / "copy")
    command = [sys.executable, "-m", "hedgerow", "ui", "--port", "0"]
    bare = os.environ | {"PATH": str(folder)}  # Whatever the product does, MLflow finds no Docker.
    with subprocess.Popen(command, cwd=folder, env=bare, stdout=subprocess.PIPE) as process:

        def stop(*_):
            process.terminate()
            process.wait()

        link = process.stdout.readline().decode().strip()
        yield SimpleNamespace(link=link, store=f"sqlite:///{folder / 'mlflow.db'}", stop=stop)
        stop()


def test_the_link_opens_on_a_ranked_table_and_every_way_on_has_the_best_model(browser, logged, ui):
    """One test, and one page that is never reloaded, since MLflow's pages take seconds to start."""
    page = browser.new_page(viewport={"width": 2600, "height": 800}, reduced_motion="reduce")

    def cell(row, heading):
        header = page.locator(".ag-header-cell", has=page.get_by_text(heading, exact=True))
        column = header.get_attribute("aria-colindex")
        return page.locator(f".ag-row[row-index='{row}'] [aria-colindex='{column}']")

    page.goto(ui.link)
    solved = logged.summary.query("status == 'solved'").sort_values("expected_error")
    for rank, (_, row) in enumerate(solved.iterrows(), start=1):
        expect(cell(rank, "Run Name")).to_contain_text(row.model)
        shown = float(cell(rank, "robust_error").inner_text())
        assert shown == pytest.approx(row.robust_error, abs=1e-3)
        if row.model == "robust":
            expect(cell(rank, "radius")).to_have_text(str(row["uncertainty.radius"]))
    expect(cell(5, "Run Name")).to_contain_text("collapsed")
    expect(cell(1, "hedgerow.recommended")).to_have_text("true")
    best = cell(1, "Run Name").locator("a").inner_text()

    cell(2, "Run Name").locator("a").click()
    back = page.locator("a", has_text="Ranked table").get_attribute("href")
    page.get_by_test_id("experiment-runs-link").click()  # The breadcrumb.
    expect(page.locator("[role=row]").get_by_text(best, exact=True)).to_be_visible()

    page.goto(ui.link.replace("/runs?", "/models?"))
    expect(cell(0, "Model name")).to_contain_text("of study")
    shown = float(cell(0, "expected_error").inner_text())
    assert shown == pytest.approx(solved.expected_error.iloc[0], abs=1e-3)

    page.goto(ui.link.partition("#")[0] + back)
    expect(cell(5, "rank")).to_have_text("5")
    cell(0, "Run Name").locator("a").click()
    expect(page.get_by_text("Using the uncertainty").first).to_be_visible()
    page.goto(f"{page.url}/artifacts/report.html")
    expect(page.frame_locator("iframe").locator(".verdict")).to_contain_text("the uncertainty")


def test_a_server_takes_runs_and_if_it_dies_midway_the_results_are_whole(study, ui, monkeypatch):
    """It comes last of those that use the server."""

    def invoke(*arguments):
        return CliRunner().invoke(main, [*arguments, "--tracking-uri", ui.link.partition("/#")[0]])

    assert invoke(*study, "--set", "name=new").exit_code == 0
    links = re.findall(r"(\w+): http\S+/experiments/(\d)/", invoke("ui").output)
    assert links == [("new", "2"), ("study", "1")]

    summary = Path("results/new/summary.csv").read_text()
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setattr(runs, "write_model", ui.stop)  # With two runs open.
    failed = invoke(*study, "--set", "name=new")

    assert failed.exit_code == 1
    assert "Reusing 4 of 4 results" in failed.stdout
    assert "are whole, and the same command logs them" in failed.stderr
    assert Path("results/new/summary.csv").read_text() == summary
    statuses = sorted(run.info.status for run in MlflowClient(ui.store).search_runs(["2"]))
    assert statuses == ["FINISHED"] * 2 + ["RUNNING"] * 2


def test_without_results_it_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["ui"])

    assert result.exit_code == 2
    assert "Use `hedgerow run` in this folder first" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_server_is_not_shown_docker(tmp_path, monkeypatch):
    (tmp_path / "docker").touch(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), "tools"]))
    assert server._environment(Store.at("mlflow.db"))["PATH"] == "tools"
