"""A forecast's scenarios as one picture that can stand alone on a slide."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from app.reports.charts.canvas import GREY, INK, LETTER_WIDTH, PALETTE, drawing, new_figure, place, to_png, to_svg
from app.reports.charts.fonts import add_fallback_fonts
from app.reports.charts.history import columns_for
from app.reports.charts.scenarios import MOST_BANDS, MOST_SCENARIOS, draw_paths
from app.reports.forecast.data import ForecastData
from app.reports.formatting import fit_label, number, width_in_letters
from app.reports.series import one_of_each_kind
from models.core.errors import Notice

WIDTH, MARGIN, LINE = 920, 20, 19
LETTERS = (WIDTH - 2 * MARGIN) / LETTER_WIDTH


def render_svg(data: ForecastData) -> str:
    with drawing():
        return to_svg(_figure(data), _title(data))


def render_png(data: ForecastData) -> tuple[bytes, list[Notice]]:
    with drawing():
        figure = _figure(data)
        missing = "".join(sorted(add_fallback_fonts(figure))[:10])
        message = f"The server has no font for {missing!r}, so the PNG shows boxes. Install one, or ask for SVG."
        return to_png(figure), [Notice("font_missing", message)] if missing else []


def _title(data: ForecastData) -> str:
    return fit_label(data.title, 0.62 * LETTERS)


def _figure(data: ForecastData) -> Figure:
    subjects, grouped = data.subjects, data.model.card.group is not None
    names = list(data.forecast.scenarios)[:MOST_SCENARIOS]
    columns = columns_for(len(subjects))
    cell_width, cell_height = (WIDTH - 2 * MARGIN) / columns, {1: 380, 2: 280, 3: 250}.get(columns, 170)

    labels = [fit_label(name, 36) for name in names]
    if len(subjects) == 1:
        ends = [subjects[0].scenarios[name][-1] for name in names]
        labels = [f"{label}: {number(end.value)} in {end.time}" for label, end in zip(labels, ends, strict=True)]
    legend, notes = _flow(["actual", *labels]), _notes(data)
    legend_top = 58 + LINE * bool(data.caption.title)
    top = legend_top - 2 + legend[-1][2] + LINE
    height = top + math.ceil(len(subjects) / columns) * cell_height + LINE * len(notes) + MARGIN

    figure = new_figure(WIDTH, height)
    _write(figure, _title(data), MARGIN, height - 32, size=17, weight="bold")
    if data.caption.title:
        _write(figure, fit_label(data.target, LETTERS), MARGIN, height - 53, colour=GREY)
    for (label, x, down), colour in zip(legend, (INK, *PALETTE), strict=False):
        y = height - legend_top - down
        across, up = [x / WIDTH, (x + 18) / WIDTH], [(y + 4) / height] * 2
        figure.add_artist(Line2D(across, up, color=colour, linewidth=2.4))
        _write(figure, label, x + 24, y)
    for at, subject in enumerate(subjects):
        axes = figure.add_axes((0, 0, 1, 1))
        draw_paths(axes, subject.recent_history, [subject.scenarios[name] for name in names], columns)
        x, y = MARGIN + at % columns * cell_width, height - top - (at // columns + 1) * cell_height
        place(axes, (x, y + 6, cell_width, cell_height - (32 if grouped else 6)), right=24)
        if grouped:
            name = fit_label(subject.name, 0.85 * cell_width / LETTER_WIDTH)
            _write(figure, name, x, y + cell_height - 16, weight="bold")
    for line, note in enumerate(reversed(notes)):
        _write(figure, note, MARGIN, MARGIN - 4 + LINE * line, colour=GREY)
    return figure


def _flow(labels: Sequence[str]) -> list[tuple[str, float, float]]:
    """Each legend entry with how far across and down it goes."""
    placed, x, down = [], float(MARGIN), 0.0
    for label in labels:
        width = 40 + LETTER_WIDTH * width_in_letters(label)
        if x + width > WIDTH:
            x, down = MARGIN, down + LINE
        placed.append((label, x, down))
        x += width
    return placed


def _notes(data: ForecastData) -> list[str]:
    forecast, scenarios = data.forecast, min(len(data.forecast.scenarios), MOST_SCENARIOS)
    panels, groups = len(data.subjects) - bool(data.totals), len(data.series)
    about = [
        f"Dotted lines bound the {100 * forecast.level:g}% intervals."
        if scenarios <= MOST_BANDS
        else "No intervals shown."
    ]
    if data.outlook.sum_by:
        about.append(f"Each point is a {data.outlook.sum_by}'s sum.")
    if any("projected" in rows[0].driver_sources.values() for rows in forecast.scenarios.values()):
        about.append("Drivers that a scenario leaves out are projected.")
    if scenarios < len(forecast.scenarios):
        about.append(f"The first {scenarios} of {len(forecast.scenarios)} scenarios.")
    if panels < groups:
        about.append(f"The {panels} largest of {groups:,} series.")
    if len({tuple(row.value for row in rows) for rows in forecast.scenarios.values()}) < len(forecast.scenarios):
        about.append("Some scenarios give the same forecast, so their lines coincide.")
    notes = [" ".join(about), *(notice.message for notice in one_of_each_kind(forecast.warnings))]
    notes += [data.caption.byline] if data.caption.source else []
    lines = []
    for note in (fit_label(note, 3 * LETTERS) for note in notes):
        lines += textwrap.wrap(note, int(LETTERS * len(note) / width_in_letters(note)))
    return lines


def _write(
    figure: Figure, text: str, x: float, y: float, *, size: float = 12, weight: str = "normal", colour: str = INK
) -> None:
    figure.text(x / figure.bbox.width, y / figure.bbox.height, text, size=size, weight=weight, color=colour)
