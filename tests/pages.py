"""Carrying out the examples of a page of the manual, in the working folder.

A block with `title="NAME"` is written to that file. Other `python` blocks run in one namespace, and
`sh` blocks as commands. `console`, `text` and `yaml` blocks are only shown. To save time, a run
of five folds gets two, and figures are drawn only for a page that names their folder.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from unittest import mock

BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def has_examples(page):
    blocks = BLOCK.findall(page.read_text())
    return any(language in ("python", "sh") and not title for language, title, _ in blocks)


def run_examples(page, folder):
    """For a process of its own, whose output goes to the file `log`."""
    os.chdir(folder)
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    log = os.open("log", os.O_CREAT | os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    sys.path.insert(0, str(folder))
    if "figures/" not in page.read_text():
        mock.patch("hedgerow.reports.page.draw_figures", return_value=[]).start()
    names = {"__name__": "__main__"}
    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(code)
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            for line in code.splitlines():
                _command(line)


def _command(line):
    from hedgerow.cli import main

    if re.fullmatch(r"hedgerow [^|&<>$;]+", line):
        arguments = shlex.split(line, comments=True)[1:]
        if arguments[0] == "run" and "folds: 5" in Path(arguments[1]).read_text():
            arguments += ["--set", "split.folds=2"]
        assert not main(arguments, standalone_mode=False), line
    else:
        subprocess.run(["bash", "-euo", "pipefail", "-c", line], check=True)
