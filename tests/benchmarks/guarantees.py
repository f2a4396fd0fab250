"""Nominal against certified error on three real tables, and what certifying costs.

OMP_NUM_THREADS=1 python tests/benchmarks/guarantees.py FOLDER [--only errors|cost]
"""

import time
import warnings
from pathlib import Path

import click
import numpy as np
from accuracy_tables import load, split
from printing import markdown
from scipy.stats import gmean

from hedgerow import Model, UncertainClassifier
from hedgerow_plugins.transforms import RobustScale

#: Tables with hardly a gap, since an example with one gets no guarantee from any model.
TABLES = ["wdbc", "quasars", "acs_county_vote"]
MEASURES = [
    "nominal_error",
    {"name": "robust_error", "uncertainty": {"name": "ellipsoid", "radius": 3}},
]


def svm(uncertainty):
    """An SVM for each value of C."""
    learners = [
        {"name": "svm", "uncertainty": uncertainty, "C": C} for C in (0.01, 0.1, 1, 10, 100)
    ]
    return [{"name": "pipeline", "prepare": ["impute"], "learner": one} for one in learners]


REFERENCE = "SVM trained at radius 3"
#: Each model's candidates, and the measure that chooses among them on held-out training rows.
MODELS = {
    "Plain SVM": (svm("none"), MEASURES[0]),
    "SVM trained at radius 1": (svm({"name": "ellipsoid", "radius": 1}), MEASURES[1]),
    REFERENCE: (svm({"name": "ellipsoid", "radius": 3}), MEASURES[1]),
    "`certified`": (["certified"], None),
    "`certified`, `base: mixture`": ([{"name": "certified", "base": "mixture"}], None),
}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(["errors", "cost"]))
@click.option("--splits", default=3)
def main(folder, only, splits):
    warnings.simplefilter("ignore")
    tables = [load(folder, name) for name in TABLES]
    if only != "cost":
        cases = [[prepared(*table, seed) for seed in range(splits)] for table in tables]
        click.echo(markdown(error_rows(cases)) + "\n")
    if only != "errors":
        case = prepared(*tables[0], 0)
        click.echo(markdown([cost(base, *case) for base in ("network", "mixture", "svm")]))


def prepared(data, target, seed):
    train, known, test, truth = split(data, target, "random", seed)
    scale = RobustScale().fit(train)
    return scale.transform(train), known, scale.transform(test[:1000]), truth[:1000]


def fit(learner, data, target):
    estimator = UncertainClassifier(learner, random_state=0)
    return Model.of(estimator.fit(data, target.values, groups=target.groups))


def errors(candidates, measure, train, known, test, truth):
    def held_out_error(learner):
        held = known.holdout(0.3, 0)
        return fit(learner, train[~held], known[~held]).error(
            measure, train[held], known.values[held]
        )

    model = fit(min(candidates, key=held_out_error) if measure else candidates[0], train, known)
    return [100 * model.error(one, test, truth.values) for one in MEASURES]


def error_rows(cases):
    found = {
        name: np.mean([[errors(*model, *case) for case in table] for table in cases], axis=1)
        for name, model in MODELS.items()
    }
    return [
        {"Model": name}
        | {
            f"`{table}`": "{:.1f} / {:.1f}".format(*pair)
            for table, pair in zip(TABLES, pairs, strict=True)
        }
        | {"Ratio": "{:.2f} / {:.2f}".format(*gmean(pairs / found[REFERENCE]))}
        for name, pairs in found.items()
    ]


def cost(base, train, known, test, _):
    """CPU time to certify labels, and for the base to predict as many rows in the best batches."""
    model = UncertainClassifier({"name": "certified", "base": base}, random_state=0)
    learner = model.fit(train, known.values).learner_
    many = test.moved(0.0)[np.arange(len(test)).repeat(learner.draws)]

    def predict(size):
        for start in range(0, len(many), size):
            learner.base_.predictions(many[start : start + size])

    predicted = [learner.predictions(test) for _ in range(3)]
    certifying = min(seconds(lambda p: p.guarantee.holds(p.labels, None), p) for p in predicted)
    own = min(seconds(predict, size) for size in (10_000, 50_000, len(many)))
    return {
        "`base`": f"`{base}`",
        "Certifying an example": f"{1000 * certifying / len(test):.2f} ms",
        "Over the base's own prediction of 1,000 rows": f"{certifying / own:.2f}",
    }


def seconds(function, argument):
    start = time.process_time()
    function(argument)
    return time.process_time() - start


if __name__ == "__main__":
    main()
