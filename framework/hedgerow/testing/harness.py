"""What every check shares: building the plugin, running cases, and wording a failure."""

import dataclasses
import difflib
import json
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from hedgerow.config.kinds import KINDS
from hedgerow.errors import InputError, PluginError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.blame import blamed
from hedgerow.plugin.checks import fault
from hedgerow.plugin.definition import check_definition
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import build

P = TypeVar("P", bound=Plugin)
Case = TypeVar("Case")


class Broken(Exception):
    """What the plugin does wrong, worded to follow its name."""


def expect(holds: Any, problem: str) -> None:
    if not np.all(holds):
        raise Broken(problem)


def expect_close(got: ArrayLike, wanted: ArrayLike, problem: str, tol: float = 1e-8) -> None:
    """`problem` has two `{}`, for the worst pair of values. `tol` is relative to the largest."""
    got, wanted = np.broadcast_arrays(np.asarray(got, float), np.asarray(wanted, float))
    errors = np.abs(got - wanted)
    if not (errors <= tol * max(1.0, np.abs(wanted).max())).all():
        worst = errors.argmax()
        raise Broken(problem.format(f"{got.flat[worst]:.6g}", f"{wanted.flat[worst]:.6g}"))


def built(kind: type[P], given: Any) -> P:
    """The plugin, once it has passed the checks that all kinds share."""
    if isinstance(given, type | Plugin):
        cls = given if isinstance(given, type) else type(given)
        check_definition(cls, default_registry().origin(cls))
        if not issubclass(cls, kind):
            raise InputError(f"{cls.__name__} is no {kind.noun}. Use `check_{cls.kind}`.")  # type: ignore[attr-defined]
    plugin = build(given, {}) if isinstance(given, type) else build(kind, given)
    with blaming(plugin):
        _check_spelling(type(plugin))
        try:
            json.dumps(plugin.spec())
        except TypeError as error:
            raise Broken(f"has a parameter that a saved model cannot hold: {error}") from None
        try:
            cloudpickle.dumps(plugin)
        except (TypeError, pickle.PicklingError) as error:
            raise Broken(f"cannot be sent to a worker: {error}") from None
    return plugin


def run_cases(plugin: Plugin, cases: Mapping[str, Case], check: Callable[[Case], None]) -> None:
    """Check each case. The plugin may refuse some with `InputError`, but not all."""
    refusals = []
    for name, case in cases.items():
        before = _arrays(case)
        with blaming(plugin, name):
            try:
                check(case)
            except InputError as error:
                refusals.append(str(error))
            expect(_arrays(case) == before, "writes to the arrays that it is given. Copy them")
    if len(refusals) == len(cases):
        raise fault(plugin, f"refused every case that was tried. The first: {refusals[0]}")


@contextmanager
def blaming(plugin: Plugin, case: str | None = None) -> Iterator[None]:
    """Turn any failure into a `PluginError` that names the plugin and the case."""
    where = f" (Case: {case}.)" if case else ""
    try:
        yield
    except Broken as error:
        raise PluginError(f"{fault(plugin, str(error))}{where}") from None
    except PluginError as error:
        raise PluginError(f"{error}{where}") from error.__cause__
    except Exception as error:
        bug = blamed(error) or fault(plugin, f"caused {type(error).__name__}: {error}")
        raise PluginError(f"{bug}{where}") from error


def _check_spelling(cls: type[Plugin]) -> None:
    """A misspelt optional method or attribute would be ignored without a word."""
    interface = [name for name in dir(KINDS[cls.kind]) if not name.startswith("_")]
    unused = [name for name in interface if name not in vars(cls)]
    parameters = [field.name for field in dataclasses.fields(cls)]
    for name in vars(cls):
        if name.startswith("_") or name in interface + parameters:
            continue
        if near := difflib.get_close_matches(name, unused, n=1, cutoff=0.87):
            raise Broken(
                f"defines `{name}`, which nothing reads. Rename it, to `{near[0]}` if meant"
            )


def _arrays(value: Any) -> list[bytes]:
    """The content of every array in a case."""
    if isinstance(value, np.ndarray):
        return [value.tobytes()]
    if isinstance(value, tuple | list):
        return [content for item in value for content in _arrays(item)]
    if isinstance(value, Mapping):
        return _arrays(list(value.values()))
    if dataclasses.is_dataclass(value):  # Not `vars`, which grows as properties are cached.
        return _arrays([getattr(value, field.name) for field in dataclasses.fields(value)])
    return _arrays(vars(value)) if hasattr(value, "__dict__") else []
