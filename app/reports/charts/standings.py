"""A comparison's candidates side by side."""

from collections.abc import Sequence

import numpy as np

from app.reports.charts.canvas import BLUE, FAINT, GREY, INK, PAGE_WIDTH, Chart, Key, finish, new_axes
from app.reports.charts.errors import BASELINE_COLOURS
from app.reports.charts.history import BAND_COLOURS
from app.reports.charts.scales import amount_axis, evenly, floats, needs_logs, positions, time_axis
from app.reports.comparison_verdict import baseline_errors
from app.reports.formatting import fit_label
from models.jobs.comparing.comparison_result import Ranking, Standing

MOST_SEEDS = 100
_GOLDEN = 0.618034  # its multiples scatter evenly, so dots do not hide each other


def spread_chart(ranking: Ranking) -> Chart:
    candidates, baselines = ranking.candidates, baseline_errors(ranking)
    axes, values = new_axes(1, 36 + 24 * len(candidates)), list(baselines.values())
    for row, standing in enumerate(candidates):
        if spread := standing.metrics.get(ranking.metric):
            values += [spread.minimum, spread.maximum]
            if standing.repeats > 1:
                scores = np.sort([score for score in standing.scores if score is not None])
                scores = scores[evenly(len(scores), MOST_SEEDS)]
                scatter = 0.4 * ((np.arange(len(scores)) * _GOLDEN + 0.5) % 1 - 0.5)
                axes.barh(row, spread.p90 - spread.p10, 0.62, spread.p10, color=BAND_COLOURS[1])
                axes.plot(scores, row + scatter, "o", color=BLUE, alpha=0.55, markersize=4, markeredgewidth=0)
            axes.plot(spread.median, row, "|", color=INK, markersize=16, markeredgewidth=2.4)
    keys = [Key("median", INK, "tick")]
    if any(standing.repeats > 1 for standing in candidates):
        keys += [Key("one seed", BLUE, "dot"), Key("10th to 90th percentile", BAND_COLOURS[1], "band")]
    for name, error in baselines.items():
        keys.append(Key(f"{name} baseline", BASELINE_COLOURS.get(name, GREY), "dashed"))
        axes.axvline(error, color=keys[-1].colour, linewidth=1.2, linestyle="--", zorder=1.5)
    axes.set_yticks(range(len(candidates)), [fit_label(each.label, 40) for each in candidates], color=INK)
    axes.set_ylim(len(candidates) - 0.5, -0.5)
    axes.grid(axis="y", color=FAINT, linewidth=0.5)
    axes.use_sticky_edges = False
    if not (logs := needs_logs(values)):
        axes.set_xlim(0, 1.04 * max(values, default=0) or 1)
    amount_axis(axes.xaxis, ticks=8, logs=logs, percent=ranking.metric == "mape")
    thinned = any(standing.repeats > MOST_SEEDS for standing in candidates)
    note = f"The dots are {MOST_SEEDS} evenly ranked seeds of each candidate." if thinned else ""
    return finish(axes, f"{ranking.metric.upper()}, lower is better" + (" (log scale)" if logs else ""), keys, note, 24)


def prediction_chart(ranking: Ranking, shown: Sequence[tuple[Standing, Key]], title: str) -> Chart:
    """For one series that was scored once at each time."""
    order = np.argsort(positions([row.time for row in ranking.rows]))
    times = [ranking.rows[at].time for at in order]
    axes, x, marker = new_axes(1, 280), positions(times), "o" if len(times) <= 30 else ""
    for standing, key in reversed(shown):
        axes.plot(x, floats(standing.predicted)[order], color=key.colour, marker=marker, markersize=4, linewidth=1.4)
    axes.plot(x, [ranking.rows[at].actual for at in order], color=INK, marker=marker, linewidth=2.4)
    time_axis(axes, times, PAGE_WIDTH)
    amount_axis(axes.yaxis)
    return finish(axes, title, [Key("actual", INK), *(key for _, key in shown)])
