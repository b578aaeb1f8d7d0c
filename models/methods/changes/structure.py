"""The Bayesian average of the structural models, which collapses to a few numbers for each series."""

import numpy as np

from models.core.schema import Array, Floats, Frozen, Ints
from models.data.paths import quick_for_one_row
from models.methods.changes.distributed_lag import LAGS, arrived_effects, pending_rate
from models.methods.changes.rolling import Change
from models.methods.changes.steps import Steps


class Structure(Frozen):
    amplitudes: Array
    """(series, 9): h steps after its last row, a series' trend has added amplitude x (1 - persistence^h) for each."""
    fading: Array
    """(series, drivers, 3) elasticities that fade as the level rises: felt at once, a step late, and gradually."""
    steady: Array | None = None
    """The same for elasticities that hold. Only release 0.1.0 fitted them: they are now the long run's."""

    def change(self, steps: Steps, share: Floats) -> Change:
        """The predicted change, times each series' `share` in a blend."""
        series, last_rows, dynamics = steps.panel.series, steps.panel.last_rows, steps.dynamics
        damping = np.array([*dynamics.slope_dampings, *dynamics.deviation_dampings])
        shape = (steps.count, steps.panel.drivers.shape[1], len(LAGS))
        steady = np.zeros(shape) if self.steady is None else self.steady
        expected = (steps.count, len(damping)), shape[:2], shape[:2]  # JSON keeps no dimension after an empty one
        if (self.amplitudes.shape, self.fading.shape[:2], steady.shape[:2]) != expected:
            raise ValueError("the structural model's arrays do not fit its history")
        fading, steady = self.fading.reshape(shape), steady.reshape(shape)

        # The filter's state is stored for the last row only. Earlier rows go on at the growth left by drivers.
        total = fading.sum(axis=-1)[series] + steady.sum(axis=-1)[series] * steps.origin_discount[:, None]
        amplitudes = np.zeros((len(series), len(damping)))
        unexplained = steps.mean_growth - (steps.driver_mean_growth * total).sum(axis=1)
        amplitudes[:, dynamics.usual_slope] = unexplained / (1 - damping[dynamics.usual_slope])
        amplitudes[last_rows] = self.amplitudes
        trends = (amplitudes * share[series, None])[..., None]

        elasticities = np.concatenate([fading, steady], axis=-1) * share[:, None, None]
        pending = (np.tile(pending_rate(steps), 2) * elasticities[series]).sum(axis=1).reshape(-1, 1, 2, len(LAGS))

        def both(origin: Ints, horizon: Floats, moved: Floats) -> Floats:
            effects = (moved @ elasticities[series[origin]]).reshape(*moved.shape[:2], 2, len(LAGS))
            driven = arrived_effects(effects, pending[origin], horizon[..., None], dynamics.lag_damping)
            driven[..., :1] += (1 - damping ** horizon[..., None]) @ trends[origin]
            return driven

        quick = quick_for_one_row(both, shape[1])

        def change(origin: Ints, horizon: Floats, moved: Floats) -> tuple[Floats, Floats]:
            parts = quick(origin, horizon[..., 0], moved)
            return parts[..., 0], parts[..., 1]

        return change
