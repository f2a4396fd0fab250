"""Plugins through which tests see, hold up and break an experiment's fits."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from hedgerow import Dataset, DataSource, Solver, Transform, UncertainData, hookimpl
from hedgerow_plugins.solvers import Auto


class Blobs(DataSource):
    """Two overlapping classes. The extra column `row` numbers the examples."""

    name = "blobs"
    count: int = 48
    group_size: int = 1

    def load(self, rng):
        rows = np.arange(self.count)
        groups = rows // self.group_size
        labels = (groups % 3 == 0).astype(int)
        mean = rng.normal(size=(self.count, 3)) + 1.5 * labels[:, None]
        return Dataset(UncertainData(mean, std=0.2, extras={"row": rows}), labels, groups)


class Spy(Transform):
    """Records the rows that it learns from."""

    name = "spy"
    folder: Path

    def learn(self, data, labels):
        with (self.folder / "learned").open("a") as log:
            print(json.dumps(data.extras["row"].astype(int).tolist()), file=log)

    def apply(self, data):
        return data


class Watched(Solver):
    """Logs each call. The files `broken` and `exit` end it; `hold` stalls it past N calls."""

    name = "watched"
    folder: Path

    def solve(self, problem):
        log, hold = self.folder / "fits", self.folder / "hold"
        with log.open("a") as file:
            print(os.getpid(), file=file)
        if (self.folder / "broken").exists():
            raise RuntimeError("out of order")
        if (self.folder / "exit").exists():
            sys.exit(0)
        if hold.exists() and len(log.read_text().split()) > int(hold.read_text()):
            while hold.exists():
                time.sleep(0.02)
        return Auto().solve(problem)


@hookimpl
def hedgerow_register():
    return [Blobs, Spy, Watched]
