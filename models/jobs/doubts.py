"""The warnings of a finished model: what its reader should know before trusting it."""

import numpy as np

from models.core.errors import Notice, listing
from models.core.table import Cell
from models.data.dataset import Dataset
from models.data.episodes import find_breaks
from models.data.panel import Panel
from models.methods.registry import method_of
from models.pipeline.findings import Shock, unsettled_warnings
from models.pipeline.fitted import CELLS_AT_ONCE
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
    measured = [column for column, name in enumerate(panel.driver_names) if name not in panel.switches]
    measured = measured[: max(1, MOST_SERIES_CHECKED // len(panel.first_rows))]
    at_once = max(1, CELLS_AT_ONCE // len(panel))
    for some in (measured[first : first + at_once] for first in range(0, len(measured), at_once)):
        stacked = _as_series(panel, some)
        found = (divmod(row, len(panel)) for row in find_breaks(stacked, stacked.target))
        steps += [(panel.driver_names[some[column]], *dataset.label_of(row)) for column, row in found]
    return steps


def _as_series(panel: Panel, columns: list[int]) -> Panel:
    """Each driver of each series as a series of its own, so that one search serves them all."""
    group = (panel.series + len(panel.first_rows) * np.arange(len(columns))[:, None]).ravel()
    values, time = panel.drivers[:, columns].T.ravel(), np.tile(panel.time, len(columns))
    return Panel(values, np.empty((len(values), 0)), time, group, (), panel.timeline)
