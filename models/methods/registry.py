"""The table of methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from models.core.errors import Notice
from models.core.progress import Progress
from models.data.panel import Panel
from models.methods.base import Fit, Fitted, Run
from models.methods.baselines import StraightLine, fit_straight_line
from models.methods.changes import auto_forecast, change_network
from models.methods.contract import Contract, check_contract, contract_drivers, fit_contract
from models.methods.gm11 import GreyModel, check_gm11, fit_gm11
from models.methods.gompertz import Gompertz, check_gompertz, fit_gompertz, gompertz_drivers
from models.methods.levels import ensemble, level_network, svr
from models.methods.linear import Linear, fit_linear, fit_mean
from models.spec import Form, Recipe

AnyFitted = Annotated[
    auto_forecast.AutoForecast
    | change_network.ChangeNetwork
    | ensemble.Ensemble
    | level_network.LevelNetwork
    | svr.SupportVectors
    | Contract
    | Gompertz
    | GreyModel
    | Linear
    | StraightLine,
    Field(discriminator="kind"),
]


def _all_drivers(recipe: Recipe, names: tuple[str, ...]) -> list[str]:
    return list(names)


def _no_drivers(recipe: Recipe, names: tuple[str, ...]) -> list[str]:
    return []


def _suits_any_table(panel: Panel, recipe: Recipe) -> list[Notice]:
    return []


@dataclass(frozen=True)
class Method:
    fit: Fit
    reads: tuple[str, ...] = ()
    """The recipe's settings that it reads, beyond those of a network or a swarm."""
    drivers: Callable[[Recipe, tuple[str, ...]], list[str]] = _all_drivers
    check: Callable[[Panel, Recipe], list[Notice]] = _suits_any_table
    """Refuses a table that the method cannot fit, and warns of one that it will fit badly."""
    steps_by_round: bool = False
    """Whether each row is an event, so that a backtest must visit the real rows and no points between them."""
    library: str | None = None
    """A module that is slow to import, and that `fit` imports on first use."""


def _one_by_one(fit: Callable[[Panel, Recipe], Fitted]) -> Fit:
    def fit_each(runs: Sequence[Run], recipe: Recipe, progress: Progress) -> list[Fitted]:
        fitted = []
        for done, run in enumerate(runs):
            progress(done / len(runs))
            fitted.append(fit(run.panel, recipe))
        return fitted

    return fit_each


_STRAIGHT_LINE = Method(_one_by_one(fit_straight_line), drivers=_no_drivers)
MEAN = Method(_one_by_one(fit_mean), drivers=_no_drivers)

# A family's first form is its default where the table has time.
METHODS: dict[str, dict[Form, Method]] = {
    "auto": {
        "changes": Method(auto_forecast.fit, ("changes", "effects")),
        "levels": Method(ensemble.fit, ("effects",)),
    },
    "bp": {"changes": Method(change_network.fit, ("changes",)), "levels": Method(level_network.fit)},
    "svr": {"levels": Method(svr.fit, ("svr",), library="sklearn.svm")},
    "linear": {"levels": Method(_one_by_one(fit_linear))},
    "naive": {"changes": _STRAIGHT_LINE},
    "drift": {"changes": _STRAIGHT_LINE},
    "last-change": {"changes": _STRAIGHT_LINE},
    "gm11": {"changes": Method(_one_by_one(fit_gm11), (), _no_drivers, check_gm11)},
    "gompertz": {
        "changes": Method(
            _one_by_one(fit_gompertz), ("gompertz",), gompertz_drivers, check_gompertz, library="scipy.optimize"
        )
    },
    "contract": {
        "changes": Method(
            _one_by_one(fit_contract), ("rule", "indices"), contract_drivers, check_contract, steps_by_round=True
        )
    },
}


def method_of(recipe: Recipe) -> Method:
    """The method of a resolved recipe."""
    assert recipe.form is not None
    return METHODS[recipe.family][recipe.form]
