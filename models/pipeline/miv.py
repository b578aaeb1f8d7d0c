"""Mean impact values (MIV): how far the model's output moves when one driver is moved up and down."""

import numpy as np

from models.core.schema import Floats, Frozen, Mask
from models.data.outliers import winsorise
from models.pipeline.result import FitResult

MOST_ROWS = 400  # evenly spaced; a mean over more adds nothing but time
BREAK_DEVIATIONS = 3


class Impact(Frozen):
    driver: str
    miv: float
    """In the target's units. Positive when the model's output rises with the driver, which is not proof of a cause."""
    share: float
    """Of the sum of all absolute impacts."""
    used: bool
    """Whether the served model reads this driver."""
    kept_share: float
    """The share of fits, each with its own seed, in which its share was above the threshold."""
    fits: int


def mean_impacts(result: FitResult) -> Floats:
    """One value for each driver on offer, measured on the training rows."""
    panel, settings = result.panel, result.recipe.miv
    impacts = np.zeros(len(panel.driver_names))
    if not result.kept:
        return impacts
    of_changes = result.fitted.needs_origin
    rows = np.flatnonzero(panel.position > 0) if of_changes else np.arange(len(panel))
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_ROWS)).round().astype(np.intp)]
    if of_changes:
        # A share of a change would cancel out or flip its sign, so move by the usual size of a change.
        series, which = np.unique(panel.series[rows], return_inverse=True)
        spans = zip(panel.first_rows[series], panel.last_rows[series] + 1, strict=True)
        nudges = np.array([_usual_change(panel.drivers[first:end]) for first, end in spans])[which]
    else:
        zero = panel.drivers.min(axis=0) if settings.perturb == "scaled" else 0
        nudges = settings.delta * (panel.drivers[rows] - zero)
    is_text = np.isin(panel.driver_names, list(panel.categories))
    for some in np.array_split(result.kept, -(-len(result.kept) // 16)):
        moves = np.eye(len(impacts))[some][:, None] * nudges
        # Nothing lies between two labels, so a row's own is set against the commonest, and counts as a nudge would.
        to_commonest = np.eye(len(impacts))[some][:, None] * panel.drivers[rows]
        moved = panel.drivers[rows] + np.array([moves * ~is_text, -np.where(is_text, to_commonest, moves)])
        repeated = np.tile(rows, 2 * len(some))
        values = result.predict(panel.group[repeated], panel.time[repeated], moved.reshape(len(repeated), -1))
        up, down = np.where(np.isfinite(values), values, np.nan).reshape(2, len(some), -1)
        gaps = np.nan_to_num(up - down)
        impacts[some] = np.where(is_text[some, None], 2 * settings.delta * np.abs(gaps), gaps).mean(axis=1)
    return impacts


def _usual_change(drivers: Floats) -> Floats:
    """The standard deviation of one series' changes with breaks clipped, or their size where they never vary."""
    changes = np.diff(drivers, axis=0)
    column = np.tile(np.arange(drivers.shape[1]), len(changes))
    clipped = winsorise(changes.ravel(), column, drivers.shape[1], BREAK_DEVIATIONS).reshape(changes.shape)
    moves_by_jumps = 2 * np.count_nonzero(changes, axis=0) < len(changes)  # then the jumps are all that it does
    spread, size = np.where(moves_by_jumps, changes, clipped).std(axis=0), np.abs(changes.mean(axis=0))
    return np.asarray(np.where(spread > 1e-9 * size, spread, size))


def shares(impacts: Floats) -> Floats:
    total = np.abs(impacts).sum(axis=-1, keepdims=True)
    share: Floats = np.abs(impacts) / np.where(total > 0, total, 1)
    return share


def above_threshold(impacts: Floats, threshold: float) -> Mask:
    """The top driver always passes; where none has any impact, all do."""
    share = shares(impacts)
    passes: Mask = (share > threshold) | (share == share.max(axis=-1, keepdims=True))
    return passes


def describe_impacts(served: FitResult, refits: list[FitResult]) -> list[Impact]:
    """Largest first. A screened model shows what its screening saw; another is set beside its backtest's refits."""
    if not served.kept:
        return []
    if served.screening is None:
        by_fit = np.array([mean_impacts(result) for result in (served, *refits)])
        impacts = by_fit[0]
    else:
        by_fit, impacts = served.screening, served.screening.mean(axis=0)
    kept_share = above_threshold(by_fit, served.recipe.miv.threshold).mean(axis=0)
    share = shares(impacts)
    return [
        Impact(
            driver=served.panel.driver_names[index],
            miv=impacts[index],
            share=share[index],
            used=index in served.kept,
            kept_share=kept_share[index],
            fits=len(by_fit),
        )
        for index in np.argsort(-share, kind="stable").tolist()
    ]
