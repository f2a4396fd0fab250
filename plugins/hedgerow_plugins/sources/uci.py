"""The three UCI tables of Bhattacharyya's experiments. See `data/CREDITS.md` for their licence."""

import csv
from importlib.resources import files
from typing import ClassVar

import numpy as np

from hedgerow import Dataset, DataSource, UncertainData


class _Shipped(DataSource):
    """Exact features, then the class, in `data/<name>.csv`."""

    #: The negative class, then the positive.
    classes: ClassVar[tuple[str, str]]

    def load(self, rng: np.random.Generator) -> Dataset:
        text = (files(__package__) / "data" / f"{self.name}.csv").read_text("utf-8")
        header, *rows = csv.reader(text.splitlines())
        table = np.array([row for row in rows if all(row)])
        notes = []
        if left_out := len(rows) - len(table):
            notes.append(f"Left out {left_out} of {len(rows)} rows, which have a missing value.")
        data = UncertainData(table[:, :-1].astype(np.float64), feature_names=header[:-1])
        return Dataset(data, table[:, -1], classes=self.classes, notes=notes)


class Wisconsin(_Shipped):
    """683 breast biopsies, with 9 exact grades from 1 to 10 (Wolberg and Mangasarian, 1990).

    Another 16 have a missing value and are left out. Malignant is the positive class.
    """

    name = "wisconsin"
    classes = ("benign", "malignant")


class Sonar(_Shipped):
    """208 sonar echoes, with their exact energy in 60 bands (Gorman and Sejnowski, 1988).

    Mine is the positive class, and rock the negative.
    """

    name = "sonar"
    classes = ("rock", "mine")


class Ionosphere(_Shipped):
    """351 radar returns, with 34 exact features (Sigillito, Wing, Hutton and Baker, 1989).

    The second feature is constant. Good, which shows structure in the ionosphere, is positive.
    """

    name = "ionosphere"
    classes = ("bad", "good")
