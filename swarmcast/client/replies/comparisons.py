from typing import Any

from swarmcast.client.replies.base import Notice, Reply
from swarmcast.client.replies.models import Metrics


class Spread(Reply):
    """One metric over the seeds."""

    median: float
    p10: float
    p90: float
    minimum: float
    maximum: float
    deviation: float


class Standing(Reply):
    rank: int
    label: str
    method: str
    settings: dict[str, Any]
    repeats: int
    failures: int
    metrics: dict[str, Spread | None]
    scores: list[float | None]
    """The ranking's metric, seed by seed."""
    seconds: float
    predicted: list[float | None]


class Margin(Reply):
    leader: str
    runner_up: str
    margin: float
    noise: float | None
    exceeds_noise: bool


class Ranking(Reply):
    title: str
    description: str
    metric: str
    candidates: list[Standing]
    """Best first."""
    lead: Margin | None
    baselines: dict[str, Metrics]


class Comparison(Ranking):
    job_id: str
    studies: list[Ranking]
    """A paper's side tables."""
    target: str
    warnings: list[Notice]
    spec: dict[str, Any]
    seed: int
    data_sha256: str
