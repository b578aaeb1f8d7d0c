import numpy as np
import pytest

from models.evaluation.agreement import bland_altman
from models.evaluation.metrics import measure

# The car paper's Tables 5 and 7, and its Table 8: MSE, MAPE, RMSE and what it calls R2.
ACTUAL = np.array([2.17, 2.43, 2.62, 2.81, 3.02])
PAPER = {
    "bp": ([2.1037, 2.2918, 2.4592, 2.7266, 2.6783], [0.034602, 0.058311, 0.18601, 0.91577]),
    "ga-bp": ([2.1421, 2.4427, 2.7448, 2.8953, 2.9800], [0.0050768, 0.021862, 0.071252, 0.95767]),
    "woa-bp": ([2.3187, 2.4288, 2.5062, 2.7137, 2.9479], [0.0099112, 0.034129, 0.099555, 0.93849]),
    "pso-bp": ([2.1171, 2.4277, 2.6686, 2.8925, 2.9375], [0.0037557, 0.020111, 0.061283, 0.96002]),
}


@pytest.mark.parametrize("method", PAPER)
def test_the_car_papers_metrics_follow_from_its_predictions(method):
    predicted, printed = PAPER[method]
    metrics = measure(ACTUAL, np.array(predicted))
    assert [metrics.mse, metrics.mape, metrics.rmse, metrics.pearson_r2] == pytest.approx(printed, abs=5e-5)


def test_r2_counts_the_bias_that_squared_correlation_ignores():
    assert measure(ACTUAL, np.array(PAPER["bp"][0])).r2 == pytest.approx(0.60141, abs=1e-5)


def test_a_zero_actual_leaves_mape_null_with_the_reason():
    metrics = measure(np.array([0.0, 2.0]), np.array([1.0, 2.0]), naive_errors=np.array([4.0, 4.0]))
    assert (metrics.wape, metrics.mase) == (0.5, 0.125)
    assert (metrics.mape, metrics.mae, metrics.undefined) == (None, 0.5, {"mape": "An actual value is 0."})


def test_one_row_has_no_r2():
    metrics = measure(np.array([2.0]), np.array([1.0]))
    assert (metrics.r2, metrics.pearson_r2, metrics.rmse) == (None, None, 1)


def test_bland_altman_on_the_car_paper():
    limits = bland_altman(ACTUAL, np.array(PAPER["pso-bp"][0]))
    assert [limits.bias, limits.deviation, limits.lower, limits.upper] == pytest.approx(
        [-0.00132, 0.0685, -0.13558, 0.13294], abs=1e-5
    )
    assert not limits.can_fall_outside
    assert bland_altman(np.zeros(6), np.array([0, 0, 0, 0, 0, 1.0])).outside == 1
