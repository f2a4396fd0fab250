"""How fast a large table loads, and in how much memory: python tests/benchmarks/loading.py

Each load has a process of its own. pandas, which only parses, reads the same file for comparison.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from hedgerow import TableReader

FEATURES = 50


def parts(rows):
    rng = np.random.default_rng(0)
    for start in range(0, rows, 50_000):
        count = min(50_000, rows - start)
        columns = {"label": rng.choice(["no", "yes"], count)}
        for j in range(FEATURES):
            columns[f"x{j}"] = rng.normal(size=count).round(6)
            columns[f"x{j}_err"] = rng.uniform(0.01, 1, count).round(4)
        yield pa.table(columns)


def write(path, rows):
    writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with writer(path, next(parts(1)).schema) as file:
        for part in parts(rows):
            file.write_table(part)


def with_hedgerow(path):
    return len(TableReader(path=path, label="label", columns={"std": "{}_err"}).read().data)


def with_pandas(path):
    return len(pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path))


def measured(job, *arguments):
    """The result, seconds, CPU seconds, and the peak memory of the whole process in bytes."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = job(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result, time.perf_counter() - wall, time.process_time() - cpu, peak


def alone(job, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(measured, job, *arguments).result()


@click.command(help=__doc__)
@click.option("--rows", default=1_000_000, show_default=True)
def main(rows):
    arrays = 2 * 8 * rows * FEATURES
    print(f"{rows:,} rows x {FEATURES} features with errors: {arrays / 1e6:,.0f} MB of arrays\n")
    print("| File | Reader | Seconds | CPU seconds | Peak memory / arrays |\n|---|---|---|---|---|")
    for name in ("table.csv", "table.parquet"):
        with TemporaryDirectory() as folder:
            path = Path(folder, name)
            alone(write, path, rows)
            file = f"{path.suffix}, {path.stat().st_size / 1e6:,.0f} MB"
            for reader, job in [("Hedgerow", with_hedgerow), ("pandas", with_pandas)]:
                count, wall, cpu, peak = alone(job, path)
                assert count == rows
                print(f"| {file} | {reader} | {wall:.1f} | {cpu:.1f} | {peak / arrays:.2f} |")


if __name__ == "__main__":
    main()
