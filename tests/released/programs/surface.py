"""Lists what a program may use: names, methods, arguments and flags."""

import inspect
import json
from importlib import import_module

import click

from hedgerow.cli import main

KINDS = [
    "kernels",
    "losses",
    "measures",
    "rules",
    "solvers",
    "sources",
    "transforms",
    "uncertainty",
]
MODULES = ["hedgerow", "hedgerow.testing", *(f"hedgerow_plugins.{kind}" for kind in KINDS)]


def arguments(function):
    """Those that may be given by position, in order, and those that may be given by name."""
    try:
        given = [p for p in inspect.signature(function).parameters.values() if p.name[0] != "_"]
    except (TypeError, ValueError):
        given = []
    return {
        "positions": [p.name for p in given if p.kind is p.POSITIONAL_OR_KEYWORD],
        "names": [p.name for p in given if p.kind is p.KEYWORD_ONLY],
    }


def callables():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            yield name, arguments(value)
            for owner in value.__mro__ if inspect.isclass(value) else []:
                if owner.__module__.startswith("hedgerow."):
                    for member in [*vars(owner), *inspect.get_annotations(owner)]:
                        if not member.startswith("_"):
                            yield f"{name}.{member}", arguments(getattr(value, member, None))


def commands():
    for name in main.list_commands(click.Context(main)):
        options = main.get_command(click.Context(main), name).params
        flags = [flag for option in options for flag in option.opts if flag.startswith("-")]
        yield f"hedgerow {name}", {"positions": [], "names": flags}


def surface():
    return dict(sorted([*callables(), *commands()]))


if __name__ == "__main__":
    print(json.dumps(surface()))
