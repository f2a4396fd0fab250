"""Finding numbers such as 99 or -9999 that stand for a missing cell.

Such a number sits at one end of its column, beyond a gap that is several times the distance from
the other values' last one to their median. A heavy tail makes that distance long, and a pile of
real zeros leaves no gap, so neither is taken for one.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.tables.names import counted, listed, warn
from hedgerow.tables.roles.columns import ColumnRoles, Range
from hedgerow.tables.roles.spellings import is_inverted

_MOST_AT_ONE_END = 3
_SAMPLE_PER_BATCH = 256
_FEWEST_OTHERS = 10
_FEWEST_LEVELS = 10
#: A tail is heavy if it reaches this many interquartile ranges from the median.
_HEAVY_TAIL = 3
_MOST_ZEROS = 0.05
_HUGE = 1e15


class Watch:
    """Gathers, batch by batch, what is needed to find the sentinels of each column.

    New rows are judged by the ranges that the roles remember of the training table.
    """

    def __init__(self, roles: ColumnRoles) -> None:
        self._owners, self._trained = roles.owners(), roles.usual
        self._columns = defaultdict[str, _Extremes](_Extremes)

    def see(self, numbers: Mapping[str, Floats]) -> None:
        for column in filter(self._owners.__contains__, numbers):
            values, usual = numbers[column], self._trained.get(column)
            outside = values[(values < usual[0]) | (values > usual[2])] if usual else values
            self._columns[column].see(outside, len(values))

    def usual(self) -> dict[str, Range]:
        """The range of each column without its sentinels."""
        return {name: usual for name, (_, usual) in self._judged.items()}

    def warn(self, cure: str) -> list[str]:
        """Warn of any sentinels, and return a note of them. `cure` has a {} for the flags."""
        flags, facts = defaultdict[str, list[float]](list), []
        for name, (values, (low, _, high, _)) in self._judged.items():
            for value in values:
                if value not in (own := flags[self._owners[name]]):
                    own.append(int(value) if abs(value) < _HUGE and value % 1 == 0 else value)
                cells = self._columns[name].ends[value]
                facts.append(
                    f"{counted(cells, 'cell')} of '{name}' {'is' if cells == 1 else 'are'} exactly"
                    f" {value:.10g}, far from the usual {low:.4g} to {high:.4g}"
                )
        if not flags:
            return []
        sure = {  # A zero can be real, but not as a magnitude or a Ct.
            name: [v for v in own if is_conventional(v) and (v or is_inverted(name))]
            for name, own in flags.items()
        }
        warn(
            f"{listed(facts, between='; ')}. Such a number often stands for a missing cell, and as"
            " a value it misleads every model. If so,"
            f" {cure.format(json.dumps(flags, ensure_ascii=False))}.",
            cure={"flags": {name: own for name, own in sure.items() if own}},
            offer={"flags": dict(flags)},
        )
        return [
            f"Numbers that may stand for missing cells were read as values, in {listed(flags)}."
        ]

    @cached_property
    def _judged(self) -> dict[str, tuple[list[float], Range]]:
        """Each column's sentinels, and the range of its other values."""
        judged = {}
        for name, column in self._columns.items():
            if usual := self._trained.get(name):
                values = [v for v in sorted(column.ends) if column.is_sentinel(v, usual)]
            else:
                values = [value for side in (-1, 1) for value in column.sentinels_at(side)]
                usual = column.range_without(values)
            if usual:
                judged[name] = values, usual
        return judged


class _Extremes:
    def __init__(self) -> None:
        self.size = 0
        #: The count of each of the few least and greatest values.
        self.ends = Counter[float]()
        self._inner = (math.inf, -math.inf)
        self._samples: list[Floats] = []

    def see(self, values: Floats, size: int) -> None:
        self.size += size
        if not len(values):
            return
        stride = 1 + len(values) // _SAMPLE_PER_BATCH
        self._samples = [*self._samples[-255:], values[::stride].copy()]
        outer = values[(values <= self._inner[0]) | (values >= self._inner[1])]
        if len(outer):
            distinct, counts = np.unique(outer, return_counts=True)
            keep = _MOST_AT_ONE_END + 1
            for k in {*range(len(distinct))[:keep], *range(len(distinct))[-keep:]}:
                self.ends[float(distinct[k])] += int(counts[k])
            if len(order := sorted(self.ends)) >= 2 * keep:
                self.ends = Counter({v: self.ends[v] for v in order[:keep] + order[-keep:]})
                self._inner = order[keep - 1], order[-keep]

    def sentinels_at(self, side: int) -> list[float]:
        """The most values at the low (-1) or high (1) end that are all sentinels."""
        order = sorted(self.ends, reverse=side > 0)
        for count in range(min(_MOST_AT_ONE_END, len(order) - 2), 0, -1):
            outer, edge = order[:count], order[count]
            if abs(outer[-1] - edge) < abs(edge - order[count + 1]):  # A shortcut: there is no gap.
                continue
            if not (usual := self.range_without(outer)):
                continue
            # Doses such as 1, 10 and 1000 are far apart too.
            levels = len(np.unique(self._sample(outer)))
            plausible = levels >= _FEWEST_LEVELS or all(map(_repeats_a_digit, outer))
            if plausible and all(self.is_sentinel(value, usual) for value in outer):
                return outer
        return []

    def range_without(self, sentinels: list[float]) -> Range | None:
        ends, others = sorted(set(self.ends) - set(sentinels)), np.sort(self._sample(sentinels))
        if len(others) < _FEWEST_OTHERS or ends[0] == ends[-1]:
            return None
        first, median, third = (float(others[k * len(others) // 4]) for k in (1, 2, 3))
        return ends[0], median, ends[-1], third - first

    def is_sentinel(self, value: float, usual: Range) -> bool:
        """The rarer a number is, and the less it looks made up, the wider the gap must be."""
        low, median, high, spread = usual
        edge, cells = low if value < low else high, self.ends[value]
        reach = abs(edge - median) or high - low
        gap, heavy = abs(value - edge) / reach, reach > _HEAVY_TAIL * spread > 0
        if value == 0:
            return gap > 3 and 1 < cells <= _MOST_ZEROS * self.size
        if _repeats_a_digit(value) or _is_round(value):
            # Measurements with fractions do not pile up on the only negative number.
            if value <= -1 and low >= 0 and cells > 2 and (low % 1 or median % 1 or high % 1):
                return gap > 0.25
            return gap > (3 if cells > 1 else 10)
        return cells >= 3 and gap > (100 if heavy else 5)

    def _sample(self, without: list[float]) -> Floats:
        sample = np.concatenate(self._samples) if self._samples else np.empty(0)
        keep = ~np.isnan(sample)
        for value in without:
            keep &= sample != value
        return sample[keep]


def is_conventional(value: float) -> bool:
    """As 99, -9999, 888 and -32768 are, which far from all other values can only be codes."""
    return _repeats_a_digit(value) or (
        _is_round(value) and (not 0 < value < _HUGE or value % 10 != 0)
    )


def _repeats_a_digit(value: float) -> bool:
    """As 99, -999.9 and 888 do."""
    return bool(re.fullmatch(r"(\d)\1+0*|90*", _digits(value)))


def _is_round(value: float) -> bool:
    """A power of ten, netCDF's fill value, or the end of a type of float or integer."""
    size, is_listed = abs(value), _digits(value) in ("100000", "996921", "340282")
    return is_listed or any(2**k in (size, size + 1) for k in (15, 16, 31))


def _digits(value: float) -> str:
    """Six significant digits, which single precision keeps."""
    return f"{abs(value):.5e}".partition("e")[0].replace(".", "")
