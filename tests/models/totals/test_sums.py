import numpy as np
import pytest

from models.totals.sums import Cells, ErrorCorrelation, Sums
from tests.support.core import forecast_of, trained
from tests.support.panels import long_table, months, walks


@pytest.mark.parametrize("seed", range(5))
def test_a_sums_spread_is_that_of_the_whole_covariance_matrix(seed):
    random = np.random.default_rng(seed)
    group, time = np.divmod(np.arange(24), 6)
    cells, spreads, key = Cells(group, time + 0.0, time + 1.0), random.uniform(1, 9, 24), random.integers(0, 3, 24)
    correlation = ErrorCorrelation(between_series=random.uniform(), noise_steps=random.uniform(0, 9))
    lasting = np.sqrt(correlation.lasting_share(cells.elapsed))
    over_time = np.where(time[:, None] == time, 1, np.outer(lasting, lasting))
    matrix = np.outer(spreads, spreads) * over_time * np.where(group[:, None] == group, 1, correlation.between_series)
    expected = [np.sqrt(matrix[np.ix_(key == each, key == each)].sum()) for each in range(3)]
    assert Sums.by(cells, key).spread(spreads, correlation) == pytest.approx(expected)


def learnt(times, series, time="year", method="drift"):
    columns = long_table(times, time, **{f"line {number}": values for number, values in enumerate(series)})
    return trained(columns, group="mode", method=method, **({"season": False} if time == "month" else {}))


def test_the_backtest_tells_shared_errors_from_separate_ones_and_noise_from_drift():
    apart, together = (learnt(range(1990, 2024), walks(20, 34, common=share)) for share in (0, 0.8))
    assert apart.error_correlation.between_series < 0.15 < 0.5 < together.error_correlation.between_series
    noisy = 100 + np.random.default_rng(0).normal(size=(8, 72))
    wandering, scattered = learnt(months(72), walks(8, 72), "month"), learnt(months(72), noisy, "month", "linear")
    assert 2 * wandering.error_correlation.noise_steps < scattered.error_correlation.noise_steps


@pytest.mark.parametrize(("common", "most"), [(0, 0.93), (0.5, 0.88)])
def test_a_totals_interval_holds_about_four_outcomes_in_five(common, most):
    """A short backtest cannot prove that series are unrelated, so there the interval errs on the wide side."""
    inside = []
    for seed in range(50):
        series = walks(8, 33, seed, common)
        totals = forecast_of(learnt(range(1990, 2020), series[:, :30]), rounds=3, totals=True).totals["baseline"]
        actuals = series.sum(axis=0)[30:]
        inside += [row.lower <= actual <= row.upper for row, actual in zip(totals, actuals, strict=True)]
    assert 0.72 <= np.mean(inside) <= most
