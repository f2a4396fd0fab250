"""A grid of panels, and its PNG and SVG.

Margins and labels are placed in inches, since matplotlib would lay out all text again to do so.
"""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

#: Okabe and Ito's colours, which colour-blind readers can tell apart, and three more.
PALETTE = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#332288", "#882255", "#999933"),
)
GREY = "#6e7781"
#: The width of a character of the labels, in inches, at its usual widest.
CHAR = 0.072

#: Line styles by their label.
Legend = dict[str, dict[str, Any]]

FLOOR: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1.2}
FLAGGED: dict[str, Any] = {"marker": "x", "linestyle": "", "markersize": 6, "markeredgewidth": 1.3}

#: The size of a figure's only panel, in inches. With its margins, it suits a column or a phone.
PANEL = (3.4, 2.7)

_DPI = 130
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name with two dollar signs is still a name.
    "text.usetex": False,
    "svg.fonttype": "none",  # Text stays text, which an editor can change.
    "svg.hashsalt": "hedgerow",  # The same results give the same file.
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # A given position saves measuring every tick label to find one.
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 5),  # Longer numbers would run into the axis's name.
    "grid.color": "#e8ebee",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
}


@dataclass(frozen=True)
class Picture:
    """`width` is in CSS pixels. `section` is the part of the page that shows it."""

    name: str
    caption: str
    png: bytes = field(repr=False)
    svg: bytes = field(repr=False)
    width: int
    section: str = "figures"


@contextmanager
def house_style() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The page has the name in full.
        yield


class Sheet:
    """`count` panels of one `size`, `columns` to a line, under a legend of labelled line styles."""

    def __init__(
        self,
        count: int,
        columns: int,
        size: tuple[float, float],
        legend: Legend,
        *,
        left: float = 0.75,
        gap: float = 0.8,
        above: float = 0.35,
        below: float = 0.55,
    ) -> None:
        wide, high = size
        width = left + columns * (wide + gap) - gap + 0.3
        labels = [shortened(label, int((width - 0.9) / CHAR)) for label in legend]
        entries = [0.62 + 0.9 * CHAR * len(label) for label in labels]
        per_line = max(1, len(labels) if sum(entries) < width else int(width / max(entries)))
        top = 0.1 + 0.2 * math.ceil(len(labels) / per_line)
        height = top + math.ceil(count / columns) * (above + high + below)

        self._figure = Figure((width, height), dpi=_DPI)
        self.panels: list[Axes] = []
        for line, column in (divmod(index, columns) for index in range(count)):
            x, y = left + column * (wide + gap), top + line * (above + high + below) + above + high
            axes = self._figure.add_axes((x / width, 1 - y / height, wide / width, high / height))
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.xaxis.set_label_coords(0.5, (0.3 - below) / high)
            axes.yaxis.set_label_coords((0.22 - (gap if column else left)) / wide, 0.5)
            self.panels.append(axes)
        if marks := [Line2D([], [], **style) for style in legend.values()]:
            self._figure.legend(marks, labels, loc="upper center", ncols=per_line, frameon=False)

    def picture(self, name: str, caption: str) -> Picture:
        png, svg, width = io.BytesIO(), io.BytesIO(), round(100 * self._figure.get_figwidth())
        canvas: Any = FigureCanvasAgg(self._figure)  # `savefig` would draw everything twice.
        canvas.print_png(png, pil_kwargs={"compress_level": 3})
        canvas = FigureCanvasSVG(self._figure)
        canvas.print_svg(svg, metadata={"Date": None, "Creator": None})
        return Picture(name, caption, png.getvalue(), svg.getvalue(), width)


def single_panel(
    title: str, legend: Legend, size: tuple[float, float] = PANEL, **margins: float
) -> tuple[Sheet, Axes]:
    sheet = Sheet(1, 1, size, legend, above=0.35 if title else 0.1, **margins)
    sheet.panels[0].set_title(shortened(title, int(size[0] / CHAR)))
    return sheet, sheet.panels[0]


def room_for(names: Sequence[str]) -> float:
    """The left margin that `name_lines` needs."""
    return 0.3 + CHAR * max(map(len, names))


def name_lines(axes: Axes, names: Sequence[str]) -> None:
    """Put line i of a panel at y = i, from the top down, with its name on the left."""
    axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
    axes.spines.left.set_visible(False)
    for y, name in enumerate(names):
        axes.text(-0.04, y, name, transform=axes.get_yaxis_transform(), ha="right", va="center")


def dot(colour: str) -> dict[str, Any]:
    return {"color": colour, "marker": "o", "linestyle": ""}


def shortened(text: str, limit: int = 42) -> str:
    """Cut in the middle, since names tend to differ at their ends."""
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit - 1) // 2 :]}"
