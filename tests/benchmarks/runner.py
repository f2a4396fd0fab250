"""What `hedgerow run` costs beyond its fits, and what a second worker gains.

python tests/benchmarks/runner.py
"""

import contextlib
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hedgerow
from hedgerow.experiment.folder import OutputFolder

# 40 rows, each fitted on 49 splits and on all the data: 2,000 fits.
SWEEP = """
data: wdbc
prepare: [standardize]
models:
  svm: {uncertainty: none, sweep: {C: &C {log: [0.01, 10], points: 8}}}
  chebyshev: {uncertainty: chebyshev, sweep: {C: *C, uncertainty.confidence: [0.5, 0.9]}}
  bernstein: {uncertainty: bernstein, sweep: {C: *C, uncertainty.epsilon: [0.6, 0.9]}}
split: {folds: 7, repeats: 7}
measures: [nominal_error, robust_error, opt_error]
"""


def overhead():
    """Run in this process, after a small run that does the imports and creates the store."""
    with contextlib.redirect_stdout(io.StringIO()):
        hedgerow.run("sweep.yaml", "split={folds: 2}", out="warm")
        start = time.perf_counter()
        hedgerow.run("sweep.yaml", out="timed")
        total = time.perf_counter() - start
    fitting = sum(outcome.seconds for outcome in OutputFolder(Path("timed")).finished().values())
    print(f"2,000 fits: {total:.1f} s, of which {1 - fitting / total:.0%} is not fitting.")


def whole_command(jobs):
    options = ["--set", "split.repeats=35", "--jobs", str(jobs), "--fresh"]
    start = time.perf_counter()
    command = [sys.executable, "-m", "hedgerow", "run", "sweep.yaml", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def speedup():
    one, two = whole_command(1), whole_command(2)
    print(f"9,840 fits: {one:.0f} s with one worker, {two:.0f} s with two: {one / two:.2f}x.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("sweep.yaml").write_text(SWEEP)
        overhead()
        speedup()
