from datetime import datetime
from typing import Any

from swarmcast.client.replies.base import Notice, Reply


class Metrics(Reply):
    n: int
    mse: float | None
    rmse: float | None
    mae: float | None
    mape: float | None
    """A fraction: 0.02 is 2%."""
    r2: float | None
    pearson_r2: float | None
    undefined: dict[str, str]
    """Why each metric that is None is so."""


class Scores(Reply):
    true_drivers: Metrics
    """Given the drivers' real values in the scored rows."""
    projected_drivers: Metrics | None
    """Given only what was known at the origin, as in a real forecast."""


class Evaluation(Scores):
    scheme: str
    description: str
    metric: str
    baselines: dict[str, Scores]


class Impact(Reply):
    driver: str
    miv: float
    share: float
    used: bool
    kept_share: float


class ModelSummary(Reply):
    id: str
    name: str | None
    version: int | None
    current: bool
    """Whether this version answers to the bare name."""
    pinned: bool
    method: str
    target: str
    job_id: str | None
    dataset_id: str | None
    created_at: datetime


class Model(ModelSummary):
    form: str
    time: str | None
    group: str | None
    features: list[str]
    """The drivers that a prediction needs."""
    n_rows: int
    metrics: Metrics
    """Out of sample and with true drivers, from the first of `evaluations`."""
    evaluations: list[Evaluation]
    impacts: list[Impact]
    warnings: list[Notice]
    spec: dict[str, Any]
    settings: dict[str, Any]
    seed: int
    data_sha256: str
