"""The README and every page: their examples run, and their links lead somewhere."""

import doctest
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import hedgerow
from forking import exit_code, started
from pages import BLOCK, has_examples, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if has_examples(page)], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, empty_store):
    shutil.copy(empty_store, tmp_path / "mlflow.db")
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    assert exit_code(started(run_examples, page, tmp_path)) == 0, (tmp_path / "log").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


GENERATOR = runpy.run_path(str(ROOT / "docs" / "generate.py"))


@pytest.mark.parametrize("file", GENERATOR["PAGES"])
def test_a_generated_page_is_current(file):
    written = (ROOT / "docs" / file).read_text("utf-8")
    assert written == GENERATOR["PAGES"][file](), "It is stale. Run: python docs/generate.py"


def test_the_examples_in_docstrings_run():
    names = {"np": np} | {name: getattr(hedgerow, name) for name in hedgerow.__all__}
    examples = re.findall(r"```pycon\n(.*?)```", GENERATOR["api"](), re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join(examples), names, "api", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted
    assert not failed


def test_the_example_parts_of_the_svm_pass_the_kit(registry):
    assert runpy.run_path(str(ROOT / "docs/examples/svm_parts.py"), run_name="__main__")["Diamond"]
