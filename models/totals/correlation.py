"""Learning from a backtest how its errors go together, between series and over time.

Each of the two numbers is set so that the backtest's own sums come out as large as the model of errors says: the
totals over series for one, and each series' sums over its horizon for the other. Few origins stand behind either, so
each is shrunk toward its default.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.core.schema import Floats, Ints
from models.evaluation.backtest import Backtest, Predicted
from models.totals.hierarchy import Aggregate
from models.totals.sums import Cells, ErrorCorrelation, Sums

LARGEST_ERROR = 3.0  # in typical errors: beyond it a lockdown or a typing error would decide alone
PRIOR_SUMS = 2.0  # the default counts as so many independent sums
CORRELATIONS = np.array([0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 0.95])
NOISE_STEPS = np.array([1000, 300, 100, 30, 10, 5, 2, 1, 0.3, 0])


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
    default = ErrorCorrelation.usual(backtest.dataset.timeline)
    if not backtest.scheme.looks_ahead or not usable.any():
        return default
    cells, split = Cells(cells.group[usable], cells.time[usable], cells.elapsed[usable]), split[usable]
    errors, spreads = _standardise(cells, backtest.actual[usable], predicted[usable])
    horizons = (np.ptp(cells.time) + 1) / cells.elapsed.max()  # the stretches of time that do not overlap

    over_time = Sums.by(cells, split * (cells.group.max() + 1) + cells.group)
    over_series = Sums.by(cells, split * len(split) + cells.tick)
    series = len(np.unique(cells.group))
    return ErrorCorrelation(
        between_series=_match(default, "between_series", CORRELATIONS, over_series, errors, spreads, 2 * horizons),
        noise_steps=_match(default, "noise_steps", NOISE_STEPS, over_time, errors, spreads, horizons * np.sqrt(series)),
    )


def _scored_cells(backtest: Backtest) -> tuple[Cells, Ints]:
    """The scored rows, and the split that scored each."""
    panel, scheme = backtest.dataset.panel, backtest.scheme
    split = np.repeat(np.arange(len(scheme.splits)), [len(each.test) for each in scheme.splits])
    return Cells(panel.group[scheme.scored], panel.time[scheme.scored], np.maximum(backtest.elapsed, 1)), split


def _standardise(cells: Cells, actual: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """The errors, winsorised, and the size to expect of each from its series and its horizon."""
    errors = actual - predicted
    horizon = np.round(cells.elapsed).astype(np.intp)
    for _ in range(3):
        spreads = np.full(len(errors), 1.0)
        for key in (cells.group, horizon, cells.group):
            means = np.bincount(key, np.abs(errors) / spreads) / np.maximum(1, np.bincount(key))
            spreads *= np.maximum(means[key], 1e-50)
        errors = np.clip(errors, -LARGEST_ERROR * spreads, LARGEST_ERROR * spreads)
    return errors, spreads


def _match(
    default: ErrorCorrelation, field: str, choices: Floats, sums: Sums, errors: Floats, spreads: Floats, evidence: float
) -> float:
    """The value of one field at which the sums' errors are as large as expected. Later `choices` expect more."""
    unit = sums.add(spreads)

    def expected(correlation: ErrorCorrelation) -> float:
        return float(np.log(np.mean(sums.spread(spreads, correlation) / unit)))

    curve = np.array([expected(default.model_copy(update={field: choice})) for choice in choices])
    seen = np.mean(np.abs(sums.add(errors)) / unit)
    if np.ptp(curve) < 0.01 or seen < 1e-6:  # single terms, or no errors
        return float(getattr(default, field))
    trust = evidence / (evidence + PRIOR_SUMS)
    return float(np.interp(trust * np.log(seen) + (1 - trust) * expected(default), curve, choices))
