"""The training spec: one model from the request to the core.

A field that the user left out is absent from `model_fields_set`, and takes the default of the method or preset.
Serialise a spec with `exclude_unset=True` to keep that difference.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt

from models.core.fare_rule import FareRule
from models.core.schema import Count, Floats, Frozen, Name, Number
from models.network.settings import NetworkSettings, TrainingSettings
from models.swarm.settings import SwarmSettings

MethodName = Literal[
    "auto",
    "bp", "pso-bp", "ga-bp", "woa-bp", "ssa-bp", "svr",
    "miv-bp", "miv-pso-bp", "miv-ga-bp", "miv-woa-bp", "miv-ssa-bp", "miv-svr", "miv-linear",
    "linear", "naive", "drift", "last-change", "seasonal-naive", "gompertz", "gm11", "contract",
]  # fmt: skip
PresetName = Literal["car-ownership-paper", "subway-fare-paper"]
Form = Literal["changes", "levels"]
Label = Name | StrictInt

MAX_DRIVERS = 200
MAX_EVENTS = 200
MAX_SEASON = 366
MAX_SEED = 2**53 - 1  # the largest integer that every JSON reader keeps exactly


def _in_any_case(name: object) -> object:
    """The papers write PSO-BP."""
    return name.strip().lower() if isinstance(name, str) else name


def _require_country_code(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,10})?", code):
        raise ValueError("takes a country's or a region's code, such as US, US-IL, GB-ENG or CN")
    return code


class MivSettings(Frozen):
    threshold: Number = Field(0.1, ge=0, lt=1)
    """Keep the drivers whose share of the total impact is above this."""
    delta: Number = Field(0.1, gt=0, le=1)
    """Models of levels: the share by which a driver is moved up and down."""
    perturb: Literal["scaled", "raw"] = "scaled"
    """Models of levels: whether `delta` is a share of the value above the driver's minimum, or of the value."""
    resize: StrictBool = False
    """Search the number of hidden nodes again for the drivers that are kept."""


class ChangeSettings(Frozen):
    decay: Number = Field(0.93, gt=0, le=1)
    """The weight that a row keeps for each step of its age."""
    pooling: StrictBool = True
    """Whether the series of a table learn from each other."""


class SvrSettings(Frozen):
    penalty: Annotated[Number, Field(gt=0, le=10_000)] | None = None
    """Left out, it is searched from 1 to 1,000 on the training rows."""
    gamma: Annotated[Number, Field(gt=0, le=1000)] | None = None
    """The kernel's inverse width. Left out, it is searched from 0.1 to 10."""


class GompertzSettings(Frozen):
    income: Name | None = None
    """The driver along which the curve rises. Left out, it is the only driver but a population, or else time."""
    population: Name | None = None
    """Divide the target by this driver, so that the curve and its saturation are per head."""
    saturation: Annotated[Number, Field(gt=0)] | None = None
    """The level that the curve approaches. Left out, it is `ceiling` if there is no `population`, or else fitted."""


class Period(Frozen):
    """When something is on, in any spelling of time that the table may use, and what it does meanwhile."""

    start: StrictInt | Number | Name
    end: StrictInt | Number | Name | None = None
    """The last time at which it is on. With none, it lasts."""
    effect_pct: Annotated[Number, Field(ge=-100, le=100_000)] | None = None
    """-20 lowers the target by a fifth. Left out, it is the size that was learnt from the table."""
    groups: Annotated[list[Label], Field(min_length=1, max_length=10_000)] | None = None
    """By default all, or those of the trained event that a scenario repeats."""


class Event(Period):
    """A lockdown, a strike, a new line or a change of definition, past or future. Events of one name share a size."""

    name: Name


class StatedElasticity(Frozen):
    elasticity: Number = Field(ge=-10, le=10)
    """In the long run: the percent by which the target moves when the driver rises by one percent."""
    sd: Number = Field(0.1, ge=0, le=10)
    """Its standard deviation. The table revises the figure as far as its evidence goes; 0 fixes it."""


class Recipe(Frozen):
    """A method and its settings. A setting that would have no effect is refused."""

    method: Annotated[MethodName, BeforeValidator(_in_any_case)] = "auto"
    preset: PresetName | None = None
    """A paper's published recipe, to the letter."""
    form: Form | None = None
    """What a network predicts. By default `changes` where there is time, else `levels`."""
    network: NetworkSettings = NetworkSettings()
    swarm: SwarmSettings = SwarmSettings()
    training: TrainingSettings = TrainingSettings()
    changes: ChangeSettings = ChangeSettings()
    miv: MivSettings = MivSettings()
    svr: SvrSettings = SvrSettings()
    gompertz: GompertzSettings = GompertzSettings()
    rule: FareRule | None = None
    """For `contract`: its weights name the table's index columns."""
    indices: Literal["levels", "changes_pct"] | None = None
    """For `contract`: whether those columns hold the indices, the default, or each round's change in percent."""
    events: list[Event] = Field(default=[], max_length=MAX_EVENTS)
    """Each is kept out of the trend, the season and the elasticities, and put back where it is on."""
    season: StrictBool | Annotated[Count, Field(ge=2, le=MAX_SEASON)] | None = None
    """Found from the dates if left out. `false` for none; a number of steps where time has no calendar."""
    holidays: Annotated[str, AfterValidator(_require_country_code)] | None = None
    """A country's public holidays, or a region's, by ISO 3166 code: `US`, `US-IL`, `GB-ENG`, `CN`."""
    effects: dict[Name, Literal["+", "-"] | StatedElasticity] = Field(default={}, max_length=MAX_DRIVERS)
    """What is known of a driver from outside the table: the direction of its effect, or its long-run elasticity."""
    per: Name | None = None
    """A driver, such as population, of which the target is a multiple. `floor` and `ceiling` are then per head."""
    floor: Number | None = None
    """No prediction or interval goes below this, and a forecast bends toward it."""
    ceiling: Number | None = None
    """The same from above. A target that the table marks as a share has its own, unless this is null."""

    @property
    def formula_columns(self) -> list[str]:
        """The columns that a rule, a curve or an elasticity names. They are of use even if they never changed."""
        stated = [name for name, effect in self.effects.items() if isinstance(effect, StatedElasticity)]
        names = (*(self.rule.weights if self.rule else ()), self.gompertz.income, self.gompertz.population, self.per)
        return [name for name in (*names, *stated) if name]

    def directions(self, drivers: Sequence[str]) -> Floats:
        """For each driver: 1 or -1 where its effect is declared, else 0."""
        return np.array([(self.effects.get(name) == "+") - (self.effects.get(name) == "-") for name in drivers], float)


class Candidate(Recipe):
    """One candidate in a comparison. What it leaves out comes from the comparison's own spec."""

    label: Name | None = None


class Spec(Recipe):
    kind: Literal["train", "compare"] = "train"
    target: Name
    """The column to predict."""
    time: Name | Annotated[list[Name], Field(min_length=1, max_length=3)] | None = None
    """A column of years, round numbers or dates, or a list such as `["year", "month"]`. Left out, it is found; null
    means that the table has none."""
    group: Name | None = None
    """A column that names the table's series."""
    features: Annotated[list[Name], Field(max_length=MAX_DRIVERS)] | None = None
    """The drivers. By default the other numeric columns, and text columns with a few labels."""
    filter: dict[Name, Label | Annotated[list[Label], Field(min_length=1, max_length=10_000)]] = Field(
        default={}, max_length=20
    )
    """Use only the rows that have one of these labels in each of these columns."""
    holdout: Annotated[Count, Field(ge=1, le=100_000)] | None = None
    """Score the last so many distinct times; without time, the last so many rows."""
    horizon: Annotated[Count, Field(ge=1, le=1000)] | None = None
    """How many steps the backtest reaches. By default a year of quarters, months or weeks, or four weeks of days."""
    folds: Annotated[Count, Field(ge=2, le=100)] | None = None
    """Cross-validate a model of levels in so many folds."""
    seed: Annotated[Count, Field(ge=0, le=MAX_SEED)] | None = None
    """Left out, one is drawn and returned."""
    candidates: list[Candidate] = Field(default=[], max_length=50)
    """For a comparison. With a preset and no candidates, the paper's own line-up."""
    repeats: Count = Field(10, ge=1, le=1000)
    """For a comparison: how many seeds each candidate gets."""
