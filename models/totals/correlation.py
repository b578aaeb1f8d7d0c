"""Learning from a backtest how its errors go together, between series and over time.

The backtest's own errors are added up: over each series' horizon to learn how much of an error lasts, and over the
series at each time to learn how much they share. Few independent sums stand behind either number, so each is a
posterior mean over a grid. That leans toward what transport tables usually show, and toward the wider side.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.core.schema import Floats, Ints
from models.data.hierarchy import Aggregate
from models.evaluation.backtest import Backtest, Predicted
from models.totals.sums import Cells, ErrorCorrelation, Sums

LARGEST_ERROR = 3.0  # in typical errors: beyond it a lockdown or a typing error would decide alone
# Each grid runs toward larger sums, and its prior is centred on `ErrorCorrelation.usual`. The far ends let a table of
# unrelated series, or of pure noise, say so.
CORRELATION_PRIOR = {0: 4, 0.003: 1, 0.01: 1, 0.03: 3, 0.1: 8, 0.2: 15, 0.4: 25, 0.6: 22, 0.8: 14, 0.95: 7}
NOISE_PRIOR = {300: 2, 30: 3, 10: 7, 3: 20, 1: 35, 0.3: 20, 0.1: 9, 0.01: 4}  # as multiples of the usual
FEWEST_PER_HORIZON = 2  # independent totals in one horizon when every error lasts; noise adds more


def add_up_aggregates(backtest: Backtest, predicted: Predicted, aggregates: Sequence[Aggregate]) -> Predicted:
    """Score a sum of series as it will be served: as the sum of its parts, wherever they were all predicted."""
    cells, split = _scored_cells(backtest)
    moment = np.unique(split * len(split) + cells.tick, return_inverse=True)[1]

    def added(values: Floats) -> Floats:
        values = values.copy()
        for each in aggregates:
            is_part, rows = np.isin(cells.group, each.parts), np.flatnonzero(cells.group == each.group)
            rows = rows[np.bincount(moment, is_part)[moment[rows]] == len(each.parts)]
            values[rows] = np.bincount(moment, np.where(is_part, values, 0))[moment[rows]]
        return values

    if not (aggregates := [each for each in aggregates if each.bottom_up]) or not len(split):
        return predicted
    projected = predicted.projected_drivers
    return replace(
        predicted,
        true_drivers=added(predicted.true_drivers),
        projected_drivers=None if projected is None else added(projected),
    )


def learn_correlation(backtest: Backtest, predicted: Floats, aggregates: Sequence[Aggregate]) -> ErrorCorrelation:
    cells, split = _scored_cells(backtest)
    usable = np.isfinite(predicted) & ~np.isin(cells.group, [each.group for each in aggregates])
    usual = ErrorCorrelation.usual(backtest.dataset.timeline)
    if not backtest.scheme.looks_ahead or not usable.any():
        return usual
    cells, split = Cells(cells.group[usable], cells.time[usable], cells.elapsed[usable]), split[usable]
    errors = _Errors.winsorised(cells, backtest.actual[usable] - predicted[usable])
    horizons = (np.ptp(cells.time) + 1) / cells.elapsed.max()  # the stretches of time that do not overlap

    over_time = Sums.by(cells, split * (cells.group.max() + 1) + cells.group)
    prior = {usual.noise_steps * factor: weight for factor, weight in NOISE_PRIOR.items()}
    learnt = errors.revise(usual, "noise_steps", prior, over_time, horizons * np.sqrt(len(np.unique(cells.group))))
    over_series = Sums.by(cells, split * len(split) + cells.tick)
    independent = horizons * min(FEWEST_PER_HORIZON + learnt.noise_steps, cells.elapsed.max())
    return errors.revise(learnt, "between_series", CORRELATION_PRIOR, over_series, independent)


def _scored_cells(backtest: Backtest) -> tuple[Cells, Ints]:
    """The scored rows, and the split that scored each."""
    panel, scheme = backtest.dataset.panel, backtest.scheme
    split = np.repeat(np.arange(len(scheme.splits)), [len(each.test) for each in scheme.splits])
    return Cells(panel.group[scheme.scored], panel.time[scheme.scored], np.maximum(backtest.elapsed, 1)), split


@dataclass(frozen=True)
class _Errors:
    signed: Floats
    typical: Floats
    """The size to expect of each, from its series and its horizon."""

    @classmethod
    def winsorised(cls, cells: Cells, errors: Floats) -> "_Errors":
        horizon = np.round(cells.elapsed).astype(np.intp)
        for _ in range(3):
            typical = np.ones(len(errors))
            for key in (cells.group, horizon, cells.group):
                means = np.bincount(key, np.abs(errors) / typical) / np.maximum(1, np.bincount(key))
                typical *= np.maximum(means[key], 1e-50)
            errors = np.clip(errors, -LARGEST_ERROR * typical, LARGEST_ERROR * typical)
        return cls(errors, typical)

    def revise(
        self, start: ErrorCorrelation, field: str, prior: dict[float, int], sums: Sums, independent: float
    ) -> ErrorCorrelation:
        """With `field` set so that the sums' errors are expected to be as large as their posterior mean."""
        in_lockstep = sums.add(self.typical)
        candidates = (start.model_copy(update={field: value}) for value in prior)
        expected = np.array([np.mean(sums.spread(self.typical, each) / in_lockstep) for each in candidates])
        seen = np.mean(np.abs(sums.add(self.signed)) / in_lockstep)
        if np.ptp(expected) < 0.01 or seen < 1e-6:  # sums of single terms, or no errors
            return start
        log_likelihood = -independent * (np.log(expected) + (seen / expected) ** 2 / 2)  # of a normal's scale
        weights = np.array(list(prior.values())) * np.exp(log_likelihood - log_likelihood.max())
        value = np.interp(np.average(expected, weights=weights), expected, np.sqrt(list(prior))) ** 2
        return start.model_copy(update={field: float(value)})
