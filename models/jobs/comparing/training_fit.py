"""How a network fits the rows that it was given, as in the regression plots of MATLAB's toolbox.

The papers' trainer divides those rows at random: it learns from about 70%, stops by 15%, and calls 15% a test.
"""

import numpy as np

from models.core.schema import Floats
from models.evaluation.metrics import measure
from models.jobs.comparing.comparison_result import SubsetFit
from models.methods.base import Run
from models.methods.levels.level_network import LevelNetwork, row_subsets
from models.pipeline.result import FitResult

MOST_ROWS = 500
"""Every seed carries its fitted rows to the ranking, so a large table goes without."""


def training_fit(result: FitResult, seed: int) -> list[SubsetFit]:
    """Empty but for a network that follows a paper."""
    panel = result.panel
    if not (result.recipe.preset and isinstance(result.fitted, LevelNetwork) and len(panel) <= MOST_ROWS):
        return []
    fitted = result.predict(panel.group, panel.time, panel.drivers)
    subsets = row_subsets(Run(result.pipeline.history, seed), result.recipe) | {"all": np.arange(len(panel))}
    if not np.isfinite(fitted).all():
        return []
    return [_subset(name, panel.target[rows], fitted[rows]) for name, rows in subsets.items() if len(rows)]


def _subset(name: str, actual: Floats, fitted: Floats) -> SubsetFit:
    metrics = measure(actual, fitted)
    r = None if metrics.pearson_r2 is None else np.corrcoef(actual, fitted)[0, 1]
    return SubsetFit(name=name, r=r, metrics=metrics, actual=actual.tolist(), fitted=fitted.tolist())
