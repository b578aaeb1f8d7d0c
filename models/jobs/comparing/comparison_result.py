"""What a comparison reports."""

from pydantic import Field, JsonValue

from models.core.errors import Notice
from models.core.schema import Frozen
from models.data.correlations import Correlations
from models.evaluation.agreement import Agreement
from models.evaluation.metrics import Metrics, RankingMetric
from models.evaluation.scores import ScoredRow
from models.evaluation.splits import SchemeName
from models.spec import MethodName


class Spread(Frozen):
    """One metric over the seeds."""

    median: float
    p10: float
    p90: float
    minimum: float
    maximum: float
    deviation: float


class DriverVote(Frozen):
    driver: str
    miv: float
    """The mean over all fits."""
    share: float
    kept_share: float
    """The share of fits whose screening kept it."""


class FoldScore(Frozen):
    """Medians over the seeds."""

    n: int
    mape: float | None
    rmse: float | None


class SubsetFit(Frozen):
    """A network's fit to some of the rows that its trainer was given."""

    name: str
    """`training`, `validation`, `test` or `all`."""
    r: float | None
    """The correlation of fitted and actual values."""
    metrics: Metrics
    actual: list[float]
    fitted: list[float]


class Standing(Frozen):
    rank: int
    """Equal scores share one."""
    label: str
    method: MethodName
    settings: dict[str, JsonValue]
    repeats: int
    """One, where the seed changes nothing."""
    failures: int
    """Repeats that gave no finite prediction for some row. They rank last and count in no spread."""
    metrics: dict[str, Spread | None]
    scores: list[float | None]
    """The ranking metric, seed by seed."""
    seconds: float
    """Processor time for one repeat, over all its splits."""
    evaluations: int
    """Fitness evaluations for one network."""
    hidden: int | None
    """The commonest number of hidden nodes."""
    predicted: list[float | None]
    """The median over seeds, for each of the ranking's `rows`."""
    errors: list[float | None]
    """Predicted less actual."""
    agreement: Agreement | None
    search_curve: list[float] | None
    """The median over seeds of the swarm's best fitness, on the last split."""
    training_curve: list[float] | None
    drivers: list[DriverVote]
    """For methods that screen."""
    by_fold: list[FoldScore] = Field(default=[])
    """In a cross-validation."""
    training_fit: list[SubsetFit] = Field(default=[])
    """For a network that follows a paper: that of its median seed, on the last split."""


class Margin(Frozen):
    leader: str
    runner_up: str
    margin: float
    """Between their medians, in the ranking metric."""
    noise: float | None
    """The 95% allowance for chance in the scored rows and the seeds. Null with a single scored time."""
    exceeds_noise: bool


class Ranking(Frozen):
    title: str
    scheme: SchemeName
    description: str
    metric: RankingMetric
    candidates: list[Standing]
    """Best first."""
    lead: Margin | None
    baselines: dict[str, Metrics]
    rows: list[ScoredRow]


class Comparison(Ranking):
    studies: list[Ranking]
    """A paper's side tables."""
    target: str
    time: str | None
    group: str | None
    correlations: Correlations
    warnings: list[Notice]
    spec: dict[str, JsonValue]
    seed: int
    data_sha256: str
    swarmcast_version: str
