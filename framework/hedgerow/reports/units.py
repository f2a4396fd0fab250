"""How a measure's values are shown: their unit, their digits, and which way is better."""

import math
from dataclasses import dataclass
from typing import Self

from hedgerow.data.target import Target
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.study import Study
from hedgerow.reports.names import printable

#: A standard error that is a smaller share of its value is only rounding.
NEGLIGIBLE = 1e-9
#: A number that needs more digits than this on either side of its point gets an exponent.
_MAX_DIGITS = 7


@dataclass(frozen=True)
class Unit:
    """Fractions are shown in percent, and all else as it is."""

    quantity: str
    name: str
    greater_is_better: bool = False
    ideal: float | None = None

    @classmethod
    def of(cls, study: Study, label: str) -> Self:
        measure = study.measures[label]
        return cls(printable(label), measure.unit, measure.greater_is_better, measure.ideal)

    @classmethod
    def of_loss(cls, target: Target) -> Self:
        return cls(target.loss_name, target.loss_unit)

    @property
    def is_fraction(self) -> bool:
        return self.name == "fraction"

    @property
    def scale(self) -> int:
        return 100 if self.is_fraction else 1

    @property
    def symbol(self) -> str:
        return {"fraction": "%", "target": ""}.get(self.name, printable(self.name))

    @property
    def heading(self) -> str:
        """For an axis, as in "nominal_error, %"."""
        return ", ".join(filter(None, [self.quantity, self.symbol]))

    @property
    def direction(self) -> str:
        if self.ideal is not None:
            return f"best at {self.scale * self.ideal:g}"
        return "higher is better" if self.greater_is_better else "lower is better"

    @property
    def hint(self) -> str:
        """The symbol and the direction, as in "%, lower is better"."""
        return ", ".join(filter(None, [self.symbol, self.direction]))

    def text(self, value: float, beside: float | None = None) -> str:
        """A value in a sentence, with as many decimals as the one that it stands `beside`."""
        if self.is_fraction:
            return f"{value:z.1%}"
        show = NumberFormat.of(value if beside is None else beside)
        return f"{show(value)} {self.symbol}".strip()

    def estimate_text(self, estimate: Estimate) -> str:
        """As in "5.0% ± 2.7%", with enough decimals to show the standard error."""
        mean, se = self.scale * estimate.mean, self.scale * estimate.se
        if not se > NEGLIGIBLE * abs(mean):
            return self.text(estimate.mean) + " on every split" * (se >= 0)
        show = NumberFormat(max(1 if self.is_fraction else decimals(mean), decimals(se, 1)))
        symbol = self.symbol if self.is_fraction else f" {self.symbol}".rstrip()
        return " ± ".join(show(value) + symbol for value in (mean, se))


@dataclass(frozen=True)
class NumberFormat:
    """Writes numbers to one decimal place; with an exponent if they are very large or small."""

    places: int

    @classmethod
    def of(cls, value: float, lower: float = math.nan, upper: float = math.nan) -> Self:
        """Two digits of the way to the nearer end; or three of the value, if it has no interval."""
        reach = min(value - lower, upper - value) or upper - lower
        is_known = NEGLIGIBLE * abs(value) < reach < math.inf
        return cls(decimals(reach, 2) if is_known else decimals(value))

    def __call__(self, value: float, sign: str = "") -> str:
        if not math.isfinite(value):
            return "" if math.isnan(value) else "-∞" if value < 0 else "∞"
        exponent = _exponent(value)
        if exponent >= _MAX_DIGITS or (self.places > _MAX_DIGITS and exponent < -3):
            return f"{value:{sign}.{min(max(self.places + exponent, 1), _MAX_DIGITS)}e}"
        places = max(self.places, 0) if value or self.places <= _MAX_DIGITS else 0
        return f"{value:{sign}z.{places}f}"

    def interval(self, lower: float, upper: float, symbol: str = "") -> str:
        if math.isinf(lower) and math.isinf(upper):
            return "unbounded"
        return "none" if math.isnan(lower + upper) else f"{self(lower)} to {self(upper)}{symbol}"


def decimals(size: float, digits: int = 3) -> int:
    """How many show a number of this size to so many significant digits. It can be negative."""
    return digits - 1 - _exponent(size)


def _exponent(size: float) -> int:
    return math.floor(math.log10(abs(size))) if size and math.isfinite(size) else 0
