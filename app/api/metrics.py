"""Prometheus metrics. Requests are counted by this process; the queue and the jobs are read from the database."""

from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from app.services.job_times import JobTimes
from app.services.predictors import Predictors
from app.services.queue.statistics import QueueStatistics

_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._requests = Histogram(
            "swarmcast_request_seconds",
            "Time to answer a request, other than a successful prediction.",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self.count_prediction = Histogram(
            "swarmcast_prediction_seconds", "Time to answer /predict.", buckets=_BUCKETS, registry=self._registry
        ).observe

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method if method in HTTPMethod.__members__ else "other", route, status).observe(seconds)

    def render(self, snapshot: "Snapshot") -> bytes:
        return generate_latest(self._registry) + generate_latest(snapshot)


@dataclass(frozen=True)
class Snapshot:
    """The state at one scrape. `jobs` is None while the database is down."""

    predictors: Predictors
    jobs: tuple[QueueStatistics, JobTimes] | None

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("swarmcast_loaded_models", "Models in this process's memory.", len(self.predictors))
        yield GaugeMetricFamily("swarmcast_loaded_model_bytes", "Their size.", self.predictors.nbytes)
        yield GaugeMetricFamily("swarmcast_database_up", "1 if the database answers.", self.jobs is not None)
        if self.jobs is None:
            return
        queue, times = self.jobs
        yield GaugeMetricFamily("swarmcast_queued_jobs", "Jobs that wait for a worker.", queue.queued)
        yield GaugeMetricFamily("swarmcast_running_jobs", "Jobs that a worker holds.", queue.running)
        yield GaugeMetricFamily(
            "swarmcast_oldest_queued_job_seconds", "The longest wait in the queue.", queue.oldest_wait_seconds
        )
        yield GaugeMetricFamily("swarmcast_workers", "Workers that are alive.", queue.workers)

        ended = GaugeMetricFamily("swarmcast_recent_jobs", "How the latest jobs ended.", labels=["status"])
        for status, count in times.counts.items():
            ended.add_metric([status], count)
        yield ended
        seconds = GaugeMetricFamily(
            "swarmcast_job_seconds", "Time that the latest successful jobs took.", labels=["stage", "percentile"]
        )
        for (stage, percentile), value in times.seconds.items():
            seconds.add_metric([stage, str(percentile)], value)
        yield seconds
