"""The examples in /docs, by operation. They tell one story, and run in the page's order."""

from typing import Any

import orjson

from app.tables.reading import read_file
from examples import EXAMPLES
from models.jobs.plan import validate
from models.spec import Spec
from models.stored.model import dump_model

# Names that no user would choose, since the examples pin, rename and delete what bears them.
_MODEL, _RENAMED, _TABLE = "docs-example", "docs-example-renamed", "docs-example-subsidy"
_LATER = "docs-example-later"
_CARS_2025 = {"year": 2025, "gdp_per_capita": 100_000, "urban_income": 57_000}
_CARS = {"target": "cars", "time": "year", "features": ["gdp_per_capita", "urban_income"], "seed": 1}
_WAIT = {"Prefer": "wait=60"}

PARAMETERS: dict[str, dict[str, Any]] = {
    "load_example": {"example": "china-cars"},
    **{name: {"dataset": "china-cars"} for name in ("get_dataset", "list_rows", "profile_dataset")},
    "chart_dataset": {"dataset": "china-cars"},
    **{name: {"model": _MODEL, "dataset": _LATER} for name in ("track_model", "chart_tracking")},
    "submit_job": _WAIT,
    "get_job": {"job": _MODEL} | _WAIT,
    **{name: {"job": _MODEL} for name in ("get_job_result", "get_job_report", "cancel_job", "delete_job")},
    **{name: {"model": _MODEL} for name in ("get_model", "get_model_report", "export_model", "rename_model")},
    **{name: {"name": _MODEL} for name in ("import_model", "pin_version", "unpin_version", "roll_back")},
    "delete_dataset": {"dataset": _TABLE},
    "delete_model": {"model": _RENAMED, "all_versions": True},
}

BODIES: dict[str, dict[str, Any]] = {
    "upload_dataset": {
        "Rows (made-up figures)": {
            "name": _TABLE,
            "rows": [{"year": 2019, "subsidy": 30}, {"year": 2020, "subsidy": 24}, {"year": 2021, "subsidy": 18}],
        },
        "Later rows to track (made-up figures)": {"name": _LATER, "rows": [_CARS_2025 | {"cars": 3.6}]},
    },
    "join_datasets": {
        "By year": {"left": "china-cars", "right": _TABLE, "on": ["year"], "name": "docs-example-joined"}
    },
    "append_datasets": {
        "One more year": {
            "datasets": [_TABLE],
            "rows": [{"year": 2022, "subsidy": 12}],
            "name": _TABLE,
        }
    },
    "submit_job": {
        "Train": {"dataset_id": "china-cars", "name": _MODEL} | _CARS,
        "Compare methods": {
            "dataset_id": "china-cars",
            "name": "docs-example-ranking",
            "kind": "compare",
            "repeats": 3,
        }
        | _CARS
        | {"holdout": 5, "candidates": [{"method": "pso-bp"}, {"method": "ssa-bp"}, {"method": "drift"}]},
    },
    "pin_version": {"The first version": {"version": 1}},
    "rename_model": {"Rename": {"name": _RENAMED}},
    "predict": {
        "Rows": {"model": _MODEL, "rows": [_CARS_2025]},
        "Columns": {
            "model": _MODEL,
            "columns": {"year": [2025, 2030], "gdp_per_capita": [100_000, 125_000], "urban_income": [57_000, 70_000]},
            "level": 0.95,
        },
    },
    "forecast_scenarios": {
        "Low and high growth": {
            "model": _MODEL,
            "until": 2030,
            "scenarios": {
                name: {"gdp_per_capita": {"growth_pct": growth}, "urban_income": {"growth_pct": growth}}
                for name, growth in (("low", 3), ("high", 7))
            },
        },
        "Projected drivers": {"model": _MODEL, "until": 2030},
    },
    "plan_a_fare": {
        "A made-up fee for each car, with your own elasticity": {
            "model": _MODEL,
            "fare": "fee",
            "current_fare": 400,
            "elasticity": -0.1,
            "until": 2022,
            "changes_pct": [0, 5, 10],
            "revenue_target": 1400,
        }
    },
    "chart_dataset": {"Cars by year": {"target": "cars", "time": "year"}},
    "adjust_a_fare": {
        "A change under the trigger is carried forward": {
            "rule": {"weights": {"cpi": 0.5, "wage": 0.5}, "constant_pct": -0.8, "trigger_pct": 1.5},
            "fare": 10,
            "changes_pct": {"cpi": 1.4, "wage": 3.1},
            "carried_pct": 1.91,
        }
    },
}


def export_example() -> dict[str, Any]:
    """Trained on the spot, so that it is always in this release's format."""
    from models.jobs.training import train

    problem = validate(
        read_file(EXAMPLES["china-cars"].read_bytes()).table, Spec.model_validate(_CARS | {"method": "linear"})
    )
    export: dict[str, Any] = orjson.loads(dump_model(train(problem, lambda _phase, _share: None)))
    return export
