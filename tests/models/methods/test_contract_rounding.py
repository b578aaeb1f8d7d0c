import json

from models.serving.prediction import Predictor
from models.stored.model import dump_model, load_model
from tests.support.core import forecast_of, trained

ROUNDS = {"year": list(range(2015, 2021)), "cpi": [100, 102, 104, 106, 108, 110], "fare": [2.5] * 6}


def fares(model):
    rows = forecast_of(model, rounds=3, scenarios={"plan": {"cpi": {"growth_pct": 3}}}).scenarios["plan"]
    return [row.value for row in rows]


def test_rises_too_small_to_round_up_add_up_unless_the_model_was_stored_without_that():
    model = trained(ROUNDS, method="contract", rule={"weights": {"cpi": 1}, "round_to": 0.25})
    assert fares(model) == [2.5, 2.75, 2.75]
    stored = json.loads(dump_model(model.model))
    del stored["fitted"]["carries_rounding"]
    assert fares(Predictor(load_model(json.dumps(stored)))) == [2.5, 2.5, 2.5]
