"""The workbook's own charts, which a reader can restyle or paste into a slide. They read the sheet "Chart data"."""

from collections.abc import Iterator
from heapq import nlargest
from typing import Any, NamedTuple

from app.reports.charts.canvas import FAINT, GREY, INK, PALETTE
from app.reports.charts.scenarios import MOST_BANDS, MOST_SCENARIOS
from app.reports.forecast.data import ForecastData, Subject
from app.reports.spreadsheet import Field, Spreadsheet, serial_of
from models.core.table import Cell

MOST_CHARTS = 4
_SHEET = "Chart data"
_WIDTH, _HEIGHT, _ROW_HEIGHT = 900, 380, 20  # pixels
_LABELS = {"color": GREY, "size": 9}


class _Trace(NamedTuple):
    name: str
    points: dict[Cell, float | None]
    line: dict[str, Any]
    in_legend: bool = True


def add_charts(spreadsheet: Spreadsheet, summary: Any, top: int, data: ForecastData) -> int:
    """The total's alone, or else the largest few series'. Returns the first row below them."""
    sheet, first = spreadsheet.add_sheet(_SHEET), 0
    subjects = data.subjects[:1] if data.totals else nlargest(MOST_CHARTS, data.subjects, key=_size)
    across = min(2, len(subjects))
    for at, subject in enumerate(subjects):
        traces = list(_traces(data, subject))
        times = list(dict.fromkeys(time for trace in traces for time in trace.points))
        fields = [Field(subject.name if data.model.card.group else data.title, times, "time")]
        columns = [[trace.points.get(time) for time in times] for trace in traces]
        fields += [Field(trace.name, cells, "amount", columns[0]) for trace, cells in zip(traces, columns, strict=True)]
        chart = _chart(spreadsheet, fields, traces, first, data.is_yearly)
        chart.set_y_axis(_amount_axis(data.target, fields))
        chart.set_size({"width": _WIDTH // across, "height": _HEIGHT})
        place = {"x_offset": at % across * _WIDTH // across, "y_offset": at // across * _HEIGHT, "object_position": 3}
        summary.insert_chart(top, 0, chart, place | {"description": f"{subject.name}: {data.title}"})
        first = spreadsheet.write_table(sheet, fields, first) + 1
    return top + -(-len(subjects) // across) * _HEIGHT // _ROW_HEIGHT + 1


def _size(subject: Subject) -> float:
    return max(abs(rows[0].value) for rows in subject.scenarios.values())


def _traces(data: ForecastData, subject: Subject) -> Iterator[_Trace]:
    """Each path starts from the last actual value, so that the lines join."""
    scenarios = list(subject.scenarios.items())[:MOST_SCENARIOS]
    history = subject.recent_history
    actual = list(zip(history.time, history.value, strict=True))
    if actual:
        yield _Trace("actual", dict(actual), {"color": INK, "width": 1.75})
    for (name, rows), colour in zip(scenarios, PALETTE, strict=False):
        for field in ("value", "lower", "upper") if len(scenarios) <= MOST_BANDS else ("value",):
            points = dict(actual[-1:]) | {row.time: getattr(row, field) for row in rows}
            if field == "value":
                yield _Trace(name, points, {"color": colour, "width": 2.25})
            else:
                line = {"color": colour, "width": 0.75, "dash_type": "dash"}
                yield _Trace(
                    f"{name}, {data.interval}" + " (upper)" * (field == "upper"), points, line, field == "lower"
                )


def _chart(spreadsheet: Spreadsheet, fields: list[Field], traces: list[_Trace], top: int, is_yearly: bool) -> Any:
    """Names are references to cells, since a chart would take some texts for formulas.

    The figures are given too, for viewers that draw a chart without reading its sheet.
    """
    times = [serial_of(time) for time in fields[0].cells]
    shown, bottom = fields[0].number_format, top + len(times)
    is_numbered = is_yearly and not any(isinstance(time, str) for time in fields[0].cells)  # perhaps unevenly spaced
    chart = spreadsheet.book.add_chart({"type": "scatter", "subtype": "straight"} if is_numbered else {"type": "line"})
    for column, (field, trace) in enumerate(zip(fields[1:], traces, strict=True), 1):
        chart.add_series(
            {
                "name": [_SHEET, top, column],
                "name_data": [field.title],
                "categories": [_SHEET, top + 1, 0, bottom, 0],
                "categories_data": times,
                "values": [_SHEET, top + 1, column, bottom, column],
                "values_data": field.cells,
                "line": trace.line,
                "marker": {"type": "circle" if len(trace.points) == 1 else "none"},
            }
        )
    font = {"color": INK, "size": 12}
    chart.set_title({"name": [_SHEET, top, 0], "data": [fields[0].title], "name_font": font})
    ends = {"min": times[0], "max": times[-1]} if is_numbered and len(times) > 1 else {}
    axis = {"num_format": shown, "num_font": _LABELS, "line": {"color": GREY}, "label_position": "low"}
    chart.set_x_axis(axis | ends | {"date_axis": shown != "General"})
    hidden = [at for at, trace in enumerate(traces) if not trace.in_legend]
    chart.set_legend({"position": "bottom", "font": _LABELS, "delete_series": hidden})
    chart.set_chartarea({"border": {"none": True}})
    return chart


def _amount_axis(target: str, fields: list[Field]) -> dict[str, Any]:
    return {
        "name": target.replace("!", "\N{WORD JOINER}!\N{WORD JOINER}"),  # `a!B1` would be read as a reference
        "name_font": _LABELS | {"bold": False},
        "num_font": _LABELS,
        "num_format": "#,##0" if fields[1].number_format == "#,##0" else "General",
        "line": {"none": True},
        "major_gridlines": {"visible": True, "line": {"color": FAINT}},
    }
