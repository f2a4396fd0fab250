"""What `hedgerow run` costs beyond its fits, and what a second worker gains.

python tests/benchmarks/runner.py
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from printing import markdown

import hedgerow
from hedgerow.running import checked_plan

CONFIG = """
data: wdbc
prepare: [standardize]
models:
  svm: {uncertainty: none, GRID: {C: &C {log: [0.01, 10], points: 8}}}
  chebyshev: {uncertainty: chebyshev, GRID: {C: *C, uncertainty.confidence: [0.5, 0.9]}}
  bernstein: {uncertainty: bernstein, GRID: {C: *C, uncertainty.epsilon: [0.6, 0.9]}}
split: {folds: FOLDS, repeats: REPEATS}
measures: [nominal_error, robust_error, opt_error]
"""
#: The folds and repeats at which the 40 models make about 2,000 fits.
GRIDS = {"sweep": (7, 7), "tune": (5, 3)}


def overhead():
    """Run in this process, after a small run that does the imports and creates the store."""
    with contextlib.redirect_stdout(io.StringIO()):
        hedgerow.run("study.yaml", "split={folds: 2}", out="warm")
        start = time.perf_counter()
        hedgerow.run("study.yaml", out="timed", fresh=True)
        total = time.perf_counter() - start
    journal = Path("timed/.hedgerow/fits.jsonl").read_text().splitlines()
    fitting = sum(json.loads(line)[1]["seconds"] for line in journal)
    return {"Fits": fits(), "Time": f"{total:.1f} s", "Not fitting": f"{1 - fitting / total:.0%}"}


def speedup(longer):
    one, two = whole_command(longer, jobs=1), whole_command(longer, jobs=2)
    return {
        "Fits of a long run": fits(longer),
        "One worker": f"{one:.0f} s",
        "Two": f"{two:.0f} s",
        "Gain": f"{one / two:.2f}x",
    }


def whole_command(assignment, jobs):
    options = ["--set", assignment, "--jobs", str(jobs), "--fresh"]
    start = time.perf_counter()
    command = [sys.executable, "-m", "hedgerow", "run", "study.yaml", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def fits(*assignments):
    with contextlib.redirect_stdout(io.StringIO()):
        return f"{checked_plan(Path('study.yaml'), assignments)[1].count_fits():,}"


def measured(grid, folds, repeats):
    text = CONFIG.replace("GRID", grid).replace("FOLDS", str(folds))
    # A folder for each grid, since a journal keeps the fits of other settings.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("study.yaml").write_text(text.replace("REPEATS", str(repeats)))
        return {"Grid": f"`{grid}`", **overhead(), **speedup(f"split.repeats={5 * repeats}")}


if __name__ == "__main__":
    print(markdown([measured(grid, *split) for grid, split in GRIDS.items()]))
