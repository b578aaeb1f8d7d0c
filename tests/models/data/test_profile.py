import numpy as np
import pandas as pd
import pytest

from app.tables.reading import read_file
from examples import EXAMPLES
from models.data.correlations import correlations
from models.data.episodes import find_breaks
from models.data.panel import Panel
from models.data.profile import profile_table


def profile(content):
    return profile_table(read_file(content).table)


def breaks_in(values):
    rows = np.arange(len(values))
    return find_breaks(Panel(values, np.empty((len(rows), 0)), rows.astype(float), 0 * rows, ()), values)


def test_chinas_road_passengers_break_twice():
    breaks = profile(EXAMPLES["china-cars"].read_bytes()).breaks
    assert [each.time for each in breaks if each.column == "road_passengers"] == [2013, 2020]
    assert not [each for each in breaks if each.column in ("cars", "gni", "population")]


def test_smooth_series_seldom_break():
    walks = np.exp(np.random.default_rng(0).normal(0.03, 0.03, (500, 20)).cumsum(axis=1))
    assert sum(len(breaks_in(walk)) > 0 for walk in walks) < 15


def test_a_fare_that_rises_in_rounds_does_not_break():
    fares = np.repeat(1.1 ** np.arange(10), 4)
    assert breaks_in(fares) == []


def test_ranges_gaps_constants_and_duplicates():
    found = profile(b"year,km,miles,rate\n2000,8,5,4.9\n2001,16,10,4.9\n2002,,,4.9\n2005,48,30,4.9\n")
    km = found.columns[1]
    assert (km.minimum, km.median, km.maximum, km.missing) == (8, 16, 48, 1)
    assert [(gap.after, gap.before) for gap in found.time_gaps] == [(2002, 2005)]
    assert found.constant_columns == ["rate"]
    assert [(pair.first, pair.second) for pair in found.near_duplicates] == [("km", "miles")]
    assert found.correlations.matrix[0][2] is None


def test_correlations_agree_with_pandas_where_values_are_missing():
    generator = np.random.default_rng(0)
    table = generator.normal(size=(40, 4)).cumsum(axis=1) + 1e6
    table[generator.random(table.shape) < 0.2] = np.nan
    expected = pd.DataFrame(table).corr().to_numpy()
    found = correlations(list("abcd"), table)
    assert np.array(found.matrix) == pytest.approx(expected, abs=1e-7)
    assert len(found.strong_pairs) == np.triu(np.abs(expected) > 0.8, k=1).sum()


@pytest.mark.parametrize("values", [np.arange(2.0, 26, 2), np.linspace(100, 5, 20) + np.tile([0.5, -0.5], 10)])
def test_a_straight_line_near_zero_has_no_break(values):
    assert not len(breaks_in(values))
