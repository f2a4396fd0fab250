"""YAML -> plain data that remembers its lines.

Scalars follow YAML 1.2, as people expect: `1e-3` is a number, and `no` and `1:30` are text.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from hedgerow.errors import InputError, KeyPath

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32
MAX_VALUES = 100_000

_TAG = "tag:yaml.org,2002:"
_SCALARS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "null": (r"~|null|Null|NULL|", lambda text: None),
    "bool": (r"true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true"),
    "int": (r"[-+]?[0-9]{1,100}", int),
    "float": (r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", float),
    "merge": (r"<<", str),
    "str": (r"(?s:.*)", str),
}
_RESOLVERS = {
    None: [(_TAG + tag, re.compile(f"(?:{text})\\Z")) for tag, (text, _) in _SCALARS.items()]
}


@dataclass
class Document:
    """A config's data, the line of each key in it, and the keys that `--set` has changed."""

    path: Path
    tree: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    assigned: dict[KeyPath, str] = field(default_factory=dict)

    def locate(self, error: InputError) -> InputError:
        """The error, with this file and the line of the nearest key that it has."""
        for path, assignment in self.assigned.items():
            if error.path[: len(path)] == path:
                return InputError(f"--set {assignment}: {error}")
        prefixes = (error.path[:length] for length in range(len(error.path), 0, -1))
        line = next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), None)
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {error}")


def read_document(path: Path) -> Document:
    document = Document(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than a config's limit of {MAX_BYTES // 1024} KiB.")
    try:
        document.tree = _parse(content, document.lines)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(f"{path}{place}: {_problem(error)}") from None
    except yaml.YAMLError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} is not plain text ({cause}). Save it as UTF-8.") from None
    return document


def parse_value(text: str) -> Any:
    """A value typed on the command line, in YAML's syntax."""
    try:
        return _parse(text, {})
    except yaml.YAMLError as error:
        raise InputError(f"Cannot read {text!r}: {_problem(error)}") from None


def to_yaml(tree: Any, inline: bool = False) -> str:
    """Text that `read_document` reads back as the same data."""
    style = True if inline else None
    text = yaml.dump(
        tree,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=style,
        width=1 << 30 if inline else 100,
    )
    return text.removesuffix("...\n").strip() if inline else text


class _Mistake(yaml.MarkedYAMLError):
    """One of ours, which needs no further advice."""

    def __init__(self, problem: str, mark: Any) -> None:
        super().__init__(problem=problem, problem_mark=mark)


def _problem(error: yaml.YAMLError) -> str:
    if isinstance(error, _Mistake):
        return str(error.problem)
    what = (
        f"{error.context or ''} {error.problem}"
        if isinstance(error, yaml.MarkedYAMLError)
        else error
    )
    return (
        f"This is not valid YAML ({str(what).strip()}). Use plain spaces, not tabs or non-breaking"
        ' ones; close every bracket; and quote text that has any of {}[]:,#*&, as in "{}_se".'
    )


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = _RESOLVERS
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _Mistake(f"Nesting is limited to {MAX_DEPTH} levels.", self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers = _RESOLVERS

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _parse(content: str | bytes, lines: dict[KeyPath, int]) -> Any:
    root = yaml.compose(content, _Loader)
    return None if root is None else _Walk(lines).value(root, ())


@dataclass
class _Walk:
    """Expands aliases as it goes, and so counts what it makes."""

    lines: dict[KeyPath, int]
    made: int = 0

    def value(self, node: yaml.Node, path: KeyPath, depth: int = 0) -> Any:
        self.made += 1
        if self.made > MAX_VALUES or depth > MAX_DEPTH:
            raise _Mistake(
                f"With its aliases expanded, a config is limited to {MAX_VALUES:,} values and"
                f" {MAX_DEPTH} levels. Does an alias refer to itself?",
                node.start_mark,
            )
        self.lines.setdefault(path, node.start_mark.line + 1)
        tag = node.tag.removeprefix(_TAG)
        if isinstance(node, yaml.MappingNode) and tag == "map":
            return self._mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode) and tag == "seq":
            return [self.value(item, (*path, i), depth + 1) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode) and tag in _SCALARS:
            pattern, convert = _SCALARS[tag]
            if re.fullmatch(pattern, node.value):
                return convert(node.value)
        raise _Mistake(f"The tag '{node.tag}' does not apply here. Remove it.", node.start_mark)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value_node in node.value:
            mark, key = key_node.start_mark, key_node.value
            if not isinstance(key_node, yaml.ScalarNode):
                raise _Mistake("A key must be a name. Quote it, or remove its brackets.", mark)
            if key_node.tag == f"{_TAG}merge":
                merged = self.value(value_node, path, depth)
                for source in merged if isinstance(merged, list) else [merged]:
                    if not isinstance(source, dict):
                        raise _Mistake("`<<` takes a mapping, or a list of them.", mark)
                    inherited = source | inherited
                continue
            if key in own:
                first = self.lines[*path, key]
                raise _Mistake(f"The key '{key}' repeats line {first}. Keep one of them.", mark)
            self.lines[*path, key] = mark.line + 1
            own[key] = self.value(value_node, (*path, key), depth)
        return inherited | own
