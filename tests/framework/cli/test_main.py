import subprocess
import sys

import pytest
from click.testing import CliRunner

from hedgerow.cli import main


def test_help_lists_the_commands_without_importing_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "hedgerow", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}

    assert "click" in imported
    assert imported.isdisjoint({"mlflow", "cvxpy", "sklearn", "pandas", "numpy"})
    assert all(f"\n  {name} " in shown.stdout for name in ["init", "check", "run", "ui", "predict"])


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(text):
        (tmp_path / "study.yaml").write_text(text)
        return CliRunner().invoke(main, ["check", "study.yaml"])

    return invoke


def test_check_describes_the_data_counts_the_fits_and_writes_nothing(check, tmp_path):
    result = check("data: wdbc\nmodels: {m: {sweep: {C: [1, 2]}}}")

    assert result.exit_code == 0
    assert "569 examples of 10 features" in result.output
    assert "12 fits, for 2 rows" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_a_mistake_exits_with_2_and_one_line(check):
    result = check("data: wdbc\nmodels:\n  m: {uncertainty: bx}")

    assert result.exit_code == 2
    assert result.stderr.startswith("Error: study.yaml, line 3: models.m.uncertainty: ")
    assert result.stderr.endswith("Did you mean 'box'?\n")
