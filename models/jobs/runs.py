"""The runs of a training, and all that can be worked out from each one alone. So any worker may take any of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from models.core.progress import Progress, progress_within
from models.core.schema import Floats
from models.evaluation.backtest import Predicted, predict_split, prepare_backtest
from models.jobs.plan import TrainingPlan
from models.methods.base import Run
from models.pipeline.fitting import Pipeline
from models.pipeline.miv import mean_impacts
from models.pipeline.result import FitResult

_FITTING_SHARE = 0.8


@dataclass(frozen=True)
class Outcome:
    fit: FitResult
    predicted: Predicted | None
    """Its split's scored rows. The served fit has none."""
    impacts: Floats
    """Each driver's mean impact; of a screened fit, a row for each seed that screened."""


class Runs:
    """Run 0 is the served fit, on every row. The splits of each backtest follow."""

    def __init__(self, plan: TrainingPlan) -> None:
        self.plan = plan
        self.backtests = [prepare_backtest(plan.dataset, scheme) for scheme in plan.schemes]
        refits = [run for backtest in self.backtests for run in backtest.runs(plan.seed)]
        self.all = [Run(plan.dataset.training(), plan.seed), *refits]
        self._splits = [None, *((each, number) for each in self.backtests for number in range(len(each.training)))]

    def perform(self, numbers: Sequence[int], progress: Progress) -> list[Outcome]:
        runs = [self.all[number] for number in numbers]
        fits = Pipeline.of(self.plan.recipe).fit(runs, progress_within(progress, 0, _FITTING_SHARE))
        scoring, outcomes = progress_within(progress, _FITTING_SHARE, 1), list[Outcome]()
        for number, fit in zip(numbers, fits, strict=True):
            scoring(len(outcomes) / len(fits))
            split = self._splits[number]
            predicted = predict_split(*split, fit) if split else None
            outcomes.append(Outcome(fit, predicted, mean_impacts(fit) if fit.screening is None else fit.screening))
        return outcomes
