"""What the demo shows. Every figure comes from the service, through the same client that users have."""

from typing import Any

from swarmcast.client import Client, Model
from swarmcast.client.schemas import ExampleView
from swarmcast.terminal.answers import show_forecast, show_predictions
from swarmcast.terminal.models import show_model
from swarmcast.terminal.progress import watching
from swarmcast.terminal.screen import Screen

_MONEY_DRIVERS = ("gni", "gdp_per_capita", "trade", "retail_sales", "urban_income")
_GROWTH_PCT = {"low": 3, "base": 5, "high": 7}


def give_tour(client: Client, screen: Screen) -> None:
    screen.note(f"It listens at {client.url}.")
    _forecast_cars(client, screen)
    _predict_fares(client, screen)
    _forecast_riders(client, screen)
    screen.heading("With your own table")
    screen.line("swarmcast serve")
    screen.line("swarmcast train table.csv --target COLUMN --name first --report first.html")
    screen.line("swarmcast forecast first --rounds 5")


def _forecast_cars(client: Client, screen: Screen) -> None:
    _, model = _train(client, screen, "china-cars", "pso-bp", name="cars")
    screen.heading("Cars to 2035, with incomes, trade and sales growing 3, 5 or 7% a year")
    scenarios = {
        name: {driver: {"growth_pct": growth} for driver in _MONEY_DRIVERS} for name, growth in _GROWTH_PCT.items()
    }
    show_forecast(screen, client.forecast(model, until=2035, scenarios=scenarios, explain=True))


def _predict_fares(client: Client, screen: Screen) -> None:
    example, model = _train(client, screen, "synthetic-fares", "miv-ssa-bp", name="fares")
    subsidies = [row["subsidy"] for row in example.predict_rows]
    screen.heading("The next synthetic fare round, by subsidy")
    show_predictions(screen, client.predict(model, example.predict_rows), beside={"subsidy": subsidies})


def _forecast_riders(client: Client, screen: Screen) -> None:
    _, model = _train(client, screen, "us-transit", "auto", name="riders")
    screen.heading("Next year's rail riders, month by month")
    show_forecast(screen, client.forecast(model, rounds=12, groups=["Rail"]))


def _train(client: Client, screen: Screen, table: str, method: str, name: str) -> tuple[ExampleView, Model]:
    dataset = client.load_example(table)
    example = dataset.example
    target = example.spec["target"]
    screen.heading(f"{example.title}, with {method.upper()}")
    caveat = " The data is synthetic, and supports no claim about accuracy." if example.synthetic else ""
    screen.line(f"{dataset.n_rows} rows; {target} is in {example.units[target]}.{caveat}")
    spec: dict[str, Any] = {**example.spec, "method": method}
    with watching(screen) as update:
        model = client.train(dataset, name=name, progress=update, **spec)
    show_model(screen, model)
    return example, model
