"""A transform that is only registered works in training, backtests, storage and serving."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pytest

from models.core.errors import InputError
from models.data.panel import Paths
from models.serving.importing import import_model
from models.stored.model import dump_model
from models.transforms.base import Transform
from models.transforms.registry import TRANSFORMS
from tests.support.core import forecast_of, trained, value_at


class Subsidised(Transform):
    """The target is a straight line plus the driver `subsidy`."""

    kind: Literal["subsidised"] = "subsidised"

    @classmethod
    def fit(cls, history, recipe):
        return cls()

    @property
    def reserved(self):
        return ("subsidy",)

    def remove(self, history):
        return replace(history.keep_drivers([]), target=history.target - history.drivers[:, 0])

    def remove_from_drivers(self, paths, history):
        return replace(paths, drivers=paths.drivers[..., :0])

    def restore(self, forecast, paths, history):
        return forecast.revised("subsidy", forecast.value + paths.drivers[..., 0])


SUBSIDY = np.array([5.0, 9, 2, 8, 1, 7, 3, 3, 3, 3, 3, 3])
TABLE = {"year": list(range(2000, 2012)), "subsidy": SUBSIDY, "riders": 100 + 2 * np.arange(12) + SUBSIDY}


@pytest.fixture
def predictor():
    others, TRANSFORMS[:] = TRANSFORMS[:], [Subsidised]
    yield trained(TABLE, method="drift")
    TRANSFORMS[:] = others


def test_it_reaches_backtests_predictions_and_forecasts(predictor):
    assert predictor.card.features == ["subsidy"]  # though `drift` reads no driver
    assert predictor.card.metrics.mae == pytest.approx(0, abs=1e-9)
    assert predictor.card.evaluations[0].baselines["drift"].true_drivers.mae > 1
    assert value_at(predictor, year=2013, subsidy=50) == pytest.approx(176)
    assert forecast_of(predictor, until=2013).scenarios["baseline"][-1].value == pytest.approx(129)


def test_the_components_are_named_and_add_up(predictor):
    paths = Paths(np.array([11]), np.array([0]), np.array([[12.0]]), np.array([[[50.0]]]))
    forecast = predictor.pipeline.predict(paths)
    parts = {name: amount.item() for name, amount in forecast.components.items() if amount.any()}
    assert parts == pytest.approx({"level": 124, "subsidy": 50})
    assert forecast.value.item() == pytest.approx(174)


def test_an_export_with_an_unknown_transform_is_refused(predictor):
    with pytest.raises(InputError, match="no transform"):
        import_model(dump_model(predictor.model).replace(b"subsidised", b"unheard-of"))
