"""What moves a model's forecast, in numbers and in words."""

from collections.abc import Iterable

from app.reports.formatting import decimals, joined
from app.reports.series import FAN_STEPS, largest_series
from models.core.errors import InputError
from models.core.schema import Frozen
from models.core.table import Cell
from models.explain.elasticities import Elasticity
from models.serving.outlook import Outlook
from models.serving.prediction import Predictor
from models.serving.scenarios import forecast
from models.stored.model import Model

YEARS_EXPLAINED = 10
DRIVERS_NAMED = 3
NEGLIGIBLE = 0.005  # it would be printed as 0.00


class Explanation(Frozen):
    """The change from the last actual value to the end of a forecast with every driver projected."""

    n_series: int
    """How many of the largest series are added up here."""
    time: Cell
    contributions: dict[str, float]


def explain_model(model: Model) -> Explanation | None:
    """None without time, or where there is no forecast."""
    if model.timeline is None:
        return None
    predictor, per_year = Predictor(model), model.timeline.steps_per_year
    parts = set(range(len(model.group_labels))) - {each.group for each in predictor.aggregates}
    labels = [model.group_labels[number] for number in largest_series(model, sorted(parts))]
    steps = max(1, round(YEARS_EXPLAINED * per_year)) if per_year <= 1 else FAN_STEPS[1]
    outlook = Outlook(rounds=steps, explain=True).model_copy(update={"groups": labels if model.card.group else None})
    try:
        ends = {row.group: row for row in forecast(predictor, outlook).scenarios["baseline"]}.values()
    except InputError:
        return None
    amounts = [row.contributions or {} for row in ends]
    summed = {name: sum(each[name] for each in amounts) for name in amounts[0]}
    return Explanation(n_series=len(ends), time=next(iter(ends)).time, contributions=summed)


def by_size(elasticities: Iterable[Elasticity]) -> list[Elasticity]:
    return sorted(elasticities, key=lambda each: -abs(each.long_run.value))


def elasticities_in_words(elasticities: list[Elasticity], target: str, *, timed: bool) -> list[str]:
    leading = [each for each in by_size(elasticities) if abs(each.long_run.value) >= NEGLIGIBLE][:DRIVERS_NAMED]
    if not leading:
        return ["Moving a driver does not move the model's answer."]
    effects = (
        f"{'+' * (each.long_run.value > 0)}{decimals(each.long_run.value, 2)}% for {each.driver}" for each in leading
    )
    sentences = [f"A rise of 1% in a driver moves {target}{' in the long run' * timed} by {joined(effects)}."]
    if untold := [each for each in leading if not (each.can_tell or each.stated)]:
        basis = ", so the model leans on an assumption" if all(each.prior for each in untold) else ""
        sentences.append(f"The table alone cannot tell the effect of {joined(each.driver for each in untold)}{basis}.")
    return sentences
