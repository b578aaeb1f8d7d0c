"""The Bayesian average of the structural models, which collapses to a few numbers for each series."""

import numpy as np

from models.changes.hypotheses import DEVIATION_LASTS, SLOPE_LASTS
from models.changes.plain_rule import PlainRule
from models.changes.rolling import Change
from models.changes.steps import Steps
from models.changes.timing import AT_ONCE, TIMINGS, backlog, felt
from models.schema import Array, Floats, Frozen, Ints

LASTS = np.concatenate([SLOPE_LASTS, DEVIATION_LASTS])
USUAL_SLOPE_KIND = 4  # for a slope that no filter has placed


class Structure(Frozen):
    amplitudes: Array
    """(series, 9): h steps after its last row, a series' trend has added amplitude x (1 - persistence^h) for each."""
    fading: Array
    """(series, drivers, 3) elasticities that fade as the level rises: felt at once, a step late, and gradually."""
    steady: Array
    """(series, drivers, 3) the same for elasticities that hold."""

    def blended(self, rule: PlainRule, share: Floats) -> "Structure":
        """With each series' `share` given over to a plain rule."""
        kept = 1 - share[:, None, None]
        amplitudes, steady = self.amplitudes * kept[..., 0], self.steady * kept
        amplitudes[:, USUAL_SLOPE_KIND] += share * rule.drift / (1 - LASTS[USUAL_SLOPE_KIND])
        steady[..., AT_ONCE] += share[:, None] * rule.elasticities
        return Structure(amplitudes=amplitudes, fading=self.fading * kept, steady=steady)

    def change(self, steps: Steps, share: Floats) -> Change:
        """The predicted change, times each series' `share` in a blend."""
        series, last_rows = steps.panel.series, steps.panel.last_rows
        shape = (steps.count, steps.panel.drivers.shape[1], len(TIMINGS))
        expected = (steps.count, len(LASTS)), shape[:2], shape[:2]  # JSON keeps no dimension after an empty one
        if (self.amplitudes.shape, self.fading.shape[:2], self.steady.shape[:2]) != expected:
            raise ValueError("the structural model's arrays do not fit its history")
        fading, steady = self.fading.reshape(shape), self.steady.reshape(shape)

        # The filter's state is stored for the last row only. Earlier rows go on at the pace that drivers don't explain.
        total = fading.sum(axis=-1)[series] + steady.sum(axis=-1)[series] * steps.origin_discount[:, None]
        amplitudes = np.zeros((len(series), len(LASTS)))
        unexplained = steps.pace - (steps.driver_pace * total).sum(axis=1)
        amplitudes[:, USUAL_SLOPE_KIND] = unexplained / (1 - LASTS[USUAL_SLOPE_KIND])
        amplitudes[last_rows] = self.amplitudes
        trends = (amplitudes * share[series, None])[..., None]

        elasticities = np.concatenate([fading, steady], axis=-1) * share[:, None, None]
        pending = (np.tile(backlog(steps), 2) * elasticities[series]).sum(axis=1).reshape(-1, 1, 2, len(TIMINGS))

        def change(origin: Ints, horizon: Floats, moved: Floats) -> tuple[Floats, Floats]:
            effects = (moved @ elasticities[series[origin]]).reshape(*moved.shape[:2], 2, len(TIMINGS))
            driven = felt(effects, pending[origin], horizon)
            return ((1 - LASTS**horizon) @ trends[origin])[..., 0] + driven[..., 0], driven[..., 1]

        return change
