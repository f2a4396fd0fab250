import sys
import textwrap

import pytest
from click.testing import CliRunner

from hedgerow.cli import main

_HEADER = "import numpy as np\nfrom hedgerow import *\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in the working folder. Python files get two lines of imports first."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(_HEADER * name.endswith(".py") + textwrap.dedent(text).lstrip("\n"))
        return path

    return write


@pytest.fixture
def install(write, tmp_path, monkeypatch, registry):
    """Lay out a distribution of one module, version 1.2, as an installer would."""
    names = []

    def install(name, source):
        write(f"site/{name}.py", source)
        info = f"site/{name}-1.2.dist-info"
        write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
        write(f"{info}/entry_points.txt", f"[hedgerow]\nmine = {name}\n")
        monkeypatch.syspath_prepend(tmp_path / "site")
        names.append(name)

    yield install
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def command(registry):
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))
