"""Mean impact values (MIV): how far the model's output moves when one driver is moved up and down."""

import numpy as np

from models.learnt import Learnt
from models.schema import Floats, Frozen, Ints, Mask

MOST_ROWS = 400  # evenly spaced; a mean over more adds nothing but time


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


def mean_impacts(learnt: Learnt) -> Floats:
    """One value for each driver on offer, measured on the training rows."""
    panel, settings = learnt.panel, learnt.recipe.miv
    impacts = np.zeros(len(panel.driver_names))
    if not learnt.kept:
        return impacts
    if learnt.recipe.form == "changes":
        # A share of a change would cancel out or flip its sign, so move by the usual size of a change.
        rows = np.flatnonzero(panel.position > 0)
        changes = panel.drivers[rows] - panel.drivers[rows - 1]
        nudges = _usual_change(changes, panel.series[rows])
    else:
        rows = np.arange(len(panel))
        nudges = settings.delta * (panel.drivers - (panel.drivers.min(axis=0) if settings.perturb == "scaled" else 0))
    sample = np.unique(np.linspace(0, len(rows) - 1, MOST_ROWS).astype(np.intp))
    rows, nudges = rows[sample], nudges[sample]
    for some in np.array_split(learnt.kept, -(-len(learnt.kept) // 16)):
        moves = np.eye(len(impacts))[some][:, None] * nudges
        moved = panel.drivers[rows] + np.array([moves, -moves])
        repeated = np.tile(rows, 2 * len(some))
        values = learnt.predict(panel.group[repeated], panel.time[repeated], moved.reshape(len(repeated), -1))
        up, down = np.nan_to_num(values, posinf=0, neginf=0).reshape(2, len(some), -1)
        impacts[some] = (up - down).mean(axis=1)
    return impacts


def _usual_change(changes: Floats, series: Ints) -> Floats:
    """The standard deviation of changes in each row's own series, or their size where they never vary."""
    starts = np.flatnonzero(np.diff(series, prepend=-1))
    counts = np.diff(starts, append=len(series))
    means = np.repeat(np.add.reduceat(changes, starts) / counts[:, None], counts, axis=0)
    spread = np.sqrt(np.repeat(np.add.reduceat((changes - means) ** 2, starts) / counts[:, None], counts, axis=0))
    return np.where(spread > 1e-9 * np.abs(means), spread, np.abs(means))


def shares(impacts: Floats) -> Floats:
    total = np.abs(impacts).sum(axis=-1, keepdims=True)
    share: Floats = np.abs(impacts) / np.where(total > 0, total, 1)
    return share


def above_threshold(impacts: Floats, threshold: float) -> Mask:
    """The top driver always passes; where none has any impact, all do."""
    share = shares(impacts)
    passes: Mask = (share > threshold) | (share == share.max(axis=-1, keepdims=True))
    return passes


def describe_impacts(served: Learnt, refits: list[Learnt]) -> list[Impact]:
    """Largest first. A screened model shows what its screening saw; another is set beside its backtest's refits."""
    if not served.kept:
        return []
    if served.screening is None:
        by_fit = np.array([mean_impacts(learnt) for learnt in (served, *refits)])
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
