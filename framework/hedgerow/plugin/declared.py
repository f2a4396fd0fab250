"""Parameters that are declared once. Validation, documentation and `get_params` all read them."""

import dataclasses
import inspect
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

import numpy as np

from hedgerow.errors import InputError, suggest

if TYPE_CHECKING:
    from pydantic_core import CoreSchema

#: The key under which pydantic's JSON Schema holds the declared class that belongs in its place.
SCHEMA_MARK = "x-hedgerow"


def param(
    description: str,
    *,
    default: Any = dataclasses.MISSING,
    gt: float | None = None,
    ge: float | None = None,
    lt: float | None = None,
    le: float | None = None,
) -> Any:
    """Declare a plugin's parameter, as the value of an annotated class attribute.

    Parameters
    ----------
    description : what it means, for the reference and for error messages.
    default : its value if none is given. Without one, it is required.
    gt, ge, lt, le : a number must be >, >=, < or <= these.

    Returns
    -------
    The declaration.
    """
    limits = {"gt": gt, "ge": ge, "lt": lt, "le": le}
    metadata = {
        "description": description,
        "limits": {name: value for name, value in limits.items() if value is not None},
    }
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@dataclass_transform(kw_only_default=True, field_specifiers=(param, dataclasses.field))
@dataclasses.dataclass
class Declared:
    """A class whose annotated attributes are its keyword parameters.

    The constructor only stores. `validation.build` checks, and then calls `validate`. A parameter
    may itself be of a declared class, and is then built from the plain data that `spec` gives.
    """

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls) -> None:
        doc = cls.__doc__
        dataclasses.dataclass(kw_only=True)(cls)
        cls.__doc__ = doc  # `dataclass` makes one up from the signature.
        # Resolved now, since a class sent to a worker leaves its module's names behind.
        own = inspect.get_annotations(cls)
        hints = typing.get_type_hints(cls, include_extras=True) if own else {}
        for field in dataclasses.fields(cls):
            if field.name in own:
                field.type = hints[field.name]

    def validate(self) -> None:
        """Raise `InputError` for values that are valid apart but not together."""

    def spec(self) -> dict[str, Any]:
        """The parameters as plain data, as a config would give them."""
        return {name: plain(value) for name, value in self.get_params(deep=False).items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters.

        Parameters
        ----------
        deep : has no effect; scikit-learn passes it.

        Returns
        -------
        The values by name.
        """
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Their values are checked when the plugin is used.

        Parameters
        ----------
        **params : the values by name.

        Returns
        -------
        The plugin itself.
        """
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                owner = type(self).__name__
                raise InputError(f"{owner} has no parameter '{name}'. {suggest(name, known)}")
            setattr(self, name, value)
        return self

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> "CoreSchema":
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(
            lambda value, info: info.context.build(cls, value)
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {SCHEMA_MARK: cls}


def default_of(field: dataclasses.Field[Any]) -> Any:
    """A parameter's default, or `...` if it is required."""
    if callable(field.default_factory):
        return field.default_factory()
    # By type: a class that was sent to a worker brings its own copy of the sentinel.
    return ... if isinstance(field.default, type(dataclasses.MISSING)) else field.default


def plain(value: Any) -> Any:
    """A parameter's value as data that YAML and JSON can hold."""
    match value:
        case Declared():
            return value.spec()
        case Mapping():
            return {plain(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case np.ndarray() | np.generic():
            return value.tolist()
        case Path():
            return str(value)
    return value
