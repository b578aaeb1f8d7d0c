"""The look that all charts share, and their way out as files.

A point in a figure is a pixel on the page. Text stays text, so the reader's fonts draw Chinese. Margins come from
counting letters, because a layout engine would cost more than the drawing.
"""

import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from io import BytesIO, StringIO
from typing import Literal

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from app.reports.formatting import width_in_letters

INK, GREY, FAINT, BLUE, ORANGE = "#1c2430", "#667080", "#e6e9ee", "#1f5fa8", "#d9711a"
PALETTE = (
    BLUE, ORANGE, "#1d9470", "#b8478f", "#5bb0e0", "#b79a10", "#6f52b8", "#c73a34", "#7a5238", "#86b545", "#f09cb4",
    "#0f5257", "#9aa3b0", "#b9a0e8", "#6fd0bd",
)  # fmt: skip
PAGE_WIDTH = 880
LETTER_WIDTH = 6.8

Mark = Literal["line", "dashed", "dotted", "dot", "ring", "band", "tick"]

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "swarmcast",
    "text.parse_math": False,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 12,
    "text.color": INK,
    "axes.edgecolor": "#b4bbc6",
    "axes.labelcolor": GREY,
    "axes.labelpad": 6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.xmargin": 0.03,
    "grid.color": FAINT,
    "xtick.color": "#b4bbc6",
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
    "ytick.left": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
}
_SETTINGS_LOCK = threading.Lock()


@dataclass(frozen=True)
class Key:
    """One entry of a legend. The page sets legends and titles itself, so that long names wrap."""

    label: str
    colour: str
    mark: Mark = "line"


@dataclass(frozen=True)
class Chart:
    figure: Figure
    title: str
    keys: Sequence[Key] = ()
    note: str = ""
    """What was left out, or how a scale differs from the usual."""
    least_width: float = 120
    """On a page that leaves the plot area less than this, the chart scrolls sideways."""


@contextmanager
def drawing() -> Iterator[None]:
    """Make and save figures inside this. matplotlib's settings are global, hence the lock."""
    with (
        _SETTINGS_LOCK,
        matplotlib.style.context(_STYLE, after_reset=True),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width / 72, height / 72), dpi=72)


def new_axes(columns: int, height: float) -> Axes:
    """The axes of a figure that fills one of the page's `columns`."""
    return new_figure(PAGE_WIDTH / columns - 20 * (columns > 1), height).add_axes((0, 0, 1, 1))


def place(axes: Axes, cell: tuple[float, float, float, float], right: float = 16) -> None:
    """Fit finished axes and their labels into (left, bottom, width, height)."""
    labels = axes.yaxis.get_major_formatter().format_ticks(list(axes.yaxis.get_majorticklocs()))
    left = 12 + LETTER_WIDTH * max(map(width_in_letters, labels), default=0) + 20 * bool(axes.get_ylabel())
    bottom = 24 + 20 * bool(axes.get_xlabel())
    for axis in (axes.xaxis, axes.yaxis):
        if not axis.get_label_text():  # or matplotlib measures every tick to find a place for nothing
            axis.set_label_coords(0, 0)
    x, y, width, height = cell
    whole = axes.figure.bbox
    box = np.array([x + left, y + bottom, width - left - right, height - bottom - 8])
    axes.set_position(tuple(box / np.tile(whole.size, 2)))


def finish(
    axes: Axes, title: str, keys: Sequence[Key] = (), note: str = "", right: float = 16, least_width: float = 120
) -> Chart:
    figure = axes.figure
    assert isinstance(figure, Figure)
    place(axes, figure.bbox.bounds, right)
    return Chart(figure, title, keys, note, least_width)


def to_svg(figure: Figure, title: str) -> str:
    """A file of its own, of a fixed size. A page takes `fluid.to_markup` instead."""
    buffer = StringIO()
    figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # These patterns all begin with "<", which users' text no longer holds.
    body = buffer.getvalue().partition("<svg ")[2].partition(">")[2]
    body = re.sub(r'<g id="[^"]*"', "<g", body).replace("<use xlink:href=", "<use href=")
    width, height = (round(side) for side in figure.bbox.size)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'role="img" aria-label="{escape(title)}">'
    )
    return opening + re.sub(r"\s*\n\s*", " ", body).strip()


def to_png(figure: Figure) -> bytes:
    """At twice the figure's size, to stay sharp on a slide. The server's fonts draw the text."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=144, metadata={"Software": None})
    return buffer.getvalue()
