"""Arithmetic on features: parsed into a tree of known operations, and never run as Python."""

import ast
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hedgerow import Floats, InputError

MAX_LENGTH = 300


class Operation(NamedTuple):
    """A function, and its derivative by each of its arguments."""

    value: Callable[..., Floats]
    slopes: Callable[..., tuple[Floats | float, ...]]


_ADD = Operation(np.add, lambda a, b: (1.0, 1.0))
_SUBTRACT = Operation(np.subtract, lambda a, b: (1.0, -1.0))
_MULTIPLY = Operation(np.multiply, lambda a, b: (b, a))
_DIVIDE = Operation(np.divide, lambda a, b: (1 / b, -a / b**2))
_POWER = Operation(np.power, lambda a, b: (b * a ** (b - 1), a**b * np.log(a)))
_OPERATORS = {
    ast.Add: _ADD,
    ast.Sub: _SUBTRACT,
    ast.Mult: _MULTIPLY,
    ast.Div: _DIVIDE,
    ast.Pow: _POWER,
}
#: Each of them increases, which `Expression.bounds` relies on.
FUNCTIONS = {
    "log10": Operation(np.log10, lambda a: (1 / (a * math.log(10)),)),
    "log2": Operation(np.log2, lambda a: (1 / (a * math.log(2)),)),
    "log": Operation(np.log, lambda a: (1 / a,)),
    "ln": Operation(np.log, lambda a: (1 / a,)),
    "exp": Operation(np.exp, lambda a: (np.exp(a),)),
    "sqrt": Operation(np.sqrt, lambda a: (0.5 / np.sqrt(a),)),
    "asinh": Operation(np.arcsinh, lambda a: (1 / np.hypot(1, a),)),
}
_GRAMMAR = (
    f"Use features, numbers, + - * / ** and brackets, and {', '.join(FUNCTIONS)}. Quote a name that"
    " has other characters than letters, digits and _, as in `[Fe/H]`."
)


@dataclass(frozen=True)
class Expression:
    """An operation on other expressions, or else a feature's position, or else a number."""

    operation: Operation | None = None
    arguments: tuple["Expression", ...] = ()
    feature: int | None = None
    number: float = 0.0

    def features(self) -> set[int]:
        """The positions of the features that it uses."""
        own = set() if self.feature is None else {self.feature}
        return own.union(*(argument.features() for argument in self.arguments))

    def is_linear(self) -> bool:
        """Whether it is a sum of multiples of features, and a number."""
        varying = [argument for argument in self.arguments if argument.features()]
        scaled = self.operation is _MULTIPLY or (
            self.operation is _DIVIDE and not self.arguments[1].features()
        )
        allowed = self.operation in (_ADD, _SUBTRACT) or (scaled and len(varying) == 1)
        return not varying or (allowed and all(argument.is_linear() for argument in varying))

    def at(self, points: Floats) -> tuple[Floats, dict[int, Floats]]:
        """Its values at points of shape (N, d), and its derivative by each feature that it uses."""
        if self.feature is not None:
            return points[:, self.feature], {self.feature: np.ones(len(points))}
        if not self.operation:
            return np.full(len(points), self.number), {}
        values, gradients = zip(*(argument.at(points) for argument in self.arguments), strict=True)
        total: dict[int, Floats] = {}
        for slope, gradient in zip(self.operation.slopes(*values), gradients, strict=True):
            for j, inner in gradient.items():
                total[j] = total.get(j, 0.0) + slope * inner
        return self.operation.value(*values), total

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """Bounds on its values within these boxes, by interval arithmetic; NaN if it has none."""
        if not self.operation:
            return self.at(lower)[0], self.at(upper)[0]
        first, *rest = (argument.bounds(lower, upper) for argument in self.arguments)
        if not rest:
            return self.operation.value(first[0]), self.operation.value(first[1])
        [second] = rest
        ends = list(first)
        if self.operation is _POWER:  # x**2 is least at 0, and x**-1 has no bound there.
            ends.append(np.clip(0.0, *first))
        corners = np.array([self.operation.value(a, b) for a in ends for b in second])
        if self.operation is _DIVIDE:
            corners[:, (second[0] <= 0) & (second[1] >= 0)] = np.nan
        if self.operation is _POWER:
            corners[:, (first[0] < 0) & (second[0] < second[1])] = np.nan
        return corners.min(axis=0), corners.max(axis=0)


def parse(text: str, find: Callable[[str], Expression]) -> Expression:
    """The expression in a text. `find` gives the one that a name stands for."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"It is over the limit of {MAX_LENGTH} characters. Shorten it.")
    quoted: dict[str, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        quoted[key := f"_quoted_{len(quoted)}_"] = match[2]
        return key

    source = re.sub(r"""([`'"])(.+?)\1""", placeholder, text)
    source = source.replace("^", "**").replace("\N{MINUS SIGN}", "-")
    try:
        if "#" in source:  # Python would skip what follows.
            raise SyntaxError
        tree = ast.parse(" ".join(source.split()), mode="eval").body
        return _built(tree, lambda name: find(quoted.get(name, name)))
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError):
        raise InputError(f"Cannot read '{text}'. {_GRAMMAR}") from None


def position_of(name: str, names: Mapping[str, int]) -> int | None:
    """Python's parser normalises names, so that a micro sign comes back as a Greek mu."""
    alike = (j for other, j in names.items() if unicodedata.normalize("NFKC", other) == name)
    return names[name] if name in names else next(alike, None)


def _built(node: ast.expr, find: Callable[[str], Expression]) -> Expression:
    match node:
        case ast.Name(name):
            return find(name)
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            return Expression(number=float(number))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _built(operand, find)
        case ast.UnaryOp(ast.USub(), operand):
            return Expression(_SUBTRACT, (Expression(), _built(operand, find)))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return Expression(_OPERATORS[type(operator)], (_built(left, find), _built(right, find)))
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return Expression(FUNCTIONS[name], (_built(argument, find),))
    raise SyntaxError
