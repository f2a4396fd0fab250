"""The nominal error of configs/recommended.yaml, beside a plain SVM and scikit-learn's rivals.

    python tests/benchmarks/accuracy_linear.py [FOLDER] [--only NAME]... [--seed N]

accuracy_tables.py says what the folder holds. Every model is tuned as `hedgerow run` tunes,
on the same inner and outer splits; here the models share the fits of their common candidates.
"""

import functools
import json
import time
from collections import Counter
from pathlib import Path

import click
import numpy as np
from accuracy_linear_data import data_sets
from accuracy_linear_rivals import rivals
from printing import markdown
from scipy.special import ndtr
from threadpoolctl import threadpool_limits

from hedgerow import InputError
from hedgerow.config.loading import load_experiment
from hedgerow.experiment.plan import make_plan
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.tuning import inner_rows

CONFIG = Path(__file__).parents[2] / "configs" / "recommended.yaml"
#: The recommended model's cases, and one that it leaves out. Each is also measured alone.
CASES = {
    "Hinge": {"prepare": ["impute"], "uncertainty": "none"},
    "Probit": {"prepare": ["impute"], "loss": "probit"},
    "Denoised hinge": {"prepare": ["denoise"], "uncertainty": "none"},
    "Denoised expected hinge": {"prepare": ["denoise"], "loss": "expected_hinge"},
    "Denoised probit": {"prepare": ["denoise"], "loss": "probit"},
}


@click.command(help=__doc__)
@click.argument("folder", envvar="HEDGEROW_DATA", default=".", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(data_sets(Path()))))
@click.option("--seed", default=0)
def main(folder, only, seed):
    chosen = {k: v for k, v in data_sets(folder.resolve()).items() if not only or k in only}
    try:
        studies = {name: study_of(changes | {"seed": seed}) for name, changes in chosen.items()}
    except InputError as error:
        raise click.UsageError(f"{error}\nGive the folder of data sets, or use --only.") from None
    comparison, losses = [], []
    for name, study in studies.items():
        with threadpool_limits(1):
            errors, picks = measure(study)
        comparison.append({"Data": name, **compared(errors, study.overlap)})
        losses.append({"Data": name, **by_case(errors, picks)})
        click.echo(f"{name} done, at {time.process_time():.0f} CPU seconds", err=True)
    click.echo(f"{markdown(comparison)}\n\n{markdown(losses)}")
    if "synthetic" in studies:
        click.echo(f"\n{bayes(studies['synthetic'])}")


def study_of(changes):
    """The recommended config on one data set, with a model more for each of `CASES`."""
    [svm, _] = load_experiment(CONFIG).points[0].searches
    tune = {"C": [candidate.model.learner.C for candidate in svm.candidates]}
    changes = changes | {f"models.{name}": case | {"tune": tune} for name, case in CASES.items()}
    assignments = [f"{key}={json.dumps(value)}" for key, value in changes.items()]
    return make_plan(load_experiment(CONFIG, assignments)).studies[0]


def measure(study):
    """Each model's error on each split, and how often the recommended one picked each case."""
    cases, shared = study.variant.searches, {}
    models = {
        case.name: [
            shared.setdefault(repr(c.model.spec()), functools.partial(ours, c.model))
            for c in case.candidates
        ]
        for case in cases
    } | rivals()
    errors, picks = {name: [] for name in models}, Counter()
    for fold in study.folds:
        inner = [PreparedSplit(study, *rows) for rows in inner_rows(cases[0], study, fold.train)]
        outer = PreparedSplit(study, fold.train, fold.test)
        for name, (best, error) in tuned(models, inner, outer).items():
            errors[name].append(error)
            picks.update(case for case in CASES if name == "recommended" and best in models[case])
    return errors, picks


def ours(model, split):
    fitted = split.fit(model.whole)
    error = split.measure(fitted, ["nominal_error"])[0]["nominal_error"]
    return error, fitted.summary_.status != "solved"


def tuned(models, inner, outer):
    """Each model's best candidate on the `inner` splits, with its error on the `outer` one."""
    candidates = dict.fromkeys(candidate for model in models.values() for candidate in model)
    mistakes, unsound = Counter(), Counter()
    for split in inner:
        for candidate in candidates:
            error, flawed = candidate(split)
            mistakes[candidate] += round(error * len(split.test.target))
            unsound[candidate] |= flawed
    tested = functools.cache(lambda candidate: candidate(outer))
    choices = {}
    for name, model in models.items():
        ranked = sorted(model, key=lambda candidate: (unsound[candidate], mistakes[candidate]))
        best = next((candidate for candidate in ranked if not tested(candidate)[1]), ranked[0])
        choices[name] = best, tested(best)[0]
    return choices


def compared(errors, overlap):
    """Each model's error, with its paired difference from the plain SVM's."""
    svm = np.array(errors["svm"])

    def cell(name):
        difference = Estimate.of(100 * (errors[name] - svm), overlap)
        return f"{percent(errors[name])} ({difference.mean:+.1f} ± {difference.se:.1f})"

    fewer = 1 - np.mean(errors["recommended"]) / svm.mean()
    return {
        "Plain SVM": percent(svm),
        "Recommended": cell("recommended"),
        "Fewer errors": f"{fewer:.1%}",
        **{name: cell(name) for name in rivals()},
    }


def by_case(errors, picks):
    return {name: percent(errors[name]) + f" [{picks[name]}]" * bool(picks[name]) for name in CASES}


def bayes(study):
    """The generator's best possible rule is the sign of sum_j x_j / (1 + std_j^2)."""
    data, shift = study.dataset.data, study.config.data.shift
    weights = 1 / (1 + data.std**2)
    expected = ndtr(-shift * np.sqrt(weights.sum(axis=1)))
    wrong = ((weights * data.mean).sum(axis=1) > 0) != study.target.values
    return (
        f"The Bayes error of `synthetic` is {percent(expected)}%, and the Bayes rule errs on"
        f" {percent(wrong)}% of these examples."
    )


def percent(errors):
    return f"{100 * np.mean(errors):.1f}"


if __name__ == "__main__":
    main()
