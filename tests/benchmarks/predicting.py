"""How fast `hedgerow predict` is with `auto`, on a simulated survey of five bands.

python tests/benchmarks/predicting.py file [--rows N] [--target redshift] [--against CHECKOUT]
python tests/benchmarks/predicting.py folder [--rows N] [--target redshift]

`file` times one CSV file on one core, start-up included, and the same with the code of another
checkout, which trains its own model. `folder` times one worker and two on Parquet files of
250,000 rows.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from printing import markdown

FILE_ROWS, TRAINING_ROWS = 250_000, 2000
TARGETS = ["kind", "redshift"]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
TRAIN = """
import sys
import pandas as pd
from hedgerow import Model, UncertainClassifier, UncertainData, UncertainRegressor

frame = pd.read_csv("train.csv")
y = {name: frame.pop(name) for name in ("kind", "redshift")}[sys.argv[1]]
X = UncertainData.from_frame(frame, columns={"std": "{}_err"}, id="name")
estimator = UncertainClassifier if y.name == "kind" else UncertainRegressor
Model.of(estimator("auto", random_state=0).fit(X, y)).save("auto.json")
"""


def survey(rows, seed):
    """Three kinds of source, whose colours follow curved tracks. Fainter ones are noisier."""
    rng = np.random.default_rng(seed)
    kind, track, depth = rng.integers(3, size=rows), rng.random(rows), rng.normal(20, 1, rows)
    frame = pd.DataFrame({"name": seed * 10**9 + np.arange(rows)})
    for j, band in enumerate("ugriz"):
        true = depth + 0.4 * np.sin((2 + kind) * track + j) + 0.1 * kind * j
        error = 0.03 + 0.1 * 10 ** (0.4 * (true - 21))
        frame[band], frame[f"{band}_err"] = rng.normal(true, error).round(4), error.round(4)
    return frame.assign(kind=np.array(["galaxy", "quasar", "star"])[kind], redshift=1 + track)


def python(folder, *arguments, checkout=None):
    """The seconds that a command took, and the most bytes that any one of its processes held."""
    environment = os.environ | ONE_THREAD
    if checkout:
        environment["PYTHONPATH"] = os.pathsep.join(
            str(checkout.resolve() / part) for part in ("framework", "plugins")
        )
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *arguments], cwd=folder, env=environment) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(member.memory_info().rss for member in family))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - start, peak


def predict(folder, table, *options, checkout=None):
    return python(
        folder, "-m", "hedgerow", "predict", "auto.json", table, *options, checkout=checkout
    )


def one_file(folder, rows, target, against):
    survey(rows, 101).drop(columns=TARGETS).to_csv(folder / "new.csv", index=False)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    timings = {}
    for checkout in [against, None] if against else [None]:
        name = "The other checkout" if checkout else "This code"
        python(folder, "-c", TRAIN, target, checkout=checkout)
        timings[name] = predict(folder, "new.csv", "--out", "out.csv", checkout=checkout)
        (folder / "out.csv").unlink()
    return timings


def many_files(folder, rows, target):
    python(folder, "-c", TRAIN, target)
    (folder / "survey").mkdir()
    files = max(2, rows // FILE_ROWS)
    for part in range(files):
        frame = survey(rows // files, 101 + part).drop(columns=TARGETS)
        frame.to_parquet(folder / "survey" / f"part-{part:02}.parquet")
    return {
        f"--jobs {jobs}": predict(folder, "survey", "--out", f"out{jobs}", "--jobs", str(jobs))
        for jobs in (1, 2)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["file", "folder"])
    parser.add_argument("--rows", type=int, help="Default: 500,000 in a file; 10,000,000 in all.")
    parser.add_argument("--target", choices=TARGETS, default="kind")
    parser.add_argument("--against", type=Path)
    arguments = parser.parse_args()
    rows = arguments.rows or (500_000 if arguments.table == "file" else 10_000_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        survey(TRAINING_ROWS, 100).to_csv(folder / "train.csv", index=False)
        if arguments.table == "file":
            timings = one_file(folder, rows, arguments.target, arguments.against)
        else:
            timings = many_files(folder, rows, arguments.target)
    first = next(iter(timings.values()))[0]
    lines = [
        {
            f"{rows:,} rows, for `{arguments.target}`": name,
            "Seconds": f"{seconds:.1f}",
            "Rows a second": f"{rows / seconds:,.0f}",
            "Over the first": f"{first / seconds:.2f}",
            "Largest process": f"{peak / 1e6:,.0f} MB",
        }
        for name, (seconds, peak) in timings.items()
    ]
    print(markdown(lines))


if __name__ == "__main__":
    main()
