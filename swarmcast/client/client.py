"""The client's main verbs. Listing and housekeeping are under `.datasets`, `.jobs` and `.models`."""

import json
import os
import time
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Self, Unpack

from swarmcast.client import predicting
from swarmcast.client.connection import Connection
from swarmcast.client.datasets import DatasetRef, Datasets
from swarmcast.client.encoding import given, plain
from swarmcast.client.errors import ServiceError, SwarmcastError, UnreachableError
from swarmcast.client.files import File
from swarmcast.client.jobs import Jobs, Progress
from swarmcast.client.models import ModelRef, Models, model_ref
from swarmcast.client.results import Comparison, FareAdjustment, FarePlan, Forecast, Model, Predictions
from swarmcast.client.schemas import FarePlanRequest, FareRequest, ForecastRequest, JobRequest, Readiness
from swarmcast.client.tables import ArrowTable, Table, to_row
from swarmcast.formats import FORECAST_FORMATS, format_of


class Client:
    """A connection to a swarmcast service. Threads may share one.

    `url` and `api_key` default to SWARMCAST_URL and SWARMCAST_API_KEY. `timeout` limits the wait for one reply, and
    `retry_seconds` is how long a request is retried while the service is down or busy.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = 120, retry_seconds: float = 60
    ) -> None:
        self._connection = Connection(url, api_key, timeout, retry_seconds)
        self.url = self._connection.url
        self.datasets = Datasets(self._connection)
        self.jobs = Jobs(self._connection, timeout)
        self.models = Models(self._connection)
        self.upload = self.datasets.upload
        self.load_example = self.datasets.load_example

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def close(self) -> None:
        self._connection.close()

    def health(self, *, wait: float = 0) -> Readiness:
        """The state of a service that is ready for work. One that is still starting is given `wait` seconds."""
        deadline = time.monotonic() + wait
        while True:
            try:
                return Readiness.model_validate(self._connection.get("/health/ready"))
            except (UnreachableError, ServiceError):
                if time.monotonic() >= deadline:
                    raise
            time.sleep(0.1)

    def train(
        self,
        dataset: DatasetRef,
        *,
        name: str | None = None,
        idempotency_key: str | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
        **spec: Unpack[JobRequest],
    ) -> Model:
        """Train a model and wait for it. With a `name`, it becomes that name's next version."""
        job = self.jobs.submit(dataset, name=name, idempotency_key=idempotency_key, **spec)
        return self.jobs.model(self.jobs.wait(job, timeout=timeout, progress=progress))

    def compare(
        self,
        dataset: DatasetRef,
        *,
        name: str | None = None,
        idempotency_key: str | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
        **spec: Unpack[JobRequest],
    ) -> Comparison:
        """Rank `candidates`, or a `preset`'s line-up, on the same splits, and wait for the result."""
        job = self.jobs.submit(dataset, kind="compare", name=name, idempotency_key=idempotency_key, **spec)
        return self.jobs.comparison(self.jobs.wait(job, timeout=timeout, progress=progress))

    def predict(
        self, model: ModelRef, rows: File | Table, *, level: float | None = None, **reading: Any
    ) -> Predictions:
        """A value and an interval for each row. A large table goes in batches, all to the same version."""
        return predicting.predict(self._connection, rows, reading, model=model_ref(model), level=level)

    def predict_csv(self, model: ModelRef, rows: File | Table, *, level: float | None = None, **reading: Any) -> bytes:
        """The same as a CSV file, in one request."""
        return predicting.send(self._connection, rows, reading, "csv", model=model_ref(model), level=level)

    def predict_file(
        self, model: ModelRef, rows: File | Table, format: str, *, level: float | None = None, **reading: Any
    ) -> bytes:
        """The same as `parquet`, `feather`, `arrow` (a stream), `csv` or `json`, in one request."""
        return predicting.send(self._connection, rows, reading, format, model=model_ref(model), level=level)

    def predict_arrow(self, model: ModelRef, table: ArrowTable, *, level: float | None = None) -> Any:
        """The quickest way for many rows: a pyarrow, Polars or DuckDB table in, and a `pyarrow.Table` out.

        Its schema's metadata has `swarmcast`: JSON with the model, the level and the warnings.
        """
        return predicting.predict_arrow(self._connection, table, model=model_ref(model), level=level)

    def forecast(self, model: ModelRef, **outlook: Unpack[ForecastRequest]) -> Forecast:
        """Follow each scenario's path of drivers `until` a time, or for so many `rounds`."""
        return Forecast.model_validate_json(self._forecast(model, outlook, "json"))

    def forecast_csv(self, model: ModelRef, **outlook: Unpack[ForecastRequest]) -> bytes:
        return self._forecast(model, outlook, "csv")

    def forecast_chart(self, model: ModelRef, **outlook: Unpack[ForecastRequest]) -> bytes:
        """A fan chart, as SVG."""
        return self._forecast(model, outlook, "svg")

    def forecast_file(self, model: ModelRef, format: str, **outlook: Unpack[ForecastRequest]) -> bytes:
        """A workbook (`xlsx`), a report (`html`), a chart (`png`, `svg`) or the rows (`csv`, `json`)."""
        return self._forecast(model, outlook, format)

    def save_forecast(self, model: ModelRef, path: str | os.PathLike[str], **outlook: Unpack[ForecastRequest]) -> Path:
        """Write the format that the file's extension names."""
        try:
            format = format_of(path, FORECAST_FORMATS)
        except ValueError as error:
            raise SwarmcastError("unknown_format", str(error)) from None
        file = Path(path).expanduser()
        file.write_bytes(self._forecast(model, outlook, format))
        return file

    def adjust_fare(
        self,
        *,
        model: ModelRef | None = None,
        row: Mapping[str, Any] | None = None,
        **fare_round: Unpack[FareRequest],
    ) -> FareAdjustment:
        """Apply a contract's formula in decimal arithmetic. With a `model` and a `row`, set its fare beside it."""
        body = plain(given(**fare_round, model=None if model is None else model_ref(model)))
        if row is not None:
            body["row"] = to_row(row)
        reply = self._connection.send("POST", "/fare-adjustments", repeatable=True, body=body)
        return FareAdjustment.model_validate(json.loads(reply, parse_float=Decimal))

    def plan_fares(self, model: ModelRef, **review: Unpack[FarePlanRequest]) -> FarePlan:
        """Riders and revenue for each of `changes_pct`, and the change that meets a `revenue_target`."""
        body = plain(given(model=model_ref(model), **review))
        return FarePlan.model_validate_json(self._connection.send("POST", "/fare-plans", repeatable=True, body=body))

    def _forecast(self, model: ModelRef, outlook: ForecastRequest, format: str) -> bytes:
        body = plain(given(model=model_ref(model), **outlook))
        return self._connection.send("POST", "/forecast", repeatable=True, body=body, query={"format": format})
