"""Runs the examples of the README and of every page, in a new folder with a copy of `configs/`.

A block with `title="NAME"` is written to that file. Other `python` blocks run in one namespace per
page, and `sh` blocks in a shell. `console`, `text` and `yaml` blocks are only shown.
"""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hedgerow

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def script(page):
    """A Python program that carries out the page's blocks in order; empty if none runs."""
    lines, runs = ["import pathlib as _pathlib, subprocess as _subprocess"], False
    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            lines.append(f"_pathlib.Path({title!r}).parent.mkdir(parents=True, exist_ok=True)")
            lines.append(f"_pathlib.Path({title!r}).write_text({code!r})")
        elif language == "python":
            lines.append(code)
        elif language == "sh":
            lines.append(
                f"_subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
            )
        runs |= not title and language in ("python", "sh")
    return "\n".join(lines) if runs else ""


@pytest.mark.parametrize("page", [page for page in PAGES if script(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, empty_store):
    shutil.copy(empty_store, tmp_path / "mlflow.db")
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-c", script(page)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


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
