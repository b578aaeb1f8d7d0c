"""Mean impact values (MIV): how far the model's output moves when one driver is moved up and down."""

import numpy as np

from models.core.schema import Floats, Frozen, Ints, Mask
from models.data.driver_scale import DriverScale
from models.data.panel import Panel
from models.data.series import differences, means, medians
from models.pipeline.result import FitResult

MOST_ROWS = 400  # evenly spaced; a mean over more adds nothing but time
NEGLIGIBLE_SHARE = 0.01  # a smaller impact has no sign to speak of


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
    sign_flips: bool = False
    """Whether it was positive in one fit and negative in another, with other rows or another seed."""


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
        nudges = _usual_changes(panel, rows)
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


def _usual_changes(panel: Panel, rows: Ints) -> Floats:
    """The median size of a driver's change in each row's series, so that a break earns it no credit.

    For a positive driver that is a share of its value. One that mostly stands still moves only by jumps, so they count.
    """
    scale, moved, count = DriverScale.of(panel.drivers), panel.position > 0, len(panel.first_rows)
    usual = np.empty((count, len(panel.driver_names)))
    for column, sizes in enumerate(np.abs(differences(panel, scale.levels(panel.drivers))[moved]).T):
        middle = medians(sizes, panel.series[moved], count)
        usual[:, column] = np.where(middle > 0, middle, np.sqrt(means(sizes**2, panel.series[moved], count)))
    usual = usual[panel.series[rows]]
    return np.where(scale.is_logged, panel.drivers[rows] * np.tanh(usual), usual * scale.unit)


def shares(impacts: Floats) -> Floats:
    total = np.abs(impacts).sum(axis=-1, keepdims=True)
    share: Floats = np.abs(impacts) / np.where(total > 0, total, 1)
    return share


def above_threshold(impacts: Floats, threshold: float) -> Mask:
    """The top driver always passes; where none has any impact, all do."""
    share = shares(impacts)
    passes: Mask = (share > threshold) | (share == share.max(axis=-1, keepdims=True))
    return passes


def describe_impacts(served: FitResult, measured: list[Floats]) -> list[Impact]:
    """Largest first. A screened model shows what its screening saw; another, the `measured` fits, its own first."""
    if not served.kept:
        return []
    if served.screening is None:
        by_fit = np.array(measured)
        impacts = by_fit[0]
    else:
        by_fit, impacts = served.screening, served.screening.mean(axis=0)
    kept_share = above_threshold(by_fit, served.recipe.miv.threshold).mean(axis=0)
    share = shares(impacts)
    every_fit = np.vstack(measured)
    signs = np.sign(every_fit) * (shares(every_fit) > NEGLIGIBLE_SHARE)
    return [
        Impact(
            driver=served.panel.driver_names[index],
            miv=impacts[index],
            share=share[index],
            used=index in served.kept,
            kept_share=kept_share[index],
            fits=len(by_fit),
            sign_flips=np.ptp(signs[:, index]) == 2,
        )
        for index in np.argsort(-share, kind="stable").tolist()
    ]
