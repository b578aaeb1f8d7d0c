"""Freeze exported models of synthetic tables, with their predictions and forecasts.

    python -m tests.stored.make_exports 0.2.0

Run it with the code of a release that stores something new, and commit the new folder. The older folders stay.
"""

import json
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from tests.support.backends import Backend
from tests.support.jobs import finish

TIMES = {
    "yearly": list(range(2000, 2018)),
    "monthly": [f"{2018 + month // 12}-{month % 12 + 1:02}-01" for month in range(40)],
    "daily": [str(date(2023, 1, 2) + timedelta(day)) for day in range(35)],
    "rounds": [str(date(2005, 3, 1) + timedelta(day)) for day in np.cumsum([0, *[365, 420, 730] * 4]).tolist()],
}
RULE = {"weights": {"income": 0.5}, "round_to": 0.05}
STRIKE = {"name": "strike", "start": "2019-05", "end": "2019-06"}
MODELS = {  # by name: its times, its number of series, its shape, and its recipe
    "yearly-auto": ("yearly", 1, "trend", {}),
    "grouped-auto": ("yearly", 3, "trend", {"effects": {"price": {"elasticity": -0.3, "sd": 0.1}}}),
    "grouped-unpooled": ("yearly", 2, "trend", {"method": "pso-bp", "changes": {"pooling": False}}),
    "grouped-gompertz": ("yearly", 2, "trend", {"method": "gompertz", "gompertz": {"income": "income"}}),
    "bounded-per-head": ("yearly", 1, "trend", {"per": "income", "ceiling": 2.5}),
    "last-row-jump": ("yearly", 1, "jump", {}),
    "noise": ("yearly", 1, "noise", {}),
    "monthly-auto": ("monthly", 2, "season", {"events": [STRIKE]}),
    "monthly-collapse": ("monthly", 1, "collapse", {}),
    "monthly-miv-ssa-bp": ("monthly", 1, "season", {"method": "miv-ssa-bp"}),
    "daily-auto": ("daily", 1, "week", {"holidays": "US"}),
    "rounds-contract": ("rounds", 1, "trend", {"method": "contract", "rule": RULE, "indices": "levels"}),
}
SHAPES = {  # the target's factor, by row
    "trend": lambda row: 1,
    "jump": lambda row: np.where(row == row[-1], 0.4, 1),
    "noise": lambda row: 1.03**-row * np.random.default_rng(1).uniform(0.6, 1.4, len(row)),
    "season": lambda row: (1 + 0.2 * np.sin(row * np.pi / 6)) * np.where(np.isin(row, (16, 17)), 0.5, 1),
    "collapse": lambda row: 1 - 0.7 * 0.93 ** (row - 30.0) * (row >= 30),
    "week": lambda row: np.where(row % 7 > 4, 0.5, 1),
}
SCENARIOS = {"projected": {}, "planned": {"income": {"growth_pct": 4}, "price": {"hold": True}}}


def synthetic_rows(times, series, shape):
    random, rows = np.random.default_rng(0), []
    for number in range(series):
        income, price, noise = np.exp(np.cumsum(random.normal([0.03, 0.01, 0], 0.02, (len(times), 3)), axis=0)).T
        riders = 100 * (number + 1) * income**0.8 * price**-0.3 * noise * shape(np.arange(len(times)))
        rows += [
            {"time": time, "line": f"line {number}", "income": 50 * a, "price": 2 * b, "riders": c}
            for time, a, b, c in zip(times, *np.round([income, price, riders], 4).tolist(), strict=True)
        ]
    return rows


def train_and_ask(service, name, rows, recipe):
    def post(path, body):
        return service.http.post(path, json=body).raise_for_status().json()

    columns = {"target": "riders", "time": "time", "group": "line", "features": ["income", "price"]}
    dataset = post("/datasets", {"rows": rows})["id"]
    finish(service, post("/jobs", {"dataset_id": dataset, "name": name, "seed": 1} | columns | recipe)["id"])
    outlook = {"rounds": 24, "scenarios": SCENARIOS}
    forecast = post("/forecast", {"model": name} | outlook)["scenarios"]
    asked = [{"time": row["time"], "line": row["group"]} | row["drivers"] for row in forecast["planned"][::5]]
    asked.append({key: cell for key, cell in rows[-3].items() if key != "riders"})
    predictions = post("/predict", {"model": name, "rows": asked})["predictions"]
    return {"rows": asked, "predictions": predictions, "outlook": outlook, "scenarios": forecast}


def main(release):
    folder = Path(__file__).parent / f"exports-{release}"
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, Backend(Path(scratch)) as backend:
        service = backend.serve()
        for name, (times, series, shape, recipe) in MODELS.items():
            answers = train_and_ask(service, name, synthetic_rows(TIMES[times], series, SHAPES[shape]), recipe)
            (folder / f"{name}.answers.json").write_text(json.dumps(answers) + "\n")
            (folder / f"{name}.export.json").write_bytes(service.http.get(f"/models/{name}/export").content)
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main(sys.argv[1])
