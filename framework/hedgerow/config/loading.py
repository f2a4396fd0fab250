"""A config file -> every model at every sweep point, built and checked."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hedgerow.config.grids import Point, points_of
from hedgerow.config.models import ModelConfig, Tuning
from hedgerow.config.overrides import override
from hedgerow.config.reading import Document, parse_value, read_document, to_yaml
from hedgerow.config.resolved import resolved_tree
from hedgerow.config.schema import Config
from hedgerow.errors import InputError, KeyPath, suggest, under
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import Context, as_list, build

MAX_CANDIDATES = 50_000

#: The columns of the result files that do not come from the config.
FIT_COLUMNS = ("status", "solver", "objective", "gap", "seconds", "note")
_FIXED_COLUMNS = ("model", "split", "collapsed", "model_file", *FIT_COLUMNS)

#: What has set the value at each path: a `--set`, or a sweep.
_Setters = dict[KeyPath, str]


@dataclass(frozen=True)
class Candidate:
    """A model with its tuned values set."""

    tuned: Point
    model: ModelConfig


@dataclass(frozen=True)
class Search:
    """A model at one point of its own sweep, with the candidates that tuning chooses among.

    Each search with the role "model" is a row of the summary. The run adds the others.
    """

    name: str
    swept: Point
    candidates: list[Candidate]
    tuning: Tuning
    role: Literal["model", "constant", "twin", "importance"] = "model"


@dataclass(frozen=True)
class SweepPoint:
    """The config at one point of the top-level sweep. Its models are in `searches`."""

    swept: Point
    config: Config
    searches: list[Search]


@dataclass(frozen=True)
class Experiment:
    name: str
    points: list[SweepPoint]
    resolved: str
    document: Document


def load_experiment(path: Path, assignments: Sequence[str] = ()) -> Experiment:
    """Read a config, with `KEY=VALUE` assignments applied."""
    document = read_document(path)
    context = Context(path.parent)
    if not isinstance(document.tree, dict):
        raise InputError(f"{path}: Expected keys such as `data` and `models`. See `hedgerow init`.")
    tree = _assigned(document, assignments)
    try:
        tree = tree | {"name": tree.get("name") or path.stem, "plugins": _plugins(tree, context)}
        grid = points_of(tree, "sweep")
        assigned = {path: f"`--set {text}`" for path, text in document.assigned.items()}
        loader = _Loader(context, set().union(*grid))
        points = [loader.sweep_point(tree, swept, assigned) for swept in grid]
        _check_across(points)
    except InputError as error:
        raise document.locate(error) from None
    models: dict[str, list[Any]] = {}
    for search in (search for point in points for search in point.searches):
        models.setdefault(search.name, []).extend(c.model.spec() for c in search.candidates)
    resolved = resolved_tree(tree, [point.config.spec() for point in points], models, context.paths)
    return Experiment(str(tree["name"]), points, to_yaml(resolved), document)


def describe(point: Point) -> str:
    return ", ".join(f"{key}={to_yaml(value, inline=True)}" for key, value in point.items())


def _assigned(document: Document, assignments: Sequence[str]) -> dict[str, Any]:
    tree: dict[str, Any] = document.tree
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        try:
            if not equals:
                raise InputError("Expected KEY=VALUE, such as models.svm.C=10.")
            model = key.strip().removeprefix("models.")
            names = tree["models"] if isinstance(tree.get("models"), dict) else {}
            if model != key and "." in model and not any(model.startswith(f"{n}.") for n in names):
                raise InputError(f"There is no such model. {suggest(model.split('.')[0], names)}")
            tree, paths = override(tree, {key.strip(): parse_value(text)})
        except InputError as error:
            raise InputError(f"--set {assignment}: {error}") from None
        document.assigned[paths[key.strip()]] = assignment
    return tree


def _plugins(tree: dict[str, Any], context: Context) -> list[str]:
    """Load the config's loose plugin files, which the other keys may refer to."""
    paths = [(context.folder / str(name)).resolve() for name in as_list(tree.get("plugins"))]
    with under("plugins"):
        default_registry().add_files(paths)
    return [str(path) for path in paths]


@dataclass
class _Loader:
    """`shared` has the keys of the top-level sweep."""

    context: Context
    shared: set[str]
    candidates: int = 0

    def sweep_point(self, tree: dict[str, Any], point: Point, assigned: _Setters) -> SweepPoint:
        fixed = ("name", "plugins", "sweep", "apply")
        with _varied(tree, point, "sweep", fixed, assigned) as (varied, setters):
            models = varied.get("models")
            config = build(Config, varied | ({"models": {}} if models else {}), self.context)
            if not isinstance(models, dict) or not models:
                message = "Expected models under their names, such as `svm: {uncertainty: none}`."
                raise InputError(message, ("models",))
            if "measures" in varied and not varied["measures"]:
                raise InputError("Name at least one, such as `nominal_error`.", ("measures",))
            if config.baseline not in (None, *models):
                message = f"There is no such model. {suggest(config.baseline, models)}"
                raise InputError(message, ("baseline",))
            searches: list[Search] = []
            for name, model in models.items():
                own = {path[2:]: by for path, by in setters.items() if path[:2] == ("models", name)}
                with under("models", name):
                    searches += self._searches(name, model or {}, config, own)
        return SweepPoint(_as_columns(point, "config", ()), config, searches)

    def _searches(self, name: str, model: Any, config: Config, outer: _Setters) -> Iterator[Search]:
        learners = [entry.plugin.name for entry in default_registry().entries("learner")]
        if not isinstance(model, dict):
            key = "learner" if model in learners else "uncertainty"
            raise InputError(f"Expected a mapping, such as {{{key}: {model}}}.")
        for swept in points_of(model, "sweep"):
            with _varied(model, swept, "sweep", ("sweep",), outer) as (varied, setters):
                candidates = [
                    self._candidate(name, varied, tuned, setters)
                    for tuned in points_of(varied, "tune")
                ]
            tuning = config.tuning_of(candidates[0].model.tuning)
            yield Search(name, _as_columns(swept, "model", self.shared), candidates, tuning)

    def _candidate(
        self, name: str, model: dict[str, Any], tuned: Point, outer: _Setters
    ) -> Candidate:
        self.candidates += 1
        if self.candidates > MAX_CANDIDATES:
            raise InputError(f"Sweeps and tuning make more than {MAX_CANDIDATES:,} models in all.")
        with _varied(model, tuned, "tune", ("sweep", "tune", "tuning"), outer) as (varied, _):
            settings = {key: value for key, value in varied.items() if key not in ("sweep", "tune")}
            built = ModelConfig.of(settings, self.context, str(name))
        return Candidate(_as_columns(tuned, "model", self.shared), built)


@contextmanager
def _varied(
    section: dict[str, Any],
    point: Point,
    grid: Literal["sweep", "tune"],
    fixed: Sequence[str],
    outer: _Setters,
) -> Iterator[tuple[dict[str, Any], _Setters]]:
    """The section at a point of its grid. A mistake in a varied value is blamed on the grid."""
    with under(grid):
        if keys := [key for key in point if key.split(".")[0] in fixed]:
            raise InputError("This cannot be varied here.", (keys[0],))
        steps = [key for key in point if key.startswith("prepare.")]
        if steps and not (section | point).get("prepare"):
            message = "There is no `prepare` at this level. Move the transform, or the grid."
            raise InputError(message, (steps[0],))
        varied, paths = override(section, point)
        for key, path in paths.items():
            if lost := [by for earlier, by in outer.items() if earlier[: len(path)] == path]:
                raise InputError(f"This would overwrite {lost[0]}. Keep one of them.", (key,))
    try:
        yield varied, outer | {path: f"the swept '{key}'" for key, path in paths.items()}
    except InputError as error:
        for key, path in paths.items():
            if error.path and error.path[: len(path)] == path[: len(error.path)]:
                raise InputError(error.message, (grid, key, *error.path[len(path) :])) from None
        raise


def _as_columns(point: Point, prefix: str, taken: Collection[str]) -> Point:
    """The point, with a prefix on each key that already names a column of the results."""
    return {
        f"{prefix}.{key}" if key in taken or key in _FIXED_COLUMNS else key: value
        for key, value in point.items()
    }


def _check_across(points: list[SweepPoint]) -> None:
    """Refuse columns that would clash in the result files."""
    labels = points[0].config.measure_labels
    if any(point.config.measure_labels != labels for point in points):
        raise InputError(
            "Every point must have the same measures. Give them a `label`.", ("sweep",)
        )
    taken = {*_FIXED_COLUMNS, *(f"{label}_se" for label in labels)}
    for point in points:
        taken.update(point.swept)
        for search in point.searches:
            taken.update(search.swept, *(candidate.tuned for candidate in search.candidates))
    for index, label in enumerate(labels):
        if label in taken:
            path: KeyPath = ("measures", index, "label")
            raise InputError(f"The results already have a column '{label}'. Choose another.", path)
