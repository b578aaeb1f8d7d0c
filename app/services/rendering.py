"""Pages and charts from stored JSON. These run in a helper process: the API's own never imports matplotlib."""

from app.reports.model_data import report_data
from models.jobs.comparing.comparison_result import Comparison
from models.serving.outlook import Forecast
from models.stored.model import Model, load_model


def model_report(document: bytes) -> str:
    from app.reports.model_report import render_model_report

    return render_model_report(load_model(document))


def model_report_json(document: bytes) -> bytes:
    return report_data(load_model(document)).model_dump_json().encode()


def comparison_report(result: bytes) -> str:
    from app.reports.comparison_report import render_comparison_report

    return render_comparison_report(Comparison.model_validate_json(result))


def forecast_chart(model: Model, forecast: Forecast) -> str:
    from app.reports.forecast_chart import render_forecast_chart

    return render_forecast_chart(model, forecast)
