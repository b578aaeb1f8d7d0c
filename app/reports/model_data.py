"""Every number on a model's page. The page is drawn from this alone, and the API serves it as JSON."""

from app.reports.explanation import Explanation, explain_model
from app.reports.formatting import span
from app.reports.model_verdict import judge_model
from app.reports.series import Series, describe_series
from app.reports.verdict import Verdict
from app.services.provenance import Provenance, provenance_of
from models.core.errors import Notice
from models.core.schema import Frozen
from models.data.correlations import Correlations
from models.evaluation.scores import PredictedRow
from models.evaluation.splits import SchemeName
from models.network.fitting import Trace
from models.stored.model import Model, ModelCard

MOST_TRACES = 12


class ModelReport(Frozen):
    verdict: Verdict
    card: ModelCard
    example: Provenance | None
    """Set when the data is one of the bundled examples."""
    step: str | None
    """The unit of horizons, such as `3 years`."""
    n_series: int
    series: list[Series]
    """Empty without time. Of many series, those with the largest latest values."""
    fan_warnings: list[Notice]
    explanation: Explanation | None
    backtests: dict[SchemeName, list[PredictedRow]]
    """With true drivers. Of very many predictions, an even sample."""
    n_networks: int
    traces: list[Trace]
    """How the first few networks were found, the most telling first."""
    correlations: Correlations


def report_data(model: Model) -> ModelReport:
    series, fan_warnings = describe_series(model)
    traces = model.fitted.traces()
    return ModelReport(
        verdict=judge_model(model),
        card=model.card,
        example=provenance_of(model.card.data_sha256),
        step=span(model.timeline, 1) if model.timeline else None,
        n_series=len(model.group_labels),
        series=series,
        fan_warnings=fan_warnings,
        explanation=explain_model(model),
        backtests=model.backtests,
        n_networks=len(traces),
        traces=traces[:MOST_TRACES],
        correlations=model.correlations,
    )
