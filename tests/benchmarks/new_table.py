"""How `compare`, doubt, `adapt` and `estimate` do on real tables, as docs/new-table.md reports it.

    python tests/benchmarks/new_table.py FOLDER CACHE [--part PART]... [--only TABLE]...

FOLDER is as for accuracy.py. CACHE keeps the fitted models and the results. The peer is ppi_py.
"""

import functools
import warnings
from dataclasses import replace
from pathlib import Path

import click
import new_table_cases as cases
import numpy as np
import pandas as pd
from scipy.stats import gmean

from hedgerow.interfaces.distributions import midpoints
from hedgerow.shift.sampling import draw_sample
from hedgerow_plugins.learners import Constant

FIRST_SEED, LABELS = 100, 100
#: A smaller error counts as this, or one table with none would decide a geometric mean.
FLOOR = 0.005
LEVELS = midpoints(50)
#: How many splits of each table are compared, and how many are fitted; and how many samples are
#: drawn to adapt, and to estimate.
COMPARED, FITTED, ADAPTED, ESTIMATED = 20, 2, 6, 60


def scores(model, data, truth):
    """For classes the error and the log loss; for a number the mean miss, CRPS and coverage."""
    given = model.predictions(data)
    if model.classes_ is not None:
        own = given.probabilities[truth[:, None] == model.classes_]
        wrong = model.classes_[given.labels] != truth
        return {"error": wrong.mean(), "loss": -np.log(own + 1e-15).mean()}
    misses = truth[:, None] - given.quantiles(LEVELS)
    return {
        "error": np.abs(truth - given.values).mean(),
        "loss": 2 * np.maximum(LEVELS * misses, (LEVELS - 1) * misses).mean(),
        "coverage": np.mean((misses[:, 2] >= 0) & (misses[:, -3] <= 0)),  # Levels 0.05 and 0.95.
    }


def against(before, after):
    """The ratios of the errors and the losses, and both coverages."""
    row = {
        f"{key}_ratio": max(after[key], FLOOR) / max(before[key], FLOOR)
        for key in ("error", "loss")
    }
    return row | {"coverage_before": before.get("coverage"), "coverage": after.get("coverage")}


def truths(model, truth):
    """Each row's part in each quantity: its class's indicator, or its number."""
    return truth[:, None] if model.classes_ is None else 1.0 * (truth[:, None] == model.classes_)


def compare(case, model, rng):
    """With how often a unit is doubted: as the table is, and with one column scaled by 1,000."""
    found, scales = model.compare(case.data), np.ones(case.data.shape[1])
    scales[column := rng.integers(len(scales))] = rng.choice([1e-3, 1e3])
    factors = model.compare(case.data.map_features(scale=scales)).features.unit_factor
    return {
        "like": found.verdict == "like",
        "shares": found.verdict == "shares",
        "beyond": found.beyond,
        "unusual": found.unusual,
        "unit_doubted": bool(found.notes),
        "unit_found": factors[model.inputs.names[column]] > 0,
    }


def doubt(case, model, rng):
    sure = replace(model, training=replace(model.training, summary=None))
    return against(*(scores(each, case.data, case.truth) for each in (sure, model)))


def adapt(case, model, rng, size=LABELS):
    doubts, pairs = model.doubt(case.data), []
    for _ in range(ADAPTED):
        chosen = draw_sample(doubts, min(size, len(doubts) // 2), rng)
        rows = chosen.row.to_numpy()
        better = model.adapt(case.data[rows], case.truth[rows], chance=chosen.chance)
        rest = np.setdiff1d(np.arange(len(doubts)), rows)[:1500]
        pairs.append([scores(each, case.data[rest], case.truth[rest]) for each in (model, better)])
    return against(*(pd.DataFrame(side).mean().to_dict() for side in zip(*pairs, strict=True)))


def estimate(case, model, rng):
    """The error is over that of the mean of as many labels, drawn evenly without replacement."""
    table, tally, doubts = truths(model, case.truth), model.tally(case.data), model.doubt(case.data)
    found = []
    for _ in range(ESTIMATED):
        chosen = draw_sample(doubts, LABELS, rng)
        rows = chosen.row.to_numpy()
        frame = model.estimate_from(tally, chosen.assign(truth=case.truth[rows]), case.data[rows])
        found.append(frame[["estimate", "lower", "upper"]].to_numpy()[:-1].T)
    ours, peers = np.array(found) - table.mean(axis=0), ppi(case, model, rng) - table.mean(axis=0)
    alone = table.var(axis=0, ddof=1).sum() / LABELS * (1 - LABELS / len(table))
    return {
        "error_ratio": np.sqrt((ours[:, 0] ** 2).sum(axis=1).mean() / alone),
        "coverage": np.mean((ours[:, 1] <= 0) & (ours[:, 2] >= 0)),
        "ppi_error_ratio": np.sqrt((peers[:, 0] ** 2).sum(axis=1).mean() / alone),
        "ppi_coverage": np.mean((peers[:, 1] <= 0) & (peers[:, 2] >= 0)),
        "width_ratio": np.mean(ours[:, 2] - ours[:, 1]) / np.mean(peers[:, 2] - peers[:, 1]),
        "equal_width_ratio": width_at_90(ours) / width_at_90(peers),
    }


def ppi(case, model, rng):
    """ppi_py's tuned estimates and intervals, from even samples and the same predictions."""
    from ppi_py import ppi_mean_ci

    table, given = truths(model, case.truth), model.predictions(case.data)
    predicted = given.values[:, None] if model.classes_ is None else given.probabilities
    found = []
    for _ in range(ESTIMATED):
        rows = rng.choice(len(table), LABELS, replace=False)
        rest = np.delete(predicted, rows, axis=0)
        columns = zip(table[rows].T, predicted[rows].T, rest.T, strict=True)
        ends = np.array([np.ravel(ppi_mean_ci(*column, alpha=0.1)) for column in columns]).T
        found.append([ends.mean(axis=0), *ends])
    return np.nan_to_num(found)


def width_at_90(misses):
    """The mean width of intervals that are all scaled to hold the truth 90% of the time.

    Quantities with an interval of no width, as for a class with no label, are left out.
    """
    middle, half = misses[:, 1:].mean(axis=1), (misses[:, 2] - misses[:, 1]) / 2
    return np.quantile(np.abs(middle[half > 0]) / half[half > 0], 0.9) * half.mean()


def estimate_unlabelled(case, model, rng):
    frame, truth = model.estimate(case.data), truths(model, case.truth).mean(axis=0)
    holds = (frame.lower <= truth) & (truth <= frame.upper)
    return {"intervals": frame.lower.notna().mean(), "coverage": holds[frame.lower.notna()].mean()}


#: For each part: what it does on a like table, and on how many splits; and on a shifted one.
PARTS = {
    "compare": (compare, COMPARED, compare),
    "doubt": (doubt, FITTED, doubt),
    "adapt": (functools.partial(adapt, size=30), FITTED, adapt),
    "estimate": (estimate, FITTED, estimate),
    "unlabelled": (estimate_unlabelled, FITTED, estimate_unlabelled),
}


def measured(folder, cache, part, name):
    on_like, splits, on_shifted = PARTS[part]
    table = cases.load(folder, name)
    plan = [("like", on_like, FIRST_SEED + i) for i in range(splits)]
    plan += [("noisiest", on_shifted, FIRST_SEED)]
    plan += [("another survey", on_shifted, FIRST_SEED)] * (name in cases.SURVEYS)
    if part in ("compare", "unlabelled") and table[1].kind == "classes":
        plan += [("shares", on_shifted, FIRST_SEED + i) for i in range(FITTED)]
    for kind, measure, seed in plan:
        case = cases.Case.of(*table, kind, seed)
        if part == "compare":
            model = case.training.fit(Constant(), seed, hold_out=False)
        else:
            trained_as = "like" if kind == "shares" else kind
            model = case.auto(cache / f"{name}-{trained_as}-{seed}.json", seed)
        keys = {"chose": name in cases.CHOSE_DEFAULTS, "split": kind, "table": name}
        keys["target"] = case.training.target.kind
        yield keys | measure(case, model, np.random.default_rng(seed))


def results(folder, cache, part, name):
    """A table's rows of one part, measured unless the cache holds them."""
    if not (path := cache / f"{name}-{part}.csv").exists():
        pd.DataFrame(measured(folder, cache, part, name)).to_csv(path, index=False)
    return pd.read_csv(path)


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("cache", type=click.Path(path_type=Path))
@click.option("--part", "parts", multiple=True, type=click.Choice(list(PARTS)))
@click.option("--only", multiple=True, help="A table to measure. Default: all.")
def main(folder, cache, parts, only):
    warnings.simplefilter("ignore")
    cache.mkdir(parents=True, exist_ok=True)
    for part in parts or PARTS:
        names = only or [*cases.CHOSE_DEFAULTS, *cases.HELD_BACK]
        rows = pd.concat([results(folder, cache, part, name) for name in names])
        keys = ["chose", "split", "target", "table"]
        tables = rows.set_index(keys).astype(float).groupby(keys).mean()
        means = {name: gmean if name.endswith("ratio") else "mean" for name in tables}
        kinds = tables.rename({"noisiest": "shifted", "another survey": "shifted"}, level="split")
        levels = keys[:3], keys[:2], keys[1:3], keys[1:2]
        for frame in (tables, *(kinds.groupby(level).agg(means) for level in levels)):
            click.echo(f"\n{part}\n{frame.to_string(float_format='{:.3f}'.format)}")


if __name__ == "__main__":
    main()
