"""Choices that a fit makes on its own, each against a known answer. All tables are synthetic."""

import numpy as np
import pytest

from models.methods.levels.piecewise import power_scale, unbiased
from tests.support.core import growing_series, trained


def test_the_hidden_size_with_the_least_validation_error_is_served():
    card = trained(growing_series(), method="bp", network={"hidden": "search"}, training={"epochs": 3}).card
    assert card.hidden_search[card.hidden] == min(card.hidden_search.values()) < max(card.hidden_search.values())


def test_a_preset_gets_no_transform():
    months = np.arange(60)
    table = {
        "month": [f"{2018 + month // 12}-{month % 12 + 1:02}-01" for month in months],
        "jobs": 50 + months * 0.1 + np.random.default_rng(0).random(60),
        "riders": 100 + 30 * np.sin(months * np.pi / 6),
    }
    assert trained(table, preset="car-ownership-paper", training={"epochs": 3}).model.transforms == []


def test_a_row_that_many_origins_score_counts_as_one_error():
    model = trained(growing_series(), method="drift").model
    scored = model.backtests["rolling"]
    assert model.calibration.errors == len({row.row for row in scored}) < len(scored)


def test_the_way_back_from_logs_gives_the_mean_and_not_the_median():
    target = np.exp(np.linspace(-4, 4, 101))
    _, back = power_scale(target, 0)
    sd_in_logs = 0.5
    errors = np.full(10, sd_in_logs / np.log(target).std())
    assert unbiased(back, errors)(np.zeros(1)) == pytest.approx(np.exp(sd_in_logs**2 / 2), rel=0.02)
