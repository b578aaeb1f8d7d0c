"""The table of methods."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from models.methods import baselines, contract, gm11, gompertz, linear
from models.methods.base import Method
from models.methods.changes import auto_forecast, change_network
from models.methods.levels import ensemble, level_network, svr
from models.methods.seasonal import forecaster as seasonal
from models.methods.seasonal.tuning import SeasonalTuning
from models.spec import Form, MethodName, Recipe

AnyFitted = Annotated[
    auto_forecast.AutoForecast
    | baselines.SeasonalNaive
    | baselines.StraightLine
    | change_network.ChangeNetwork
    | contract.Contract
    | ensemble.Ensemble
    | gm11.GreyModel
    | gompertz.Gompertz
    | level_network.LevelNetwork
    | linear.Linear
    | seasonal.SeasonalForecast
    | svr.SupportVectors,
    Field(discriminator="kind"),
]

Forms = dict[Form, Method]
"""The first is the default where the table has time."""


def _network(optimiser: str | None) -> Forms:
    return {"changes": change_network.method(optimiser), "levels": level_network.method(optimiser)}


def _screened(forms: Forms) -> Forms:
    return {form: replace(method, screens=True) for form, method in forms.items()}


METHODS: dict[MethodName, Forms] = {
    "auto": {"changes": auto_forecast.method("pso"), "levels": ensemble.method("pso")},
    "bp": _network(None),
    "pso-bp": _network("pso"),
    "ga-bp": _network("ga"),
    "woa-bp": _network("woa"),
    "ssa-bp": _network("ssa"),
    "svr": {"levels": svr.METHOD},
    "linear": {"levels": linear.METHOD},
    "miv-bp": _screened(_network(None)),
    "miv-pso-bp": _screened(_network("pso")),
    "miv-ga-bp": _screened(_network("ga")),
    "miv-woa-bp": _screened(_network("woa")),
    "miv-ssa-bp": _screened(_network("ssa")),
    "miv-svr": _screened({"levels": svr.METHOD}),
    "miv-linear": _screened({"levels": linear.METHOD}),
    "naive": {"changes": baselines.STRAIGHT_LINE},
    "drift": {"changes": baselines.STRAIGHT_LINE},
    "last-change": {"changes": baselines.STRAIGHT_LINE},
    "seasonal-naive": {"changes": baselines.SEASONAL_NAIVE},
    "gm11": {"changes": gm11.METHOD},
    "gompertz": {"changes": gompertz.METHOD},
    "contract": {"changes": contract.METHOD},
}
WITH_A_SEASON: dict[MethodName, Forms] = {"auto": {"changes": seasonal.method("pso", SeasonalTuning())}}
"""What takes a method's place where the recipe has a season."""


def method_of(recipe: Recipe) -> Method:
    """The method of a resolved recipe."""
    assert recipe.form is not None
    seasonal = WITH_A_SEASON.get(recipe.method, {}) if recipe.season else {}
    return seasonal.get(recipe.form) or METHODS[recipe.method][recipe.form]
