"""The two papers' published recipes, and the studies that each paper ran."""

from dataclasses import dataclass
from typing import Any

from models.spec import MethodName, PresetName

Settings = dict[str, Any]
PAPER_TEST_ROWS = 5


@dataclass(frozen=True)
class Study:
    """One of a paper's tables beyond its main line-up."""

    title: str
    candidates: list[Settings]
    folds: int | None = None


@dataclass(frozen=True)
class Preset:
    method: MethodName
    settings: Settings
    swarms: dict[str, Settings]
    """By optimiser. One that the paper did not try runs at the size of the first."""
    line_up: tuple[MethodName, ...]
    studies: tuple[Study, ...]


def _hidden_sizes(method: MethodName) -> Study:
    sizes = [{"label": f"{size} hidden", "method": method, "network": {"hidden": size}} for size in range(4, 14)]
    return Study("Hidden nodes", sizes)


PRESETS: dict[PresetName, Preset] = {
    "car-ownership-paper": Preset(
        method="pso-bp",
        settings={
            "network": {"hidden": 10, "activation": "tansig", "linear_path": False},
            "training": {
                "algorithm": "levenberg-marquardt",
                "epochs": 1000,
                "goal": 1e-4,
                "min_gradient": 1e-6,
                "validation": "random",
                "max_failures": 6,
                "learning_rate": 0.01,
                "momentum": 0.01,
            },
        },
        swarms={"pso": {"population": 10, "iterations": 100, "inertia": 0.9, "cognitive": 2, "social": 2}},
        line_up=("bp", "ga-bp", "woa-bp", "pso-bp"),
        studies=(_hidden_sizes("bp"),),
    ),
    "subway-fare-paper": Preset(
        method="miv-ssa-bp",
        settings={
            "network": {"hidden": 6, "activation": "logsig", "linear_path": False},
            "training": {
                "algorithm": "levenberg-marquardt",
                "epochs": 200,
                "goal": 1e-5,
                "min_gradient": 1e-7,
                "validation": "random",
                "max_failures": 6,
                "momentum": 0.3,
            },
            "miv": {"threshold": 0.1, "delta": 0.1, "perturb": "scaled", "resize": True},
        },
        swarms={
            "pso": {"population": 20, "iterations": 200, "inertia": 0.6, "cognitive": 2, "social": 2},
            "ssa": {"population": 50, "iterations": 200, "safety": 0.8, "producers": 0.2, "scouts": 0.1},
        },
        line_up=(
            *("linear", "bp", "ga-bp", "pso-bp", "svr", "ssa-bp"),
            *("miv-linear", "miv-bp", "miv-ga-bp", "miv-pso-bp", "miv-svr", "miv-ssa-bp"),
        ),
        studies=(
            _hidden_sizes("ssa-bp"),
            Study(
                "MIV threshold",
                [
                    {"label": f"above {percent}%", "method": "miv-ssa-bp", "miv": {"threshold": percent / 100}}
                    for percent in (5, 10, 15, 20)
                ],
            ),
            Study("10-fold cross-validation", [{"method": f"miv-{swarm}-bp"} for swarm in ("ga", "pso", "ssa")], 10),
        ),
    ),
}


def preset_settings(name: PresetName, optimiser: str | None) -> Settings:
    preset = PRESETS[name]
    size = {key: next(iter(preset.swarms.values()))[key] for key in ("population", "iterations")}
    return {**preset.settings, "swarm": {"bound": 3.0, "mutated_genes": 0, **preset.swarms.get(optimiser or "", size)}}
