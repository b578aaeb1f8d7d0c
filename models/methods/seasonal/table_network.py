"""A small BP network, started by a swarm, that learns how the blend errs on this table.

The blend forecasts from origins all through the history, and the network is fitted to its errors. It also sees what the
pretrained network cannot: whether the pool's other series have just moved the same way. Its weights are shrunk toward
zero, so a table with nothing to teach leaves the blend as it was.
"""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Mask
from models.data.smoothing import median
from models.methods.seasonal.blend import Blend, blend
from models.methods.seasonal.pretrained import Resolution
from models.network.architecture import Network
from models.network.training_set import TrainingSet

INPUTS = 6
HIDDEN = 3
ORIGINS = 400  # over all series
CYCLES_BACK = {"quarters": 10, "months": 10, "days": 104}
LEAST_HORIZONS = 40  # that do not overlap; on fewer the network learns their accidents
PRECISION = 1000.0  # in rows, of about 2,500: weaker ones did harm on real tables
HUBER = 0.3  # in spreads: close to the absolute error, by which forecasts are judged


@dataclass(frozen=True)
class Grid:
    """A table's adjusted logs, as `latest` gives them."""

    logs: Floats
    seen: Mask
    resolution: Resolution
    reach: int
    """The steps ahead that the network learns."""

    @staticmethod
    def width(resolution: Resolution) -> int:
        return resolution.window + CYCLES_BACK[resolution.name] * resolution.cycle

    def pool_moves(self) -> Floats:
        """At each step, the series' mean change over the last cycle, each in units of its usual change."""
        cycle = self.resolution.cycle
        changes, counted = self.logs[:, cycle:] - self.logs[:, :-cycle], self.seen[:, :-cycle]
        changes -= median(changes, counted)
        moves = np.tanh(changes / (3 * median(np.abs(changes), counted) + 1e-6)) * counted
        return np.pad(moves.sum(axis=0) / np.maximum(counted.sum(axis=0), 1), (cycle, 0))

    def training_set(self, network: Network, seed: int, smoother_share: float) -> TrainingSet | None:
        resolution, width = self.resolution, self.logs.shape[1]
        usable = np.arange(resolution.window - 1, width - self.reach)
        series, at = np.nonzero(self.seen[:, usable - 2 * resolution.cycle])
        # Series that move together repeat each other, so n of them are worth about the root of n.
        if len(series) / self.reach / np.sqrt(len(self.logs)) < LEAST_HORIZONS:
            return None
        chosen = np.random.default_rng(seed).choice(len(series), min(ORIGINS, len(series)), replace=False)
        series, origin = series[chosen, None], usable[at[chosen], None]
        window = series, origin + np.arange(1 - resolution.window, 1)
        logs = self.logs[window]
        blended = blend(logs, self.seen[window], resolution, smoother_share)
        knots = np.array([knot for knot in resolution.knots if knot <= self.reach])
        errors = self.logs[series, origin + knots] - logs[:, -1:] - blended.change[:, : len(knots)]
        target = (errors / blended.spread[:, : len(knots)]).clip(-3, 3)
        inputs = self.inputs(logs, blended, self.pool_moves()[origin])[:, : len(knots)]
        precision = np.full(network.size, PRECISION)
        precision[network.hidden_weights] = PRECISION / 100
        # A collapse and its recovery will not come again soon, so they should teach little.
        wide = np.maximum(blended.spread[:, len(knots) - 1], np.abs(errors).mean(axis=1))
        weights = np.minimum(np.median(wide) / wide, 1) ** 2
        weights = np.repeat(weights / weights.mean(), len(knots))
        return TrainingSet(inputs.reshape(-1, INPUTS), target.ravel(), seed, weights, precision=precision, huber=HUBER)

    def inputs(self, logs: Floats, blended: Blend, pool_move: Floats) -> Floats:
        """As (series, knots, INPUTS). Knots beyond the network's reach are taken for its last."""
        cycle, knots = self.resolution.cycle, np.minimum(self.resolution.knots, self.reach)
        means = [logs[:, -count:].mean(axis=1, keepdims=True) - logs[:, -1:] for count in (1, cycle, 4 * cycle)]
        gaps = [blended.disagreement, *(mean - blended.change for mean in means)]
        columns = [
            np.log(knots) / np.log(self.reach) - 0.5,
            pool_move,
            *(np.tanh(gap / blended.spread) for gap in gaps),
        ]
        return np.stack(np.broadcast_arrays(*columns), axis=2)
