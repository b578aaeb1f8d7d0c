"""A small BP network, started by a swarm, that learns how the blend errs on this table.

The blend forecasts from origins all through the history, and the network is fitted to its errors. It also sees what the
pretrained network cannot: whether the pool's other series have just moved the same way. Its weights are shrunk toward
zero, so a table with nothing to teach leaves the blend as it was.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.core.schema import Floats, Mask
from models.data.smoothing import median_where
from models.methods.seasonal.blend import BlendedPaths, blend_paths
from models.methods.seasonal.pretrained import Resolution
from models.methods.seasonal.tuning import SeasonalTuning
from models.network.architecture import Network
from models.network.training_set import TrainingSet

INPUTS = 6


@dataclass(frozen=True)
class TableNetwork:
    logs: Floats
    seen: Mask
    """A table's adjusted logs, as `latest` gives them."""
    resolution: Resolution
    reach: int
    """The steps ahead that it learns."""
    tuning: SeasonalTuning

    @cached_property
    def shape(self) -> Network:
        return Network(INPUTS, self.tuning.table_network.hidden, linear_path=True)

    def training_set(self, seed: int, decay: float) -> TrainingSet | None:
        """None where the rows are too few. An origin keeps `decay` of its weight for each `reach` of its age."""
        resolution, width, tuning = self.resolution, self.logs.shape[1], self.tuning.table_network
        usable = np.arange(resolution.window - 1, width - self.reach)
        series, at = np.nonzero(self.seen[:, usable - 2 * resolution.cycle])
        # Series that move together repeat each other, so n of them are worth about the root of n.
        if len(series) / self.reach / np.sqrt(len(self.logs)) < tuning.least_horizons:
            return None
        chosen = np.random.default_rng(seed).choice(len(series), min(tuning.origins, len(series)), replace=False)
        series, origin = series[chosen, None], usable[at[chosen], None]
        window = series, origin + np.arange(1 - resolution.window, 1)
        logs, count = self.logs[window], self._knots_learnt
        blended = blend_paths(logs, self.seen[window], resolution, self.tuning.smoother)
        ahead = origin + np.array(resolution.knots[:count])
        errors = self.logs[series, ahead] - logs[:, -1:] - blended.change[:, :count]
        target = (errors / blended.spread[:, :count]).clip(-3, 3).ravel()
        inputs = self._inputs(logs, blended, self._pool_moves[origin])[:, :count].reshape(-1, INPUTS)

        # A collapse and its recovery will not come again soon, so they should teach little.
        wide = np.maximum(blended.spread[:, count - 1], np.abs(errors).mean(axis=1))
        weights = np.minimum(np.median(wide) / wide, 1) ** 2 * decay ** ((origin.max() - origin[:, 0]) / self.reach)
        precision = np.full(self.shape.size, float(tuning.precision))
        precision[self.shape.hidden_weights] /= 100
        row_weights = np.repeat(weights / weights.mean(), count)
        return TrainingSet(inputs, target, seed, row_weights, precision=precision, huber=tuning.huber)

    def correction(self, weights: Floats, blended: BlendedPaths) -> Floats:
        """To the `blended` forecast from the last step. Beyond the network's reach it grows no more."""
        inputs = self._inputs(self.logs, blended, self._pool_moves[-1:]).reshape(-1, INPUTS)
        spread = np.minimum(blended.spread, blended.spread[:, self._knots_learnt - 1, None])
        return self.shape.layers(weights[None]).predict(inputs).reshape(spread.shape) * spread

    @cached_property
    def _knots_learnt(self) -> int:
        return sum(knot <= self.reach for knot in self.resolution.knots)

    @cached_property
    def _pool_moves(self) -> Floats:
        """At each step, the series' mean change over the last cycle, each in units of its usual change."""
        cycle = self.resolution.cycle
        changes, counted = self.logs[:, cycle:] - self.logs[:, :-cycle], self.seen[:, :-cycle]
        changes -= median_where(changes, counted)
        moves = np.tanh(changes / (3 * median_where(np.abs(changes), counted) + 1e-6)) * counted
        return np.pad(moves.sum(axis=0) / np.maximum(counted.sum(axis=0), 1), (cycle, 0))

    def _inputs(self, logs: Floats, blended: BlendedPaths, pool_move: Floats) -> Floats:
        """As (series, knots, INPUTS): the horizon, the pool's move, and how far other forecasts lie from the blend."""
        cycle, knots = self.resolution.cycle, np.minimum(self.resolution.knots, self.reach)
        means = [logs[:, -count:].mean(axis=1, keepdims=True) - logs[:, -1:] for count in (1, cycle, 4 * cycle)]
        gaps = [blended.disagreement, *(mean - blended.change for mean in means)]
        horizon = np.log(knots) / np.log(self.reach) - 0.5
        return np.stack(np.broadcast_arrays(horizon, pool_move, *(np.tanh(gap / blended.spread) for gap in gaps)), 2)
