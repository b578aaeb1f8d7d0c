"""Months, quarters and years, as runs of a table's own steps. A row belongs to the period that its date falls in."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.core.errors import InputError
from models.core.schema import Floats, Ints
from models.core.table import Cell
from models.data.timeline import Timeline

PeriodName = Literal["month", "quarter", "year"]

MONTHS = {"month": 1, "quarter": 3, "year": 12}
MOST_STEPS = 366  # in a period
FEWEST_UNEVEN_STEPS = 4  # months of four or five weeks can be compared; months of one or two rows cannot


@dataclass(frozen=True)
class Periods:
    timeline: Timeline
    name: PeriodName
    year_start: int = 1
    """The month in which a year, and its first quarter, begins."""

    def check(self, time: float) -> None:
        """Refuse periods that the steps from `time` on do not fill."""
        timeline = self.timeline
        fits = timeline.is_dated or (timeline.unit, self.name, self.year_start) == ("year", "year", 1)
        if fits:
            period = self.number(time + np.arange(3.0 * MOST_STEPS))
            counts = np.bincount(period - period[0])[1:-1]
            fits = not len(counts) or counts.min() >= FEWEST_UNEVEN_STEPS or counts.min() == counts.max() > 0
        if not fits:
            wanted = f"{self.name}s" + (f" that begin in month {self.year_start}" if self.year_start > 1 else "")
            message = (
                f"The steps of {timeline.name!r} do not add up to whole {wanted}. Sum by a longer period, or none."
            )
            raise InputError("cannot_sum_by", message, columns=[timeline.name])

    def number(self, time: Floats) -> Ints:
        """Each time's period, counted from the year 0."""
        if not self.timeline.is_dated:
            return np.floor(self.timeline.start + time * self.timeline.step + 1e-9).astype(np.intp)
        months = self.timeline.dates(time).astype("M8[M]").astype(np.intp) + 12 * 1970
        return np.asarray((months - self.year_start + 1) // MONTHS[self.name])

    def label(self, number: int) -> Cell:
        if self.name == "month":
            year, month = divmod(number + self.year_start - 1, 12)
            return f"{year}-{month + 1:02}"
        year, quarter = divmod(number, 4) if self.name == "quarter" else (number, 0)
        named = year if self.year_start == 1 else f"{year}/{(year + 1) % 100:02}"
        return named if self.name == "year" else f"{named}-Q{quarter + 1}"

    def edge(self, time: float, direction: int) -> float:
        """The first (-1) or last (1) step of the period that holds `time`."""
        period = self.number(time + direction * np.arange(MOST_STEPS + 1.0))
        return time + direction * (int((period == period[0]).sum()) - 1)
