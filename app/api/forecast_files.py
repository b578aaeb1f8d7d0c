"""A forecast as a file."""

from fastapi import Response

from app.api.replies import answer_headers, file_reply, file_stem
from app.api.schemas.predictions import ForecastRequest
from app.reports import rendering
from app.reports.caption import Caption
from app.reports.forecast.columns import as_one_table
from app.services.captions import model_source
from app.services.predictors import Served
from app.tables.writing import write_csv
from models.serving.outlook import ScenarioForecasts

DRAWN = ("svg", "png", "xlsx", "html")
"""These need matplotlib, and so a helper process."""


def forecast_file(served: Served, asked: ForecastRequest, found: ScenarioForecasts, format: str) -> Response:
    warnings = found.warnings
    if format in DRAWN:
        source = model_source(served.entry) + [("Scenario table", asked.scenario_table or "")] * bool(
            asked.scenario_table
        )
        caption = Caption(asked.title, asked.units, source)
        content, notices = rendering.forecast_file(served.predictor, asked, found, caption, format)
        warnings = [*warnings, *notices]
    else:
        content = write_csv(as_one_table(found))
    return file_reply(content, f"{file_stem(served.entry)}-forecast", format, answer_headers(served.entry, warnings))
