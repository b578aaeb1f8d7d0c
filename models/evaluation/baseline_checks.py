"""Whether a model beat the simple baselines. Warnings and reports both ask here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from models.core.errors import Notice
from models.evaluation.scores import Evaluation

CLEAR_RATIO = 0.8
"""A baseline clearly won if its error is below this share of the model's. The best of several baselines often edges
ahead by chance, and a warning on every answer would soon go unread."""
CLEAR_GAP = 0.015
"""And, in percentage errors, by this much. Where both are nearly right, no plan turns on the difference."""
USELESS = 0.5
"""A baseline with a larger percentage error has won nothing."""
EXACT_R2 = 0.99
CHANCE = 2.0
"""Over the root of the independent errors: how far, in logs, the best of several baselines gets ahead by luck."""
ORDINARY_SHARE = 0.7
"""With fewer ordinary errors, the scores say who happened to suit a shock."""
CLEAR_PREDICTIONS = 5
"""On fewer, any ratio could be luck."""


def is_tie(one: float, other: float) -> bool:
    """Rounding noise between two methods that give the same answers is neither a win nor a defeat."""
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-12)


def outcome_of(error: float, rival: float) -> Literal["win", "tie", "loss"]:
    return "tie" if is_tie(error, rival) else "win" if error < rival else "loss"


@dataclass(frozen=True)
class BaselineCheck:
    """The model's error beside the baselines' in one evaluation, with true drivers or with projected ones."""

    evaluation: Evaluation
    drivers: str | None
    """`true` or `projected`; None where the evaluation makes no such difference."""
    own: float | None
    baselines: dict[str, float | None]

    @property
    def rival(self) -> tuple[float, str] | None:
        """The best baseline's error and name."""
        return min(((error, name) for name, error in self.baselines.items() if error is not None), default=None)

    @property
    def outcome(self) -> str | None:
        return None if self.own is None or self.rival is None else outcome_of(self.own, self.rival[0])

    def is_best(self, error: float | None) -> bool:
        errors = [each for each in (self.own, *self.baselines.values()) if each is not None]
        return error is not None and is_tie(error, min(errors))

    def clearly_lost_to(self, baseline: str, ratio: float) -> bool:
        own, error = self.own, self.baselines[baseline]
        if own is None or error is None or is_tie(own, error):
            return False
        return error < ratio * own and (self.evaluation.metric == "rmse" or error < min(own - CLEAR_GAP, USELESS))

    def warning(self, baseline: str) -> Notice:
        evaluation = self.evaluation
        shown = ("{:.2%}" if evaluation.metric == "mape" else "{:.4g}").format
        given = f", with {self.drivers} drivers" if self.drivers else ""
        message = (
            f"The baseline `{baseline}` did better on {evaluation.description}{given}: "
            f"{evaluation.metric.upper()} {shown(self.baselines[baseline])} against this model's {shown(self.own)}."
        )
        return Notice("baseline_wins", message)


def checks_of(evaluation: Evaluation) -> list[BaselineCheck]:
    errors = {
        drivers: [
            getattr(getattr(scores, f"{drivers}_drivers"), evaluation.metric, None)
            for scores in (evaluation, *evaluation.baselines.values())
        ]
        for drivers in ("true", "projected")
    }
    differ = evaluation.projected_drivers is not None and errors["true"] != errors["projected"]
    return [
        BaselineCheck(
            evaluation, drivers if differ else None, own, dict(zip(evaluation.baselines, others, strict=True))
        )
        for drivers, (own, *others) in errors.items()
        if differ or drivers == "true"
    ]


def baseline_warnings(evaluation: Evaluation) -> list[Notice]:
    """For the model's card: any defeat, with true drivers or else with projected ones."""
    lost = (check for check in checks_of(evaluation) if check.outcome == "loss")
    return [check.warning(check.rival[1]) for check in lost if check.rival][:1]


def clear_defeat(
    evaluations: Sequence[Evaluation], errors: float = math.inf, ordinary_share: float = 1
) -> list[Notice]:
    """For the model's every answer: one baseline won by a wide margin, whether the drivers were known or not.

    The evaluation with the most predictions decides. The fewer independent `errors`, the wider the margin must be.
    """
    evaluation = max(evaluations, key=lambda each: each.true_drivers.n)
    is_exact = evaluation.metric == "rmse" and (evaluation.true_drivers.r2 or 0) > EXACT_R2
    if min(evaluation.true_drivers.n, errors) < CLEAR_PREDICTIONS or ordinary_share < ORDINARY_SHARE or is_exact:
        return []
    checks, ratio = checks_of(evaluation), min(CLEAR_RATIO, math.exp(-CHANCE / math.sqrt(errors)))
    winners = [name for name in evaluation.baselines if all(check.clearly_lost_to(name, ratio) for check in checks)]
    return [checks[0].warning(min(winners, key=lambda name: checks[0].baselines[name] or 0))] if winners else []
