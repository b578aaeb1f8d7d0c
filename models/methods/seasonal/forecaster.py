"""`auto` on a table with a season: a pretrained network, a smoother, and a network that is fitted to the table.

What is stored is each series' path and how it goes on, so new shipped weights never change a stored model's answers.
Drivers reach the forecast through the pipeline's transforms.
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from models.core.progress import Progress, progress_within
from models.core.schema import Array, Floats, Ints, Number
from models.data.panel import Panel
from models.data.paths import kept_by_place
from models.data.seasonality import MONTHLY, steps_per_year
from models.data.smoothing import along_knots, latest, log_offsets, moves_in_steps
from models.methods.base import Fitted, Forecaster, Member, Method, Run, Size, no_drivers
from models.methods.networks import search_seconds
from models.methods.seasonal.blend import blend_paths
from models.methods.seasonal.pretrained import DAYS, MONTHS, QUARTERS
from models.methods.seasonal.spreads import at_least_own_moves, of_steps
from models.methods.seasonal.table_network import INPUTS, TableNetwork
from models.methods.seasonal.tuning import SeasonalTuning
from models.network.architecture import Network
from models.network.fitting import Trace, fit_networks
from models.network.settings import TrainingSettings
from models.spec import Recipe
from models.transforms.mean_reversion import MeanReversion, SparseCounts
from models.transforms.shocks import Shocks, SuspectLastRows

QUARTERLY = 6  # steps a year, at most
CONVERGED = 1e-3  # the share by which an epoch must lower the loss


class SeasonalForecast(Fitted):
    kind: Literal["seasonal-forecast"] = "seasonal-forecast"
    knots: Array
    """Steps after a series' last row. Paths are straight between them."""
    offsets: Array
    """(series,) added before taking logs."""
    logs: Array
    """(series, knots)"""
    spreads: Array
    """(series, knots) half the width of the 80% interval in logs, before the backtest corrects it."""
    damping: Number = Field(gt=0, lt=1)
    """Beyond the last knot the last slope goes on, and keeps this share of itself each step."""
    spread_growth: Number = Field(ge=0, le=2)
    blend: list[Member] = Field(max_length=4)
    trace: Trace | None

    def bind(self, history: Panel) -> Forecaster:
        shape = len(history.first_rows), len(self.knots)
        if {self.logs.shape, self.spreads.shape, (*self.offsets.shape, *self.knots.shape)} != {shape}:
            raise ValueError("the paths do not fit their history")
        if len(self.knots) < 2 or np.diff(self.knots, prepend=0).min() <= 0 or self.spreads.min() <= 0:
            raise ValueError("the knots must rise, and the spreads be positive")
        slopes = np.diff(self.logs[:, -2:]) / np.diff(self.knots[-2:]) * self.damping / (1 - self.damping)
        is_last = np.isin(np.arange(len(history)), history.last_rows)

        @kept_by_place
        def path(origin: Ints, time: Floats) -> Floats:
            series, elapsed = history.series[origin], time - history.time[origin]
            beyond = slopes[series, 0] * (1 - self.damping ** np.maximum(elapsed - self.knots[-1], 0))
            ahead = np.exp(along_knots(self.knots, self.logs, series, elapsed) + beyond) - self.offsets[series]
            # Inside the history there is no path, and the row before stands in.
            return np.where(is_last[origin], ahead, history.target[origin])

        return lambda paths: path(paths.origin[:, None], paths.time).copy()

    def spread(self, history: Panel, origin: Ints, elapsed: Floats) -> Floats:
        beyond = np.maximum(elapsed / self.knots[-1], 1) ** self.spread_growth
        return np.asarray(along_knots(self.knots, self.spreads, history.series[origin], elapsed) * beyond)

    def traces(self) -> list[Trace]:
        return [self.trace] if self.trace else []

    def members(self) -> list[Member]:
        return self.blend


def fit(
    optimiser: str | None, tuning: SeasonalTuning, runs: Sequence[Run], recipe: Recipe, progress: Progress
) -> list[SeasonalForecast]:
    return [
        _fit_run(optimiser, tuning, run, recipe, progress_within(progress, done / len(runs), (done + 1) / len(runs)))
        for done, run in enumerate(runs)
    ]


def _fit_run(
    optimiser: str | None, tuning: SeasonalTuning, run: Run, recipe: Recipe, progress: Progress
) -> SeasonalForecast:
    progress(0.0)
    panel, per_year = run.panel, steps_per_year(run.panel.timeline, int(recipe.season or 0))
    resolution = QUARTERS if per_year <= QUARTERLY else MONTHS if per_year <= MONTHLY else DAYS
    near, reach = resolution.knots[-1], resolution.cycle
    if resolution is DAYS:
        near = min(near, max(4, round(tuning.near_weeks * per_year / 52)))
        reach = min(near, 4 * DAYS.cycle)
    offsets = log_offsets(panel, panel.target)
    logs = np.log(panel.target + offsets[panel.series])
    width = resolution.window + tuning.table_network.cycles_back[resolution.name] * resolution.cycle
    recent, seen = latest(panel, logs, width)
    blended = blend_paths(recent, seen, resolution, tuning.smoother)
    path: Floats = recent[:, -1:] + blended.change

    network, trace = TableNetwork(recent, seen, resolution, reach, tuning), None
    if recipe.changes.pooling and (rows := network.training_set(run.seed, recipe.changes.decay)):
        training = TrainingSettings(epochs=tuning.table_network.epochs)
        (trained,) = fit_networks(network.shape, [rows], optimiser, recipe.swarm, training, progress, CONVERGED)
        path, trace = path + network.correction(trained.weights, blended), trained.trace

    knots: Floats = np.array([knot for knot in resolution.knots if knot <= near], dtype=float)
    path, spreads = path[:, : len(knots)], blended.spread[:, : len(knots)]
    if resolution is DAYS:
        knots, path, spreads = _continued_by_month(panel, logs, per_year, knots, path, spreads, tuning)
    else:
        spreads = at_least_own_moves(spreads, recent, seen, knots, resolution.cycle)
    spreads = np.where(moves_in_steps(panel, logs)[:, None], of_steps(panel, logs, knots), spreads)
    shares = {"pretrained BP network": 1 - tuning.smoother.share, "damped smoother": tuning.smoother.share}
    return SeasonalForecast(
        knots=knots,
        offsets=offsets,
        logs=path,
        spreads=np.maximum.accumulate(spreads, axis=1),
        damping=tuning.yearly_damping ** (1 / per_year),
        spread_growth=tuning.spread_growth,
        blend=[Member(name=name, weight=share) for name, share in shares.items()],
        trace=trace,
    )


def _continued_by_month(
    panel: Panel, logs: Floats, per_year: float, knots: Floats, path: Floats, spreads: Floats, tuning: SeasonalTuning
) -> tuple[Floats, Floats, Floats]:
    """Days say little about next year, so the far path takes its changes from the forecast of monthly means."""
    month = round(per_year / 12)
    months = min(MONTHS.window, int(np.ptp(panel.time)) // month + 1)
    daily, seen = latest(panel, logs, months * month)
    before = (0, 0), (MONTHS.window - months, 0)
    means = np.pad(daily.reshape(len(path), months, month).mean(axis=2), before, "edge")
    seen = np.pad(seen[:, month - 1 :: month], before)
    monthly = blend_paths(means, seen, MONTHS, tuning.smoother)
    middles = np.array(MONTHS.knots) * month - (month - 1) / 2
    far = middles > 1.5 * knots[-1]
    joint = np.array([np.interp(knots[-1], middles, row) for row in np.eye(len(middles))])
    changes = monthly.change[:, far] - (monthly.change @ joint)[:, None]
    growth = np.maximum(monthly.spread[:, far] ** 2 - (monthly.spread @ joint)[:, None] ** 2, 0)
    return (
        np.append(knots, middles[far]),
        np.column_stack([path, path[:, -1:] + changes]),
        np.column_stack([spreads, np.sqrt(spreads[:, -1:] ** 2 + growth)]),
    )


def _seconds(optimiser: str | None, tuning: SeasonalTuning, recipe: Recipe, size: Size) -> float:
    weights = Network(INPUTS, tuning.table_network.hidden, linear_path=True).size
    searching = search_seconds(optimiser, recipe, 7 * tuning.table_network.origins, weights)
    return 0.01 + 1e-4 * size.series + 5e-7 * size.rows + searching


def method(optimiser: str | None, tuning: SeasonalTuning) -> Method:
    return Method(
        partial(fit, optimiser, tuning),
        partial(_seconds, optimiser, tuning),
        numbers_per_row=lambda size: 5 + 1000 * size.series // size.rows,
        reads=("changes",),
        has_long_run=True,
        defaults={"swarm": {"bound": 0.5, "iterations": 10}},
        drivers=no_drivers,
        optimiser=optimiser,
        takes_preset=False,
        swaps={Shocks: SuspectLastRows, MeanReversion: SparseCounts},
    )
