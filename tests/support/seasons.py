"""Synthetic seasonal series whose future is known."""

import numpy as np

from tests.support.core import forecast_of

MONTHLY_SHAPE = np.array([-12, -15, 2, 3, 8, 12, 22, 18, 4, 0, -14, -28]) / 100
WEEKLY_SHAPE = np.array([10, 18, 20, 20, 12, -30, -50]) / 100
MONDAY = np.datetime64("2018-01-01")


def month_dates(count, step=1):
    return (np.datetime64("2013-01") + step * np.arange(count)).astype("datetime64[D]")


def day_dates(count, step=1):
    return MONDAY + step * np.arange(count)


def seasonal(count, shape=MONTHLY_SHAPE, growth=0.002):
    return 1000 * np.exp(growth * np.arange(count) + np.resize(shape, count))


def noisy(values, size=0.01, seed=0):
    return values * np.exp(np.random.default_rng(seed).normal(0, size, len(values)))


def table(dates, riders, **drivers):
    """As long as `riders`; the dates and the drivers may run on."""
    count = len(riders)
    return {"date": dates[:count].astype(str), **{name: x[:count] for name, x in drivers.items()}, "riders": riders}


def pool(dates, **series):
    """The series all end on the last date."""
    return {
        "line": [name for name, values in series.items() for _ in values],
        "date": np.concatenate([dates[len(dates) - len(values) :] for values in series.values()]).astype(str),
        "riders": np.concatenate(list(series.values())),
    }


def ahead(model, rounds, part="value", **outlook):
    (rows,) = forecast_of(model, rounds=rounds, **outlook).scenarios.values()
    return np.array([getattr(row, part) for row in rows])
