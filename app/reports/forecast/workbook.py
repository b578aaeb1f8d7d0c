"""A forecast as an Excel workbook: a summary with charts, then one tidy table to a sheet."""

from collections.abc import Iterator
from typing import Any

from app.reports.charts.canvas import GREY
from app.reports.forecast.assumptions import about_the_model, assumptions_of, request_of
from app.reports.forecast.columns import Columns, Rows, entries_of, fields_of
from app.reports.forecast.data import ForecastData
from app.reports.forecast.native_charts import add_charts
from app.reports.forecast.summary import endings_of, headline_of
from app.reports.formatting import counted
from app.reports.spreadsheet import Field, Spreadsheet
from app.tables.limits import MAX_CELL_CHARACTERS
from models.core.table import Cell

_SUMMARY_COLUMNS, _SUMMARY_LETTERS = 10, 120


def render_workbook(data: ForecastData) -> bytes:
    with Spreadsheet(data.title) as spreadsheet:
        _fill(spreadsheet, data)
    return spreadsheet.content


def _fill(spreadsheet: Spreadsheet, data: ForecastData) -> None:
    summary = spreadsheet.add_sheet("Summary")
    summary.hide_gridlines(2)
    summary.set_portrait()
    lines: list[tuple[str, dict[str, Any]]] = [
        (data.title, {"bold": True, "font_size": 16}),
        (data.caption.byline, {"font_color": GREY, "font_size": 9}),
        (headline_of(data), {"font_size": 12}),
    ]
    if count := len(data.forecast.warnings) + len(data.model_warnings):
        lines.append((f"Read the sheet Warnings, which has {counted(count, 'warning')}.", {"font_color": "#9a5410"}))
    if (shown := len(data.subjects) - bool(data.totals)) < len(data.series):
        lines.append((f"This sheet shows the {shown} largest of {len(data.series):,} series.", {}))
    for row, (text, style) in enumerate(lines):
        spreadsheet.write_line(summary, row, text, across=_SUMMARY_COLUMNS, letters=_SUMMARY_LETTERS, **style)
    for name, fields in _tables(data):
        if fields and fields[0].cells:
            spreadsheet.add_table(name, fields)
    top = add_charts(spreadsheet, summary, len(lines) + 1, data)
    spreadsheet.write_table(summary, _endings(data), top)


def _tables(data: ForecastData) -> Iterator[tuple[str, list[Field]]]:
    scenarios = data.forecast.scenarios
    columns = fields_of(scenarios)
    keys = _keys(data, columns)
    yield "Forecast", keys + _estimates(data, columns, data.target)
    for name, part, title in (
        ("Totals", data.totals, f"Total {data.target}"),
        ("Differences", data.differences, f"{data.target} less “{data.outlook.against}”"),
    ):
        columns = fields_of(part)
        yield name, _keys(data, columns) + _estimates(data, columns, title)
    if drivers := entries_of(scenarios, "drivers"):
        sources = entries_of(scenarios, "driver_sources")
        values = [_values(data, name, cells) for name, cells in drivers.items()]
        yield "Drivers", keys + values + [Field(f"{name}: source", cells) for name, cells in sources.items()]
    yield "Contributions", _contributions(data)
    yield "History", _history(data)
    yield "Assumptions", _assumptions(data)
    notices = [("Forecast", each) for each in data.forecast.warnings] + [
        ("Model", each) for each in data.model_warnings
    ]
    yield (
        "Warnings",
        [
            Field("About", [about for about, _ in notices]),
            Field("Warning", [notice.message for _, notice in notices], "prose"),
            Field("Code", [notice.code for _, notice in notices]),
        ],
    )


def _keys(data: ForecastData, columns: Columns) -> list[Field]:
    """The history has no scenario, and is never summed."""
    card = data.model.card
    scenario = [Field("Scenario", columns["scenario"])] if "scenario" in columns else []
    total = data.total_name
    groups = [total if group is None else group for group in columns.get("group", ())]
    return [
        *scenario,
        *[Field(card.group or "", groups)] * bool(groups),
        Field((scenario and data.outlook.sum_by) or card.time or "", columns["time"], "time"),
    ]


def _estimates(data: ForecastData, columns: Columns, title: str) -> list[Field]:
    titles = {"value": title, "lower": f"Lower, {data.interval}", "upper": f"Upper, {data.interval}"}
    titles |= {"actual": "Of which actual"} if "actual" in columns else {}
    fields = [Field(title, columns[name], "amount", columns["value"]) for name, title in titles.items()]
    return fields + ([Field(data.per_1000, columns["per_1000"], "amount")] if "per_1000" in columns else [])


def _contributions(data: ForecastData) -> list[Field]:
    """Each series' rows, then the total's."""
    if not data.outlook.explain:
        return []
    rows: Rows = {name: [*path, *data.totals.get(name, ())] for name, path in data.forecast.scenarios.items()}
    parts = entries_of(rows, "contributions")
    sums = [sum(row.contributions.values()) for path in rows.values() for row in path]
    amounts = [*parts.items(), ("Change from the last actual value", sums)]
    return _keys(data, fields_of(rows)) + [Field(name, cells, "amount", sums) for name, cells in amounts]


def _history(data: ForecastData) -> list[Field]:
    """The training rows of the series in the forecast."""
    model, panel = data.model, data.predictor.history
    assert model.timeline
    rows = [row for row, number in enumerate(model.history.group) if model.group_labels[number] in data.series]
    steps = panel.time[rows].tolist()
    labels = {step: model.timeline.label(step) for step in set(steps)}
    columns: Columns = {"time": [labels[step] for step in steps]}
    if model.card.group:
        columns["group"] = [model.group_labels[model.history.group[row]] for row in rows]
    values = zip((model.card.target, *model.card.features), (panel.target, *panel.drivers.T), strict=True)
    return _keys(data, columns) + [_values(data, name, cells[rows].tolist()) for name, cells in values]


def _values(data: ForecastData, column: str, cells: list[Cell]) -> Field:
    """A model's history holds a text driver as the numbers of its labels."""
    if labels := dict[Cell, str](enumerate(data.model.card.categories.get(column, ()))):
        return Field(column, [labels.get(cell, cell) for cell in cells])
    return Field(data.caption.with_unit(column), cells, "amount")


def _assumptions(data: ForecastData) -> list[Field]:
    card, request = data.model.card, request_of(data)
    general = [
        *((finding.topic, finding.text) for finding in about_the_model(data)),
        *data.caption.source,
        ("Data SHA-256", card.data_sha256),
        ("Trained with", f"swarmcast {card.swarmcast_version}, seed {card.seed}"),
        ("Request", request if len(request) <= MAX_CELL_CHARACTERS else "Too long for a cell."),
    ]
    scenario, topic, text = zip(*assumptions_of(data), *(("All", *row) for row in general), strict=True)
    return [Field("Scenario", scenario), Field("Topic", topic), Field("Assumption", text, "prose")]


def _endings(data: ForecastData) -> list[Field]:
    card, endings = data.model.card, endings_of(data)
    ends = {name: [getattr(each.end, name) for each in endings] for name in ("time", "value", "lower", "upper")}
    ends["per_1000"] = [getattr(each.end, "per_1000", None) for each in endings]
    fields = [
        Field(card.group or "", [each.subject if card.group else None for each in endings]),
        Field("Scenario", [each.scenario for each in endings]),
        Field("Last actual", [each.last_time for each in endings], "time"),
        Field("Its value", [each.last_actual for each in endings], "amount"),
        Field("Forecast for", ends["time"], "time"),
        *_estimates(data, ends, data.target),
        Field("Change", [each.change for each in endings], "share"),
    ]
    return [field for field in fields if any(cell is not None for cell in field.cells)]
