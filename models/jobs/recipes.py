"""Filling in a recipe's defaults, and refusing settings that would change nothing."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from models.core.errors import InputError, Notice, listing
from models.core.table import name_key
from models.data.columns import WHY_LEFT_OUT
from models.data.dataset import Dataset
from models.data.panel import Panel
from models.data.seasonality import season_length
from models.jobs.presets import PRESETS, Settings, preset_settings
from models.methods.networks import network_settings
from models.methods.registry import METHODS, method_of
from models.pipeline.fitting import Pipeline
from models.spec import Form, Recipe, StatedElasticity
from models.swarm.optimisers import OPTIMISERS
from models.transforms.bounds import Bounds
from models.transforms.events import check_events
from models.transforms.per_head import PerHead
from models.transforms.season.transform import Season, check_calendar


def given_settings(recipe: Recipe) -> Settings:
    return recipe.model_dump(exclude_unset=True, include=set(Recipe.model_fields))


def merge(*layers: Settings) -> Settings:
    """Later layers win, setting by setting."""
    merged: Settings = {}
    for layer in layers:
        for key, value in layer.items():
            merged[key] = {**merged.get(key, {}), **value} if key in SECTIONS else value
    return merged


def resolve(given: Settings, dataset: Dataset) -> Recipe:
    """The recipe as it will run: with its method, form and defaults, and the table's own spelling of each name."""
    preset = given.get("preset")
    recipe = Recipe.model_validate({"method": PRESETS[preset].method, **given} if preset else given)
    form = _choose_form(recipe, timed=dataset.timeline is not None)
    season = season_length(dataset.timeline, recipe.season)
    method = method_of(recipe.model_copy(update={"form": form, "season": season}))
    defaults = method.defaults
    if not method.takes_preset:
        preset = None  # no paper has it; a comparison's preset still decides which rows it is scored on
    if preset:
        defaults = preset_settings(preset, method.optimiser)
        if "hidden" in given.get("network", {}):
            defaults = merge(defaults, {"miv": {"resize": False}})
    elif dataset.ceiling is not None and (recipe.floor or 0) < dataset.ceiling:
        defaults = merge(defaults, {"ceiling": dataset.ceiling})
    fixed = {"method": recipe.method, "form": form, "preset": preset, **_spell_as_table(recipe, dataset)}
    if not preset and recipe.season is not False:
        fixed["season"] = season
    return Recipe.model_validate(merge(defaults, given, fixed))


def check_recipe(recipe: Recipe, dataset: Dataset) -> list[Notice]:
    """Refuse a resolved recipe that cannot be fitted to this table."""
    panel, timed, method = dataset.training(), dataset.timeline is not None, method_of(recipe)
    _check_outside_knowledge(recipe, panel)
    if per_head := PerHead.fit(panel, recipe):
        panel = per_head.remove(panel)
    if not panel.driver_names and (method.screens or not (timed and method.extrapolates)):
        raise InputError("no_drivers", f"{recipe.method} needs at least one driver here.{_why_left_out(dataset)}")
    if "pooling" in recipe.changes.model_fields_set and dataset.group is None:
        refuse_inert({"changes.pooling"}, "a table with no `group`")
    if method.is_network and recipe.network.hidden == 0 and not recipe.network.linear_path:
        raise InputError("empty_network", "A network with no hidden nodes needs its linear path.")
    if recipe.training.validation == "latest" and not timed:
        raise InputError("needs_time", "training.validation can be `latest` only in a table with time.")
    low, high = panel.target.min(), panel.target.max()
    if recipe.floor is not None and recipe.ceiling is not None and recipe.floor >= recipe.ceiling:
        raise InputError("bad_bounds", "`floor` must be below `ceiling`.")
    if (recipe.floor is not None and recipe.floor > high) or (recipe.ceiling is not None and recipe.ceiling < low):
        raise InputError("bad_bounds", f"`floor` and `ceiling` exclude every value seen ({low:g} to {high:g}).")
    if recipe.events:
        check_events(panel, recipe)
    used = [panel.driver_names.index(name) for name in method.drivers(recipe, panel.driver_names)]
    notices = check_calendar(panel, recipe) if Season in Pipeline.of(recipe).transforms else []
    return notices + _beyond_bounds(panel, recipe) + method.check(panel.keep_drivers(used), recipe)


def _beyond_bounds(panel: Panel, recipe: Recipe) -> list[Notice]:
    last = panel.target[panel.last_rows]
    beyond = Bounds(floor=recipe.floor, ceiling=recipe.ceiling).hold(last) != last
    if panel.timeline is None or not beyond.any():
        return []
    labels = [panel.group_labels[number] for number in panel.group[panel.last_rows[beyond]]]
    where = "" if labels == [None] else f" of {listing(labels)}"
    message = f"The last row{where} lies beyond `floor` or `ceiling`, so the forecast jumps to it. Check their units."
    return [Notice("history_beyond_bounds", message)]


def _check_outside_knowledge(recipe: Recipe, panel: Panel) -> None:
    if recipe.per and (
        recipe.per in recipe.effects or recipe.gompertz.population or recipe.per == recipe.gompertz.income
    ):
        message = f"`per` already says how the target follows {recipe.per!r}. Leave it out of `effects` and `gompertz`."
        raise InputError("column_used_twice", message, columns=[recipe.per])
    stated = [name for name, effect in recipe.effects.items() if isinstance(effect, StatedElasticity)]
    if stated and panel.target.min() < 0:
        raise InputError("method_unsuited", "An elasticity needs a target that is never negative.", columns=stated)
    if stated and panel.timeline is None:
        message = 'A long-run elasticity needs a table with time. Without, `effects` takes "+" and "-".'
        raise InputError("needs_time", message, columns=stated)
    if switches := [name for name in (*stated, recipe.per) if name in panel.switches]:
        message = f"{listing(switches)} holds text, or only 0 and 1, so it has no elasticity. Declare it in `events`."
        raise InputError("method_unsuited", message, columns=switches)


def inert_settings(given: Settings, recipe: Recipe) -> set[str]:
    """Those of the given settings that the resolved recipe never reads."""
    read = set(_settings_read(recipe))
    return {path for path, value in _paths(given) if path not in read and value not in (None, {}, [])}


def refuse_inert(inert: set[str], subject: str) -> None:
    if inert:
        raise InputError("setting_without_effect", f"{listing(sorted(inert))} would have no effect on {subject}.")


def settings_in_force(recipe: Recipe) -> dict[str, Any]:
    read = set(_settings_read(recipe))
    return {
        path: value
        for path, value in _paths(recipe.model_dump(mode="json"))
        if path in read and value not in (None, [])
    }


SECTIONS = {
    name: type(field.default) for name, field in Recipe.model_fields.items() if isinstance(field.default, BaseModel)
}


def _paths(settings: Settings) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if key in SECTIONS:
            yield from ((f"{key}.{name}", inner) for name, inner in value.items())
        else:
            yield key, value


def _settings_read(recipe: Recipe) -> Iterator[str]:
    method = method_of(recipe)
    yield from ("method", "preset", "form", "floor", "ceiling")
    for key in (*method.reads, *(key for transform in Pipeline.of(recipe).transforms for key in transform.reads)):
        yield from (f"{key}.{name}" for name in SECTIONS[key].model_fields) if key in SECTIONS else (key,)
    if method.optimiser:
        yield from (f"swarm.{name}" for name in OPTIMISERS[method.optimiser].settings)
    if method.is_network:
        yield from network_settings(recipe)
    if method.screens:
        yield "miv.threshold"
        yield from () if method.needs_origin else ("miv.delta", "miv.perturb")
        yield from ("miv.resize",) if method.is_network and recipe.network.hidden != "search" else ()


def _choose_form(recipe: Recipe, *, timed: bool) -> Form:
    forms = METHODS[recipe.method]
    levels = forms.get("levels")
    prefers_levels = levels and (not timed or (recipe.preset and levels.takes_preset))
    form: Form = recipe.form or ("levels" if prefers_levels else next(iter(forms)))
    if form not in forms:
        raise InputError("method_unsuited", f"{recipe.method} has no form `{form}`.")
    if forms[form].needs_origin and not timed:
        raise InputError("needs_time", f"{recipe.method} predicts changes, so it needs a `time` column.")
    return form


def _why_left_out(dataset: Dataset) -> str:
    return "".join(f" {notice.message}" for notice in dataset.warnings if notice.code in WHY_LEFT_OUT)


def _spell_as_table(recipe: Recipe, dataset: Dataset) -> Settings:
    drivers = {name_key(name): name for name in dataset.panel.driver_names}

    def spelt(name: str) -> str:
        if name_key(name) not in drivers:
            message = f"{name!r} is not among the drivers, which are: {listing(drivers.values(), 20) or 'none'}."
            raise InputError("unknown_driver", message + _why_left_out(dataset), columns=[name])
        return drivers[name_key(name)]

    columns = {part: getattr(recipe.gompertz, part) for part in ("income", "population")}
    spelling: Settings = {
        "effects": {spelt(name): sign for name, sign in recipe.effects.items()},
        "per": recipe.per and spelt(recipe.per),
        "gompertz": {part: spelt(name) for part, name in columns.items() if name},
    }
    if recipe.rule:
        weights = {spelt(name): weight for name, weight in recipe.rule.weights.items()}
        if len(weights) < len(recipe.rule.weights):
            raise InputError("column_used_twice", "The rule names one index twice.")
        spelling["rule"] = recipe.rule.model_copy(update={"weights": weights})
    return spelling
