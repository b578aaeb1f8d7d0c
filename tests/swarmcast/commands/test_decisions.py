import json

import pandas as pd
import pytest

from swarmcast import NotFoundError, ServiceError
from tests.support.panels import walks


@pytest.fixture
def stations():
    """Enough of them for the work to go to a helper process."""
    riders, fares = walks(12, 14), (2 + 0.1 * (year // 3) for _ in range(12) for year in range(14))
    rows = [{"station": f"s{at}", "year": 2010 + year} for at in range(12) for year in range(14)]
    return pd.DataFrame(rows).assign(fare=list(fares), riders=riders.ravel())


@pytest.fixture
def model(client, stations, name):
    return client.train(client.upload(stations.query("year < 2021")), target="riders", group="station", name=name)


def test_fare_plan_takes_percentages_and_prints_its_source(run, client, model):
    arguments = ("fare-plan", model.id, "--fare", "fare", "--changes", "-5%,+10%", "--rounds", 1, "--elasticity", -0.5)
    plan = json.loads(run(*arguments, "--json").stdout)
    assert [option["fare"] for option in plan["options"]] == pytest.approx([2.185, 2.53])
    assert "-0.50 (-0.63 to -0.37), as you gave it" in run(*arguments).stdout
    assert "No change from -50% to +100% reaches" in run(*arguments, "--revenue-target", 1e9).stderr


def test_track_reads_a_file_and_sets_versions_side_by_side(run, client, model, stations, name):
    client.train(client.upload(stations.query("year < 2023")), target="riders", group="station", name=name)
    stations.to_csv("actuals.csv", index=False)
    printed = run("track", name, "actuals.csv", "--against", f"{name}@1", "--rows").stdout
    assert "On 12 later rows" in printed
    assert [line.split()[:2] for line in printed.splitlines() if line.startswith(name)] == [
        [f"{name}@2", "2022"],
        [f"{name}@1", "2020"],
    ]


def test_what_is_missing_is_named(client, model):
    with pytest.raises(NotFoundError, match="nowhere"):
        client.forecast(model, rounds=1, scenario_table="nowhere")
    with pytest.raises(ServiceError) as refusal:
        client.models.track(model, model.dataset_id)
    assert refusal.value.code == "no_later_rows"
