"""The service's replies and requests. `python -m scripts.client_schemas` writes this file: do not edit it."""

# ruff: noqa
# fmt: off
# mypy: disable-error-code="assignment"

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Required, TypedDict

from swarmcast.client.reply import Reply


class ExampleView(Reply):
    name: str
    title: str
    source: str
    units: dict[str, str]
    synthetic: bool
    spec: dict[str, Any]
    predict_rows: list[dict[str, int | float | str | None]]


class Heading(Reply):
    name: str
    type: str
    percent: str | None = None
    spelling: str | None = None


class SkippedRows(Reply):
    first: int
    last: int
    reason: str


class HowRead(Reply):
    format: str
    sheet: str | None = None
    sheets: list[str] = []
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str
    day_first: bool | None = None
    header_row: int | None = None
    header_rows: int
    n_skipped_rows: int
    skipped_rows: list[SkippedRows] = []
    reshaping: list[str] = []


class Notice(Reply):
    code: str
    message: str


class DatasetView(Reply):
    id: str
    name: str | None
    sha256: str
    n_rows: int
    columns: list[Heading]
    how: HowRead | None
    warnings: list[Notice]
    created_at: datetime


class NewDataset(DatasetView):
    preview: list[dict[str, int | float | str | None]]


class LoadedExample(NewDataset):
    example: ExampleView


class DryRun(NewDataset):
    id: None = None
    created_at: None = None


class JobError(Reply):
    code: str
    message: str
    rows: list[int]
    columns: list[str]


class JobView(Reply):
    id: str
    kind: str
    name: str | None
    dataset_id: str | None
    status: str
    phase: str | None
    progress: float
    attempt: int
    model_id: str | None
    report_url: str | None = None
    error: JobError | None
    warnings: list[Notice]
    spec: dict[str, Any]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Spread(Reply):
    median: float
    p10: float
    p90: float
    minimum: float
    maximum: float
    deviation: float


class Agreement(Reply):
    n: int
    bias: float
    deviation: float
    lower: float
    upper: float
    outside: int
    can_fall_outside: bool


class DriverVote(Reply):
    driver: str
    miv: float
    share: float
    kept_share: float


class FoldScore(Reply):
    n: int
    mape: float | None
    rmse: float | None


class Metrics(Reply):
    n: int
    mse: float | None = None
    rmse: float | None = None
    mae: float | None = None
    mape: float | None = None
    wape: float | None = None
    mase: float | None = None
    r2: float | None = None
    pearson_r2: float | None = None
    undefined: dict[str, str]


class SubsetFit(Reply):
    name: str
    r: float | None
    metrics: Metrics
    actual: list[float]
    fitted: list[float]


class Standing(Reply):
    rank: int
    label: str
    method: str
    settings: dict[str, Any]
    repeats: int
    failures: int
    metrics: dict[str, Spread | None]
    scores: list[float | None]
    seconds: float
    evaluations: int
    hidden: int | None
    predicted: list[float | None]
    errors: list[float | None]
    agreement: Agreement | None
    search_curve: list[float] | None
    training_curve: list[float] | None
    drivers: list[DriverVote]
    by_fold: list[FoldScore] = []
    training_fit: list[SubsetFit] = []


class Margin(Reply):
    leader: str
    runner_up: str
    margin: float
    noise: float | None
    exceeds_noise: bool


class ScoredRow(Reply):
    row: int
    time: int | float | str | None
    group: int | float | str | None
    split: int
    horizon: int | None
    actual: float


class Ranking(Reply):
    title: str
    scheme: str
    description: str
    metric: str
    candidates: list[Standing]
    lead: Margin | None
    baselines: dict[str, Metrics]
    rows: list[ScoredRow]


class Pair(Reply):
    first: str
    second: str
    r: float


class Correlations(Reply):
    names: list[str]
    matrix: list[list[float | None]]
    threshold: float
    strong_pairs: list[Pair]


class Comparison(Ranking):
    studies: list[Ranking]
    target: str
    time: str | None
    group: str | None
    correlations: Correlations
    warnings: list[Notice]
    spec: dict[str, Any]
    seed: int
    data_sha256: str
    swarmcast_version: str


class Scores(Reply):
    true_drivers: Metrics
    projected_drivers: Metrics | None


class HorizonErrors(Reply):
    horizon: int
    n: int
    true_drivers: float | None
    projected_drivers: float | None
    baselines: dict[str, float | None]


class SplitFit(Reply):
    rows: int
    features: list[str]
    hidden: int | None


class Evaluation(Scores):
    scheme: str
    description: str
    metric: str
    baselines: dict[str, Scores]
    by_horizon: list[HorizonErrors]
    fits: list[SplitFit]
    agreement: Agreement | None


class Member(Reply):
    name: str
    weight: float


class Impact(Reply):
    driver: str
    miv: float
    share: float
    used: bool
    kept_share: float
    fits: int
    sign_flips: bool


class ElasticityRange(Reply):
    value: float
    lower: float
    upper: float


class StatedElasticity(Reply):
    elasticity: float
    sd: float


class Elasticity(Reply):
    driver: str
    role: str
    short_run: ElasticityRange
    long_run: ElasticityRange
    prior: StatedElasticity | None
    decided_by: str
    can_tell: bool
    stated: bool


class EventEffect(Reply):
    name: str
    source: str
    effect_pct: float
    by_group: dict[str, float]
    periods: list[list[int | float | str | None]]
    groups: list[int | float | str | None] | None


class Shock(Reply):
    kind: str
    group: int | float | str | None
    start: int | float | str | None
    end: int | float | str | None
    settled: bool
    depth_pct: float
    lasting_pct: float


class SeasonalEffect(Reply):
    label: str
    effect_pct: list[float]


class Seasonality(Reply):
    series: int
    groups: list[int | float | str | None]
    cycle: list[SeasonalEffect]
    year: list[SeasonalEffect]
    calendar: list[SeasonalEffect]
    drivers: list[str]


class ModelCard(Reply):
    method: str
    form: str
    target: str
    time: str | None
    group: str | None
    features: list[str]
    n_rows: int
    metrics: Metrics
    evaluations: list[Evaluation]
    members: list[Member]
    impacts: list[Impact]
    elasticities: list[Elasticity] = []
    coefficients: dict[str, float] = {}
    categories: dict[str, list[str]] = {}
    events: list[EventEffect] = []
    shocks: list[Shock] = []
    season: Seasonality | None = None
    hidden: int | None
    hidden_search: dict[int, float]
    warnings: list[Notice]
    spec: dict[str, Any]
    settings: dict[str, Any]
    seed: int
    data_sha256: str
    swarmcast_version: str


class ModelSummary(Reply):
    id: str
    name: str | None
    version: int | None
    current: bool
    pinned: bool
    newest_version: int | None
    method: str
    target: str
    job_id: str | None
    dataset_id: str | None
    dataset_name: str | None
    created_at: datetime


class ModelView(ModelCard, ModelSummary):
    pass


class Answer(Reply):
    model_id: str
    model_name: str | None
    model_version: int | None


class Prediction(Reply):
    time: int | float | str | None = None
    group: int | float | str | None = None
    value: float
    lower: float
    upper: float


class PredictedRows(Answer):
    level: float
    predictions: list[Prediction]
    warnings: list[Notice]


class PredictionColumns(Reply):
    time: list[int | float | str | None] = []
    group: list[int | float | str | None] = []
    value: list[float]
    lower: list[float]
    upper: list[float]


class PredictedColumns(Answer):
    level: float
    columns: PredictionColumns
    warnings: list[Notice]


class ForecastRow(Reply):
    time: int | float | str | None
    group: int | float | str | None = None
    value: float
    lower: float
    upper: float
    actual: float | None = None
    drivers: dict[str, float | str]
    driver_sources: dict[str, str]
    per_1000: float | None = None
    contributions: dict[str, float] | None = None


class TotalRow(Reply):
    time: int | float | str | None
    value: float
    lower: float
    upper: float
    actual: float | None = None
    per_1000: float | None = None
    contributions: dict[str, float] | None = None


class DifferenceRow(Reply):
    time: int | float | str | None
    group: int | float | str | None = None
    value: float
    lower: float
    upper: float


class ScenarioForecasts(Reply):
    level: float
    scenarios: dict[str, list[ForecastRow]]
    totals: dict[str, list[TotalRow]] | None = None
    differences: dict[str, list[DifferenceRow]] | None = None
    warnings: list[Notice]


class ForecastReply(ScenarioForecasts, Answer):
    pass


class Term(Reply):
    index: str
    weight: Decimal
    change_pct: Decimal
    contribution_pct: Decimal


class FareAdjustment(Reply):
    terms: list[Term]
    constant_pct: Decimal
    formula_pct: Decimal
    allowed_pct: Decimal
    applied_pct: Decimal
    rounding_pct: Decimal
    limited_by: str | None
    carried_pct: Decimal
    new_fare: Decimal


class CrossCheck(Answer):
    level: float
    value: float
    lower: float
    upper: float
    gap: float
    gap_pct: float
    formula_inside_interval: bool
    warnings: list[Notice]


class FareReply(FareAdjustment):
    model: CrossCheck | None


class Estimate(Reply):
    value: float
    lower: float
    upper: float


class FareElasticity(Estimate):
    source: str
    long_run: float | None


class FareOption(Reply):
    change_pct: float
    fare: float
    riders: Estimate
    revenue: Estimate
    riders_change: Estimate
    revenue_change: Estimate


class FarePlan(Reply):
    level: float
    fare: str
    current_fare: float
    start: int | float | str | None
    until: int | float | str | None
    elasticity: FareElasticity
    options: list[FareOption]
    solution: FareOption | None
    warnings: list[Notice]


class FarePlanReply(FarePlan, Answer):
    pass


class Record(Reply):
    trained_until: int | float | str | None
    metrics: Metrics
    bias: float
    bias_pct: float | None
    coverage: float


class TrackedRow(Reply):
    time: int | float | str | None
    group: int | float | str | None = None
    horizon: int
    actual: float
    value: float
    lower: float
    upper: float


class Tracking(Record):
    level: float
    projected_drivers: Metrics
    baselines: dict[str, Metrics]
    rows: list[TrackedRow]
    warnings: list[Notice]


class VersionRecord(Record, Answer):
    pass


class TrackingReply(Tracking, Answer):
    versions: list[VersionRecord]


class Readiness(Reply):
    ready: bool
    database: bool
    broker: bool
    workers: int | None
    warnings: list[Notice]


class SessionView(Reply):
    needs_key: bool


class JoinRequest(TypedDict, total=False):
    on: Required[Sequence[Any]]
    how: str | None
    rename_left: Mapping[Any, Any] | None
    rename_right: Mapping[Any, Any] | None
    left: Required[str]
    right: Required[str]


class AppendRequest(TypedDict, total=False):
    rename: Mapping[Any, Any] | None
    repeated: str | None
    datasets: Required[Sequence[Any]]
    rows: Sequence[Any] | None


class JobRequest(TypedDict, total=False):
    method: str | None
    preset: str | None
    form: str | None
    network: Mapping[Any, Any] | None
    swarm: Mapping[Any, Any] | None
    training: Mapping[Any, Any] | None
    changes: Mapping[Any, Any] | None
    miv: Mapping[Any, Any] | None
    svr: Mapping[Any, Any] | None
    gompertz: Mapping[Any, Any] | None
    rule: Mapping[Any, Any] | None
    indices: str | None
    events: Sequence[Any] | None
    season: bool | int | None
    holidays: str | None
    effects: Mapping[Any, Any] | None
    per: str | None
    floor: float | None
    ceiling: float | None
    target: Required[str]
    time: str | Sequence[Any] | None
    group: str | None
    features: Sequence[Any] | None
    filter: Mapping[Any, Any] | None
    holdout: int | None
    horizon: int | None
    folds: int | None
    seed: int | None
    candidates: Sequence[Any] | None
    repeats: int | None


class ForecastRequest(TypedDict, total=False):
    until: int | float | str | date | None
    rounds: int | None
    groups: Sequence[Any] | None
    level: float | None
    scenarios: Mapping[Any, Any] | None
    totals: bool | None
    sum_by: str | None
    year_start: int | None
    against: str | None
    explain: bool | None
    scenario_table: str | None
    title: str | None
    units: str | Mapping[Any, Any] | None


class FareRequest(TypedDict, total=False):
    rule: Required[Mapping[Any, Any]]
    fare: Required[Decimal | float | str]
    changes_pct: Required[Mapping[Any, Any]]
    carried_pct: Decimal | float | str | None
    cap_pct: Decimal | float | str | None
    floor_pct: Decimal | float | str | None
    granted_pct: Decimal | float | str | None
    level: float | None


class FarePlanRequest(TypedDict, total=False):
    until: int | float | str | date | None
    rounds: int | None
    groups: Sequence[Any] | None
    level: float | None
    fare: Required[str]
    changes_pct: Required[Sequence[Any]]
    start: int | float | str | date | None
    revenue_target: float | None
    elasticity: float | None
    elasticity_sd: float | None
    current_fare: float | None
    drivers: Mapping[Any, Any] | None
