"""The Bayesian average of the structural models, which collapses to a few numbers for each series."""

import numpy as np

from models.changes.hypotheses import DEVIATION_LASTS, SLOPE_LASTS
from models.changes.network_inputs import PACE_LASTS
from models.changes.rolling import Trend
from models.changes.steps import Steps
from models.schema import Array, Floats, Frozen, Ints

LASTS = np.concatenate([SLOPE_LASTS, DEVIATION_LASTS])


class Structure(Frozen):
    amplitudes: Array
    """(series, 9): h steps after its last row, a series' trend has added amplitude x (1 - persistence^h) for each."""
    elasticities: Array
    """(series, drivers) once any delay has passed."""
    delayed: Array
    """(series, drivers) the part of each elasticity that comes a step late."""

    def trend(self, steps: Steps, share: Floats) -> Trend:
        """The change that would come with the drivers held still, times each series' `share` in a blend."""
        self._check(steps)
        panel = steps.panel
        # The filter's state is stored for the last row only. Earlier rows go on at the pace that drivers don't explain.
        explained = (steps.driver_pace * self.elasticities[panel.series]).sum(axis=1) * steps.discount
        amplitudes = np.zeros((len(panel), len(LASTS)))
        nearest = np.abs(LASTS - PACE_LASTS).argmin()
        amplitudes[:, nearest] = (steps.pace - explained) / (1 - LASTS[nearest])
        amplitudes[panel.last_rows] = self.amplitudes
        columns = (amplitudes * share[panel.series, None])[..., None]
        return lambda origin, horizon, moved: ((1 - LASTS**horizon) @ columns[origin])[..., 0]

    def response(self, steps: Steps, share: Floats) -> Trend:
        """The change that the drivers bring."""
        self._check(steps)
        series = steps.panel.series
        both = np.stack([self.elasticities, self.delayed], axis=-1) * share[:, None, None]
        pending = (steps.driver_rate * both[series, :, 1]).sum(axis=1, keepdims=True)

        def response(origin: Ints, horizon: Floats, moved: Floats) -> Floats:
            effects, ahead = moved @ both[series[origin]], horizon[..., 0]
            # The delayed part still owes the history's last step, and has yet to feel the horizon's last one.
            return effects[..., 0] + (pending[origin] * ahead - effects[..., 1]) / np.maximum(ahead, 1)

        return response

    def _check(self, steps: Steps) -> None:
        by_driver = (steps.count, steps.panel.drivers.shape[1])
        expected = (steps.count, len(LASTS)), by_driver, by_driver
        if (self.amplitudes.shape, self.elasticities.shape, self.delayed.shape) != expected:
            raise ValueError("the structural model's arrays do not fit its history")
