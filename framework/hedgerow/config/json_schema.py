"""The JSON Schema of a config, made from the declarations that validate one.

It accepts whatever the loader accepts. So it calls no plugin's parameter required, since a sweep
may supply it, and leaves checks across keys to `hedgerow check`.
"""

import dataclasses
import typing
from collections.abc import Hashable
from typing import Any, cast

from hedgerow.config.models import ModelConfig
from hedgerow.config.reference import documentation, summary
from hedgerow.config.schema import Config
from hedgerow.interfaces.learner import Learner
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.declared import SCHEMA_MARK, Declared
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import validator

Schema = dict[str, Any]

_NULL = {"type": "null"}


def config_schema() -> Schema:
    """The schema of a config that may use every plugin now in the registry."""
    builder = _Builder()
    root = builder.mapping(Config)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **root,
        "required": ["models"],
        "if": {"required": ["sweep"]},
        "else": {"required": ["data"]},
        "definitions": builder.definitions,
    }


class _Builder:
    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        self._keys: dict[type[Declared], str] = {}

    def reference(self, cls: type[Declared]) -> Schema:
        if cls not in self._keys:
            key = self._keys[cls] = self._unused_key(cls)
            self.definitions[key] = {}  # Taken already, since a plugin may hold one of its kind.
            self.definitions[key] = self._forms(cls)
        return {"$ref": f"#/definitions/{self._keys[cls]}"}

    def mapping(self, cls: type[Declared]) -> Schema:
        """The class as a mapping of its parameters."""
        prefix = self._keys.get(cls, cls.__name__)
        model = validator(cast(Hashable, cls))
        made = model.model_json_schema(ref_template=f"#/definitions/{prefix}.{{model}}")
        for name, definition in made.get("$defs", {}).items():
            self.definitions[f"{prefix}.{name}"] = self._resolved(definition)

        properties: Schema = {"name": {"const": cls.name}} if issubclass(cls, Plugin) else {}
        for field in dataclasses.fields(cls):
            schema = self._resolved(made["properties"][field.name])
            schema.pop("title", None)
            if typing.get_origin(field.type) is list:  # One item may stand alone.
                listed = {key: schema.pop(key) for key in ("type", "items")}
                schema["anyOf"] = [listed, listed["items"], _NULL]
            if field.name in ("sweep", "tune") and cls in (Config, ModelConfig):
                schema |= _grid_keys(cls)
            properties[field.name] = schema
        return {
            "description": documentation(cls),
            "type": "object",
            "properties": properties,
            "additionalProperties": False,
        }

    def _unused_key(self, cls: type[Declared]) -> str:
        taken = cls.__name__ in self.definitions
        return f"{cls.__name__}{len(self.definitions)}" if taken else cls.__name__

    def _forms(self, cls: type[Declared]) -> Schema:
        """Every way to write the class in a config."""
        if issubclass(cls, Plugin):
            return self.mapping(cls) if hasattr(cls, "name") else self._choice(cls)
        mapping = self.mapping(cls)
        if cls is ModelConfig:
            return self._model(mapping)
        name = mapping["properties"].get("name")
        return {"anyOf": [name, mapping]} if name else mapping

    def _model(self, mapping: Schema) -> Schema:
        """A model's own keys, and beside them those of its learner. It may have none at all."""
        own, cases = dict.fromkeys(mapping["properties"], True), []
        for name, learner in _plugins(Learner).items():
            chosen = {"properties": {"learner": {"const": name}}, "required": ["learner"]}
            beside = self.mapping(learner)["properties"]
            del beside["name"]
            keys = {"properties": beside | own, "additionalProperties": False}
            cases.append({"if": chosen, "then": keys})
        # A model without `learner` is an SVM, or the learner of its own name.
        every = [case["then"] for case in cases]
        cases.append({"if": {"required": ["learner"]}, "else": {"anyOf": every}})
        del mapping["additionalProperties"]
        return mapping | {"type": ["object", "null"], "allOf": cases}

    def _choice(self, kind: type[Plugin]) -> Schema:
        """Any plugin of a kind: its name, or a mapping whose `name` decides the other keys."""
        plugins = _plugins(kind)
        names = {"enum": list(plugins), "enumDescriptions": list(map(summary, plugins.values()))}
        cases = [
            {"if": _named(name), "then": self.reference(plugin)} for name, plugin in plugins.items()
        ]
        mapping = {"type": "object", "properties": {"name": names}, "required": ["name"]}
        return {"anyOf": [names, mapping | {"allOf": cases}]}

    def _resolved(self, node: Any, beside_number: bool = False) -> Any:
        """Pydantic's schema, with each declared class in its place."""
        if isinstance(node, list):
            numeric = any(_type(item) in ("number", "integer") for item in node)
            return [self._resolved(item, numeric) for item in node]
        if not isinstance(node, dict):
            return node
        schema = {key: self._resolved(value) for key, value in node.items() if key != SCHEMA_MARK}
        if SCHEMA_MARK in node:
            schema["allOf"] = [self.reference(node[SCHEMA_MARK])]
        if _type(node) == "string" and not beside_number and not {"enum", "const"} & set(node):
            schema["type"] = ["string", "number"]  # A number is read as text where text is due.
        return schema


def _plugins(kind: type[Plugin]) -> dict[str, type[Plugin]]:
    return {entry.plugin.name: entry.plugin for entry in default_registry().entries(kind.kind)}


def _named(name: str) -> Schema:
    return {"properties": {"name": {"const": name}}, "required": ["name"]}


def _type(node: Any) -> Any:
    return node.get("type") if isinstance(node, dict) else None


def _grid_keys(cls: type[Declared]) -> Schema:
    """A grid's dotted keys, and those of its cases, start with a key of their section."""
    owners: list[Any] = [cls, *_plugins(Learner).values()] if cls is ModelConfig else [cls]
    keys = "|".join(dict.fromkeys(f.name for owner in owners for f in dataclasses.fields(owner)))
    cases = {"items": {"propertyNames": {"pattern": rf"^({keys})(\..+)?$"}}}
    names = {"pattern": rf"^(cases|({keys})(\..+)?)$"}
    return {"propertyNames": names, "properties": {"cases": cases}, **cases}
