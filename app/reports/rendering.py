"""Pages and charts from stored JSON. These run in a helper process: the API's own never imports matplotlib."""

from app.reports.caption import Caption
from app.reports.model_data import report_data
from models.core.errors import Notice
from models.jobs.comparing.comparison_result import Comparison
from models.serving.outlook import Outlook, ScenarioForecasts
from models.serving.prediction import Predictor
from models.stored.model import load_model


def model_report(document: bytes, caption: Caption) -> str:
    from app.reports.model_report import render_model_report

    return render_model_report(load_model(document), caption)


def model_report_json(document: bytes) -> bytes:
    return report_data(load_model(document)).model_dump_json().encode()


def comparison_report(result: bytes, caption: Caption) -> str:
    from app.reports.comparison_report import render_comparison_report

    return render_comparison_report(Comparison.model_validate_json(result), caption)


def forecast_file(
    predictor: Predictor, outlook: Outlook, forecast: ScenarioForecasts, caption: Caption, format: str
) -> tuple[bytes | str, list[Notice]]:
    """The file, and any warnings about the file itself."""
    from app.reports.forecast import page, picture, workbook
    from app.reports.forecast.data import ForecastData

    model, card = predictor.model, predictor.card
    caption = caption.for_columns(card.target, [*card.features, *model.unused_columns], card.data_sha256)
    data = ForecastData(predictor, outlook, forecast, caption)
    if format == "png":
        return picture.render_png(data)
    if format == "xlsx":
        return workbook.render_workbook(data), []
    return picture.render_svg(data) if format == "svg" else page.render_forecast_page(data), []
