"""A config file -> every model at every sweep point, built and checked."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hedgerow.config.grids import Point, points_of
from hedgerow.config.overrides import override
from hedgerow.config.reading import Document, parse_value, read_document, to_yaml
from hedgerow.config.resolved import resolved_tree
from hedgerow.config.schema import Config, ModelConfig, Tuning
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
class Case:
    """A model at one point of its own sweep: a row of the summary."""

    name: str
    swept: Point
    candidates: list[Candidate]
    tuning: Tuning


@dataclass(frozen=True)
class Variant:
    """The config at one point of the top-level sweep. Its models are in `cases`."""

    swept: Point
    config: Config
    cases: list[Case]


@dataclass(frozen=True)
class Experiment:
    name: str
    variants: list[Variant]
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
        points = points_of(tree, "sweep")
        assigned = {path: f"`--set {text}`" for path, text in document.assigned.items()}
        loader = _Loader(context, set().union(*points))
        variants = [loader.variant(tree, point, assigned) for point in points]
        _check_across(variants)
    except InputError as error:
        raise document.locate(error) from None
    resolved = resolved_tree(tree, variants, context.paths)
    return Experiment(str(tree["name"]), variants, to_yaml(resolved), document)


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

    def variant(self, tree: dict[str, Any], point: Point, assigned: _Setters) -> Variant:
        fixed = ("name", "plugins", "sweep")
        with _varied(tree, point, "sweep", fixed, assigned) as (varied, setters):
            models = varied.get("models")
            config = build(Config, varied | ({"models": {}} if models else {}), self.context)
            if not isinstance(models, dict) or not models:
                message = "Expected models under their names, such as `svm: {uncertainty: none}`."
                raise InputError(message, ("models",))
            if config.baseline not in (None, *models):
                message = f"There is no such model. {suggest(config.baseline, models)}"
                raise InputError(message, ("baseline",))
            cases: list[Case] = []
            for name, model in models.items():
                own = {path[2:]: by for path, by in setters.items() if path[:2] == ("models", name)}
                with under("models", name):
                    cases += self._cases(name, model or {}, config, own)
        return Variant(_as_columns(point, "config", ()), config, cases)

    def _cases(self, name: str, model: Any, config: Config, outer: _Setters) -> Iterator[Case]:
        if not isinstance(model, dict):
            raise InputError(f"Expected a mapping, such as {{uncertainty: {model}}}.")
        for swept in points_of(model, "sweep"):
            with _varied(model, swept, "sweep", ("sweep",), outer) as (varied, setters):
                candidates = [
                    self._candidate(varied, tuned, setters) for tuned in points_of(varied, "tune")
                ]
            tuning = config.tuning_of(candidates[0].model.tuning)
            yield Case(name, _as_columns(swept, "model", self.shared), candidates, tuning)

    def _candidate(self, model: dict[str, Any], tuned: Point, outer: _Setters) -> Candidate:
        self.candidates += 1
        if self.candidates > MAX_CANDIDATES:
            raise InputError(f"Sweeps and tuning make more than {MAX_CANDIDATES:,} models in all.")
        with _varied(model, tuned, "tune", ("sweep", "tune", "tuning"), outer) as (varied, _):
            settings = {key: value for key, value in varied.items() if key not in ("sweep", "tune")}
            built = build(ModelConfig, settings, self.context)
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


def _check_across(variants: list[Variant]) -> None:
    """Refuse columns that would clash in the result files."""
    labels = variants[0].config.measure_labels
    if any(variant.config.measure_labels != labels for variant in variants):
        raise InputError(
            "Every point must have the same measures. Give them a `label`.", ("sweep",)
        )
    taken = {*_FIXED_COLUMNS, *(f"{label}_se" for label in labels)}
    for variant in variants:
        taken.update(variant.swept)
        for case in variant.cases:
            taken.update(case.swept, *(candidate.tuned for candidate in case.candidates))
    for index, label in enumerate(labels):
        if label in taken:
            path: KeyPath = ("measures", index, "label")
            raise InputError(f"The results already have a column '{label}'. Choose another.", path)
