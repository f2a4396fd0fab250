"""How `auto` compares with LightGBM on real tables, as docs/choosing-a-model.md reports it.

    python tests/benchmarks/accuracy.py FOLDER [--part PART]... [--only TABLE]... [--journal FILE]

The page says what the folder holds. The defaults were chosen with seeds below 100, so the splits
here start at 100.
"""

import functools
import itertools
import json
import time
import warnings
from pathlib import Path

import accuracy_lightgbm as lightgbm
import accuracy_tables as tables
import click
import numpy as np
from printing import markdown
from scipy.stats import gmean
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from hedgerow.experiment.statistics import Estimate
from hedgerow_plugins.learners import Auto

FIRST_SEED, SPLITS = 100, 5
#: The ratio of test to training rows, by which standard errors are corrected.
OVERLAP = 0.3 / 0.7
TITLES = {
    "random": "A random 30%",
    "noisiest": "The noisiest fifth",
    "degraded": "Degraded threefold",
}


def auto(data, target, seed, noise_model=True):
    fitted = Auto(noise_model=noise_model).fitted(data, target, seed)
    if target.kind == "numbers":
        return lambda new: fitted.predictions(new).quantiles(lightgbm.LEVELS)
    return lambda new: fitted.predictions(new).probabilities


def plain_svm(data, target, seed):
    """A linear SVM on the values, with C tuned on 3 folds. Its label has probability 1."""
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in target.folds(3, seed)]
    model = make_pipeline(SimpleImputer(), StandardScaler(), SVC(kernel="linear"))
    search = GridSearchCV(model, {"svc__C": [0.01, 0.1, 1, 10]}, cv=folds)
    search.fit(data.mean, target.values)
    return lambda new: np.eye(len(target.classes))[search.predict(new.mean)]


noise_model_off = functools.partial(auto, noise_model=False)


def class_measures(probabilities, truth):
    """The error in percent, and the log loss."""
    given = probabilities[np.arange(len(truth)), truth]
    return 100 * np.mean(probabilities.argmax(axis=1) != truth), -np.log(given + 1e-15).mean()


def number_measures(quantiles, truth):
    """The CRPS, and the percentage of the targets within the 90% intervals."""
    misses = truth[:, None] - quantiles
    crps = 2 * np.maximum(lightgbm.LEVELS * misses, (lightgbm.LEVELS - 1) * misses).mean()
    lower, upper = quantiles[:, 4:6].mean(axis=1), quantiles[:, 94:96].mean(axis=1)
    return crps, 100 * np.mean((lower <= truth) & (truth <= upper))


class Bench:
    """Measures models on a folder's tables, and skips the fits that the journal already holds."""

    def __init__(self, folder, journal):
        self.load, self.journal = functools.cache(functools.partial(tables.load, folder)), journal
        lines = journal.read_text().splitlines() if journal and journal.exists() else []
        self.done = {tuple(line["key"]): line["measures"] for line in map(json.loads, lines)}

    def measure(self, name, models, tests, splits):
        """For each test and model, the two measures on each split, (splits, 2)."""
        seeds = range(FIRST_SEED, FIRST_SEED + splits)
        for seed, (model, fit) in itertools.product(seeds, models.items()):
            if (name, model, seed) not in self.done:
                self._record((name, model, seed), self._split(name, fit, tests, seed))
        return {
            (test, model): np.array([self.done[name, model, seed][test] for seed in seeds])
            for test, model in itertools.product(tests, models)
        }

    def _split(self, name, fit, tests, seed):
        data, target = self.load(name)
        measures = number_measures if target.kind == "numbers" else class_measures
        found = {}
        for test in tests:
            train, known, new, truth = tables.split(data, target, test, seed)
            if test != "degraded":  # It has the training rows of "random", which comes before it.
                predict = fit(train, known, seed)
            found[test] = measures(predict(new), truth.values)
        return found

    def _record(self, key, measures):
        self.done[key] = measures
        click.echo(f"{key} done, at {time.process_time():.0f} CPU seconds", err=True)
        if self.journal:
            with self.journal.open("a") as file:
                print(json.dumps({"key": key, "measures": measures}), file=file)


def headline(bench, names):
    models = {
        "LightGBM": lightgbm.reference,
        "Tuned LightGBM": lightgbm.tuned,
        "`auto`, noise model off": noise_model_off,
        "`auto`": auto,
    }
    results = {name: bench.measure(name, models, tables.TESTS, SPLITS) for name in names}

    def ratios(test, model, among):
        means = [[results[n][test, m].mean(axis=0) for m in (model, "LightGBM")] for n in among]
        return "{:.2f} / {:.2f}".format(*gmean([ours / theirs for ours, theirs in means]))

    unseen = [name for name in names if name not in tables.CHOSE_DEFAULTS]
    yield [
        {"Test rows": title}
        | {model: ratios(test, model, names) for model in list(models)[1:]}
        | ({"`auto`, unseen tables": ratios(test, "`auto`", unseen)} if unseen else {})
        for test, title in TITLES.items()
    ]
    yield [
        {"Table": _label(name)}
        | {
            title: " → ".join(_pair(results[name][test, model]) for model in ("LightGBM", "`auto`"))
            for test, title in TITLES.items()
        }
        for name in names
    ]


def others(bench, names):
    models = {"LightGBM": lightgbm.reference, "Plain SVM": plain_svm, "`auto`": auto}
    rows = []
    for name in names:
        results = bench.measure(name, models, ["random"], 2 * SPLITS)
        reference, svm, ours = (results["random", model] for model in models)
        better = min(reference[:, 0], svm[:, 0], key=np.mean)
        rows.append(
            {
                "Table": _label(name),
                "LightGBM": _pair(reference),
                "Plain SVM": f"{svm[:, 0].mean():.1f}",
                "`auto`": _pair(ours),
                "Error, less the better one's": _difference(ours[:, 0] - better, 1),
                "Log loss, less LightGBM's": _difference(ours[:, 1] - reference[:, 1], 2),
            }
        )
    yield rows


def numbers(bench, names):
    models = {
        "LightGBM": lightgbm.with_residuals,
        "LightGBM quantiles": lightgbm.quantile_regression,
        "`auto`, noise model off": noise_model_off,
        "`auto`": auto,
    }
    results = {name: bench.measure(name, models, tables.TESTS, SPLITS) for name in names}
    rows = []
    for test, title in TITLES.items():
        ratios = []
        for name in names:
            crps, coverage = np.transpose(
                [results[name][test, model] for model in models], (2, 0, 1)
            )
            ratios.append(crps.mean(axis=1) / crps[0].mean())
            cells = [
                f"{r:.2f} ({c:.0f}%)" for r, c in zip(ratios[-1], coverage.mean(1), strict=True)
            ]
            cells[0] = f"{crps[0].mean():.4f} ({coverage[0].mean():.0f}%)"
            rows.append([title, _label(name), *cells])
        rows.append([title, "Geometric mean", "", *(f"{r:.2f}" for r in gmean(ratios)[1:])])
    yield [dict(zip(["Test rows", "Table", *models], row, strict=True)) for row in rows]


def _label(name):
    return f"`{name}`" + " †" * (name in tables.CHOSE_DEFAULTS)


def _pair(values):
    return "{:.1f} / {:.2f}".format(*values.mean(axis=0))


def _difference(differences, digits):
    estimate = Estimate.of(differences, OVERLAP)
    return f"{estimate.mean:+.{digits}f} ± {estimate.se:.{digits}f}"


PARTS = {
    "headline": (headline, tables.HEADLINE),
    "others": (others, tables.OTHERS),
    "numbers": (numbers, tables.NUMBERS),
}


@click.command(help=__doc__)
@click.argument("folder", envvar="HEDGEROW_DATA", default=".", type=click.Path(path_type=Path))
@click.option("--part", "parts", multiple=True, type=click.Choice(list(PARTS)), default=list(PARTS))
@click.option(
    "--only", multiple=True, type=click.Choice(tables.HEADLINE + tables.OTHERS + tables.NUMBERS)
)
@click.option("--journal", type=Path, help="A file that keeps each result, to resume a run from.")
def main(folder, parts, only, journal):
    bench = Bench(folder, journal)
    warnings.filterwarnings("ignore", module="sklearn")
    for part in parts:
        compare, names = PARTS[part]
        if names := [name for name in names if not only or name in only]:
            with threadpool_limits(1):
                click.echo(
                    "".join(f"{markdown(rows)}\n\n" for rows in compare(bench, names)), nl=False
                )


if __name__ == "__main__":
    main()
