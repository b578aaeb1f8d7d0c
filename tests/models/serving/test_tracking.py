import numpy as np
import pytest

from models.core.errors import InputError
from models.serving.tracking import track
from tests.support.core import codes, growing_series, table_of, trained
from tests.support.panels import long_table, months, walks

SERIES = growing_series()


def rows(columns, start=0, stop=None):
    return {name: list(np.array(values)[start:stop].tolist()) for name, values in columns.items()}


def tracked(model, columns, *others):
    return track([model, *others], table_of(**columns), 0.8)


def test_known_errors():
    model = trained({"year": list(range(2015, 2020)), "y": [10, 20, 30, 40, 50]}, method="naive")
    found, _ = tracked(model, {"year": [2021, 2019, 2020, 2020], "y": [100, 50, 40, 40]})
    assert [(row.time, row.horizon, row.actual, row.value) for row in found.rows] == [
        (2020, 1, 40, 50),
        (2021, 2, 100, 50),
    ]
    assert (found.metrics.mae, found.metrics.mape, found.bias, found.bias_pct) == pytest.approx(
        (30, 0.375, -20, -200 / 7)
    )
    assert found.baselines["drift"].mae == pytest.approx(25)
    assert found.coverage == np.mean([row.lower <= row.actual <= row.upper for row in found.rows])
    assert (found.trained_until, found.warnings) == (2019, [])


@pytest.mark.parametrize("method", ["auto", "miv-ssa-bp"])
def test_rows_are_answered_as_predict_would(method):
    model = trained(rows(SERIES, stop=19), method=method)
    found, _ = tracked(model, SERIES)
    asked = model.predict(rows(SERIES, 19))
    assert np.array([[row.value, row.lower] for row in found.rows]) == pytest.approx(np.c_[asked.value, asked.lower])
    assert found.metrics.mape < found.projected_drivers.mape


def test_actuals_that_come_before_their_drivers_are_scored_with_the_projection():
    model = trained(rows(SERIES, stop=19))
    found, _ = tracked(model, {"year": SERIES["year"], "cars": SERIES["cars"]})
    assert found.metrics == tracked(model, SERIES)[0].projected_drivers
    assert "drivers_projected" in codes(found.warnings)


def test_versions_are_scored_on_the_rows_that_none_has_seen():
    old, new = (trained(rows(SERIES, stop=stop)) for stop in (16, 20))
    found, records = tracked(old, SERIES, new)
    assert [(row.time, row.horizon) for row in found.rows] == [(2020, 5), (2021, 6), (2022, 7), (2023, 8)]
    assert [(record.trained_until, record.metrics.n) for record in records] == [(2015, 4), (2019, 4)]
    assert records[1].metrics == tracked(new, SERIES)[0].metrics


def test_the_models_filter_and_groups_choose_the_rows_and_months_meet_the_seasonal_baseline():
    bus, rail, ferry = walks(3, 40)
    early = long_table(months(36), "month", Bus=bus[:36], Rail=rail[:36])
    model = trained(early | {"day": ["weekday"] * 72}, target="riders", group="mode", filter={"day": "weekday"})
    full = long_table(months(40), "month", Bus=bus, Rail=rail, Ferry=ferry)
    both = {name: cells * 2 for name, cells in full.items()} | {"day": ["weekday"] * 120 + ["sunday"] * 120}
    both["riders"][120:] = [1.0] * 120
    found, _ = tracked(model, both)
    assert [row.actual for row in found.rows] == [*bus[36:], *rail[36:]]
    assert found.baselines["seasonal-naive"].mae == pytest.approx(
        np.abs(np.r_[bus[36:] - bus[24:28], rail[36:] - rail[24:28]]).mean()
    )
    assert "unknown_group" in codes(found.warnings)


def test_a_table_in_other_units_is_named_as_the_cause():
    found, _ = tracked(trained(rows(SERIES, stop=19)), SERIES | {"cars": 1000 * SERIES["cars"]})
    assert codes(found.warnings) == {"history_revised", "intervals_missed"}


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        (rows(SERIES, stop=19), "no_later_rows"),
        ({"year": [2030]}, "unknown_column"),
        ({"year": [2030, 2030], "cars": [1, 2]}, "repeated_time"),
    ],
)
def test_refusals(columns, code):
    with pytest.raises(InputError) as refusal:
        tracked(trained(rows(SERIES, stop=19), method="drift"), columns)
    assert refusal.value.code == code
