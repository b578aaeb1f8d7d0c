"""The warnings of a finished model: what its reader should know before trusting it."""

from itertools import islice

from models.core.errors import Notice, listing
from models.core.table import Cell
from models.data.dataset import Dataset
from models.data.episodes import find_breaks
from models.methods.registry import method_of
from models.pipeline.findings import Shock, unsettled_warnings
from models.pipeline.result import FitResult
from models.pipeline.seasonality import season_warnings

FEW_SCORED_ROWS = 5
MOST_SERIES_CHECKED = 2000  # for breaks: groups times drivers


def model_warnings(dataset: Dataset, served: FitResult, shocks: list[Shock], errors: float) -> list[Notice]:
    notices = unsettled_warnings(shocks) + season_warnings(served)
    if errors < FEW_SCORED_ROWS:
        message = "Few undisturbed rows could be held back, so the scores are rough and the intervals partly assumed."
        notices.append(Notice("short_table", message))
    if dataset.timeline and not method_of(served.recipe).extrapolates:
        message = "This model maps levels to levels, so it flattens out beyond the drivers' range in the table."
        notices.append(Notice("levels_do_not_extrapolate", message))
    if dataset.timeline and (breaks := _breaks(dataset, served, shocks)):
        named = [f"{name} in {time}" + (f" ({group})" if dataset.group else "") for name, time, group in breaks]
        notices.append(
            Notice("likely_break", f"These jumps may be changes of definition: {listing(named, quoted=False)}.")
        )
    return notices


def _breaks(dataset: Dataset, served: FitResult, shocks: list[Shock]) -> list[tuple[str, Cell, Cell]]:
    """The target's steps, then the drivers' jumps as far as a bounded amount of work reaches."""
    panel = served.pipeline.history
    steps = [(dataset.target, each.start, each.group) for each in shocks if each.kind == "step" and each.settled]
    columns = [(name, values) for name, values in zip(panel.driver_names, panel.drivers.T, strict=True)]
    measured = (column for column in columns if column[0] not in panel.switches)
    return steps + [
        (name, *dataset.label_of(row))
        for name, values in islice(measured, max(1, MOST_SERIES_CHECKED // len(panel.first_rows)))
        for row in find_breaks(panel, values)
    ]
