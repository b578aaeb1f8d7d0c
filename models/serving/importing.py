"""Checking a model that comes from outside. It is data: nothing in it runs, and it must hold together."""

from collections.abc import Mapping

import numpy as np
from pydantic import ValidationError

from models.core.errors import InputError
from models.core.table import name_key
from models.data.cells import LARGEST, label_key
from models.serving.prediction import Predictor
from models.stored.model import Model, load_model
from models.transforms.saturation import Saturation


def import_model(data: bytes) -> Model:
    try:
        model = load_model(data)
    except ValidationError as error:
        faults = error.errors(include_input=False, include_url=False)
        if any(fault["loc"] == ("format_version",) for fault in faults):
            raise _invalid("its format_version is not one that this release knows") from None
        raise _invalid(f"{'.'.join(map(str, faults[0]['loc'])):.200}: {faults[0]['msg']:.200}".lstrip(": ")) from None
    try:
        _check_shapes(model)
        _check_diagnostics(model)
        _try_every_group(model)
    except (ValueError, LookupError, ArithmeticError, TypeError, InputError) as error:
        raise _invalid(f"its parts do not fit together ({error!s:.200})") from None
    return model


def _invalid(reason: str) -> InputError:
    return InputError("invalid_model", f"This is not a usable swarmcast model: {reason}.")


def _check_shapes(model: Model) -> None:
    card, calibration, panel, groups = model.card, model.calibration, model.panel(), len(model.group_labels)
    time = None if card.time in card.features else card.time
    names = [name for name in (*card.features, *model.unused_columns, time, card.group) if name]
    timed = model.timeline is not None
    floor, ceiling = model.bounds.floor, model.bounds.ceiling
    wholes = [each.group for each in model.aggregates or ()]
    plain = set(range(groups)).difference(wholes)
    has_odds = any(isinstance(transform, Saturation) for transform in model.transforms)
    checks = {
        "aggregates": len(plain) + len(wholes) == groups
        and all(timed and len(plain.intersection(each.parts)) == len(each.parts) for each in model.aggregates or ()),
        "history": len(panel) > 0 and panel.target.shape == panel.time.shape == panel.group.shape,
        "history.group": panel.group.min() >= 0 and panel.group.max() < groups and (np.diff(panel.group) >= 0).all(),
        "history.time": (np.diff(panel.time)[panel.position[1:] > 0] > 0).all(),
        "history.target": np.abs(panel.target).max() <= LARGEST,
        "group_labels": len(set(map(label_key, model.group_labels))) == groups and (card.group or groups == 1),
        "timeline": card.time == (model.timeline and model.timeline.name) and (timed or not model.fitted.needs_origin),
        "series": not timed or len(panel.first_rows) == groups,
        "categories": all(
            np.isin(panel.drivers[:, card.features.index(name)], np.arange(len(labels))).all()
            for name, labels in card.categories.items()
        ),
        "transforms": all(set(transform.reserved) <= set(card.features) for transform in model.transforms),
        "elasticities": {each.driver for each in card.elasticities} <= set(card.features),
        "columns": len(set(map(name_key, names))) == len(names),
        "bounds": floor is None or ceiling is None or floor <= ceiling,
        "calibration.in_logs": not calibration.in_logs or has_odds or (floor is not None and floor >= 0),
        "calibration.scale": calibration.scale.shape == calibration.projection_scale.shape == (groups + 1,),
        "calibration.seasonal": not calibration.seasonal or len(calibration.seasonal.offsets) == groups + 1,
        "calibration.multipliers": min(calibration.scale.min(), calibration.multipliers.min()) >= 0,
    }
    _require(checks)


def _check_diagnostics(model: Model) -> None:
    """What only a report reads."""
    card, correlations = model.card, model.correlations
    curves = [curve for trace in model.fitted.traces() for curve in (trace.search_curve, trace.training_curve)]
    times = [row.time for rows in model.backtests.values() for row in rows]
    times += [time for shock in card.shocks for time in (shock.start, shock.end)]
    if model.timeline and times:
        model.timeline.steps(times)
    _require(
        {
            "evaluations": card.evaluations and all(each.scheme in model.backtests for each in card.evaluations),
            "correlations": {len(correlations.matrix), *map(len, correlations.matrix)} == {len(correlations.names)},
            "season": not card.season
            or {len(each.effect_pct) for each in (*card.season.cycle, *card.season.year, *card.season.calendar)}
            <= {len(card.season.groups)},
            "traces": all(curve is None or curve.ndim == 1 for curve in curves),
            "settings": all(
                isinstance(card.settings.get(f"miv.{name}", 0), int | float) for name in ("delta", "threshold")
            ),
        }
    )


def _require(checks: Mapping[str, object]) -> None:
    if failed := [name for name, holds in checks.items() if not holds]:
        raise ValueError(", ".join(failed))


@np.errstate(all="ignore")
def _try_every_group(model: Model) -> None:
    """Arrays of the wrong shape cannot answer for the step after each series' last row."""
    predictor = Predictor(model)
    history, card = predictor.history, model.card
    rows = np.append(history.last_rows, history.last_rows[0])
    columns = dict(zip(card.features, history.drivers[rows].T.tolist(), strict=True))
    for name, labels in card.categories.items():
        columns[name] = [labels[int(number)] for number in columns[name]]
    if card.group:
        columns[card.group] = [model.group_labels[number] for number in history.group[rows]]
    if model.timeline:
        columns[model.timeline.name] = [model.timeline.label(steps + 1) for steps in history.time[rows]]
    if predictor.predict(columns).value.shape != rows.shape:
        raise ValueError("fitted")
