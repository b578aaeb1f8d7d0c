"""A forecast's scenarios as one SVG file that can stand alone on a slide."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from app.reports.charts.canvas import GREY, INK, LETTER_WIDTH, PALETTE, drawing, new_figure, place, to_svg
from app.reports.charts.history import columns_for, draw_history
from app.reports.charts.scales import amount_axis, floats, positions, time_axis
from app.reports.formatting import fit_label, number, width_in_letters
from app.reports.series import Line, by_group, largest_series, one_of_each_kind, recent_history
from app.services.provenance import SYNTHETIC, provenance_of, with_unit
from models.serving.outlook import Forecast, ForecastRow
from models.stored.model import Model

WIDTH, MARGIN, LINE = 920, 20, 19
LETTERS = (WIDTH - 2 * MARGIN) / LETTER_WIDTH
MOST_SCENARIOS = 12
MOST_BANDS = 4  # more than these hide each other
SHADE = "#f1f4f8"


def render_forecast_chart(model: Model, forecast: Forecast) -> str:
    card, example = model.card, provenance_of(model.card.data_sha256)
    scenarios = {name: by_group(rows) for name, rows in list(forecast.scenarios.items())[:MOST_SCENARIOS]}
    groups = next(iter(scenarios.values()))
    numbers = {label: number for number, label in enumerate(model.group_labels)}
    shown = largest_series(model, (numbers[label] for label in groups))
    columns = columns_for(len(shown))
    cell_width, cell_height = (WIDTH - 2 * MARGIN) / columns, {1: 380, 2: 280, 3: 250}.get(columns, 170)

    labels = [fit_label(name, 36) for name in scenarios]
    if len(groups) == 1:
        ends = [next(iter(each.values()))[-1] for each in scenarios.values()]
        labels = [f"{label}: {number(end.value)} in {end.time}" for label, end in zip(labels, ends, strict=True)]
    legend = _flow(["actual", *labels])
    notes = _notes(forecast, len(scenarios), len(shown), len(groups))
    top = 56 + legend[-1][2] + LINE
    height = top + math.ceil(len(shown) / columns) * cell_height + LINE * len(notes) + MARGIN
    synthetic = "Synthetic data: " if SYNTHETIC in card.warnings else ""
    title = fit_label(f"{synthetic}{with_unit(card.target, example)}, forecast by {card.method}", 0.62 * LETTERS)

    with drawing():
        figure = new_figure(WIDTH, height)
        _write(figure, title, MARGIN, height - 32, size=17, weight="bold")
        for (label, x, down), colour in zip(legend, (INK, *PALETTE), strict=False):
            y = height - 58 - down
            figure.add_artist(Line2D([x, x + 18], [y + 4, y + 4], color=colour, transform=None, linewidth=2.4))
            _write(figure, label, x + 24, y)
        for at, series in enumerate(shown):
            group, axes = model.group_labels[series], figure.add_axes((0, 0, 1, 1))
            paths = [each[group] for each in scenarios.values()]
            _draw(axes, recent_history(model, series, max(40, 3 * len(paths[0]))), paths, columns)
            x, y = MARGIN + at % columns * cell_width, height - top - (at // columns + 1) * cell_height
            place(axes, (x, y + 6, cell_width, cell_height - (32 if card.group else 6)), right=24)
            if card.group:
                name = fit_label(group, 0.85 * cell_width / LETTER_WIDTH)
                _write(figure, name, x, y + cell_height - 16, weight="bold")
        for line, note in enumerate(reversed(notes)):
            _write(figure, note, MARGIN, MARGIN - 4 + LINE * line, colour=GREY)
        return to_svg(figure, title)


def _draw(axes: Axes, history: Line, paths: Sequence[Sequence[ForecastRow]], columns: int) -> None:
    weight, start = 1 if columns < 3 else 0.75, history.value[-1]
    times = history.time[-1:] + [row.time for row in paths[0]]
    x = positions(times)
    for rows, colour in zip(paths, PALETTE, strict=False):
        if len(paths) <= MOST_BANDS:
            lower, upper = floats([start, *(row.lower for row in rows)]), floats([start, *(row.upper for row in rows)])
            # One opaque tint, since tints of several colours turn to mud where they overlap.
            axes.fill_between(x, lower, upper, color=SHADE, linewidth=0, zorder=0)
            axes.plot(x, lower, x, upper, color=colour, linewidth=0.9, linestyle=":")
        axes.plot(x, floats([start, *(row.value for row in rows)]), color=colour, linewidth=2.2 * weight)
    draw_history(axes, history, weight)
    time_axis(axes, history.time + times, WIDTH / columns)
    amount_axis(axes.yaxis, ticks=7 if columns < 4 else 3)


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


def _notes(forecast: Forecast, scenarios: int, panels: int, groups: int) -> list[str]:
    about = [
        f"Dotted lines bound the {100 * forecast.level:g}% intervals."
        if scenarios <= MOST_BANDS
        else "No intervals shown."
    ]
    if any("projected" in rows[0].driver_sources.values() for rows in forecast.scenarios.values()):
        about.append("Drivers that a scenario leaves out are projected.")
    if scenarios < len(forecast.scenarios):
        about.append(f"The first {scenarios} of {len(forecast.scenarios)} scenarios.")
    if panels < groups:
        about.append(f"The {panels} largest of {groups:,} series.")
    if len({tuple(row.value for row in rows) for rows in forecast.scenarios.values()}) < len(forecast.scenarios):
        about.append("Some scenarios give the same forecast, so their lines coincide.")
    notes = [" ".join(about), *(notice.message for notice in one_of_each_kind(forecast.warnings))]
    lines = []
    for note in (fit_label(note, 3 * LETTERS) for note in notes):
        lines += textwrap.wrap(note, int(LETTERS * len(note) / width_in_letters(note)))
    return lines


def _write(
    figure: Figure, text: str, x: float, y: float, *, size: float = 12, weight: str = "normal", colour: str = INK
) -> None:
    figure.text(x / figure.bbox.width, y / figure.bbox.height, text, size=size, weight=weight, color=colour)
