"""A figure as markup that stretches to any width, while its text, dots and line widths keep their size.

An ordinary SVG scales as a whole, so a chart made for a desk has 5 px labels on a phone. Here only the plot area
stretches: shapes go into a viewport that may distort, text and markers stand at percentages of its width, and the
margins are spacers of fixed width. Nothing has a `style` or an `id`, so a strict content security policy admits it,
and any number of charts can share a page. `.plot` in style.css is the other half.
"""

import math
from html import escape
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, BboxBase, Transform
from matplotlib.typing import ColorType

from app.reports.formatting import width_in_letters

LETTER_SHARE = 0.567
"""A letter's usual width, as a share of the font's size."""

_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_LABEL_GAP = 10
_WIDTH_CLASS = 100  # style.css has a `.needs-N` rule for each multiple of this


def to_markup(figure: Figure, title: str, least_width: float) -> str:
    """For a figure with one axes. Where its plot area would be narrower than `least_width`, it scrolls sideways."""
    (axes,) = figure.axes
    renderer = _Renderer(figure.bbox, axes.bbox)
    axes.draw(renderer)
    left, right = axes.bbox.x0, figure.bbox.x1 - axes.bbox.x1
    return (
        f'<div class="plot" role="img" aria-label="{escape(title)}"><svg width="{left:.0f}" height="1"></svg>'
        f'<svg class="area" width="{least_width:.0f}" height="{figure.bbox.height:.0f}" stroke-linejoin="round">'
        f'{renderer.markup()}</svg><svg width="{right:.0f}" height="1"></svg></div>'
    )


class _Renderer(RendererBase):
    def __init__(self, page: BboxBase, area: BboxBase) -> None:
        super().__init__()
        self._page, self._area = page.frozen(), area.frozen()
        self._downward = Affine2D().scale(1, -1).translate(0, page.height)
        self._groups: list[str] = []
        self._pieces: list[tuple[str, str]] = []  # each with the opening tag of the viewport that it belongs in
        self._tick_labels: list[tuple[float, float, str]] = []  # place, width and markup, along the bottom

    def markup(self) -> str:
        runs = groupby(self._pieces, key=lambda piece: piece[0])
        drawn = (f"{viewport or '<svg overflow=visible>'}{''.join(p for _, p in run)}</svg>" for viewport, run in runs)
        return "".join(drawn) + self._thinning_labels()

    def open_group(self, s: str, gid: str | None = None) -> None:
        self._groups.append(s)

    def close_group(self, s: str) -> None:
        self._groups.pop()

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._page.width, self._page.height

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return LETTER_SHARE * size * width_in_letters(s), 0.93 * size, 0.21 * size

    def draw_path(
        self,
        gc: GraphicsContextBase,
        path: Path,
        transform: Transform,
        rgbFace: ColorType | None = None,  # noqa: N803
    ) -> None:
        x, y, width, height = self._area.bounds
        top, overflow = self._page.height - y - height, "hidden" if gc.get_clip_rectangle() else "visible"
        viewport = (
            f'<svg y="{top:.1f}" height="{height:.1f}" viewBox="{x:.1f} {top:.1f} {width:.1f} {height:.1f}" '
            f'preserveAspectRatio="none" overflow="{overflow}">'
        )
        outline = _outline(path, transform + self._downward)
        self._pieces.append(
            (viewport, f'<path d="{outline}"{_paint(gc, rgbFace)} vector-effect="non-scaling-stroke"/>')
        )

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: ColorType | None = None,  # noqa: N803
    ) -> None:
        if self._groups[-1] != "line2d":  # matplotlib draws a lone band as one large marker
            return super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
        if marker_path is Path.unit_circle():
            marker = f'<circle cx="{{}}" cy="{{:.1f}}" r="{marker_trans.transform((1, 0))[0]:.1f}"/>'
        else:
            outline = _outline(marker_path, marker_trans + Affine2D().scale(1, -1))
            marker = f'<svg x="{{}}" y="{{:.1f}}" overflow="visible"><path d="{outline}"/></svg>'
        points = trans.transform(path.vertices)
        inside = self._area.padded(1) if gc.get_clip_rectangle() else self._page
        shown = points[np.all((inside.min <= points) & (points <= inside.max), axis=1)]
        markers = "".join(marker.format(self._across(x), self._page.height - y) for x, y in shown.tolist())
        return self._pieces.append(("", f"<g{_paint(gc, rgbFace)}>{markers}</g>"))

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        """`x` is where the text would start. It is held by its anchor instead, since the reader's font may differ."""
        width, anchor = self.get_text_width_height_descent(s, prop, ismath)[0], "start"
        if angle:  # the upright name of the vertical axis
            anchor, y = "middle", y - width / 2
        elif mtext:
            anchor = _ANCHORS[mtext.get_horizontalalignment()]
            x += {"start": 0, "middle": width / 2, "end": width}[anchor]
        place = f'x="{self._across(x)}" y="{y:.1f}"'
        if x > self._area.x1:
            place += f' dx="{x - self._area.x1:.1f}"'
        if angle:
            place += f' transform="rotate({-angle:g} {x - self._area.x0:.1f} {y:.1f})"'
        bold = ' font-weight="bold"' if prop.get_weight() == "bold" else ""
        look = f'font-size="{prop.get_size_in_points():g}" fill="{to_hex(gc.get_rgb())}"{bold}'
        text = f'<text {place} text-anchor="{anchor}" {look}>{escape(s)}</text>'
        if "xtick" in self._groups:
            self._tick_labels.append((x, width, text))
        else:
            self._pieces.append(("", text))

    def _across(self, x: float) -> str:
        """Pixels in the left margin, and a share of the plot area from there on."""
        share = (x - self._area.x0) / self._area.width
        return f"{x - self._area.x0:.1f}" if share < 0 else f"{100 * min(share, 1):.2f}%"

    def _thinning_labels(self) -> str:
        """Each label names the width that it needs. Below it every second one goes, then every second of the rest."""
        labels, markup = sorted(self._tick_labels), ""
        while len(labels) > 2:
            stretch = max(
                ((one + other) / 2 + _LABEL_GAP) / max(right - left, 1)
                for (left, one, _), (right, other, _) in pairwise(labels)
            )
            needed = self._page.width + (stretch - 1) * self._area.width
            needs = _WIDTH_CLASS * min(math.ceil(needed / _WIDTH_CLASS), 9)
            markup += f'<g class="needs-{needs}">{"".join(text for *_, text in labels[1::2])}</g>'
            labels = labels[::2]
        return markup + "".join(text for *_, text in labels)


def _outline(path: Path, transform: Transform) -> str:
    return "".join(
        _COMMANDS[code] + " ".join(f"{each:.1f}" for each in points.tolist()) if code in _COMMANDS else "z"
        for points, code in path.iter_segments(transform, simplify=False)
    )


def _paint(gc: GraphicsContextBase, fill: Any) -> str:
    paint = {"fill": "none" if fill is None else to_hex(fill)}
    if fill is not None and (opacity := gc.get_alpha() if gc.get_forced_alpha() else (*fill, 1)[3]) < 1:
        paint["fill-opacity"] = f"{opacity:.2f}"
    if gc.get_linewidth():
        paint |= {"stroke": to_hex(gc.get_rgb()), "stroke-width": f"{gc.get_linewidth():.3g}"}
        if (opacity := gc.get_rgb()[3]) < 1:
            paint["stroke-opacity"] = f"{opacity:.2f}"
        if (dashes := gc.get_dashes()[1]) is not None:
            paint["stroke-dasharray"] = " ".join(f"{each:.1f}" for each in np.ravel(dashes))
    return "".join(f' {name}="{value}"' for name, value in paint.items())
