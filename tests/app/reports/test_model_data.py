import subprocess
import sys

import numpy as np
import pytest

from app.reports.model_data import ModelReport, report_data
from app.reports.series import MOST_HISTORY, MOST_SERIES
from models.serving.outlook import Outlook
from models.serving.prediction import Predictor
from models.serving.scenarios import forecast
from tests.support.reports import growing, model_of


def test_the_fan_is_what_forecast_answers():
    model = model_of(growing(groups=["north", "south"]), group="region", method="linear")
    fan = report_data(model).series[1].fan
    for band in fan.bands:
        outlook = Outlook(rounds=len(fan.time), groups=["south"], level=band.level)
        rows = forecast(Predictor(model), outlook).scenarios["baseline"]
        assert fan.time == [row.time for row in rows]
        expected = [(row.value, row.lower, row.upper) for row in rows]
        np.testing.assert_allclose(np.transpose([fan.value, band.lower, band.upper]), expected)


def test_each_backtest_line_starts_at_its_origin_even_with_uneven_steps():
    years = [1990, 1991, 1993, 1995, 1996, 1998, 2003, 2005, 2006, 2008, 2010]
    (series,) = report_data(model_of({"year": years, "fare": np.arange(1.0, 12)}, method="naive")).series
    assert len(series.rolling) == 8
    for line in series.rolling:
        assert line.value == [years.index(line.time[0]) + 1] * len(line.time)


def test_each_series_has_its_own_error():
    columns = {
        "year": [*range(2000, 2008)] * 2,
        "line": ["flat"] * 8 + ["rising"] * 8,
        "fare": [5] * 8 + [*range(1, 9)],
    }
    model = model_of(columns, group="line", method="naive")
    flat, rising = report_data(model).series
    assert flat.error == 0
    assert rising.error == pytest.approx(2 * model.card.metrics.mape)


def test_of_many_series_the_largest_are_kept_in_natural_order():
    count = MOST_SERIES + 5
    columns = {
        "year": np.tile(np.arange(2000, 2006), count),
        "line": np.repeat([f"Line {number}" for number in range(count)], 6),
        "fare": np.arange(1.0, 6 * count + 1),
    }
    report = report_data(model_of(columns, group="line", method="drift"))
    assert report.n_series == count
    assert [series.group for series in report.series] == [f"Line {number}" for number in range(5, count)]


def test_a_long_history_keeps_its_latest_rows():
    (series,) = report_data(
        model_of({"round": range(1, 401), "fare": range(11, 411)}, time="round", method="drift")
    ).series
    assert (series.n_rows, series.history.time) == (400, list(range(401 - MOST_HISTORY, 401)))


def test_the_data_survives_json():
    data = report_data(model_of("china-cars", method="pso-bp", holdout=5)).model_dump_json()
    report = ModelReport.model_validate_json(data)
    assert report.model_dump_json() == data
    assert report.series[0].held_out.time == [2017, 2018, 2019, 2020, 2021]
    assert report.traces[0].evaluations > 0
    assert report.example.synthetic is False


def test_the_data_needs_no_matplotlib():
    code = "import sys, app.reports.model_data; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
