"""How `auto` compares with LightGBM and CatBoost on real tables, for docs/choosing-a-model.md.

    python tests/benchmarks/accuracy.py FOLDER [--only TABLE]... [--journal FILE]

accuracy_tables.py says what the folder holds. The defaults were chosen with seeds below 100, so the
splits here start at 100. Every table is measured with one seed before any is with the next, so a
run that is cut short is still fair.
"""

import functools
import json
import time
import warnings
from itertools import product
from pathlib import Path

import accuracy_peers as peers
import accuracy_tables as tables
import click
import numpy as np
import pandas as pd
from printing import markdown
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from hedgerow_plugins.learners import Auto

FIRST_SEED, SEEDS = 100, 5
TABLES = tables.CLASSES + tables.NUMBERS
TITLES = {
    "random": "A random 30%",
    "noisiest": "The noisiest fifth",
    "degraded": "Degraded threefold",
    "large": "12,000 training rows",
}


def auto(data, target, seed):
    """The test targets give only their error bars, which a peer's residuals already hold."""
    fitted = Auto().fitted(data, target, seed)
    if target.kind == "numbers":
        return lambda new, truth: fitted.predictions(new).as_measured(truth).quantiles(peers.LEVELS)
    return lambda new, truth: fitted.predictions(new).probabilities


REFERENCE = "LightGBM"
MODELS = {REFERENCE: peers.reference, "Tuned LightGBM": peers.tuned, "CatBoost": peers.catboost}
MODELS["auto"] = auto
#: These take several times as long as the rest. They get one fit, and not on the widest table.
SLOW, WIDEST = ["Tuned LightGBM", "CatBoost"], "gse2187"
#: The widest table and the test with 12,000 training rows get fewer seeds.
COSTLY_SEEDS = 2


def class_measures(probabilities, truth):
    """The error in percent, and the log loss."""
    given = probabilities[np.arange(len(truth)), truth]
    return 100 * np.mean(probabilities.argmax(axis=1) != truth), -np.log(given + 1e-15).mean()


def number_measures(quantiles, truth):
    """The CRPS, and the percentage of the targets within the 90% intervals."""
    misses = truth[:, None] - quantiles
    crps = 2 * np.maximum(peers.LEVELS * misses, (peers.LEVELS - 1) * misses).mean()
    lower, upper = quantiles[:, 4:6].mean(axis=1), quantiles[:, 94:96].mean(axis=1)
    return crps, 100 * np.mean((lower <= truth) & (truth <= upper))


def planned_tests(table, model, seed):
    tests = tables.tests_of(table)
    if model in SLOW:
        is_run = seed == FIRST_SEED and table != WIDEST
        return [test for test in tests if test in ("random", "degraded") and is_run]
    if seed >= FIRST_SEED + COSTLY_SEEDS:
        return [test for test in tests if test != "large" and table != WIDEST]
    return tests


def measure(folder, table, model, seed, tests):
    """A record for each test: the two measures, and the CPU seconds of the fit."""
    data, target = _load(folder, table)
    measures = number_measures if target.kind == "numbers" else class_measures
    for test in tests:
        train, known, new, truth = tables.split(data, target, test, seed)
        if test != "degraded" or "random" not in tests:  # They have the same training rows.
            start = time.process_time()
            predict = MODELS[model](train, known, seed)
            seconds = time.process_time() - start
        first, second = measures(predict(new, truth), truth.values)
        key = {"table": table, "model": model, "seed": seed, "test": test}
        yield key | {"first": first, "second": second, "rows": len(new), "seconds": seconds}


_load = functools.cache(tables.load)


def results(folder, names, models, tests, seeds, journal):
    """Every record. Those that the journal holds are not measured again."""
    lines = journal.read_text().splitlines() if journal and journal.exists() else []
    records = [json.loads(line) for line in lines]
    done = {(own["table"], own["model"], own["seed"], own["test"]) for own in records}
    for seed, table, model in product(range(FIRST_SEED, FIRST_SEED + seeds), names, models):
        case = table, model, seed
        left = [
            test for test in planned_tests(*case) if test in tests and (*case, test) not in done
        ]
        for record in measure(folder, *case, left):
            click.echo(f"{case}, {record['test']}: at {time.process_time():.0f} s", err=True)
            records.append(record)
            if journal:
                with journal.open("a") as file:
                    file.write(f"{json.dumps(record)}\n")
    frame = pd.DataFrame(records)
    return frame[frame.table.isin(names)]


def ratios(frame):
    """Each model's measures over the reference's on the same splits, by kind, test and table.

    Half a mistake is added to each count of errors, which may be 0 on a small table.
    """
    frame = frame.assign(kind=np.where(frame.table.isin(tables.NUMBERS), "Numbers", "Classes"))
    reference = frame[frame.model == REFERENCE].drop(columns=["model", "rows", "seconds"])
    paired = frame.merge(reference, on=["kind", "table", "seed", "test"], suffixes=["", "_of"])
    sums = paired.groupby(["kind", "test", "model", "table"]).sum()
    seeds = paired.groupby(["kind", "test", "model", "table"]).size()
    is_class = sums.index.get_level_values("kind") == "Classes"
    half = 50 * seeds / sums.rows * is_class
    first = (sums["first"] + half) / (sums.first_of + half)
    second = sums.second / np.where(is_class, sums.second_of, seeds)
    return pd.DataFrame({"first": first, "second": second}).reset_index()


def cell(found):
    """Of classes, the ratios of error and log loss. Of numbers, that of CRPS, and the coverage."""
    if found.empty:
        return ""
    if found.kind.iloc[0] == "Numbers":
        return f"{gmean(found['first']):.2f} ({found.second.mean():.0f}%)"
    return f"{gmean(found['first']):.2f} / {gmean(found.second):.2f}"


def summary(found):
    rows = []
    for kind in found.kind.unique():
        for test, title in TITLES.items():
            own = found[(found.kind == kind) & (found.test == test)]
            if (ours := own[own.model == "auto"]).empty:
                continue
            worst = ours.nlargest(1, "first")
            rows.append(
                {"Target": kind, "Test rows": title}
                | {model: cell(own[own.model == model]) for model in [*SLOW, "auto"]}
                | {"auto, unseen tables": cell(ours[~ours.table.isin(tables.CHOSE_DEFAULTS)])}
                | {"Its worst table": f"{cell(worst)} `{worst.table.iloc[0]}`"}
            )
    return rows


def by_table(found):
    return [
        {"Table": f"`{name}`"} | {TITLES[test]: cell(own[own.test == test]) for test in TITLES}
        for name, own in found[found.model == "auto"].groupby("table")
    ]


@click.command(help=__doc__)
@click.argument("folder", envvar="HEDGEROW_DATA", default=".", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(TABLES))
@click.option("--model", "models", multiple=True, type=click.Choice(list(MODELS)), default=MODELS)
@click.option("--test", "tests", multiple=True, type=click.Choice(list(TITLES)), default=TITLES)
@click.option("--seeds", default=SEEDS, help="With 0, only report what the journal holds.")
@click.option("--journal", type=Path, help="A file that keeps each result, to resume a run from.")
def main(folder, only, models, tests, seeds, journal):
    warnings.filterwarnings("ignore", module="sklearn")
    with threadpool_limits(1):
        frame = results(folder, only or TABLES, models, tests, seeds, journal)
    found = ratios(frame)
    if (found.model == "auto").any():
        click.echo(f"{markdown(summary(found))}\n\n{markdown(by_table(found))}")


if __name__ == "__main__":
    main()
