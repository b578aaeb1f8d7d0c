"""Time everything, at sizes far above the usual, to find what is out of proportion.

    python -m benchmarks.wide [calls] [commands] [redraw] [store] [stalls] [memory] [estimates] [limits]

The large tables are synthetic. Each step is timed once.
"""

import click

from benchmarks import calls, redraw, sizes, stalls
from benchmarks.measuring import show_figures

PARTS = {
    "calls": ("Every endpoint, through the client", calls.time_calls),
    "commands": ("Every command", calls.time_commands),
    "redraw": ("An edited scenario in the workbench", redraw.time_redraws),
    "store": ("A store of many models", calls.time_store),
    "stalls": ("The wait for a one-row prediction", stalls.time_stalls),
    "memory": ("Peak memory of an auto training", sizes.measure_growth),
    "estimates": ("Estimated and true processor time", sizes.check_estimates),
    "limits": ("The largest jobs that are accepted, under a memory cap", sizes.try_limits),
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for title, measure in map(PARTS.get, parts or PARTS):
        show_figures(title, measure())


if __name__ == "__main__":
    main()
