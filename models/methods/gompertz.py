"""Saturation with lagged adjustment, after Dargay, Gately and Sommer (2007).

Each step closes a share of the gap to the long-run level, saturation * exp(-depth * exp(-rate * income)).
With no income, time takes its place. Series that are counted per head share one saturation, as in that paper.
"""

from typing import Literal

import numpy as np

from models.core.errors import InputError, Notice
from models.core.schema import Array, Floats
from models.data.panel import Panel, Paths
from models.data.roles import measure_of, role_of
from models.methods.base import OWN_SHAPE, Fitted, Forecaster, Method, one_by_one, seconds_per_series
from models.spec import Recipe

MOST_HEADROOM = 10  # a fitted saturation is at most this many times the highest value seen
HEADROOM_SD = 0.5  # of the log of a shared saturation over the highest value seen, before the table is read
LEADING_SERIES = 8  # these set a shared saturation; the rest would add time and little else


class Gompertz(Fitted):
    """Arrays hold one value for each series. Income is measured from `income_start`."""

    kind: Literal["gompertz"] = "gompertz"
    income: str | None
    """Time, when null."""
    population: str | None
    saturation: Array
    depth: Array
    rate: Array
    adjustment: Array
    income_start: Array

    @property
    def walks(self) -> bool:
        return True

    def bind(self, history: Panel) -> Forecaster:
        names = history.driver_names
        per_head = history.target / _pick(self.population, names, history.drivers, np.ones(len(history)))

        def forecast(paths: Paths) -> Floats:
            series = history.series[paths.origin, None]
            income = _pick(self.income, names, paths.drivers, paths.time) - self.income_start[series]
            long_run = _long_run(self.saturation[series], self.depth[series], self.rate[series], income)
            kept = (1 - self.adjustment[series]) ** np.diff(paths.time, prepend=history.time[paths.origin, None])
            values = np.empty_like(long_run)
            level: Floats = per_head[paths.origin]
            for point in range(values.shape[1]):
                level = values[:, point] = _adjust(level, long_run[:, point], kept[:, point])
            return values * _pick(self.population, names, paths.drivers, np.ones(1))

        return forecast


def _pick(name: str | None, names: tuple[str, ...], drivers: Floats, otherwise: Floats) -> Floats:
    return otherwise if name is None else drivers[..., names.index(name)]


def _long_run(saturation: Floats, depth: Floats, rate: Floats, income: Floats) -> Floats:
    level: Floats = saturation * np.exp(-depth * np.exp(np.minimum(-rate * income, 50)))
    return level


def _adjust(level: Floats, long_run: Floats, kept: Floats) -> Floats:
    return kept * level + (1 - kept) * long_run


def gompertz_drivers(recipe: Recipe, names: tuple[str, ...]) -> list[str]:
    return [name for name in (_income(recipe, names), recipe.gompertz.population) if name]


def _income(recipe: Recipe, names: tuple[str, ...]) -> str | None:
    others = [name for name in names if name not in (recipe.gompertz.population, recipe.per)]
    return recipe.gompertz.income or (others[0] if len(others) == 1 and role_of(others[0]) != "population" else None)


def _saturation(recipe: Recipe) -> float | None:
    """A `ceiling` is in the target's units, so it cannot stand in for a saturation per head."""
    return recipe.gompertz.saturation or (None if recipe.gompertz.population else recipe.ceiling)


def _per_head(panel: Panel, recipe: Recipe) -> Floats:
    return panel.target / _pick(recipe.gompertz.population, panel.driver_names, panel.drivers, np.ones(1))


def fit_gompertz(panel: Panel, recipe: Recipe) -> Gompertz:
    income = _income(recipe, panel.driver_names)
    columns = np.array(
        [_per_head(panel, recipe), _pick(income, panel.driver_names, panel.drivers, panel.time), panel.time]
    )
    series = np.split(columns, panel.first_rows[1:], axis=1)
    saturation = _saturation(recipe)
    if not saturation and len(series) > 1 and (recipe.gompertz.population or measure_of(panel) == "quantity per head"):
        saturation = _shared_saturation(series)
    heights, depth, rate, adjustment, start, _ = np.array([_fit_series(each, saturation) for each in series]).T
    return Gompertz(
        income=income,
        population=recipe.gompertz.population,
        saturation=heights,
        depth=depth,
        rate=rate,
        adjustment=adjustment,
        income_start=start,
    )


def _shared_saturation(series: list[Floats]) -> float:
    """The level per head that suits all series best. The furthest along show it to the others."""
    from scipy.optimize import minimize_scalar

    leading = sorted(series, key=lambda each: -each[0].max())[:LEADING_SERIES]
    top = leading[0][0].max()

    def misfit(headroom: float) -> float:
        """The profile likelihood, each series having its own noise, and a prior that keeps a flat one in bounds."""
        fits = [(each.shape[1] - 1, _fit_series(each, top * np.exp(headroom), 1e-3)[-1]) for each in leading]
        evidence = sum(rows * np.log(cost + 1e-20) for rows, cost in fits) / np.sqrt(len(leading))
        return float(evidence + (headroom / HEADROOM_SD) ** 2)

    best = minimize_scalar(misfit, bounds=(0, np.log(MOST_HEADROOM)), method="bounded", options={"xatol": 0.02})
    return float(top * np.exp(best.x))


def _fit_series(series: Floats, saturation: float | None, tolerance: float = 1e-8) -> list[float]:
    """Bounded least squares on the relative error one row ahead, in units free of the table's. The cost is last."""
    from scipy.optimize import least_squares

    level, income, time = series
    top, start, span = level.max(), income.min(), np.ptp(income) or 1.0
    level, income, gaps = level / top, (income - start) / span, np.diff(time)

    def errors(guess: Floats) -> Floats:
        height = np.asarray(saturation / top) if saturation else guess[3]
        long_run = _long_run(height, guess[0], guess[1], income[1:])
        relative: Floats = _adjust(level[:-1], long_run, (1 - guess[2]) ** gaps) / level[1:] - 1
        return relative

    free = 3 if saturation else 4
    low, high = [1e-6, 1e-6, 0.01, 1.0][:free], [50, 50, 1 - 1e-9, MOST_HEADROOM][:free]
    heights = [saturation / top] if saturation else [1.2, 3.0]
    starts = [[np.clip(np.log(height / level[0]), 0.01, 49), 1.0, 0.5, height][:free] for height in heights]
    best = min(
        (least_squares(errors, guess, bounds=(low, high), ftol=tolerance) for guess in starts), key=lambda fit: fit.cost
    )
    depth, rate, adjustment = best.x[:3]
    return [saturation or best.x[3] * top, depth, rate / span, adjustment, start, best.cost]


def check_gompertz(panel: Panel, recipe: Recipe) -> list[Notice]:
    settings = recipe.gompertz
    if settings.income and settings.income == settings.population:
        raise InputError("column_used_twice", "gompertz.income and gompertz.population must differ.")
    heads = _pick(settings.population, panel.driver_names, panel.drivers, np.ones(1))
    if (panel.target <= 0).any() or (heads <= 0).any():
        raise InputError("method_unsuited", "gompertz needs a positive target, and a positive population if given.")
    highest = _per_head(panel, recipe).max()
    if settings.saturation and settings.saturation < highest:
        message = f"gompertz.saturation is {settings.saturation:g}, but the table already reaches {highest:g}."
        raise InputError("method_unsuited", message)
    notices = []
    if not _saturation(recipe):
        message = "A short series barely shows where it will level off. Give gompertz.saturation if you know it."
        notices.append(Notice("saturation_fitted", message))
    if _income(recipe, panel.driver_names) is None:
        notices.append(Notice("gompertz_on_time", "The curve rises with time. Set gompertz.income to use a driver."))
    return notices


METHOD = Method(
    one_by_one(fit_gompertz),
    seconds_per_series(0.05),
    reads=("gompertz",),
    drivers=gompertz_drivers,
    check=check_gompertz,
    library="scipy.optimize",
    swaps=OWN_SHAPE,
)
