"""The preset table has a format that is internal to MLflow, so only a browser can vouch for it."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from hedgerow.cli import main

pytestmark = pytest.mark.xdist_group("logged")


@pytest.fixture
def link(logged, offline):
    command = [sys.executable, "-m", "hedgerow", "ui", "--port", "0"]
    with subprocess.Popen(command, cwd=logged.folder, stdout=subprocess.PIPE, text=True) as ui:
        yield ui.stdout.readline().strip()
        ui.terminate()


def test_the_link_opens_on_a_ranked_table_that_leads_to_the_report_and_back(browser, logged, link):
    page = browser.new_page(viewport={"width": 1600, "height": 900})

    def cell(row, heading):
        header = page.locator(".ag-header-cell", has=page.get_by_text(heading, exact=True))
        column = header.get_attribute("aria-colindex")
        return page.locator(f".ag-row[row-index='{row}'] [aria-colindex='{column}']")

    page.goto(link)
    solved = logged.summary.query("status == 'solved'").sort_values("expected_error")
    for rank, (_, row) in enumerate(solved.iterrows(), start=1):
        expect(cell(rank, "Run Name")).to_contain_text(row.model)
        shown = float(cell(rank, "robust_error").inner_text())
        assert shown == pytest.approx(row.robust_error, abs=1e-3)
        if row.model == "robust":
            expect(cell(rank, "radius")).to_have_text(str(row["uncertainty.radius"]))
    expect(cell(5, "Run Name")).to_contain_text("collapsed")

    expect(cell(1, "hedgerow.recommended")).to_have_text("true")
    page.reload()  # MLflow keeps the rows and their order, but not the columns.
    expect(cell(5, "Run Name")).to_contain_text("collapsed")

    cell(0, "Run Name").get_by_role("link").click()
    expect(page.get_by_text("Using the uncertainty").first).to_be_visible()
    parent, artifacts = page.url, f"{page.url}/artifacts"
    page.go_back()
    expect(cell(5, "Run Name")).to_contain_text("collapsed")
    page.goto(parent)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Ranked table").click()
    page = opened.value
    expect(cell(5, "rank")).to_have_text("5")

    page.goto(link.replace("/runs?", "/models?"))
    expect(page.get_by_role("link", name="of study").first).to_be_visible()
    page.goto(f"{artifacts}/report.html")
    expect(page.frame_locator("iframe").locator(".verdict")).to_contain_text("the uncertainty")
    page.goto(f"{artifacts}/figures/geometry.png")
    page.reload()
    expect(page.get_by_role("img", name="figures/geometry.png")).to_be_visible()


def test_without_results_it_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["ui"])

    assert result.exit_code == 2
    assert "Use `hedgerow run` in this folder first" in result.stderr
    assert not list(tmp_path.iterdir())
