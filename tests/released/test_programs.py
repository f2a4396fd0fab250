"""Programs, plugins and configs that ran on a release must go on giving the same results.

In `programs/`, the first release ran `program.py` to write `expected.json`. Never change them.
"""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(__file__).with_name("programs")


@pytest.fixture
def folder(tmp_path, monkeypatch, registry):
    monkeypatch.chdir(shutil.copytree(PROGRAMS, tmp_path / "programs"))


def test_a_released_program_gets_the_results_that_it_got(folder, store, no_figures):
    found = runpy.run_path("program.py")["figures"]()
    expected = json.loads(Path("expected.json").read_text())

    for table in ("explain.", "summary."):
        now, then = ([key for key in keys if key.startswith(table)] for keys in (found, expected))
        assert now[: len(then)] == then
    for name, values in expected.items():
        flat, wanted = (np.array(v, dtype=object).ravel().tolist() for v in (found[name], values))
        near = [pytest.approx(v, rel=1e-4, abs=1e-6) if isinstance(v, float) else v for v in wanted]
        assert flat == near, name


def test_released_plugins_pass_the_conformance_kit(folder):
    runpy.run_path("plugins.py")["check_all"]()
