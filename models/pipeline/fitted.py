"""A fitted pipeline: the only code that rolls a model forward."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from models.core.errors import InputError
from models.core.forecast import LEVEL, Forecast, Interval
from models.core.schema import Floats, Ints
from models.data.panel import Panel, Paths
from models.data.paths import DriverProjection, rows_before, steady_paths
from models.methods.base import Fitted, Forecaster
from models.transforms.base import Disturbed, Transform
from models.transforms.bounds import Bounds
from models.transforms.events import Events, stated_stops, with_stated_events
from models.transforms.saturation import Bend, Saturation

CELLS_AT_ONCE = 100_000  # bounds the memory of a large request

T = TypeVar("T", bound=Transform)


@dataclass(frozen=True)
class FittedPipeline:
    history: Panel
    """As observed, with the drivers that the model reads."""
    transforms: Sequence[Transform]
    method: Fitted
    bounds: Bounds
    projection: DriverProjection

    @cached_property
    def stages(self) -> list[Panel]:
        """The history as each transform sees it, and last as the method does."""
        stages = [self.history]
        for transform in self.transforms:
            stages.append(transform.remove(stages[-1]))
        return stages

    @cached_property
    def forecaster(self) -> Forecaster:
        method = self.method.bind(self.stages[-1])
        return self.transforms[-1].around(method, self.stages[-2]) if self.transforms else method

    def transform(self, kind: type[T]) -> T | None:
        return next((transform for transform in self.transforms if isinstance(transform, kind)), None)

    def predict(self, paths: Paths) -> Forecast:
        forecast = with_stated_events(self._through(self.transforms, self.forecaster, paths), paths)
        return forecast.revised("bounds", self.hold(forecast.value, paths))

    def hold(self, values: Floats, paths: Paths) -> Floats:
        """Inside the bounds, but exactly 0 during an event that stops everything."""
        values = self.bounds.hold(values)
        if paths.events or self._stopping:
            trained = self._stopping.stops(paths, self.history) if self._stopping else ()
            for stopped in (*trained, *stated_stops(paths)):
                values = np.where(stopped, 0, values)
        return values

    @cached_property
    def _stopping(self) -> Events | None:
        events = self.transform(Events)
        return events if events and events.can_stop else None

    def _through(self, transforms: Sequence[Transform], forecaster: Forecaster, paths: Paths) -> Forecast:
        removed = []
        for transform, history in zip(transforms, self.stages, strict=False):
            removed.append((transform, paths, history))
            paths = transform.remove_from_drivers(paths, history)
        level = forecaster(paths)
        forecast = Forecast(level, {LEVEL: level})
        for transform, paths, history in reversed(removed):
            forecast = transform.restore(forecast, paths, history)
        return forecast

    def interval(
        self, paths: Paths, values: Floats, ordinary: Callable[[Floats], tuple[Floats, Floats]], multiplier: float
    ) -> tuple[Floats, Floats]:
        """The `ordinary` interval around `values`, widened by the transforms and bent by the bounds."""
        bend = self.bend(paths)
        centre = bend.odds(values) if bend else values
        record = self._records[paths.origin, None]
        interval = Interval(centre, *ordinary(centre), bend.odds(record) if bend else record, multiplier)
        for transform, history in zip(reversed(self.transforms), self.stages[-2::-1], strict=True):
            interval = transform.widen(interval, paths, history)
        if bend is None:
            return interval.lower, interval.upper
        return np.minimum(bend.values(interval.lower), values), np.maximum(bend.values(interval.upper), values)

    @cached_property
    def _records(self) -> Floats:
        return np.asarray(np.maximum.reduceat(self.history.target, self.history.first_rows)[self.history.series])

    @cached_property
    def _saturation(self) -> Saturation | None:
        return self.transform(Saturation)

    def bend(self, paths: Paths) -> Bend | None:
        """The floor and the ceiling at each point, in the target's own units even where they are set per head."""
        if (saturation := self._saturation) is None:
            return None
        inner = saturation.bend(paths.group[:, None])
        outside = self.transforms[: [each is saturation for each in self.transforms].index(True)]
        if not outside:
            return inner

        def restored(levels: Floats) -> Floats:
            return self._through(outside, lambda _: np.broadcast_to(levels, paths.time.shape), paths).value

        has_ceiling = inner.reciprocal > 0
        floor = restored(inner.floor)
        ceiling = restored(inner.floor + 1 / np.where(has_ceiling, inner.reciprocal, 1))
        return Bend(floor, has_ceiling / np.maximum(ceiling - floor, 1e-150))

    def disturbed(self) -> Disturbed:
        passing, lasting = np.zeros((2, len(self.history)), dtype=bool)
        for transform, history in zip(self.transforms, self.stages, strict=False):
            if rows := transform.disturbed(history):
                passing, lasting = passing | rows.passing, lasting | rows.lasting
        return Disturbed(passing, lasting)

    def predict_rows(self, origin: Ints, group: Ints, time: Floats, drivers: Floats) -> Floats:
        """Reach each row from its origin on a steady path: in one stride, or by whole steps for a method that walks."""
        paths = Paths(origin, group, time[:, None], drivers[:, None])
        if len(origin) == 1 and not self.method.walks:
            return self.predict(paths).value[:, 0]
        elapsed = time - self.history.time[origin]
        points = max(1, int(elapsed.max() + 0.5)) if self.method.walks else 1
        if len(origin) > 1 and len(origin) * points * (drivers.shape[1] + 1) > CELLS_AT_ONCE:
            values = np.empty(len(origin))
            # Rows that go about equally far share a call, so that little of it is padding.
            for half in np.array_split(np.argsort(elapsed, kind="stable"), 2):
                values[half] = self.predict_rows(origin[half], group[half], time[half], drivers[half])
            return values
        return self.predict(steady_paths(self.history, paths, points) if self.method.walks else paths).value[:, -1]

    @np.errstate(all="ignore")
    def predict_or_nan(self, group: Ints, time: Floats, drivers: Floats) -> Floats:
        """As `/predict` would answer, or NaN where it would refuse, as with no earlier row to start from."""
        origin = rows_before(self.history, group, time)
        seen = np.where(np.isin(group, self.history.group), group, -1)
        values = np.full(len(time), np.nan)
        if (rows := (origin >= 0) | (not self.method.needs_origin)).any():
            with suppress(InputError):
                values[rows] = self.predict_rows(origin[rows], seen[rows], time[rows], drivers[rows])
        return values

    def project_drivers(self, origin: Ints, time: Floats) -> Floats:
        """The drivers at each (paths, points) `time`, projected without the transforms' parts and then given them."""
        inner = self.stages[-1]
        paths = Paths(origin, inner.group[origin], time, self.projection.project(inner, origin, time))
        for transform, history in zip(reversed(self.transforms), reversed(self.stages[:-1]), strict=True):
            if history.driver_names != inner.driver_names:
                drivers = self.projection.project(history, origin, time)
                for column, name in enumerate(history.driver_names):
                    if name in inner.driver_names:
                        drivers[..., column] = paths.drivers[..., inner.driver_names.index(name)]
                paths = replace(paths, drivers=drivers)
            paths, inner = replace(paths, drivers=transform.restore_drivers(paths, history)), history
        return paths.drivers
