import pandas as pd
import pytest

from app.reports.forecast.columns import as_one_table
from tests.support.core import forecast_of, trained
from tests.support.reports import growing


def test_totals_and_differences_follow_the_rows_and_are_marked():
    predictor = trained(growing(groups=["a", "b"], drivers=["income"]), group="region", method="linear")
    scenarios = {name: {"income": {"growth_pct": rate}} for name, rate in (("low", 1), ("high", 5))}
    assert "part" not in as_one_table(forecast_of(predictor, rounds=1, scenarios=scenarios))
    table = pd.DataFrame(
        as_one_table(forecast_of(predictor, rounds=1, scenarios=scenarios, totals=True, against="low"))
    )
    sums = table.groupby(["part", "scenario"]).value.sum()
    assert sums["total"].to_dict() == pytest.approx(sums["forecast"].to_dict())
    [gap] = table[(table.part == "difference") & table.group.isna()].value
    assert gap == pytest.approx(sums["total", "high"] - sums["total", "low"])
