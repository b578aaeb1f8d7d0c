"""Holidays and the yearly profile of daily and weekly series, by backfitting (Hastie and Tibshirani 1990).

A series is a local level, a weekly pattern that may drift, holidays and a yearly profile. A holiday is first taken to
be somewhat like a Sunday. What that leaves is averaged over all holidays, and then by name, each mean being shrunk
toward the one before. The profile is the mean of earlier years, split into bands from days to months; a Wiener filter
keeps of each band as much as the years agree on.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.smoothing import TINY, calm_weights, median_slope, median_where, moving_sum, outlier_weights, smooth
from models.transforms.season.calendars import Days
from models.transforms.season.cycles import LEAST_NOISE

YEARS = 5
YEAR_MEMORY = 0.7
PASSES = 2
LATEST_DAYS = 21
# Reaches of moving averages, in days.
LEVEL_REACH = 15
CALM_REACH = 14
PROFILE_REACHES = (1, 7, 28, 120)
WEEKEND_REACHES = (3, 14, 120)
AGREEMENT_REACH = 30
# The same in weeks, for the weekly pattern: quick to measure a holiday against, slow to leave the profile its part.
QUICK_WEEKS, SLOW_WEEKS = 4, 26
# Priors, each worth so many ordinary days.
SUNDAY_LIKENESS, SUNDAY_PRIOR = 0.7, 4
COMMON_PRIOR, HOLIDAY_PRIOR, NEIGHBOUR_PRIOR = 3, 0.15, 1.0
WEEKDAY_PRIOR = 3
RECURRING_DOUBT = 6  # a squared t statistic: of so many dates, a few recur by chance
PRIOR_AGREEMENT, PRIOR_AGREEMENT_WEIGHT = 0.75, 0.1  # of years that have no other to be compared with
WIDEST_SWING = 0.4  # in logs, of a month against the year
CLEAR_AGREEMENT = 3  # standard errors


@dataclass(frozen=True)
class DayEffects:
    tables: list[Floats]
    """For each of `keys_of`, the effect in logs as (series, kinds)."""
    found: Mask
    """The series whose years clearly agree."""


def keys_of(days: Days) -> list[Ints]:
    """The yearly profile's comes last."""
    return [days.near_holiday, days.near_named, *days.recurring, days.of_year]


def fit_days(logs: Floats, seen: Mask, first: int, days: Days, week: int) -> DayEffects:
    """`logs` is (series, steps) from step `first` on, in whole weeks of `week` steps."""
    steps = np.arange(first, first + logs.shape[1])
    window = _Window(seen, steps, days, week)
    ordinary: Floats = seen * np.where(days.holiday[steps], 0.01, np.where(days.near_holiday[steps], 0.3, 1.0)).astype(
        float
    )
    weights, weekly, holidays, profile = ordinary, np.zeros_like(logs), np.zeros_like(logs), np.zeros_like(logs)
    for first_pass in [True] + [False] * (PASSES - 1):
        plain = logs - holidays - profile
        for _ in range(2 if first_pass else 1):
            level = smooth(plain - weekly, weights, window.reach(LEVEL_REACH))
            weekly = window.weekly_pattern(plain - level, weights, QUICK_WEEKS)
            residuals = plain - level - weekly
            calm, spread = calm_weights(residuals, seen, window.reach(CALM_REACH))
            weights = ordinary * outlier_weights(residuals, spread)
        residuals += holidays
        recent = calm * YEAR_MEMORY ** ((steps[-1] - steps) / days.per_year)
        tables, holidays = window.holidays(residuals, weekly, recent, spread)
        rest = logs - holidays
        rest -= window.weekly_pattern(rest - level, weights, SLOW_WEEKS)
        noise = spread.min(axis=1, keepdims=True) ** 2
        table, found = window.profile(rest, profile, seen * outlier_weights(residuals - holidays, spread), noise)
        profile = table[:, days.of_year[steps]]
    return DayEffects([*tables, table], found)


@dataclass(frozen=True)
class _Window:
    seen: Mask
    steps: Ints
    days: Days
    week: int

    @cached_property
    def settled(self) -> Mask:
        """The latest rows are news for the forecast to weigh. In a series' first year nothing is known to recur."""
        age = self.seen.sum(axis=1, keepdims=True) - self.seen.cumsum(axis=1)
        return np.asarray(self.seen & (age >= self.reach(LATEST_DAYS)) & (age[:, :1] >= self.days.per_year))

    def reach(self, days: int) -> int:
        return round(days / self.days.days_a_step)

    def weekly_pattern(self, values: Floats, weights: Floats, weeks: int) -> Floats:
        shape = (len(values), -1, self.week)
        pattern = smooth(values.reshape(shape).mT, weights.reshape(shape).mT, weeks)
        return np.asarray((pattern - pattern.mean(axis=1, keepdims=True)).mT.reshape(values.shape))

    def sums(self, values: Floats, key: Ints) -> Floats:
        """Over the days of each kind, as (series, kinds)."""
        count, kinds = len(values), int(key.max()) + 1
        cells = np.arange(count)[:, None] * kinds + key[self.steps]
        return np.bincount(cells.ravel(), values.ravel(), count * kinds).reshape(count, kinds).astype(float)

    def holidays(
        self, residuals: Floats, weekly: Floats, weights: Floats, spread: Floats
    ) -> tuple[list[Floats], Floats]:
        """The tables of holidays' effects, and their sum at each step."""
        days, steps, usual = self.days, self.steps, spread.min(axis=1, keepdims=True)
        rest_day = np.flatnonzero(days.weekend[steps[: self.week]])[-1:]
        gaps = np.zeros_like(weekly)
        if len(rest_day):
            gaps = np.repeat(weekly[:, rest_day[0] :: self.week], self.week, axis=1) - weekly
        on_holidays, prior = gaps * days.holiday[steps], SUNDAY_PRIOR * usual**2
        likeness = ((weights * on_holidays * residuals).sum(axis=1, keepdims=True) + SUNDAY_LIKENESS * prior) / (
            (weights * on_holidays**2).sum(axis=1, keepdims=True) + prior
        )
        left = residuals - likeness * on_holidays

        is_holiday = np.bincount(days.near_named, days.holiday) > 0
        # Kinds of day, the rows that speak for them, and their priors. None leaves only the effects that are sure.
        kinds: list[tuple[Ints, Floats, Floats | float | None]] = [
            (days.near_holiday, weights, COMMON_PRIOR),
            (days.near_named, weights, np.where(is_holiday, HOLIDAY_PRIOR, NEIGHBOUR_PRIOR)),
            # Terms and festivals keep their weekday, which the profile's dates do not.
            *((key, weights * self.settled, WEEKDAY_PRIOR) for key in days.recurring[:1]),
            *((key, weights * self.settled, None) for key in days.recurring[1:]),
        ]
        tables = []
        for key, counted, worth in kinds:
            table = self._sure_means(left, counted, usual, key) * (key is not days.near_holiday)
            if worth is not None:
                table += self._shrunk_means(left - table[:, key[steps]], counted, spread, key, worth)
            tables.append(table)
            left = left - table[:, key[steps]]

        # Holidays to come are like a Sunday of the latest weeks.
        latest_gaps = self.sums(gaps * (steps > steps[-1] - self.week), np.append(days.weekday, 6))
        tables[0][:, days.near_holiday[days.holiday]] += likeness * latest_gaps[:, days.weekday[days.holiday]]
        return tables, residuals - left

    def _shrunk_means(
        self, values: Floats, weights: Floats, spread: Floats, key: Ints, prior: Floats | float
    ) -> Floats:
        means = self.sums(weights * values, key) / (self.sums(weights, key) + prior)
        fitted = means[:, key[self.steps]]
        weights = weights * outlier_weights(values - fitted, spread + np.abs(fitted) / 2)
        means = self.sums(weights * values, key) / (self.sums(weights, key) + prior)
        means[:, 0] = 0
        return means

    def _sure_means(self, values: Floats, weights: Floats, usual: Floats, key: Ints) -> Floats:
        """The means of those kinds of day that stood out in the same way year after year."""
        total = self.sums(weights, key) + TINY
        means, squares = self.sums(weights * values, key) / total, self.sums(weights * values**2, key) / total
        count = total**2 / (self.sums(weights**2, key) + TINY)
        variance = (np.maximum(squares - means**2, 0) * count + 4 * usual**2) / np.maximum(count - 1, 0.01)
        means *= np.clip(1 - RECURRING_DOUBT * variance / (count * means**2 + TINY), 0, 1)
        means *= count > 1.5  # one day alone, however odd, does not recur
        means[:, 0] = 0
        return means

    def profile(self, values: Floats, before: Floats, weights: Floats, noise: Floats) -> tuple[Floats, Mask]:
        """The table of the yearly profile. Its estimate from `before` keeps the trend from following the season."""
        weekend = self.days.weekend[self.steps]
        values = values - self._line(values - before, weights)
        evened = weights * np.where(weekend, 0.3, 1)
        levels = [smooth(values, evened, self.reach(days)) for days in PROFILE_REACHES[:-1]]
        levels.append(smooth(values - before, evened, self.reach(PROFILE_REACHES[-1])))
        common, found = self._recurring_part(levels, PROFILE_REACHES, noise)
        contrast = np.zeros_like(common)
        if weekend.any():
            wiggles = values - levels[1]
            contrasts: list[Floats] = [
                smooth(wiggles, weights * weekend, days) - smooth(wiggles, weights * ~weekend, days)
                for days in WEEKEND_REACHES
            ]
            contrast, _ = self._recurring_part(contrasts, WEEKEND_REACHES, noise / weekend.var())
        share = 0.3 * weekend.mean() / np.where(weekend, 0.3, 1).mean()  # the weekends' in `common`
        table = np.stack([common - share * contrast, common + (1 - share) * contrast], axis=2)
        return table.reshape(len(values), -1)[:, : self.days.of_year.max() + 1], found

    def _line(self, values: Floats, weights: Floats) -> Floats:
        """A steady trend, without which a moving average would lag behind it at both ends."""
        year = round(self.days.per_year)
        if values.shape[1] <= year:
            return np.zeros_like(values)
        # A step shows in every change over a year, and a season in those over four weeks. A trend shows in both.
        slopes = [median_slope(values, weights > 0, lag)[0] for lag in (year, 4 * self.week)]
        slope = np.clip(slopes[0], np.minimum(slopes[1], 0), np.maximum(slopes[1], 0))
        return np.asarray(slope * (self.steps - self.steps[-1]))

    def _recurring_part(self, levels: list[Floats], reaches: tuple[int, ...], white: Floats) -> tuple[Floats, Mask]:
        """What recurs of the bands between ever smoother `levels`, as (series, places in the year).

        `white` is the variance of one step's noise.
        """
        seen, per_year = self.settled, self.days.per_year
        places = int(np.ceil(per_year))
        years = np.arange(self.steps[0] // per_year, self.steps[-1] // per_year + 1)
        at = np.ceil(years * per_year).astype(np.intp)[:, None] + np.arange(places) - self.steps[0]
        recency = ((at >= 0) & (at < len(self.steps))) * YEAR_MEMORY ** ((len(self.steps) - at) / per_year)
        at = at.clip(0, len(self.steps) - 1)
        reach = self.reach(AGREEMENT_REACH)

        def nearby(values: Floats) -> Floats:
            """Around the same time of year, and a little over the whole year."""
            wrapped = np.concatenate([values[:, -reach:], values, values[:, :reach]], axis=1)
            local = moving_sum(wrapped, reach)[:, reach:-reach] / (2 * reach + 1)
            return np.asarray(0.75 * local + 0.25 * values.mean(axis=1, keepdims=True))

        # A swing counts only as far as another year confirms it if it is as wide as a lockdown's, or if the year ends
        # that far from where it began, as after a lasting step.
        widest = np.abs(seen * (levels[1] - levels[-1])).max(axis=1, keepdims=True)
        year = round(per_year)
        shift = median_slope(levels[1], self.seen, year)[0] * year if len(self.steps) > year else 0
        trusted = PRIOR_AGREEMENT / (1 + (widest / WIDEST_SWING) ** 8 + (shift / (widest + TINY)) ** 6)
        profile, evidence = np.zeros((len(seen), places)), np.zeros(len(seen))
        for (fine, coarse), (fine_days, days) in zip(pairwise(levels), pairwise(reaches), strict=True):
            band = fine - coarse
            power = smooth(band**2, seen, self.reach(max(30, days // 2)))
            usual = median_where(power, seen) + TINY**2
            weights, band = (seen * usual / np.maximum(power, usual))[:, at] * recency, band[:, at]
            shares = weights / (weights.sum(axis=1, keepdims=True) + TINY**2)
            mean, square = (shares * band).sum(axis=1), (shares * band**2).sum(axis=1)
            # Products of different years hold the signal alone, and squares hold the noise too.
            products = mean**2 - ((shares * band) ** 2).sum(axis=1)
            pairs = shares.sum(axis=1) ** 2 - (shares**2).sum(axis=1)
            power = nearby(square)
            # Before years can be compared, a share is trusted of what white noise alone would not put in this band.
            prior = trusted * np.maximum(power - white / 2 / (2 * self.reach(fine_days) + 1), 0)
            signal = np.maximum(nearby(products) + PRIOR_AGREEMENT_WEIGHT * prior, 0)
            signal /= nearby(pairs) + PRIOR_AGREEMENT_WEIGHT
            noise = np.maximum(power - signal, 0) * (1 - pairs)
            # A sharp feature such as Christmas may show more agreement than its neighbourhood does.
            signal = np.maximum(signal, products / (pairs + PRIOR_AGREEMENT_WEIGHT) - noise)
            profile += mean * signal / (signal + noise + TINY**2)
            agreement = products.sum(axis=1) / ((pairs * (square + LEAST_NOISE**2)).sum(axis=1) + TINY**2)
            independent = (pairs / np.maximum(1 - pairs, 0.1)).sum(axis=1) * self.days.days_a_step / max(days, 14) * 2
            evidence += agreement * np.sqrt(np.maximum(independent, 0) / (len(levels) - 1))
        return profile, evidence > CLEAR_AGREEMENT
