"""The keys of a config."""

from hedgerow.config.apply import Apply
from hedgerow.config.models import Grid, ModelConfig, Tuning
from hedgerow.config.splits import Split
from hedgerow.errors import InputError, suggest
from hedgerow.interfaces.measure import Measure
from hedgerow.interfaces.source import DataSource
from hedgerow.interfaces.transform import Transform
from hedgerow.plugin.declared import Declared, param
from hedgerow.plugin.validation import build

_DEFAULT_MEASURES = {"classes": ["nominal_error"], "numbers": ["rmse", "mae", "r2"]}


class Config(Declared):
    """A Hedgerow experiment."""

    name: str | None = param("The MLflow experiment. Default: the file's stem.", default=None)
    seed: int = param("Fixes the splits, and any generated data.", default=0, ge=0)
    plugins: list[str] = param("Python files to load, relative to this one.", default=[])
    data: DataSource = param("Where the examples come from.")
    prepare: list[Transform] = param("Transforms for all models and measures.", default=[])
    models: dict[str, ModelConfig] = param("The models to compare, each under its name.")
    baseline: str | None = param(
        "The model that others are compared with. Default: the first plain SVM.", default=None
    )
    split: Split = param("How examples are held out.", default={})
    tuning: Tuning = param("How `tune` chooses.", default={})
    measures: list[Measure] = param(
        "What to report. The first, other than `coverage`, ranks the table. Default:"
        " `nominal_error`; for a numeric target, `rmse`, `mae` and `r2`.",
        default=[],
    )
    sweep: Grid = param("Values to try for any key above, for all models.", default=None)
    apply: Apply | None = param("A new table for the recommended model.", default=None)

    @property
    def measure_labels(self) -> list[str]:
        return [
            measure.label or measure.default_label + ("_train" if measure.data == "train" else "")
            for measure in self.measures
        ]

    @property
    def labelled_measures(self) -> dict[str, Measure]:
        return dict(zip(self.measure_labels, self.measures, strict=True))

    def validate(self) -> None:
        defaults = _DEFAULT_MEASURES[self.data.target_kind]
        self.measures = _completed(self.measures or [build(Measure, name) for name in defaults])
        labels = self.measure_labels
        for index, label in enumerate(labels):
            if label in labels[:index]:
                message = f"Two measures are labelled '{label}'. Give one a `label` of its own."
                raise InputError(message, ("measures", index))
        self.tuning_of(None)

    def tuning_of(self, own: Tuning | None) -> Tuning:
        """A model's inner cross-validation, given its `own` if any, with the measure named."""
        tuning, labels = own or self.tuning, self.measure_labels
        if tuning.measure not in (None, *labels):
            message = (
                f"No measure is labelled '{tuning.measure}'. {suggest(tuning.measure, labels)}"
            )
            raise InputError(message, ("tuning", "measure"))
        ranking = [label for label, measure in self.labelled_measures.items() if measure.ranks]
        if tuning.measure not in (None, *ranking):
            message = (
                f"A model that says nothing can do well in this. Choose from: {', '.join(ranking)}."
            )
            raise InputError(message, ("tuning", "measure"))
        measures = self.labelled_measures.items()
        tested = (
            label for label, m in measures if m.data == "test" and m.ranks and m.ideal is None
        )
        measure = tuning.measure or next(tested, (ranking or labels)[0])
        return Tuning(measure=measure, folds=tuning.folds, repeats=tuning.repeats)


def _completed(measures: list[Measure]) -> list[Measure]:
    """The measures, with a width beside each coverage, and with one at least that can rank."""
    completed = []
    for measure in measures:
        completed.append(measure)
        if companion := measure.companion():
            same = companion.spec() | {"label": None}
            completed += [companion] * all(m.spec() | {"label": None} != same for m in measures)
    if not any(measure.ranks for measure in measures):
        of_classes, of_intervals = (
            "classes" in measures[0].targets,
            "quantiles" in measures[0].reads,
        )
        name = "nominal_error" if of_classes else "crps" if of_intervals else "rmse"
        completed.append(build(Measure, name))
    return completed
