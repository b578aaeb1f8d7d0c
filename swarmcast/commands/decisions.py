"""`fare-plan` and `track`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from swarmcast.commands.answers import reach_options, request_of
from swarmcast.commands.files import read_option, reading_options
from swarmcast.commands.parsing import parse_scenario, parse_value, split_list
from swarmcast.commands.running import with_client
from swarmcast.commands.specs import stored_table

if TYPE_CHECKING:
    from swarmcast.client import Client
    from swarmcast.terminal.screen import Screen


@click.command("fare-plan", short_help="Riders and revenue under each fare change.")
@click.argument("model")
@click.option("--fare", required=True, metavar="COLUMN", help="The driver that is the fare.")
@click.option("--changes", required=True, multiple=True, metavar="PCT,...", help="The options, such as 0,5,10.")
@click.option("--start", type=parse_value, metavar="TIME", help="When the new fare begins.  [default: the next step]")
@reach_options
@click.option("--revenue-target", type=float, metavar="AMOUNT", help="Find the change that earns this in the period.")
@click.option("--elasticity", type=float, metavar="NUMBER", help="Your own, in place of the model's.")
@click.option("--current-fare", type=float, metavar="AMOUNT", help="Where the driver is an index, or there is none.")
@click.option("--drivers", metavar="DRIVER=PLAN,...", help="Plans for the other drivers, as in `forecast`.")
@click.option("--level", type=float, metavar="SHARE", help="The intervals' level, below 1.  [default: 0.8]")
@click.option("--set", "settings", multiple=True, metavar="PATH=VALUE", help="Any field: elasticity_sd=0.05.")
@with_client
def fare_plan(
    client: Client,
    screen: Screen,
    model: str,
    changes: tuple[str, ...],
    drivers: str | None,
    settings: tuple[str, ...],
    **review: Any,
) -> None:
    """Riders and revenue under each fare change, summed over the groups and the period. MODEL forecasts riders.

    \b
    swarmcast fare-plan riders --fare fare --until 2026 --changes 0,5,10 --revenue-target 250000
    """
    from swarmcast.terminal.decisions import show_fare_plan

    changes_pct = [parse_value(change.removeprefix("+").removesuffix("%")) for change in split_list(changes)]
    review |= {"changes_pct": changes_pct, "drivers": parse_scenario(drivers) if drivers else None}
    show_fare_plan(screen, client.plan_fares(model, **request_of(review, settings)))


@click.command(short_help="Score a model on the rows that came after it.")
@click.argument("model")
@click.argument("source", metavar="TABLE")
@click.option("--against", multiple=True, metavar="MODEL", help="Another version, such as name@1. May be repeated.")
@click.option("--level", type=float, metavar="SHARE", help="The intervals' level, below 1.  [default: 0.8]")
@click.option("--rows", "with_rows", is_flag=True, help="Show each row too.")
@read_option
@with_client
def track(
    client: Client,
    screen: Screen,
    model: str,
    source: str,
    against: tuple[str, ...],
    level: float | None,
    with_rows: bool,
    reading: tuple[str, ...],
) -> None:
    """Score a stored model, with no refitting, on the later rows of TABLE: a file, or dataset:NAME.

    \b
    swarmcast track riders actuals.csv --against riders@1
    """
    from swarmcast.terminal.decisions import show_tracking

    dataset = stored_table(client, screen, source, reading_options(reading))
    show_tracking(screen, client.models.track(model, dataset, against=against, level=level), with_rows=with_rows)
