"""Building a declared class from plain data, with errors that name the key and the cure."""

import dataclasses
import functools
import operator
import types
import typing
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

import pydantic
from pydantic_core import ErrorDetails

from hedgerow.errors import InputError, KeyPath, PluginError, suggest
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.blame import blamed
from hedgerow.plugin.declared import Declared, default_of
from hedgerow.plugin.registry import default_registry

D = TypeVar("D", bound=Declared)


@dataclasses.dataclass(frozen=True)
class Context:
    """The folder that paths are relative to, and what each (parameter, path) resolved to."""

    folder: Path = Path()
    paths: dict[tuple[str, Path], Path] = dataclasses.field(default_factory=dict)

    def build(self, cls: type[D], spec: Any) -> D:
        """Build a parameter that is itself of a declared class."""
        return build(cls, spec, self)

    def resolved(self, key: str, value: Any) -> Any:
        """The value, with every path in it made absolute."""
        match value:
            case Path():
                self.paths[key, value] = (self.folder / value.expanduser()).resolve()
                return self.paths[key, value]
            case list():
                return [self.resolved(key, item) for item in value]
            case dict():
                return {name: self.resolved(name, item) for name, item in value.items()}
        return value


def build(cls: type[D], spec: Any, context: Context | None = None) -> D:
    """A new, checked instance of `cls`, from a mapping of parameters or from an instance.

    A kind of plugin is also built from a name, or from a mapping with `name`.
    """
    context = context or Context()
    if isinstance(spec, cls):
        cls, spec = type(spec), spec.get_params(deep=False)
    elif issubclass(cls, Plugin) and not hasattr(cls, "name"):
        name, spec = split_name(spec, cls.noun)
        found = default_registry().find(cls.kind, name)
        if not issubclass(found, cls):
            raise InputError(f"The {found.noun} '{name}' is no {cls.noun}. Choose one that is.")
        cls = cast(type[D], found)
    elif isinstance(spec, str) and "name" in cls.__dataclass_fields__:
        spec = {"name": spec}
    if not isinstance(spec, Mapping):
        raise InputError(f"Expected a mapping of keys to values, but got {_shown(spec)}.")

    known = [field.name for field in dataclasses.fields(cls)]
    for key in spec:
        if key not in known:
            owner = f" for '{cls.name}'" if issubclass(cls, Plugin) else ""
            raise InputError(f"Unknown key{owner}. {suggest(key, known)}", (key,))
    try:
        checked = validator(cast(Hashable, cls)).model_validate(dict(spec), context=context)
    except pydantic.ValidationError as error:
        raise _explain(error.errors(), spec, cls) from None

    values = {name: getattr(checked, _slot(name)) for name in known}
    for name, value in values.items():
        if isinstance(spec.get(name), bool) and not isinstance(value, bool):
            raise InputError(f"Expected a number, but got {spec[name]}.", (name,))
        values[name] = context.resolved(name, value)
    instance = cls(**values)
    instance.validate()
    return instance


def split_name(spec: Any, noun: str = "plugin") -> tuple[str, dict[str, Any]]:
    """The name and the parameters of a plugin given by name or by a mapping."""
    if isinstance(spec, str):
        return spec, {}
    if isinstance(spec, Mapping) and isinstance(spec.get("name"), str):
        return spec["name"], {key: value for key, value in spec.items() if key != "name"}
    raise InputError(
        f"Expected the name of the {noun}, or a mapping with `name`, but got {_shown(spec)}."
    )


@functools.cache
def validator(cls: type[Declared]) -> type[pydantic.BaseModel]:
    """The pydantic model of a class's parameters."""
    definitions: dict[str, Any] = {}
    for field in dataclasses.fields(cls):
        definitions[_slot(field.name)] = (
            _limited(field.type, field.metadata.get("limits", {})),
            pydantic.Field(
                default_of(field),
                alias=field.name,
                description=field.metadata.get("description"),
            ),
        )
    config = pydantic.ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        validate_default=True,  # A default may name a plugin, which must then be built.
    )
    try:
        return pydantic.create_model(cls.__name__, __config__=config, **definitions)
    except pydantic.PydanticSchemaGenerationError:
        raise PluginError(
            f"{cls.__name__} from {default_registry().origin(cls)} has a parameter of a type that"
            " a config cannot hold. Use numbers, text, paths, plugins, and lists or dicts of them."
        ) from None


def as_list(value: Any) -> list[Any]:
    """Where a list is expected, one item may stand alone, and nothing means none."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _slot(name: str) -> str:
    """A field name that cannot clash with pydantic's own attributes, such as `copy`."""
    return f"param_{name}"


def _limited(annotation: Any, limits: Mapping[str, Any]) -> Any:
    """The type, with the limits attached to each of its numeric alternatives."""
    if typing.get_origin(annotation) is list:
        return Annotated[annotation, pydantic.BeforeValidator(as_list)]
    if annotation in (int, float) and limits:
        return Annotated[annotation, pydantic.Field(**limits)]
    if typing.get_origin(annotation) in (types.UnionType, typing.Union) and limits:
        members = [_limited(member, limits) for member in typing.get_args(annotation)]
        return Annotated[functools.reduce(operator.or_, members), _within(limits)]
    return annotation


def _within(limits: Mapping[str, Any]) -> pydantic.BeforeValidator:
    """Keeps a number that is out of range from passing as one of the other alternatives."""
    number = pydantic.TypeAdapter[float](
        Annotated[float, pydantic.Field(allow_inf_nan=False, **limits)]
    )

    def check(value: Any) -> Any:
        if isinstance(value, int | float):
            number.validate_python(value)
        return value

    return pydantic.BeforeValidator(check)


def _explain(
    errors: list[ErrorDetails], spec: Mapping[str, Any], cls: type[Declared]
) -> InputError:
    # A union reports once per alternative; the one that got deepest is the one that was meant.
    key = errors[0]["loc"][0]
    located = [(tuple(_keys(e["loc"], spec)), e) for e in errors if e["loc"][0] == key]
    path, error = max(located, key=lambda pair: len(pair[0]))
    if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
        return cause.under(*path)
    if cause and (bug := blamed(cause)):  # Pydantic took a plugin's ValueError for a verdict.
        raise bug from cause
    about = cls.__dataclass_fields__[str(key)].metadata.get("description", "")
    if error["type"] == "missing" and not path:
        return InputError(f"`{key}` is required. {about}".strip())
    wanted = dict.fromkeys(e["msg"].removeprefix("Input ") for at, e in located if at == path)
    return InputError(f"Got {_shown(error['input'])}, but it {', or '.join(wanted)}.", path)


def _keys(location: KeyPath, spec: Any) -> Iterator[str | int]:
    """The parts of a pydantic location that are keys of the input, not names of types."""
    for key in location:
        if (isinstance(spec, Mapping) and key in spec) or (
            isinstance(spec, list | tuple) and isinstance(key, int) and key < len(spec)
        ):
            spec = spec[key]  # type: ignore[index]
            yield key


def _shown(value: Any) -> str:
    text = "nothing" if value is None else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
